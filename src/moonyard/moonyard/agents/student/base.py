"""What both kinds of student do between their decisions."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Generic

import numpy as np

from moonyard.agents.agent import Agent
from moonyard.agents.student.weights import AnyHeader, Weights
from moonyard.errors import MoonyardError


class Odometer:
    """Dead reckoning. Positions and velocities are complex numbers, and a heading is a unit one."""

    def __init__(self) -> None:
        self.position, self.heading = 0j, 1 + 0j
        self._velocity: complex | None = None

    def advance(self, heading: np.ndarray, velocity: np.ndarray, seconds: float) -> None:
        """Take a heading's cosine and sine and a velocity in the base frame, some time after the last."""
        self.heading = complex(np.exp(1j * np.angle(complex(*heading))))
        before, self._velocity = self._velocity, self.heading * complex(*velocity[:2])
        if before is not None:
            self.position += (before + self._velocity) / 2 * seconds


class BaseStudent(Agent, Generic[AnyHeader]):
    """Holds each action for as long as in training. It sees observations only."""

    image_shapes: dict[str, tuple[int, ...]]
    """The images that an observation must hold."""

    def __init__(self, robot_episode: Any, weights: Weights[AnyHeader]) -> None:
        self._weights, self.header = weights, weights.header
        self._others = 0
        """The number of controls after the drive's. They stay at rest."""
        self.reset()

    def reset(self) -> None:
        self._held = self._elapsed = 0.0

    def __call__(self, observation: Any) -> np.ndarray:
        if self._held < self.step_duration / 2:
            self._action = self.decide(self._checked(observation), self._elapsed)
            self._held, self._elapsed = self.header.hold, 0.0
        self._held -= self.step_duration
        self._elapsed += self.step_duration
        return np.pad(self._action, (0, self._others))

    @abstractmethod
    def decide(self, observation: Mapping[str, Any], elapsed: float) -> np.ndarray:
        """Return the drive's controls, given the seconds since the last decision."""

    def _checked(self, observation: Any) -> Mapping[str, Any]:
        images = observation if isinstance(observation, Mapping) else {}
        if any(np.shape(images.get(key, 0)) != shape for key, shape in self.image_shapes.items()):
            arguments = ", ".join(f"{key}={value!r}" for key, value in self.header.senses.items())
            raise MoonyardError(f"agent: needs an environment made with {arguments}.")
        return images

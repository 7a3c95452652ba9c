"""The agent that runs a distilled student policy."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from moonyard.agents.agent import Agent
from moonyard.agents.student.belief import Belief
from moonyard.agents.student.weights import CAMERA, Weights, load_weights
from moonyard.errors import MoonyardError
from moonyard.rendering.panorama import ASPECT
from moonyard.robots import Robot
from moonyard.runtime.extras import require
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.push.task import SPANS, Push
from moonyard.tasks.registry import TaskSpec

MEMORY = 0.75
"""The fraction of its weight that a vote for the target keeps from one decision to the next."""


class Student(Agent):
    """Follows Push's instructions from pictures, as `moonyard distill` taught it."""

    def __init__(self, robot_episode: Any, weights: Weights | None = None) -> None:
        """Load the weights. `robot_episode` is discarded, so only observations are used."""
        self._weights = weights or load_weights()
        self.header = self._weights.header
        self._network: Any = None
        self._others = 0
        self.reset()

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:
        if not issubclass(task, Push):
            raise MoonyardError(f"agent: was trained for Push, not {task.__name__}.")
        if robot.settings.sensors.surround_camera != self.header.camera:
            raise MoonyardError(
                f"agent: was trained with the sensors.surround_camera {self.header.camera}, which "
                f"{robot.source} lacks."
            )
        self._others = len(robot.controls) - robot.drive_span.stop

    def reset(self) -> None:
        self._held, self._instruction = 0.0, None
        self._motion: tuple[complex, complex] | None = None
        self._target = Belief(1.0, MEMORY)

    def __call__(self, observation: Any) -> np.ndarray:
        if self._held < self.step_duration / 2:
            self._action, self._elapsed = self._decide(self._checked(observation)), 0.0
            self._held = self.header.hold
        self._held -= self.step_duration
        self._elapsed += self.step_duration
        return np.pad(self._action, (0, self._others))  # Any other parts stay at rest.

    def _checked(self, observation: Any) -> Mapping[str, Any]:
        depth: Any = (
            observation.get(f"{CAMERA}_depth") if isinstance(observation, Mapping) else None
        )
        if np.shape(depth) != (self.header.image_size, ASPECT * self.header.image_size):
            arguments = ", ".join(f"{key}={value!r}" for key, value in self.header.senses.items())
            raise MoonyardError(f"agent: needs an environment made with {arguments}.")
        return observation

    def _decide(self, observation: Mapping[str, Any]) -> np.ndarray:
        torch = require("torch", "language", "a student")
        network, state = self._loaded(), observation["state"]
        if observation["instruction"] != self._instruction:
            self._instruction, self._target = observation["instruction"], Belief(1.0, MEMORY)
            self._tokens = self._encoder([self._instruction])
        self._dead_reckon(state)
        given = observation[f"{CAMERA}_rgb"], observation[f"{CAMERA}_depth"], state[SPANS["up"]]
        with torch.inference_mode():
            votes = network.eyes(*(torch.tensor(array)[None] for array in (*given, self._tokens)))
            places = [
                belief.update((1, 1j) @ one.places[0, 0].numpy(), one.weights[0, 0].exp().numpy())
                for belief, one in zip((Belief(0.4), self._target), votes, strict=True)
            ]
            action = network.hands(*(torch.tensor([place.real, place.imag]) for place in places))
        return action.numpy().clip(-1, 1)

    def _dead_reckon(self, state: np.ndarray) -> None:
        """Shift the target belief by dead reckoning, from the last two headings and velocities."""
        heading = np.exp(1j * np.angle(complex(*state[SPANS["heading"]])))
        velocity = heading * complex(*state[SPANS["linear_velocity"]][:2])
        if self._motion:
            faced, went = self._motion
            travel = (went + velocity) / 2 * self._elapsed
            self._target.move(travel / faced, float(np.angle(heading / faced)))
        self._motion = heading, velocity

    def _loaded(self) -> Any:
        """Return the network, loading it on first use so that bad input fails early."""
        if self._network is None:
            from moonyard.agents.student.network import Network
            from moonyard.agents.student.sentences import load_encoder

            network, self._encoder = Network.of(self._weights), load_encoder(self.header.encoder)
            if self._encoder.width != self.header.width:
                raise MoonyardError(f"encoder: '{self.header.encoder}' does not match the student.")
            self._network = network
        return self._network

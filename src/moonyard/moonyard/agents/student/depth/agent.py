"""The agent that runs a depth student."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from moonyard.agents.student.base import BaseStudent, Odometer
from moonyard.agents.student.depth.belief import Belief
from moonyard.agents.student.weights import SURROUND, DepthHeader
from moonyard.errors import MoonyardError
from moonyard.rendering.panorama import ASPECT
from moonyard.robots import Robot
from moonyard.runtime.extras import require
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.push.task import SPANS, Push
from moonyard.tasks.registry import TaskSpec

MEMORY = 0.75
"""The fraction of its weight that a vote for the target keeps from one decision to the next."""


class DepthStudent(BaseStudent[DepthHeader]):
    """Follows Push-v0's instructions from panoramas of colour and depth."""

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:
        if not issubclass(task, Push):
            raise MoonyardError(f"agent: was trained for Push, not {task.__name__}.")
        if robot.settings.sensors.surround_camera != self.header.camera:
            raise MoonyardError(
                f"agent: was trained with the sensors.surround_camera {self.header.camera}, which "
                f"{robot.source} lacks."
            )
        self._others, rows = len(robot.controls) - robot.drive_span.stop, self.header.image_size
        self.image_shapes = {f"{SURROUND}_depth": (rows, ASPECT * rows)}

    def reset(self) -> None:
        super().reset()
        self._instruction, self._odometer = None, Odometer()

    def decide(self, observation: Mapping[str, Any], elapsed: float) -> np.ndarray:
        torch = require("torch", "language", "a student")
        (network, encoder), state, odometer = self._models, observation["state"], self._odometer
        if observation["instruction"] != self._instruction:
            self._instruction, self._target = observation["instruction"], Belief(1.0, MEMORY)
            self._tokens = encoder([self._instruction])
        was, faced = odometer.position, odometer.heading
        odometer.advance(state[SPANS["heading"]], state[SPANS["linear_velocity"]], elapsed)
        turn = float(np.angle(odometer.heading / faced))
        self._target.move((odometer.position - was) / faced, turn)
        images = observation[f"{SURROUND}_rgb"], observation[f"{SURROUND}_depth"]
        given = *images, state[SPANS["up"]], self._tokens
        with torch.inference_mode():
            votes = network.eyes(*(torch.tensor(array)[None] for array in given))
            places = [
                belief.update((1, 1j) @ one.places[0, 0].numpy(), one.weights[0, 0].exp().numpy())
                for belief, one in zip((Belief(0.4), self._target), votes, strict=True)
            ]
            action = network.hands(*(torch.tensor([place.real, place.imag]) for place in places))
        return action.numpy().clip(-1, 1)

    @cached_property
    def _models(self) -> tuple[Any, Any]:
        """The network and the sentence encoder. They load on first use, so that bad input fails early."""
        from moonyard.agents.student.depth.network import DepthNetwork
        from moonyard.agents.student.sentences import encoder_for

        return DepthNetwork.of(self._weights), encoder_for(self.header)

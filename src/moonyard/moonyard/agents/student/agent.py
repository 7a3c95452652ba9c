"""The agent that runs a general student."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from moonyard.agents.student.base import BaseStudent
from moonyard.agents.student.memory import Memory, Summary
from moonyard.agents.student.viewpoint import Viewpoint
from moonyard.agents.student.weights import CELL, StudentHeader
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.runtime.extras import require
from moonyard.tasks.base import Task
from moonyard.tasks.registry import TaskSpec

OWN_MOTION = {"heading": 2, "linear_velocity": 3, "up": 3}
"""The readings that a student needs, and their sizes."""


def motion_spans(task: type[Task], robot: Robot) -> dict[str, slice]:
    """Return where the state of a visual observation holds each of OWN_MOTION."""
    spans, end = {}, 0
    for reading in (one for one in task.readings(robot) if not one.privileged):
        if OWN_MOTION.get(reading.name) == reading.size:
            spans[reading.name] = slice(end, end + reading.size)
        end += reading.size
    for name in (name for name in OWN_MOTION if name not in spans):
        raise MoonyardError(
            f"{task.__name__}: a student needs a reading '{name}' of size {OWN_MOTION[name]}."
        )
    return spans


class Student(BaseStudent[StudentHeader]):
    """Follows instructions from camera images, as `moonyard distill` taught it."""

    summary: Summary
    """What the latest decision was based on."""

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:
        header = self.header
        if spec.env_id != header.task:
            raise MoonyardError(f"agent: was trained for {header.task}, not {spec.env_id}.")
        self._viewpoint = Viewpoint.of(robot, header.camera, header.image_size)
        if self._viewpoint.optics != header.optics:
            raise MoonyardError(
                f"agent: was trained with a '{header.camera}' camera that has {header.optics}, and "
                f"that of {robot.source} differs. Record this robot, and run `moonyard distill`."
            )
        self._spans = motion_spans(task, robot)
        self._others, cells = len(robot.controls) - robot.drive_span.stop, self._viewpoint.rays
        self.image_shapes = {header.cameras[0]: (CELL * len(cells), CELL * len(cells[0]), 3)}

    def reset(self) -> None:
        super().reset()
        self._instruction, self.memory = None, Memory(self.header.categories)

    def decide(self, observation: Mapping[str, Any], elapsed: float) -> np.ndarray:
        network, encoder = self._models
        if (instruction := observation.get("instruction", "")) != self._instruction:
            self._instruction, self._tokens = instruction, encoder([instruction])
            self.memory.forget_matches()
        heading, velocity, up = (observation["state"][self._spans[name]] for name in OWN_MOTION)
        self.memory.odometer.advance(heading, velocity, elapsed)
        image = observation[self.header.cameras[0]]
        (votes,) = network.votes(self._viewpoint, image[None], up[None], self._tokens)
        self.summary = self.memory.update(votes)
        return network.act(Summary(*(one[None] for one in self.summary)))[0]

    @cached_property
    def _models(self) -> tuple[Any, Any]:
        """The network and the sentence encoder. They load on first use, so that bad input fails early."""
        require("torch", "language", "a student")
        from moonyard.agents.student.network import Network
        from moonyard.agents.student.sentences import encoder_for

        return Network.of(self._weights), encoder_for(self.header)

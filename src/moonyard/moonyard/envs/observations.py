"""Observations: the task's state vector, with optional range sensors, cameras and instruction."""

import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from moonyard.envs.camera_observer import CameraObserver
from moonyard.envs.episode import RobotEpisode
from moonyard.errors import MoonyardError, suggest
from moonyard.robots import Robot
from moonyard.sensors.suite import beams
from moonyard.tasks.base import Task

SENSORS = {"scan": "scan", "points": "points", "depth": "camera"}
"""The robot's sensor key for each range observation."""
INSTRUCTION = "instruction"
CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " "
MAX_CHARACTERS = 160


class Observer:
    def __init__(
        self,
        task: type[Task],
        robot: Robot,
        names: Sequence[str],
        camera_observer: CameraObserver | None,
    ) -> None:
        self._state, self.camera_observer, self._sensors = (
            task.observation_space(robot),
            camera_observer,
            {},
        )
        self._own = ~task.column(robot, "privileged")
        self._has_instruction = bool(task.instruction)
        if camera_observer:
            self._state = spaces.Box(-task.bound, task.bound, (self._own.sum(),), np.float32)
        for name in [names] if isinstance(names, str) else names:
            if name not in SENSORS:
                raise MoonyardError(f"sensors: there is no '{name}'. {suggest(name, SENSORS)}")
            self._sensors[name] = getattr(robot.settings.sensors, SENSORS[name])
            if self._sensors[name] is None:
                raise MoonyardError(
                    f"{robot.source}: sensors.{SENSORS[name]}: is off. Enable it in the robot file."
                )

    def space(self) -> spaces.Space[Any]:
        boxes: dict[str, Any] = {
            name: spaces.Box(0, sensor.max_range, beams(sensor).shape[:-1], np.float32)
            for name, sensor in self._sensors.items()
        }
        boxes |= self.camera_observer.boxes() if self.camera_observer else {}
        if self._has_instruction:
            boxes[INSTRUCTION] = spaces.Text(MAX_CHARACTERS, charset=CHARACTERS)
        return spaces.Dict({"state": self._state, **boxes}) if boxes else self._state

    def __call__(self, robot_episode: RobotEpisode) -> Any:
        if not (self._sensors or self.camera_observer or self._has_instruction):
            return robot_episode.observe()
        then = robot_episode.noise.measured(robot_episode.history)
        parts: dict[str, Any] = {
            name: robot_episode.sensors.ranges(SENSORS[name], then).clip(0, sensor.max_range)
            for name, sensor in self._sensors.items()
        }
        if self._has_instruction:
            parts[INSTRUCTION] = robot_episode.task.instruction
        if self.camera_observer:
            return {
                "state": robot_episode.observe()[self._own],
                **parts,
                **self.camera_observer.render(robot_episode, then),
            }
        return {"state": robot_episode.observe(), **parts}

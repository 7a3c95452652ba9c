"""Observations: the task's state vector, with optional sensors, cameras and instruction."""

import string
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from gymnasium import spaces

from moonyard.envs.camera_observer import CameraObserver
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.envs.sensor_observer import SensorObserver
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.tasks.base import Task
from moonyard.world.settings import Settings

INSTRUCTION, CRITIC = "instruction", "critic"
CONDITIONS: tuple[Callable[[Settings], float], ...] = (
    *map(attrgetter, ("physics.gravity", "physics.friction", "physics.mass_scale")),
    *map(attrgetter, ("physics.motor_strength", "delay.action", "delay.observation")),
    lambda settings: settings.soil.friction_angle / 45 if settings.soil else 0.0,
    lambda settings: float(settings.fault.kind != "none"),
)
"""What a critic is told about the episode's physics."""
CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " "
MAX_CHARACTERS = 160


class Observer:
    def __init__(
        self,
        task: type[Task],
        robot: Robot,
        names: Sequence[str],
        camera_observer: CameraObserver | None,
        step_duration: float,
        critic: bool = False,
    ) -> None:
        self._state, self.camera_observer = task.observation_space(robot), camera_observer
        self._own = ~task.column(robot, "privileged")
        self._has_instruction = bool(task.instruction)
        sizes = (reading.size for reading in task.critic_readings(robot))
        self._critic = sum(sizes) + len(CONDITIONS) if critic else 0
        if camera_observer:
            self._state = spaces.Box(-task.bound, task.bound, (self._own.sum(),), np.float32)
        names = [names] if isinstance(names, str) else names
        self._sensors = {name: SensorObserver(robot, name, step_duration) for name in names}
        self.sampled = [one.sensor for one in self._sensors.values() if one.is_sampled]
        """The sensors that need states from within a control step."""

    def space(self) -> spaces.Space[Any]:
        boxes: dict[str, Any] = {name: sensor.space() for name, sensor in self._sensors.items()}
        boxes |= self.camera_observer.boxes() if self.camera_observer else {}
        if self._has_instruction:
            boxes[INSTRUCTION] = spaces.Text(MAX_CHARACTERS, charset=CHARACTERS)
        if self._critic:
            boxes[CRITIC] = spaces.Box(-np.inf, np.inf, (self._critic,), np.float32)
        return spaces.Dict({"state": self._state, **boxes}) if boxes else self._state

    def __call__(self, robot_episode: RobotEpisode) -> Any:
        if not (self._sensors or self.camera_observer or self._has_instruction or self._critic):
            return robot_episode.observe()
        then = robot_episode.noise.measured(robot_episode.history)
        parts: dict[str, Any] = {k: read(robot_episode, then) for k, read in self._sensors.items()}
        if self._has_instruction:
            parts[INSTRUCTION] = robot_episode.task.instruction
        if self._critic:
            parts[CRITIC] = self._privileged(robot_episode)
        if self.camera_observer:
            return {
                "state": robot_episode.observe()[self._own],
                **parts,
                **self.camera_observer.render(robot_episode, then),
            }
        return {"state": robot_episode.observe(), **parts}

    def _privileged(self, robot_episode: RobotEpisode) -> np.ndarray:
        """Return the task's true state without noise or delay, and then the CONDITIONS."""
        task = robot_episode.task
        conditions = [read(task.world.settings) for read in CONDITIONS]
        values = np.concatenate([*task.measure_critic(robot_episode.now), conditions], axis=None)
        if len(values) != self._critic:
            raise MoonyardError(
                f"{type(task).__name__}.measure_critic and critic_readings differ in size."
            )
        return values.astype(np.float32)

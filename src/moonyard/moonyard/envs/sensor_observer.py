"""A robot's sensors as observations."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from moonyard.envs.robot_episode import RobotEpisode
from moonyard.errors import MoonyardError, suggest
from moonyard.robots import Robot
from moonyard.robots.sensors import ImageSensor, Ranging, RgbdCamera
from moonyard.sensors.beams import beams
from moonyard.sensors.timing import TOLERANCE, samples_between
from moonyard.state import Moment

ALIASES = {"scan": "scan", "points": "points", "depth": "camera"}
"""The robot's sensor for each observation that any robot may be asked for."""
MAX_INERTIAL = 1e4
"""An IMU's values are clipped to plus or minus this bound."""


class SensorObserver:
    """One sensor as an observation. All but an IMU are read afresh at every control step."""

    def __init__(self, robot: Robot, name: str, step_duration: float) -> None:
        mounted = robot.settings.sensors.mounted()
        known = {key: key for key in mounted} | ALIASES
        if name not in known:
            raise MoonyardError(f"sensors: there is no '{name}'. {suggest(name, known)}")
        self._name = known[name]
        if self._name not in mounted:
            raise MoonyardError(
                f"{robot.source}: sensors.{self._name}: is off. Enable it in the robot file."
            )
        self.sensor: Any = mounted[self._name]
        samples = self.sensor.rate * step_duration
        self._rows = max(round(samples), 1)
        """The number of an IMU's latest samples in each observation."""
        if self.sensor.type == "imu" and samples > 1 and abs(samples - self._rows) > TOLERANCE:
            raise MoonyardError(
                f"{robot.source}: sensors.{name}.rate: gives {samples:.4g} samples in a step, and an "
                f"observation needs a whole number. Set it to {self._rows / step_duration:.8g}."
            )

    @property
    def is_sampled(self) -> bool:
        """Whether it needs states from within a control step."""
        return self.sensor.type == "imu" or getattr(self.sensor, "motion_distortion", False)

    def space(self) -> Box:
        sensor = self.sensor
        if sensor.type == "imu":
            shape = self._rows, 10 if sensor.orientation else 6
            return Box(-MAX_INERTIAL, MAX_INERTIAL, shape, np.float32)
        if sensor.type in ("sun_sensor", "star_tracker"):
            return Box(-1, 1, (3 if sensor.type == "sun_sensor" else 4,), np.float32)
        if isinstance(sensor, RgbdCamera):
            return Box(0, sensor.max_range, (sensor.height, sensor.width), np.float32)
        if isinstance(sensor, ImageSensor):
            size = sensor.height, sensor.width, 1 if sensor.is_mono else 3
            return Box(0, 255, (2, *size) if sensor.type == "stereo" else size, np.uint8)
        return Box(0, sensor.max_range, beams(sensor).shape[:-1], np.float32)

    def __call__(self, robot_episode: RobotEpisode, then: Moment) -> np.ndarray:
        sensors, samples, name = robot_episode.sensors, robot_episode.samples, self._name
        if self.sensor.type == "imu":
            last = samples_between(self.sensor, 0, then.time).stop
            readings = (
                sensors.imu(name, samples, max(k, 0)) for k in range(last - self._rows, last)
            )
            rows = [
                np.hstack([spin, force, () if orientation is None else orientation])
                for orientation, spin, force, *_ in readings
            ]
            return np.clip(rows, -MAX_INERTIAL, MAX_INERTIAL).astype(np.float32)
        if self.sensor.type in ("sun_sensor", "star_tracker"):
            read = sensors.sun_direction if self.sensor.type == "sun_sensor" else sensors.attitude
            values = read(name, then)
            return np.array(
                np.zeros(self.space().shape) if values is None else values, np.float32
            ).clip(-1, 1)
        if not isinstance(self.sensor, Ranging):
            cameras, images = sensors.cameras, []
            scene = cameras.scene(then)
            for eye in self.sensor.eyes:
                rendered = scene.render(cameras.camera(name, then.body, eye))
                images.append(cameras.image(name, rendered, then.time, eye))
            return np.stack(images) if len(images) > 1 else images[0]
        return sensors.returns(name, samples, then.time).ranges.clip(0, self.sensor.max_range)

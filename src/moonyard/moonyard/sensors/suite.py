"""One robot's sensors during one episode."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from moonyard.rendering.raycast import cast
from moonyard.robots import Robot
from moonyard.robots.sensors import Lidar, Ranging, RgbdCamera, Scanner, frame
from moonyard.seed import Seed
from moonyard.state import CONTROL_PERIOD, BodyState, Moment, Pose
from moonyard.world import World
from moonyard.world.camera import Lens

INSTANT = 1e-6
"""The finite-difference step, in seconds, for the velocity that joints give a sensor."""


class ImuReading(NamedTuple):
    """One IMU sample. The orientation is in the world frame, and the rest in the sensor's."""

    orientation: np.ndarray
    angular_velocity: np.ndarray
    specific_force: np.ndarray
    gyroscope_noise: float
    """The standard deviation of the angular velocity in rad/s, including the scenario's noise."""
    accelerometer_noise: float


@dataclass(frozen=True)
class SensorSuite:
    """The sensors of one robot during one episode.

    Noise depends only on the seed, the sensor and the time, not on which other sensors are read.
    """

    world: World
    robot: Robot
    seed: Seed

    def pose(self, sensor: str, body: BodyState) -> Pose:
        """Return the world pose of the named sensor, for the robot in the state `body`."""
        return self.robot.model.link_pose(frame(sensor), body.pose, body.joint_positions)

    def ranges(self, name: str, now: Moment, lost: float = np.inf) -> np.ndarray:
        """Read a lidar or a depth camera, with noise, bias and dropout.

        Args:
            name: The sensor's key under `sensors` in the robot file.
            now: The moment at which to measure.
            lost: The value of a beam that drops out.

        Returns:
            The range along each beam, or a camera's depth, as float32 metres. The array is indexed
            [beam], [ring, beam] or [row, column]. As in REP 117, a value beyond the maximum range
            is +inf, and one below the minimum is -inf.
        """
        sensor: Ranging = getattr(self.robot.settings.sensors, name)
        others = [(self.robot.model, other) for other in now.others]
        ranges = cast(
            self.world,
            self.pose(name, now.body),
            beams(sensor),
            sensor.max_range,
            others,
            now.props,
        )
        rng = self.seed.child(name, now.step).rng()
        ranges += self._errors(name, rng, sensor.noise, ranges.shape)
        if dropout := self.world.settings.sensing.dropout:
            ranges[rng.random(ranges.shape) < dropout] = lost
        ranges[ranges > sensor.max_range], ranges[ranges < sensor.min_range] = np.inf, -np.inf
        return ranges.astype(np.float32)

    def imu(self, history: Sequence[Moment]) -> ImuReading:
        """Read the IMU, with noise and bias.

        Args:
            history: The episode's moments, with the latest last.

        Returns:
            The orientation, and the mean angular velocity (rad/s) and specific force (m/s²) since
            the previous sample. At rest the accelerometer reads +g. Because the angular velocities
            are means, they integrate to the attitude whatever happened between the samples.
        """
        sensor = self.robot.settings.sensors.imu
        assert sensor is not None
        sample, now = history[-1 - sensor.period :], history[-1]
        (velocity, spin), (earlier, _) = self._motion(now.body), self._motion(sample[0].body)
        poses = [self.pose("imu", moment.body) for moment in sample]
        seconds = max(len(sample) - 1, 1) * CONTROL_PERIOD
        if len(sample) > 1:
            spin = _turn(poses) / seconds
        force = (velocity - earlier) / seconds
        force[2] += self.world.settings.physics.gravity
        pose, rng = poses[-1], self.seed.child("imu", now.step).rng()
        deviations = np.repeat([[sensor.gyroscope_noise], [sensor.accelerometer_noise]], 3, axis=1)
        readings = np.array([spin, force]) @ pose.rotation
        readings += self._errors("imu", rng, deviations, readings.shape)
        noises = (self._noise_scale * deviations[:, 0]).tolist()
        return ImuReading(np.array(pose.orientation), *readings, *noises)

    def _motion(self, body: BodyState) -> tuple[np.ndarray, np.ndarray]:
        """Return the IMU's linear and angular velocity, including that due to joint motion."""
        pose = self.pose("imu", body)
        joints = body.joint_positions + INSTANT * body.joint_velocities
        moved = self.pose("imu", replace(body, joint_positions=joints))
        return (
            body.velocity_at(pose.position) + (moved.position - pose.position) / INSTANT,
            body.angular_velocity + pose.turn_to(moved) / INSTANT,
        )

    @property
    def _noise_scale(self) -> float:
        """The ratio of the total noise (the sensor's and the scenario's) to the sensor's own."""
        return math.hypot(1, self.world.settings.sensing.noise)

    def _errors(
        self, sensor: str, rng: np.random.Generator, deviation: Any, shape: tuple[int, ...]
    ) -> np.ndarray:
        """Sample the total noise, plus one constant bias for each element of `deviation`."""
        sensing = self.world.settings.sensing
        bias = self.seed.child(sensor, "bias").rng().normal(0, sensing.bias * deviation)
        return rng.normal(bias, self._noise_scale * deviation, shape)


def _turn(poses: Sequence[Pose]) -> np.ndarray:
    """Return the rotation vector from the first pose to the last, including any full turns."""
    shortest = poses[0].turn_to(poses[-1])
    angle = math.hypot(*shortest)
    summed = sum((first.turn_to(second) for first, second in pairwise(poses)), np.zeros(3))
    if angle < 1e-9:
        return summed
    turns = round((summed @ shortest / angle - angle) / math.tau)
    return shortest * (1 + turns * math.tau / angle)


def lens(camera: RgbdCamera) -> Lens:
    return Lens(camera.width, camera.height, camera.fov)


def azimuths(scanner: Scanner) -> np.ndarray:
    """Return each beam's azimuth, in radians anticlockwise from the sensor's x axis.

    A full circle does not repeat its first beam.
    """
    return np.radians(
        np.linspace(-0.5, 0.5, scanner.beams, endpoint=scanner.fov < 360) * scanner.fov
    )


@cache
def beams(sensor: Ranging) -> np.ndarray:
    """Return the ray directions in the sensor's frame.

    The array is indexed [beam], [ring, beam] or [row, column], with x, y and z on the last axis.
    """
    if isinstance(sensor, RgbdCamera):
        return lens(sensor).rays()
    assert isinstance(sensor, Scanner)
    around, up = azimuths(sensor), np.zeros(())
    if isinstance(sensor, Lidar):
        up = np.radians(np.linspace(sensor.lowest, sensor.highest, sensor.rings))[:, None]
    parts = np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)
    return np.stack(np.broadcast_arrays(*parts), -1)

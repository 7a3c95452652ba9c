"""An inertial measurement unit, with white noise and a bias that drifts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from moonyard.pose import Pose
from moonyard.robots import Model
from moonyard.robots.sensors import Imu
from moonyard.seed import Seed
from moonyard.sensors.timing import moments_between
from moonyard.state import BodyState, Moment
from moonyard.world.settings import Settings

INSTANT = 1e-6
"""The finite-difference step, in seconds, for the velocity that joints give a sensor."""
BLOCK = 1024
"""The number of samples whose bias walk is generated at once."""


class ImuReading(NamedTuple):
    """One IMU sample. The orientation is in the world frame, and the rest in the sensor's."""

    orientation: np.ndarray | None
    """The true orientation, or None if the sensor does not report it."""
    angular_velocity: np.ndarray
    specific_force: np.ndarray
    gyroscope_noise: float
    """The standard deviation of the angular velocity in rad/s, including the scenario's noise."""
    accelerometer_noise: float


class ImuModel:
    """One IMU during one episode. A sample depends only on the seed, its number and the motion."""

    def __init__(self, imu: Imu, model: Model, link: str, settings: Settings, seed: Seed) -> None:
        self._imu, self._model, self._link, self._seed = imu, model, link, seed
        self._gravity = settings.physics.gravity
        self._is_jointed = any(joint.kind != "fixed" for joint in model.ancestry(link))
        self._mount = model.link_pose(link, Pose(), ())
        own = np.repeat(np.reshape(imu.deviations, (2, 1)), 3, axis=1)
        self._noise = math.hypot(1, settings.sensing.noise) * own
        self._bias = seed.child("bias").rng().normal(0, settings.sensing.bias * own)
        initial = [[imu.gyroscope_bias], [imu.accelerometer_bias]]
        self._bias += seed.child("initial bias").rng().normal(0, initial, (2, 3))
        self._steps = np.array([[imu.gyroscope_bias_walk], [imu.accelerometer_bias_walk]])
        self._steps /= math.sqrt(imu.rate)
        self._walk = 0, self._block(0, np.zeros((2, 3)))

    def read(self, moments: Sequence[Moment], number: int) -> ImuReading:
        """Return one sample.

        Args:
            moments: The episode's recent moments, which reach the time of the sample.
            number: The sample's number. It is taken `number / rate` seconds after the reset.

        Returns:
            The mean angular velocity (rad/s) and specific force (m/s²) since the previous sample.
            At rest the accelerometer reads +g. Because the angular velocities are means, they
            integrate to the attitude whatever happened between the samples.
        """
        seconds = 1 / self._imu.rate
        span = moments_between(moments, (number - 1) * seconds, number * seconds)
        poses = [self._pose(moment.body) for moment in span]
        velocity, spin = self._motion(span[-1].body, poses[-1])
        earlier, _ = self._motion(span[0].body, poses[0])
        if number:
            spin = _turn(poses) / seconds
        force = (velocity - earlier) / seconds
        force[2] += self._gravity
        readings = np.array([spin, force]) @ poses[-1].rotation
        errors = self._seed.child(number).rng().normal(self._bias, self._noise)
        readings += errors + self._drift(number)
        orientation = np.array(poses[-1].orientation) if self._imu.orientation else None
        return ImuReading(orientation, *readings, *self._noise[:, 0].tolist())

    def _pose(self, body: BodyState) -> Pose:
        if self._is_jointed:
            return self._model.link_pose(self._link, body.pose, body.joint_positions)
        return body.pose @ self._mount

    def _motion(self, body: BodyState, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
        """Return the IMU's linear and angular velocity, including that due to joint motion."""
        linear, angular = body.velocity_at(pose.position), body.angular_velocity
        if not self._is_jointed:
            return linear, angular
        joints = body.joint_positions + INSTANT * body.joint_velocities
        moved = self._pose(replace(body, joint_positions=joints))
        shift, turn = moved.position - pose.position, pose.turn_to(moved)
        return linear + shift / INSTANT, angular + turn / INSTANT

    def _drift(self, number: int) -> np.ndarray:
        """Return how far the bias has walked by a sample."""
        wanted, row = divmod(number, BLOCK)
        block, walk = (
            self._walk if self._walk[0] <= wanted else (0, self._block(0, np.zeros((2, 3))))
        )
        while block < wanted:
            block, walk = block + 1, self._block(block + 1, walk[-1])
        self._walk = block, walk
        return walk[row]

    def _block(self, block: int, start: np.ndarray) -> np.ndarray:
        steps = self._seed.child("walk", block).rng().standard_normal((BLOCK, 2, 3))
        return start + (self._steps * steps).cumsum(axis=0)


def _turn(poses: Sequence[Pose]) -> np.ndarray:
    """Return the rotation vector from the first pose to the last, including any full turns."""
    shortest = poses[0].turn_to(poses[-1])
    angle = math.hypot(*shortest)
    summed = sum((first.turn_to(second) for first, second in pairwise(poses)), np.zeros(3))
    if angle < 1e-9:
        return summed
    turns = round((summed @ shortest / angle - angle) / math.tau)
    return shortest * (1 + turns * math.tau / angle)

"""Dead reckoning from the wheels."""

import math

import numpy as np

from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import BodyState


class Odometer:
    """Wheel odometry, with the pose starting at zero.

    It assumes level ground, no slip and nominal wheel sizes, so its estimate drifts.
    """

    def __init__(self, robot: Robot, seed: Seed, in_soil: bool = False) -> None:
        self._turn_gain = robot.drive.turn_gain(in_soil)
        self._drive = drive = robot.drive.kinematics
        self._motors = robot.model.rows(drive.motors)
        error = robot.settings.sensors.odometry.scale_error
        self._scales = seed.child("odometry").rng().normal(1, error, len(drive.centres))
        self._angles = np.zeros(len(drive.centres))
        self._x, self._y, self._heading = *drive.pivot[:2], 0.0
        self.speed = self.turn_rate = 0.0
        self.distance = self.turned = 0.0
        """The metres driven and the radians turned so far, in either direction."""

    @property
    def pose(self) -> Pose:
        """The estimated pose of the base frame, relative to where it started."""
        pivot = Pose.from_angles((self._x, self._y, 0), yaw=self._heading)
        return pivot @ Pose((*-self._drive.pivot[:2], 0))

    @property
    def twist(self) -> tuple[Vector, Vector]:
        """The estimated linear and angular velocity of the base frame, along its own axes.

        If the base frame is ahead of the pivot or behind it, it moves sideways during a turn.
        """
        (x, y, _), turn_rate = self._drive.pivot, self.turn_rate
        return (self.speed + turn_rate * y, -turn_rate * x, 0), (0, 0, turn_rate)

    def update(self, body: BodyState, period: float) -> None:
        """Integrate the wheels' motion since the last call. Call it after every control step."""
        angles, steering = np.split(body.joint_positions[self._motors], [len(self._angles)])
        rates = self._scales * (angles - self._angles) / period
        self.speed, self.turn_rate = self._drive.motion(np.concatenate([rates, steering]))
        self.turn_rate /= self._turn_gain
        midway = self._heading + self.turn_rate * period / 2
        self._x += self.speed * period * math.cos(midway)
        self._y += self.speed * period * math.sin(midway)
        self._heading += self.turn_rate * period
        self.distance += abs(self.speed) * period
        self.turned += abs(self.turn_rate) * period
        self._angles = angles

"""Dead reckoning from the wheels or the legs."""

import math
from abc import ABC, abstractmethod

import numpy as np

from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import SELF, BodyState


class Odometer(ABC):
    """An estimate of the pose, which starts at zero.

    It assumes level ground, no slip and nominal sizes, so it drifts.
    """

    def __init__(self, robot: Robot, seed: Seed, pivot: Vector) -> None:
        """`pivot` is the point of the base frame whose motion is measured."""
        error, self._pivot = robot.settings.sensors.odometry.scale_error, pivot
        self._scales = seed.child("odometry").rng().normal(1, error, len(robot.locomotion.centres))
        self._x, self._y, self._heading = float(pivot[0]), float(pivot[1]), 0.0
        self.speed = self.side_speed = self.turn_rate = 0.0
        self.distance = self.turned = 0.0
        """The metres covered and the radians turned so far, in either direction."""

    @property
    def pose(self) -> Pose:
        """The estimated pose of the base frame, relative to where it started."""
        pivot = Pose.from_angles((self._x, self._y, 0), yaw=self._heading)
        return pivot @ Pose((-self._pivot[0], -self._pivot[1], 0))

    @property
    def twist(self) -> tuple[Vector, Vector]:
        """The estimated linear and angular velocity of the base frame, along its own axes.

        If the base frame is ahead of the pivot or behind it, it moves sideways during a turn.
        """
        (x, y, _), turn_rate = self._pivot, self.turn_rate
        return (self.speed + turn_rate * y, self.side_speed - turn_rate * x, 0), (0, 0, turn_rate)

    def update(self, body: BodyState, period: float) -> None:
        """Integrate the motion since the last call. Call it after every control step."""
        self.speed, self.side_speed, self.turn_rate = self._measure(body, period)
        midway = self._heading + self.turn_rate * period / 2
        cos, sin = math.cos(midway), math.sin(midway)
        self._x += period * (self.speed * cos - self.side_speed * sin)
        self._y += period * (self.speed * sin + self.side_speed * cos)
        self._heading += self.turn_rate * period
        self.distance += math.hypot(self.speed, self.side_speed) * period
        self.turned += abs(self.turn_rate) * period

    @abstractmethod
    def _measure(self, body: BodyState, period: float) -> tuple[float, float, float]:
        """Return the pivot's speeds forwards and to the left, and the turn rate."""


class WheelOdometer(Odometer):
    def __init__(self, robot: Robot, seed: Seed, in_soil: bool = False) -> None:
        self._drive, self._turn_gain = robot.drive.kinematics, robot.drive.turn_gain(in_soil)
        super().__init__(robot, seed, self._drive.pivot)
        self._motors, self._angles = robot.model.rows(self._drive.motors), 0 * self._scales

    def _measure(self, body: BodyState, period: float) -> tuple[float, float, float]:
        angles, steering = np.split(body.joint_positions[self._motors], [len(self._angles)])
        rates, self._angles = self._scales * (angles - self._angles) / period, angles
        speed, turn_rate = self._drive.motion(np.concatenate([rates, steering]))
        return speed, 0.0, turn_rate / self._turn_gain


class LegOdometer(Odometer):
    """Takes each foot that bears a load to roll without slipping, and the turn from a gyroscope."""

    def __init__(self, robot: Robot, seed: Seed) -> None:
        super().__init__(robot, seed, (0.0, 0.0, 0.0))
        self._legs, self._last_heading = robot.legs, math.nan

    def _measure(self, body: BodyState, period: float) -> tuple[float, float, float]:
        legs, axes = self._legs, body.pose.rotation
        spin, speed, side_speed = body.angular_velocity @ axes, self.speed, self.side_speed
        turned = math.remainder(body.pose.heading - self._last_heading, math.tau)
        self._last_heading = body.pose.heading
        loads = [
            sum(
                max(one.force[2], 0)
                for one in body.contacts
                if one.link == link and one.other != SELF
            )
            for link, *_ in legs.feet
        ]
        if any(loads):  # In flight, the robot keeps its velocity.
            motions = legs.chains.motions(body.joint_positions, body.joint_velocities)
            rolling = np.cross(motions[:, 6:] + spin, -legs.contact_radius * axes[2])
            soles = motions[:, 3:6] + np.cross(spin, motions[:, :3]) + rolling
            speed, side_speed, _ = -np.average(self._scales[:, None] * soles, 0, loads)
        turn_rate = spin[2] if math.isnan(turned) else turned / period
        return speed, side_speed, self._scales.mean() * turn_rate


def make_odometer(robot: Robot, seed: Seed, in_soil: bool) -> Odometer:
    return LegOdometer(robot, seed) if robot.has("legs") else WheelOdometer(robot, seed, in_soil)

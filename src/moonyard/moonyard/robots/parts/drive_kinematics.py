"""Drive kinematics, which convert between a body's speed and turn rate and its motor values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from moonyard.pose import Vector
from moonyard.robots.model import Joint, Model, Skid

MAX_STEERING = 1.0
"""The largest Ackermann steering angle, in radians, even if a joint's limits allow more."""
TURNING_MARGIN = 0.7
"""The largest fraction of a skid-steer's turning moment that sideways friction may take."""


class Wheel(NamedTuple):
    """A wheel's size, in m."""

    radius: float
    width: float | None
    """The width, or None for a wheel that is described as a sphere."""
    centre: np.ndarray
    """The centre, in the frame of the wheel's link."""


@dataclass(frozen=True, eq=False)
class Kinematics:
    """The kinematics of a differential or skid drive, and the base class of steered drives.

    Each array has one row per driven wheel or per steering joint. Positions are in the base frame.
    """

    motors: tuple[str, ...]
    """The wheels' joints, then the steering joints."""
    centres: np.ndarray
    rolling: np.ndarray
    """The forward travel of each wheel, in m per radian; negative if its axis points right."""
    steering_index: np.ndarray
    """The index of each wheel's steering joint, or -1 if the wheel is not steered."""
    kingpins: np.ndarray
    steering_signs: np.ndarray
    steering_limits: np.ndarray
    """The furthest that each steering joint turns to either side, in radians."""
    pivot: np.ndarray
    """The point that the body turns about."""
    min_radius: float
    """The minimum turning radius, in m, or 0 if the body can turn on the spot."""

    @property
    def wheels(self) -> tuple[str, ...]:
        return self.motors[: len(self.centres)]

    @property
    def steering(self) -> tuple[str, ...]:
        return self.motors[len(self.centres) :]

    @property
    def wheel_radius(self) -> float:
        return float(np.abs(self.rolling).max())

    def skid(self, stuck: int | None = None) -> Skid | None:
        """Return the skid-steering parameters, or None if the drive does not turn by skidding.

        `stuck` is the index of a stuck wheel, which is left out.
        """
        turning = np.arange(len(self.centres)) != stuck
        x, y, _ = (self.centres - self.centres[turning].mean(axis=0)).T * turning
        if self.steering or y @ y < 1e-9:
            return None
        pattern = y / self.rolling
        return Skid(pattern / np.linalg.norm(pattern), float(1 + (x @ x) / (y @ y)))

    def side_grip(self, centre: np.ndarray) -> float:
        """Return the sideways friction, as a fraction of the usual, that lets a skid-steer turn.

        A real wheel that spins also slides sideways easily. If the two directions are independent,
        the lighter side's traction must instead overcome the full sideways friction of every wheel,
        which it cannot on a long or lopsided rover. `centre` is the centre of mass.
        """
        x, y, _ = np.abs(self.centres - self.centres.mean(axis=0)).mean(axis=0)
        if self.steering or x < 1e-6:
            return 1.0
        lever = y - abs(centre[1] - self.centres[:, 1].mean())
        return float(np.clip(TURNING_MARGIN * lever / x, 0.1, 1))

    @cached_property
    def _kinematics(self) -> list[list[float]]:
        """The matrix that maps speed and turn rate to the wheels' angular speeds."""
        return np.column_stack(
            [1 / self.rolling, (self.pivot[1] - self.centres[:, 1]) / self.rolling]
        ).tolist()

    def motor_targets(self, speed: float, turn_rate: float) -> Vector:
        """Return the motor targets for a speed in m/s and a turn rate in rad/s.

        They are each wheel's speed in rad/s, followed by each steering joint's angle in radians.
        """
        return [forward * speed + turn * turn_rate for forward, turn in self._kinematics]

    def motion(self, motors: Vector) -> tuple[float, float]:
        """Return the speed and turn rate that these motor values would give without slip."""
        speed, turn_rate = self._inverse.dot(motors[: len(self.centres)]).tolist()
        return speed, turn_rate

    @cached_property
    def _inverse(self) -> np.ndarray:
        """The matrix that maps the wheels' angular speeds to speed and turn rate."""
        y = self.centres[:, 1] - self.centres[:, 1].mean()
        return np.array([self.rolling / len(y), -self.rolling * y / (y @ y)])

    def _split(self, motors: Vector) -> tuple[np.ndarray, np.ndarray]:
        """Return each wheel's rim speed in m/s, and each steering angle in radians to the left."""
        count = len(self.centres)
        return self.rolling * motors[:count], self.steering_signs * motors[count:]


class CornerKinematics(Kinematics):
    """A drive that points each steered wheel along its own path, however tight the turn.

    A wheel whose steering reaches its limit first stays there, and scrubs.
    """

    def motor_targets(self, speed: float, turn_rate: float) -> Vector:
        x, y, _ = (self.kingpins - self.pivot).T
        ahead = speed - turn_rate * y
        angles = np.arctan2(turn_rate * x * np.where(ahead < 0, -1, 1), abs(ahead))
        angles = angles.clip(-self.steering_limits, self.steering_limits)
        rolled = self._rolled(angles) @ (speed, turn_rate)
        return np.concatenate([rolled / self.rolling, angles * self.steering_signs])

    def motion(self, motors: Vector) -> tuple[float, float]:
        speeds, angles = self._split(motors)
        speed, turn_rate = np.linalg.lstsq(self._rolled(angles), speeds, rcond=None)[0].tolist()
        return speed, turn_rate

    def _rolled(self, angles: np.ndarray) -> np.ndarray:
        """Return the matrix from speed and turn rate to rim speeds, at these steering angles."""
        x, y, _ = (self.centres - self.pivot).T
        angles = np.append(angles, 0)[self.steering_index]
        return np.column_stack([np.cos(angles), x * np.sin(angles) - y * np.cos(angles)])


class AckermannKinematics(Kinematics):
    """A car-like drive, which turns only while it moves, and no tighter than `min_radius`."""

    def motor_targets(self, speed: float, turn_rate: float) -> Vector:
        tightest = 1 / self.min_radius
        curvature = min(max(turn_rate / speed, -tightest), tightest) if speed else 0.0
        x, y, _ = (self.kingpins - self.pivot).T
        angles = np.arctan2(curvature * x, 1 - curvature * y) * self.steering_signs
        return np.concatenate([speed * self._paths(curvature) / self.rolling, angles])

    def motion(self, motors: Vector) -> tuple[float, float]:
        speeds, angles = self._split(motors)
        x, y, _ = (self.kingpins - self.pivot).T
        slopes = np.tan(angles)
        curvature = float(np.mean(slopes / (x + slopes * y)))
        speed = float(np.mean(speeds / self._paths(curvature)))
        return speed, speed * curvature

    def _paths(self, curvature: float) -> np.ndarray:
        """Return the distance that each wheel rolls per metre that the pivot travels."""
        x, y, _ = (self.centres - self.pivot).T
        return np.hypot(1 - curvature * y, curvature * x * (self.steering_index >= 0))


def fit_kinematics(
    model: Model,
    sizes: Mapping[str, Wheel],
    sides: tuple[Sequence[str], Sequence[str]],
    steered: Sequence[str],
    is_ackermann: bool,
) -> Kinematics:
    """Measure a drive's geometry.

    Args:
        model: The robot's model.
        sizes: Every wheel, driven or not, by the name of its joint.
        sides: The joints of the driven wheels on the left, and on the right.
        steered: The steering joints.
        is_ackermann: Whether a steered drive turns only while it moves.

    Raises:
        ValueError: If the wheel or steering joints do not suit the settings.
    """
    poses = model.link_poses()
    wheels = [model.joint(name) for name in (*sides[0], *sides[1])]
    steering = [model.joint(name) for name in steered]
    axes = {joint.name: poses[joint.child].rotation @ joint.axis for joint in wheels + steering}
    _check_axes(wheels, steering, axes)
    hubs = {
        name: poses[model.joint(name).child].transform(size.centre) for name, size in sizes.items()
    }
    centres = np.array([hubs[joint.name] for joint in wheels])
    if centres[: len(sides[0]), 1].min() <= centres[len(sides[0]) :, 1].max():
        raise ValueError(
            "the left wheels are not on the left (+y). Swap drive.left and drive.right."
        )

    steering_index = {
        below.name: number
        for number, joint in reversed(list(enumerate(steering)))
        for below in model.descent(joint.child)
    }
    # A steered drive turns about its unsteered axle, driven or not.
    straight = [hub for name, hub in hubs.items() if name not in steering_index] if steering else []
    pivot = np.array(straight or centres).mean(axis=0).round(6)
    kingpins = np.array([poses[joint.child].position for joint in steering]).reshape(-1, 3)
    min_radius = _min_radius(steering, kingpins - pivot) if is_ackermann else 0.0
    kind = AckermannKinematics if min_radius else CornerKinematics if steering else Kinematics
    return kind(
        motors=tuple(axes),
        centres=centres,
        rolling=np.array([math.copysign(sizes[j.name].radius, axes[j.name][1]) for j in wheels]),
        steering_index=np.array([steering_index.get(joint.name, -1) for joint in wheels]),
        kingpins=kingpins,
        steering_signs=np.sign([axes[joint.name][2] for joint in steering]),
        steering_limits=np.array([min(map(abs, joint.limits)) for joint in steering]),
        pivot=pivot,
        min_radius=min_radius,
    )


def _check_axes(wheels: list[Joint], steering: list[Joint], axes: dict[str, np.ndarray]) -> None:
    for joint in wheels:
        if joint.kind != "continuous" or abs(axes[joint.name][1]) < 0.9:
            raise ValueError(
                f"wheel joint '{joint.name}' should be continuous, about the y axis of a base "
                "whose x points forward. If another axis does, name it as base.forward."
            )
    for joint in steering:
        if joint.kind not in ("revolute", "continuous") or abs(axes[joint.name][2]) < 0.9:
            raise ValueError(f"steering joint '{joint.name}' should turn about the base's z axis.")


def _min_radius(steering: list[Joint], kingpins: np.ndarray) -> float:
    """Return the turning radius at which the first steering joint reaches its limit.

    `kingpins` holds the joints' positions relative to the pivot.
    """
    locks = (max(min(MAX_STEERING, *map(abs, joint.limits)), 1e-3) for joint in steering)
    pairs = zip(locks, kingpins, strict=True)
    return float(max(abs(y) + abs(x) / math.tan(lock) for lock, (x, y, _) in pairs))

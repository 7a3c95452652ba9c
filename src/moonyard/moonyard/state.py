"""What engines report and accept. SI units, x forward, z up, quaternions xyzw."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

CONTROL_PERIOD = 0.1
"""Simulated seconds in one engine step."""
SERVO_SPEED = 3.0
"""The fastest that a servo turns, in rad/s, on every engine."""

Vector = Sequence[float] | np.ndarray


def cross(a: Any, b: Any) -> np.ndarray:
    """Of two single vectors, for which NumPy's takes ten times as long."""
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


def shortened(vector: np.ndarray, limit: float) -> np.ndarray:
    """The vector, cut to a length."""
    return vector * min(1.0, limit / max(math.hypot(*vector), 1e-12))


@dataclass(frozen=True)
class Pose:
    position: Any = (0.0, 0.0, 0.0)
    """Three numbers, as a tuple or an array."""
    orientation: Vector = (0.0, 0.0, 0.0, 1.0)

    @cached_property
    def rotation(self) -> np.ndarray:
        """The 3×3 matrix whose columns are this frame's axes."""
        x, y, z, w = map(float, self.orientation)
        return np.array(
            [
                [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
                [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
                [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
            ]
        )

    @cached_property
    def heading(self) -> float:
        """Radians anticlockwise from +x to this frame's x axis, seen from above."""
        return math.atan2(self.rotation[1, 0], self.rotation[0, 0])

    @cached_property
    def tilt(self) -> float:
        """Radians between this frame's z axis and the vertical."""
        return math.acos(min(1.0, max(-1.0, self.rotation[2, 2])))

    @classmethod
    def from_angles(
        cls, position: Vector, roll: float = 0.0, pitch: float = 0.0, yaw: float = 0.0
    ) -> "Pose":
        """From rotations about the fixed x, y and z axes in turn, as in URDF and SDF."""
        cr, cp, cy = (math.cos(angle / 2) for angle in (roll, pitch, yaw))
        sr, sp, sy = (math.sin(angle / 2) for angle in (roll, pitch, yaw))
        x, y = sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy
        z, w = cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy
        return cls(position, (x, y, z, w))

    @property
    def angles(self) -> tuple[float, float, float]:
        """The roll, pitch and yaw that `from_angles` takes."""
        r = self.rotation
        pitch = math.atan2(-r[2, 0], math.hypot(r[0, 0], r[1, 0]))
        if math.hypot(r[0, 0], r[1, 0]) < 1e-8:  # straight up or down, where roll and yaw are one
            return 0.0, pitch, math.atan2(-r[0, 1], r[1, 1])
        return math.atan2(r[2, 1], r[2, 2]), pitch, self.heading

    @classmethod
    def from_turn(cls, turn: Vector, position: Vector = (0.0, 0.0, 0.0)) -> "Pose":
        """From a rotation vector: an axis, as long as the angle in radians."""
        angle = math.hypot(*turn)
        scale = math.sin(angle / 2) / angle if angle else 0.0
        return cls(position, (*(scale * part for part in turn), math.cos(angle / 2)))

    def turn_to(self, other: "Pose") -> np.ndarray:
        """The shortest rotation vector, along the outer axes, that gives this frame the other's."""
        *axis, w = (Pose(orientation=other.orientation) @ self.inverse()).orientation
        sine = math.hypot(*axis)
        angle = math.remainder(2 * math.atan2(sine, w), math.tau)
        return np.multiply(axis, angle / sine if sine else 0.0)

    def inverse(self) -> "Pose":
        x, y, z, w = self.orientation
        return Pose(-(self.rotation.T @ self.position), (-x, -y, -z, w))

    def transform(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 3) given in this frame, in the frame that this one is given in."""
        return points @ self.rotation.T + self.position

    def __matmul__(self, inner: "Pose") -> "Pose":
        """`inner`, given in this frame, as seen from the frame that this one is given in."""
        ax, ay, az, aw = self.orientation
        bx, by, bz, bw = inner.orientation
        orientation = (
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
            aw * bw - ax * bx - ay * by - az * bz,
        )
        return Pose(self.rotation @ inner.position + self.position, orientation)


@dataclass(frozen=True)
class BodyState:
    """A body's base link, along the world's axes, and its movable joints in the model's order."""

    pose: Pose
    linear_velocity: np.ndarray
    angular_velocity: np.ndarray
    joint_positions: np.ndarray
    joint_velocities: np.ndarray
    fuel: float = 0.0
    """kg left. No engine knows of this or of the next two: the robot's chassis adds them."""
    collective: float = 0.0
    """A rotor's lift, as a share of the most that it gives in this air."""
    holding: str = ""
    """The prop that an arm's hand has closed on."""

    @classmethod
    def from_array(cls, values: np.ndarray) -> "BodyState":
        """From the fields laid end to end, the position first."""
        middle = (13 + len(values)) // 2
        pose = Pose(values[:3], values[3:7])
        return cls(pose, values[7:10], values[10:13], values[13:middle], values[middle:])

    def midway(self) -> Pose:
        """Its attitude half a control step on: where a wrench that is held for one should point."""
        return Pose.from_turn(self.angular_velocity * (CONTROL_PERIOD / 2)) @ Pose(
            orientation=self.pose.orientation
        )

    def velocity_at(self, point: Vector) -> np.ndarray:
        """Of a point of the base link, which is given in the world."""
        return self.linear_velocity + cross(self.angular_velocity, point - self.pose.position)


class PropStates(Mapping[str, BodyState]):
    """Every prop's state by name, in the world's order. One is built only when it is asked for."""

    def __init__(self, names: Sequence[str], array: np.ndarray) -> None:
        self.names, self.array = names, array
        """Rows of position, orientation, linear velocity and angular velocity."""

    def __getitem__(self, name: str) -> BodyState:
        if name not in self.names:
            raise KeyError(name)
        return BodyState.from_array(self.array[self.names.index(name)])

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    __eq__, __hash__ = object.__eq__, object.__hash__


NO_PROPS = PropStates((), np.zeros((0, 13)))


@dataclass(frozen=True)
class State:
    time: float
    """Seconds since the reset."""
    bodies: Mapping[str, BodyState]
    props: PropStates = NO_PROPS


@dataclass(frozen=True)
class Command:
    """What one body does for one step."""

    motors: Vector = ()
    """Each motor's target: rad/s, or rad for a servo. Left empty, all are 0."""
    wrench: Vector = (0.0,) * 6
    """Force in N and torque in N·m at the base link's origin, along the world's axes."""
    latch: str = ""
    """The prop to hold with the body's latch, just where it is when the hold begins."""
    controls: Vector = ()
    """The robot's own, which its chassis turns into the three above. Left empty, all are 0."""


BRAKE = Command()


class Moment(NamedTuple):
    """One robot after a step, the command that led there, and the robots that it shares the world with."""

    time: float
    body: BodyState
    command: Command = BRAKE
    others: Sequence[BodyState] = ()
    props: PropStates = NO_PROPS

    @property
    def step(self) -> int:
        return round(self.time / CONTROL_PERIOD)


class Inertial(NamedTuple):
    """Links that move as one, in the base frame."""

    mass: float
    centre: np.ndarray
    inertia: np.ndarray
    """3×3, about the centre."""


class Differential(NamedTuple):
    """A stiff spring on the sum of two joints' angles, so that one rises as the other falls."""

    joints: tuple[str, str]
    stiffness: float
    damping: float


class Latch(NamedTuple):
    """What can hold a prop fast to a link."""

    link: str
    force: float
    """The most that it exerts, in N."""
    torque: float

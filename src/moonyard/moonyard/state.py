"""The states that engines report and the commands that they accept.

Units are SI, x is forward, z is up, and quaternions are in xyzw order.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

CONTROL_PERIOD = 0.1
"""Simulated seconds in one engine step."""
SERVO_SPEED = 3.0
"""The maximum speed of a servo on every engine, in rad/s."""

Vector = Sequence[float] | np.ndarray


def cross(a: Any, b: Any) -> np.ndarray:
    """Return the cross product of two 3-vectors, ten times faster than `np.cross`."""
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


def clip_norm(vector: np.ndarray, limit: float) -> np.ndarray:
    """Return the vector, scaled down if necessary so that its norm is at most `limit`."""
    return vector * min(1.0, limit / max(math.hypot(*vector), 1e-12))


@dataclass(frozen=True)
class Pose:
    """The position and orientation of a frame, expressed in a parent frame such as the world."""

    position: Any = (0.0, 0.0, 0.0)
    """The frame's origin (x, y, z) in metres, as a tuple or an array."""
    orientation: Vector = (0.0, 0.0, 0.0, 1.0)
    """The frame's orientation, as a unit quaternion (x, y, z, w)."""

    @cached_property
    def rotation(self) -> np.ndarray:
        """The 3×3 rotation matrix, whose columns are this frame's axes in the parent frame."""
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
        """The angle anticlockwise from +x to this frame's x axis, seen from above, in radians."""
        return math.atan2(self.rotation[1, 0], self.rotation[0, 0])

    @cached_property
    def tilt(self) -> float:
        """The angle between this frame's z axis and the vertical, in radians."""
        return math.acos(min(1.0, max(-1.0, self.rotation[2, 2])))

    @classmethod
    def from_angles(
        cls, position: Vector, roll: float = 0.0, pitch: float = 0.0, yaw: float = 0.0
    ) -> "Pose":
        """Return a pose from a position and Euler angles in radians.

        The rotations are about the fixed x, y and z axes in that order, as in URDF and SDF.
        """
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
        if math.hypot(r[0, 0], r[1, 0]) < 1e-8:  # gimbal lock: roll and yaw share an axis
            return 0.0, pitch, math.atan2(-r[0, 1], r[1, 1])
        return math.atan2(r[2, 1], r[2, 2]), pitch, self.heading

    @classmethod
    def from_turn(cls, turn: Vector, position: Vector = (0.0, 0.0, 0.0)) -> "Pose":
        """Return a pose from a rotation vector: the axis times the angle in radians."""
        angle = math.hypot(*turn)
        scale = math.sin(angle / 2) / angle if angle else 0.0
        return cls(position, (*(scale * part for part in turn), math.cos(angle / 2)))

    def turn_to(self, other: "Pose") -> np.ndarray:
        """Return the shortest rotation vector from this orientation to `other`'s.

        The vector is expressed in the parent frame.
        """
        *axis, w = (Pose(orientation=other.orientation) @ self.inverse()).orientation
        sine = math.hypot(*axis)
        angle = math.remainder(2 * math.atan2(sine, w), math.tau)
        return np.multiply(axis, angle / sine if sine else 0.0)

    def inverse(self) -> "Pose":
        """Return the pose of the parent frame in this frame, which undoes `transform`."""
        x, y, z, w = self.orientation
        return Pose(-(self.rotation.T @ self.position), (-x, -y, -z, w))

    def transform(self, points: np.ndarray) -> np.ndarray:
        """Transform points from this frame to the parent frame.

        Args:
            points: Coordinates in this frame, in metres, with shape (..., 3).

        Returns:
            The coordinates in the parent frame, with the same shape.
        """
        return points @ self.rotation.T + self.position

    def __matmul__(self, inner: "Pose") -> "Pose":
        """Compose two poses: return `inner`, which is given in this frame, in the parent frame."""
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
    """The true state of a robot or a prop, without noise or delay."""

    pose: Pose
    """The pose of the base link in the world frame."""
    linear_velocity: np.ndarray
    """The base link's linear velocity along the world's axes, in m/s, with shape (3,)."""
    angular_velocity: np.ndarray
    """The base link's angular velocity along the world's axes, in rad/s, with shape (3,)."""
    joint_positions: np.ndarray
    """The movable joints' positions in rad or m, in the order of `Robot.joint_names`."""
    joint_velocities: np.ndarray
    """The movable joints' velocities in rad/s or m/s, in the same order."""
    fuel: float = 0.0
    """The remaining fuel, in kg.

    Engines do not simulate `fuel`, `collective` or `holding`. The robot's controller sets them.
    """
    collective: float = 0.0
    """A rotor's lift, as a fraction of its maximum at the current air density."""
    holding: str = ""
    """The name of the prop that an arm is holding, or an empty string."""

    @classmethod
    def from_array(cls, values: np.ndarray) -> "BodyState":
        """Build a state from a flat array, such as a row of a recorded episode's `body`.

        Args:
            values: The position (3), orientation (4), linear velocity (3), angular velocity (3),
                joint positions (n) and joint velocities (n), concatenated in that order.

        Returns:
            The state, with `fuel`, `collective` and `holding` at their defaults.
        """
        middle = (13 + len(values)) // 2
        pose = Pose(values[:3], values[3:7])
        return cls(pose, values[7:10], values[10:13], values[13:middle], values[middle:])

    def midway(self) -> Pose:
        """Return the orientation extrapolated half a control step ahead.

        Use it to express a body-fixed wrench in the world frame, when the wrench is held constant
        for the whole step.
        """
        return Pose.from_turn(self.angular_velocity * (CONTROL_PERIOD / 2)) @ Pose(
            orientation=self.pose.orientation
        )

    def velocity_at(self, point: Vector) -> np.ndarray:
        """Return the velocity of a point fixed to the base link. Both are in the world frame."""
        return self.linear_velocity + cross(self.angular_velocity, point - self.pose.position)


class PropStates(Mapping[str, BodyState]):
    """The props' states by name, in the world's order. Each `BodyState` is built on access."""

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
    """The state of every body and prop in an engine at one time."""

    time: float
    """Seconds since the reset."""
    bodies: Mapping[str, BodyState]
    props: PropStates = NO_PROPS


@dataclass(frozen=True)
class Command:
    """The command that one body receives for one control step."""

    motors: Vector = ()
    """Each motor's target, in rad/s, or in rad for a servo. Empty means all zeros."""
    wrench: Vector = (0.0,) * 6
    """Force in N and torque in N·m at the base link's origin, along the world's axes."""
    latch: str = ""
    """The name of the prop to hold with the latch, at its relative pose when the hold begins."""
    controls: Vector = ()
    """The values of `Robot.controls`. Empty means all zeros.

    The robot's controller converts them to `motors`, `wrench` and `latch`.
    """


BRAKE = Command()


class Moment(NamedTuple):
    """The true state of one robot and its surroundings after a reset or a control step."""

    time: float
    """The simulated time since the reset, in seconds."""
    body: BodyState
    """The state of this robot."""
    command: Command = BRAKE
    """The command that this robot was given in the step that led here."""
    others: Sequence[BodyState] = ()
    """The states of the other robots in the same world."""
    props: PropStates = NO_PROPS
    """The state of each prop, by name."""

    @property
    def step(self) -> int:
        """The number of control steps since the reset."""
        return round(self.time / CONTROL_PERIOD)


class Inertial(NamedTuple):
    """The mass properties of links treated as one rigid body, in the base frame."""

    mass: float
    centre: np.ndarray
    inertia: np.ndarray
    """The 3×3 inertia tensor about the centre of mass."""


class Differential(NamedTuple):
    """A stiff spring on the sum of two joints' angles, so that one rises as the other falls."""

    joints: tuple[str, str]
    stiffness: float
    damping: float


class Latch(NamedTuple):
    """A mechanism that can attach a prop rigidly to a link."""

    link: str
    force: float
    """The maximum holding force, in N."""
    torque: float

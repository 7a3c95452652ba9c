"""Poses, and arithmetic on short vectors. Units are SI, and quaternions are in xyzw order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Vector = Sequence[float] | np.ndarray


def floats(vector: Any) -> Sequence[float]:
    """Return a short vector as Python's own numbers, whose arithmetic is faster than NumPy's."""
    return vector.tolist() if isinstance(vector, np.ndarray) else vector


def cross(a: Any, b: Any) -> np.ndarray:
    """Return the cross product of two 3-vectors, ten times faster than `np.cross`."""
    (ax, ay, az), (bx, by, bz) = floats(a), floats(b)
    return np.array((ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


def clip_norm(vector: np.ndarray, limit: float) -> np.ndarray:
    """Return the vector, scaled down if necessary so that its norm is at most `limit`."""
    return vector * min(1.0, limit / max(math.hypot(*vector.tolist()), 1e-12))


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
        x, y, z, w = floats(self.orientation)
        first = 1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)
        second = 2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)
        third = 2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)
        return np.array(first + second + third, float).reshape(3, 3)

    @property
    def heading(self) -> float:
        """The angle anticlockwise from +x to this frame's x axis, seen from above, in radians."""
        x, y, z, w = floats(self.orientation)
        return math.atan2(2 * (x * y + z * w), 1 - 2 * (y * y + z * z))

    @property
    def tilt(self) -> float:
        """The angle between this frame's z axis and the vertical, in radians."""
        x, y, _, _ = floats(self.orientation)
        return math.acos(max(-1.0, 1 - 2 * (x * x + y * y)))

    @classmethod
    def from_angles(
        cls, position: Vector, roll: float = 0.0, pitch: float = 0.0, yaw: float = 0.0
    ) -> "Pose":
        """Return a pose from a position and Euler angles in radians.

        The rotations are about the fixed x, y and z axes in that order, as in URDF and SDF.
        """
        cr, cp, cy = math.cos(roll / 2), math.cos(pitch / 2), math.cos(yaw / 2)
        sr, sp, sy = math.sin(roll / 2), math.sin(pitch / 2), math.sin(yaw / 2)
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
        x, y, z = floats(turn)
        angle = math.hypot(x, y, z)
        scale = math.sin(angle / 2) / angle if angle else 0.0
        return cls(position, (scale * x, scale * y, scale * z, math.cos(angle / 2)))

    @classmethod
    def from_rotation(cls, rotation: ArrayLike, position: Vector = (0.0, 0.0, 0.0)) -> "Pose":
        """Return a pose from a 3×3 rotation matrix."""
        from scipy.spatial.transform import Rotation  # slow to import

        return cls(position, tuple(Rotation.from_matrix(rotation).as_quat().tolist()))

    def turn_to(self, other: "Pose") -> np.ndarray:
        """Return the shortest rotation vector from this orientation to `other`'s.

        The vector is expressed in the parent frame.
        """
        x, y, z, w = floats(self.orientation)
        x, y, z, w = _product(floats(other.orientation), (-x, -y, -z, w))
        sine = math.hypot(x, y, z)
        scale = math.remainder(2 * math.atan2(sine, w), math.tau) / sine if sine else 0.0
        return np.array((scale * x, scale * y, scale * z))

    def inverse(self) -> "Pose":
        """Return the pose of the parent frame in this frame, which undoes `transform`."""
        (x, y, z, w), (east, north, up) = floats(self.orientation), floats(self.position)
        back = -x, -y, -z, w
        return Pose(_moved((-east, -north, -up), back, (0.0, 0.0, 0.0)), back)

    def transform(self, points: np.ndarray) -> np.ndarray:
        """Transform points from this frame to the parent frame.

        Args:
            points: Coordinates in this frame, in metres, with shape (..., 3).

        Returns:
            The coordinates in the parent frame, with the same shape.
        """
        points = np.asarray(points)
        if points.shape == (3,):
            return _moved(points.tolist(), floats(self.orientation), floats(self.position))
        return points @ self.rotation.T + self.position

    def __matmul__(self, inner: "Pose") -> "Pose":
        """Compose two poses: return `inner`, which is given in this frame, in the parent frame."""
        own = floats(self.orientation)
        position = _moved(floats(inner.position), own, floats(self.position))
        return Pose(position, _product(own, floats(inner.orientation)))


def _product(first: Sequence[float], second: Sequence[float]) -> tuple[float, float, float, float]:
    """Return the product of two quaternions."""
    (ax, ay, az, aw), (bx, by, bz, bw) = first, second
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def _moved(point: Sequence[float], turn: Sequence[float], shift: Sequence[float]) -> np.ndarray:
    """Return a point after it is rotated by a quaternion, and then shifted."""
    (x, y, z), (a, b, c, w), (east, north, up) = point, turn, shift
    tx, ty, tz = 2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)
    x, y, z = (
        x + w * tx + b * tz - c * ty,
        y + w * ty + c * tx - a * tz,
        z + w * tz + a * ty - b * tx,
    )
    return np.array((x + east, y + north, z + up), float)

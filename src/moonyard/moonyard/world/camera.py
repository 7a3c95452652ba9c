"""A camera: a lens with its distortion, and a pose."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from moonyard.errors import MoonyardError
from moonyard.pose import Pose, Vector
from moonyard.runtime.compiled import compiled


@dataclass(frozen=True)
class Lens:
    width: int = 640
    height: int = 480
    fov: float = 60.0
    """Horizontal field of view, in degrees."""
    distortion: tuple[float, ...] = ()
    """OpenCV's k1, k2, p1, p2 and k3, or none."""

    @property
    def focal_length(self) -> float:
        """The focal length, in pixels."""
        return self.width / 2 / math.tan(math.radians(self.fov) / 2)

    def intrinsics(self) -> np.ndarray:
        """Return the 3×3 camera matrix. As in OpenCV and ROS, pixel centres are at integers."""
        focal, x, y = self.focal_length, (self.width - 1) / 2, (self.height - 1) / 2
        return np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])

    def check(self, name: str) -> None:
        """Raise MoonyardError if the distortion folds the image. `name` starts the message."""
        if self.distortion:
            x = self.width / 2 / self.focal_length * np.array([-1, 1, -1, 1])
            try:
                undistort(x, abs(x) * self.height / self.width * (-1, -1, 1, 1), self.distortion)
            except MoonyardError as error:
                raise MoonyardError(f"{name}{error}") from None

    def rays(self) -> np.ndarray:
        """Return the ray through each pixel's centre, indexed [row, column, xyz], with x = 1."""
        return _rays(self)


@lru_cache(8)
def _rays(lens: Lens) -> np.ndarray:
    row, column = np.indices((lens.height, lens.width)) + 0.5
    x, y = (
        (at - size / 2) / lens.focal_length
        for at, size in ((column, lens.width), (row, lens.height))
    )
    if any(lens.distortion):
        x, y = undistort(x, y, lens.distortion)
    rays = np.dstack([np.ones(row.shape), -x, -y])
    rays.flags.writeable = False
    return rays


def undistort(
    x: np.ndarray, y: np.ndarray, distortion: tuple[float, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Invert OpenCV's distortion of normalized image coordinates, by Newton's method.

    Raises:
        MoonyardError: If the distortion folds the image before it reaches these points.
    """
    shape = np.shape(x)
    x, y = np.array(x, float).ravel(), np.array(y, float).ravel()
    if not _undistort(x, y, *map(float, distortion)):
        raise MoonyardError(
            f"distortion {[round(k, 4) for k in distortion]} folds the corners of the image. "
            "Use a narrower fov, or a weaker distortion."
        )
    return x.reshape(shape), y.reshape(shape)


@compiled(error_model="numpy", nogil=True)
def _undistort(
    xs: np.ndarray, ys: np.ndarray, k1: float, k2: float, p1: float, p2: float, k3: float
) -> bool:
    for index in range(len(xs)):
        x, y, error = xs[index], ys[index], 1.0
        for _ in range(30):
            r = x * x + y * y
            gain, rate = 1 + r * (k1 + r * (k2 + r * k3)), 2 * k1 + r * (4 * k2 + 6 * r * k3)
            ex = x * gain + 2 * p1 * x * y + p2 * (r + 2 * x * x) - xs[index]
            ey = y * gain + p1 * (r + 2 * y * y) + 2 * p2 * x * y - ys[index]
            xx = gain + rate * x * x + 2 * p1 * y + 6 * p2 * x
            yy = gain + rate * y * y + 6 * p1 * y + 2 * p2 * x
            xy = rate * x * y + 2 * p1 * x + 2 * p2 * y
            determinant, error = xx * yy - xy * xy, abs(ex) + abs(ey)
            if not (determinant > 0 and gain > 0):
                return False
            if error < 1e-9:
                break
            x, y = x - (yy * ex - xy * ey) / determinant, y - (xx * ey - xy * ex) / determinant
        if error >= 1e-9:
            return False
        xs[index], ys[index] = x, y
    return True


@dataclass(frozen=True)
class Camera:
    """A posed camera, which looks along its x axis with z up."""

    pose: Pose
    lens: Lens = Lens()

    @classmethod
    def looking(cls, eye: Vector, target: Vector, lens: Lens = lens) -> "Camera":
        x, y, z = np.subtract(target, eye)
        pitch, yaw = -math.atan2(z, math.hypot(x, y)), math.atan2(y, x)
        return cls(Pose.from_angles(eye, 0, pitch, yaw), lens)

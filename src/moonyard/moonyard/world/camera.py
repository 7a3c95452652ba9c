"""A pinhole camera."""

import math
from dataclasses import dataclass

import numpy as np

from moonyard.state import Pose, Vector


@dataclass(frozen=True)
class Lens:
    width: int = 640
    height: int = 480
    fov: float = 60.0
    """Horizontal field of view, in degrees."""
    depth: bool = False

    @property
    def focal_length(self) -> float:
        """The focal length, in pixels."""
        return self.width / 2 / math.tan(math.radians(self.fov) / 2)

    def intrinsics(self) -> np.ndarray:
        """Return the 3×3 camera matrix. As in OpenCV and ROS, pixel centres are at integers."""
        focal, x, y = self.focal_length, (self.width - 1) / 2, (self.height - 1) / 2
        return np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])

    def rays(self) -> np.ndarray:
        """Return the ray through each pixel's centre, indexed [row, column, xyz], with x = 1."""
        row, column = np.indices((self.height, self.width)) + 0.5
        left, up = self.width / 2 - column, self.height / 2 - row
        return np.dstack([np.ones(row.shape), left / self.focal_length, up / self.focal_length])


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

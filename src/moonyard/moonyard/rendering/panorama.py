"""The lens of a 360-degree camera."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from moonyard.robots.sensors import SurroundCamera
from moonyard.world.camera import Lens

ASPECT = 6
"""The ratio of the image's width to its height."""
FOVEA = 20.0
"""The angle from the horizontal, in degrees, beyond which rows are spaced more widely.

Steeper rays see what is close to the robot, which needs fewer rows.
"""


@dataclass(frozen=True)
class Panorama(Lens):
    """A lens with columns evenly spaced in azimuth, and rows in asinh(elevation / FOVEA).

    The forward direction is in the middle of the image.
    """

    lowest: float = -45.0
    highest: float = 45.0

    @classmethod
    def of(cls, camera: SurroundCamera, rows: int) -> Self:
        return cls(ASPECT * rows, rows, 360.0, lowest=camera.lowest, highest=camera.highest)

    @property
    def focal_length(self) -> float:
        return self.width / math.tau

    def rays(self) -> np.ndarray:
        """Return each pixel's ray. The rays have unit length, so a depth equals a range."""
        return _rays(self)


@lru_cache(4)
def _rays(lens: Panorama) -> np.ndarray:
    row, column = np.indices((lens.height, lens.width)) + 0.5
    around = math.pi - math.tau * column / lens.width
    top, bottom = math.asinh(lens.highest / FOVEA), math.asinh(lens.lowest / FOVEA)
    up = np.radians(FOVEA * np.sinh(top + (bottom - top) * row / lens.height))
    rays = np.dstack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])
    rays.flags.writeable = False
    return rays

"""The lens of a camera that sees all round."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from moonyard.robots.sensors import SurroundCamera
from moonyard.world.camera import Lens

ASPECT = 6
"""Columns for each row."""
FOVEA = 20.0
"""Degrees from the level, beyond which rows spread out. What is near the robot needs few."""


@dataclass(frozen=True)
class Panorama(Lens):
    """Even steps of azimuth and of asinh(elevation / FOVEA). Ahead is in the middle."""

    lowest: float = -45.0
    highest: float = 45.0

    @classmethod
    def of(cls, camera: SurroundCamera, rows: int) -> Self:
        return cls(ASPECT * rows, rows, 360.0, lowest=camera.lowest, highest=camera.highest)

    @property
    def focal_length(self) -> float:
        return self.width / math.tau

    def rays(self) -> np.ndarray:
        """Of unit length, so that a depth is a range."""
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

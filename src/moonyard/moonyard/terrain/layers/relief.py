"""The basic landform layers: an overall slope and fractal roughness."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from moonyard.config import Length
from moonyard.seed import Seed
from moonyard.terrain.grid import Grid
from moonyard.terrain.layer import Layer, steepness
from moonyard.terrain.noise import finest_feature, fractal


class Slope(Layer):
    """An inclined plane."""

    angle: Annotated[float, Field(ge=0, le=60)] = 0.0
    """Degrees from the horizontal."""
    azimuth: float = 0.0
    """The uphill direction, in degrees anticlockwise from +x."""

    def at_difficulty(self, difficulty: float) -> Self:
        rise = math.tan(math.radians(self.angle)) * steepness(difficulty)
        return self.but(angle=math.degrees(math.atan(rise)))

    def finer_than(self, length: float) -> None:
        return None

    def apply(self, heights: np.ndarray, grid: Grid, seed: Seed) -> None:
        x, y = grid.site_axes()
        rise, azimuth = math.tan(math.radians(self.angle)), math.radians(self.azimuth)
        along_x, along_y = rise * math.cos(azimuth) * x, rise * math.sin(azimuth) * y
        heights += along_x.astype(np.float32) + along_y.astype(np.float32)[:, None]


class Relief(Layer):
    """Self-affine roughness: octaves of opensimplex noise."""

    amplitude: Annotated[float, Field(ge=0, le=2)] = 0.02
    """RMS height, in m, of the octave whose features are 1 m across."""
    hurst: Annotated[float, Field(ge=0, le=1.5)] = 0.8
    """The Hurst exponent: heights grow with this power of a feature's size."""
    max_feature: Length = 64.0
    """The feature size of the largest octave, in m."""

    def at_difficulty(self, difficulty: float) -> Self:
        return self.but(amplitude=self.amplitude * steepness(difficulty))

    def finer_than(self, length: float) -> Self:
        # A feature is one hill or one hollow: half a wavelength.
        return self.but(max_feature=min(self.max_feature, length / 2))

    def apply(self, heights: np.ndarray, grid: Grid, seed: Seed) -> None:
        octaves = range(
            math.floor(math.log2(finest_feature(grid))), math.floor(math.log2(self.max_feature)) + 1
        )
        amplitudes = {2.0**k: self.amplitude * 2 ** (k * self.hurst) for k in octaves}
        # Hills a kilometre across would otherwise lift a small world far from z = 0.
        heights -= fractal(Grid(2 * grid.spacing, 3), amplitudes, seed)[1, 1]
        heights += fractal(grid, amplitudes, seed)

"""Terrain layers whose horizons have closed forms."""

import numpy as np

from moonyard.terrain import Layer


class Ridge(Layer):
    """A ridge along y, with straight flanks."""

    x: float = 600
    height: float = 60
    half_width: float = 200

    def apply(self, heights, grid, seed):
        x, _ = grid.site_axes()
        heights += self.height * np.maximum(1 - abs(x - self.x) / self.half_width, 0)


class Bowl(Layer):
    """A paraboloid around the origin, in a plain."""

    radius: float = 200
    depth: float = 30

    def apply(self, heights, grid, seed):
        x, y = grid.site_axes()
        heights += self.depth * np.minimum((x**2 + y[:, None] ** 2) / self.radius**2 - 1, 0)

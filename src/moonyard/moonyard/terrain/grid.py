"""The square grid that heights are sampled on, and the surface between its samples."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from moonyard.runtime.compiled import compiled


@dataclass(frozen=True)
class Grid:
    """`samples`² points over `size` m, indexed [iy, ix], cut from one endless lattice.

    Layers draw on that lattice (the *site* frame), so two grids of one seed agree where they overlap.
    """

    size: float
    samples: int
    centre: tuple[int, int] = (0, 0)
    """Lattice index (x, y) of the middle sample."""

    @property
    def spacing(self) -> float:
        return self.size / (self.samples - 1)

    @property
    def axis(self) -> np.ndarray:
        """The samples' coordinates along x or y in the world frame, whose origin is the middle."""
        return np.linspace(-self.size / 2, self.size / 2, self.samples)

    @property
    def first(self) -> np.ndarray:
        """Lattice index (x, y) of sample [0, 0]."""
        return np.array(self.centre) - (self.samples - 1) // 2

    @property
    def origin(self) -> np.ndarray:
        """The world frame's origin (x, y) in the site frame."""
        return self.first * self.spacing + self.size / 2

    def site_axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The samples' x and y coordinates in the site frame."""
        x, y = (self.first[:, None] + np.arange(self.samples)) * self.spacing
        return x, y

    def mean_slope(self, heights: np.ndarray) -> float:
        """In degrees."""
        return math.degrees(math.atan(np.hypot(*np.gradient(heights, self.spacing)).mean()))

    def padded(self, margin: float) -> "Grid":
        """The grid with at least `margin` m more on every side."""
        extra = 2 * math.ceil(margin / self.spacing)
        return Grid(self.size + extra * self.spacing, self.samples + extra, self.centre)

    def localized(self, table: np.ndarray) -> np.ndarray:
        """The rows of a catalogue whose "x" and "y" are on the grid, moved to the world frame."""
        x, y = table["x"] - self.origin[0], table["y"] - self.origin[1]
        inside = np.maximum(np.abs(x), np.abs(y)) <= self.size / 2
        rows = table[inside]
        rows["x"], rows["y"] = x[inside], y[inside]
        return rows

    def interpolate(self, heights: np.ndarray, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """The height of the surface that `triangles` describes. Past an edge, that of the edge."""
        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        return _interpolate(heights, self.size, x.flatten(), y.flatten()).reshape(x.shape)


LANDING_ZONE = Grid(32.0, 33)
"""The middle of a site, where its slope is judged."""


def triangles(samples: int) -> np.ndarray:
    """Faces (k, 3) over a flattened grid, split as Bullet splits a heightmap: in a zigzag."""
    index = np.arange(samples * samples).reshape(samples, samples)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    rising = (np.arange(samples - 1) % 2 == 0)[:, None, None]
    faces = np.where(rising, np.stack([a, b, d, a, d, c], -1), np.stack([a, b, c, b, d, c], -1))
    return faces.reshape(-1, 3)


@compiled
def _interpolate(heights: np.ndarray, size: float, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    result = np.full(len(x), np.nan)
    for k in range(len(x)):
        if not (np.isnan(x[k]) or np.isnan(y[k])):
            result[k] = height_of(heights, size, x[k], y[k])
    return result


@compiled(inline="always")
def height_of(heights: np.ndarray, size: float, x: float, y: float) -> float:
    """`Grid.interpolate` at one point, for compiled callers."""
    cells = len(heights) - 1
    u = min(max(x / size + 0.5, 0.0), 1.0) * cells
    v = min(max(y / size + 0.5, 0.0), 1.0) * cells
    ix, iy = min(int(u), cells - 1), min(int(v), cells - 1)
    u, v = u - ix, v - iy
    near, far = ix, ix + 1
    if iy % 2:
        u, near, far = 1 - u, far, near
    corner = heights[iy, far] if u > v else heights[iy + 1, near]
    low, high = min(u, v), max(u, v)
    return (1 - high) * heights[iy, near] + (high - low) * corner + low * heights[iy + 1, far]

"""The square grid that heights are sampled on, and the surface between its samples."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from moonyard.runtime.compiled import compiled


@dataclass(frozen=True)
class Grid:
    """A square grid of sample points, on which height arrays are indexed [iy, ix].

    Every grid is a window on one infinite lattice, whose coordinates are called the site frame.
    Layers generate their features in the site frame, so two grids with the same seed agree where
    they overlap. The world frame has the same axes, with its origin at the middle of the grid.

    Attributes:
        size: The distance from the first sample to the last along each side, in m.
        samples: The number of samples along each side.
        centre: The lattice index (x, y) of the middle sample.
    """

    size: float
    samples: int
    centre: tuple[int, int] = (0, 0)

    @property
    def spacing(self) -> float:
        """The distance between neighbouring samples, in m."""
        return self.size / (self.samples - 1)

    @property
    def axis(self) -> np.ndarray:
        """The world-frame x (or y) coordinates of the samples in m, with shape (samples,)."""
        return np.linspace(-self.size / 2, self.size / 2, self.samples)

    @property
    def first(self) -> np.ndarray:
        """The lattice index (x, y) of sample [0, 0]."""
        return np.array(self.centre) - (self.samples - 1) // 2

    @property
    def origin(self) -> np.ndarray:
        """The position (x, y) of the world frame's origin in the site frame, in m."""
        return self.first * self.spacing + self.size / 2

    def site_axes(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the coordinates of the samples in the site frame.

        Returns:
            The x and the y coordinates in m, each with shape (samples,). Use `y[:, None]` to
            broadcast y against a height array.
        """
        x, y = (self.first[:, None] + np.arange(self.samples)) * self.spacing
        return x, y

    def mean_slope(self, heights: np.ndarray) -> float:
        """Return the average steepness of a height field.

        Args:
            heights: The heights [iy, ix] on this grid, in m.

        Returns:
            The angle of the mean gradient magnitude, in degrees.
        """
        return math.degrees(math.atan(np.hypot(*np.gradient(heights, self.spacing)).mean()))

    def padded(self, margin: float) -> "Grid":
        """Return a larger grid with the same spacing and centre.

        Args:
            margin: The distance to add on every side in m, rounded up to a whole number of samples.
        """
        extra = 2 * math.ceil(margin / self.spacing)
        return Grid(self.size + extra * self.spacing, self.samples + extra, self.centre)

    def localized(self, table: np.ndarray) -> np.ndarray:
        """Select the rows of a catalogue that lie on the grid, and convert them to the world frame.

        Args:
            table: A structured array whose "x" and "y" fields are in the site frame, in m.

        Returns:
            A copy of the selected rows, with "x" and "y" in the world frame.
        """
        x, y = table["x"] - self.origin[0], table["y"] - self.origin[1]
        inside = np.maximum(np.abs(x), np.abs(y)) <= self.size / 2
        rows = table[inside]
        rows["x"], rows["y"] = x[inside], y[inside]
        return rows

    def interpolate(self, heights: np.ndarray, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """Return the height of the triangulated surface (see `triangles`) at the given points.

        Args:
            heights: The heights [iy, ix] on this grid, in m.
            x: The world-frame x coordinates, in m.
            y: The world-frame y coordinates in m, which are broadcast against `x`.

        Returns:
            The heights in m, in the broadcast shape. A point outside the grid gets the height of
            the nearest point on the edge, and a NaN coordinate gives NaN.
        """
        x, y = np.array(x, float, order="C"), np.array(y, float, order="C")
        if x.shape != y.shape:
            x, y = (np.array(one, order="C") for one in np.broadcast_arrays(x, y))
        return interpolate_points(heights, self.size, x.ravel(), y.ravel()).reshape(x.shape)


LANDING_ZONE = Grid(32.0, 33)
"""The central area of a site, over which its slope is measured."""


def triangles(samples: int) -> np.ndarray:
    """Return the faces (k, 3) of a flattened grid, with diagonals in a zigzag as in Bullet."""
    index = np.arange(samples * samples).reshape(samples, samples)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    rising = (np.arange(samples - 1) % 2 == 0)[:, None, None]
    faces = np.where(rising, np.stack([a, b, d, a, d, c], -1), np.stack([a, b, c, b, d, c], -1))
    return faces.reshape(-1, 3)


@compiled
def interpolate_points(
    heights: np.ndarray, size: float, x: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """Return the result of `Grid.interpolate` at the points in two flat arrays."""
    result = np.full(len(x), np.nan)
    for k in range(len(x)):
        if not (np.isnan(x[k]) or np.isnan(y[k])):
            result[k] = height_of(heights, size, x[k], y[k])
    return result


@compiled(inline="always")
def height_of(heights: np.ndarray, size: float, x: float, y: float) -> float:
    """Return the result of `Grid.interpolate` at one point. Compiled functions can call this."""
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

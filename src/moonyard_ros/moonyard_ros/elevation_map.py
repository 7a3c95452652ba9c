"""An elevation map that is built from point clouds, and the rocks and slopes in it."""

import numpy as np
from scipy import ndimage

UNKNOWN, STEEP, ROCK = -1, 90, 100
"""The costs of cells. Those of drivable slopes lie from 0 to just under STEEP."""
GROUND_WINDOW = 0.7
"""The width over which the ground's height is taken, in m. Anything narrower stands out from it."""
SLOPE_BASE = 0.5
"""The distance over which a slope is measured, in m."""
CLIFF = 42.0
"""A slope of more degrees is the side of a large rock."""
DOUBT = 0.75
"""The share of the tallest crossable step from which a bump is a rock. Beams seldom hit its top."""
PEAK, PEAK_RADII = 0.6, (0.2, 0.3)
"""The share of that step from which a peak is a rock, and the radii in m at which its foot is taken.
A rock that lies in a hollow may not rise above the ground around it, but it is still a peak."""
PEAK_REACH = 2.5
"""A peak must have been seen from within this many metres, since sparse points make false ones."""


def slope_costs(slope: np.ndarray, limit: np.ndarray | float) -> np.ndarray:
    """Return costs that grow with the square of the slope, and reach STEEP at its limit."""
    return (STEEP * np.minimum(slope / limit, 1) ** 2).astype(np.int8)


def peak_heights(heights: np.ndarray, cells: int) -> np.ndarray:
    """Return the least rise of each cell above the mean of two opposite ones, `cells` away.

    It is 0 on a slope and along a ridge. A pair with a NaN, or beyond the grid, is left out.
    """
    straight, diagonal = max(cells, 1), max(round(cells / 2**0.5), 1)
    shifts = (straight, 0), (0, straight), (diagonal, diagonal), (diagonal, -diagonal)
    rises = []
    for shift in np.array(shifts):
        ends = (ndimage.shift(heights, way * shift, order=0, cval=np.nan) for way in (1, -1))
        rises.append(heights - sum(ends) / 2)
    return np.fmin.reduce(rises)


def fenced(costs: np.ndarray) -> np.ndarray:
    """Return costs whose outermost cells are rocks, so that a planner keeps clear of the edge."""
    return np.pad(costs[1:-1, 1:-1], 1, constant_values=ROCK)


class ElevationMap:
    """A square grid that is centred on the origin, and indexed [y, x].

    Args:
        size, cell: The widths of the map and of a cell, in m.
        reach: Points that are further than this from the sensor are ignored, in m.
        step: The tallest rock that the robot can cross, in m.
        slope: The steepest slope that it can drive on, in degrees.
    """

    def __init__(self, size: float, cell: float, reach: float, step: float, slope: float) -> None:
        self.cell, self._reach, self._step, self._slope = cell, reach, step, slope
        count = round(size / cell)
        self.corner = -count * cell / 2
        self.costs = np.full((count, count), UNKNOWN, np.int8)
        self._heights, self._distances = np.zeros((count, count)), np.full((count, count), np.inf)

    def add(self, points: np.ndarray, sensor: np.ndarray) -> None:
        """Add points that were seen from a position. Both are in the map's frame."""
        distances = np.linalg.norm(points - sensor, axis=1)
        near = distances < self._reach  # This also leaves out NaN.
        cells = np.floor((points[near, 1::-1] - self.corner) / self.cell).astype(int)
        inside = ((cells >= 0) & (cells < len(self.costs))).all(axis=1)
        flat = np.ravel_multi_index(tuple(cells[inside].T), self.costs.shape)
        heights, distances = points[near, 2][inside], distances[near][inside]
        # Errors of the pose grow with distance and time, so a much nearer view replaces the rest.
        replaced = flat[distances < 0.7 * self._distances.flat[flat]]
        self._heights.flat[replaced], self._distances.flat[replaced] = -np.inf, np.inf
        np.minimum.at(
            self._distances.reshape(-1), flat, np.where(np.isin(flat, replaced), distances, np.inf)
        )
        trusted = distances < 1.15 * self._distances.flat[flat]
        np.maximum.at(self._heights.reshape(-1), flat[trusted], heights[trusted])

    def classify(self, sensor: np.ndarray) -> None:
        """Renew the costs of the cells that are within reach of a position."""
        middle, half = (sensor[1::-1] - self.corner) / self.cell, self._reach / self.cell
        window = tuple(slice(max(round(at - half), 0), max(round(at + half), 0)) for at in middle)
        is_seen = np.isfinite(self._distances[window])
        if not is_seen.any() or min(is_seen.shape) < 2:
            return
        heights = np.where(is_seen, self._heights[window], 0)
        weight = ndimage.gaussian_filter(is_seen.astype(float), 0.15 / self.cell)
        blurred = ndimage.gaussian_filter(heights, 0.15 / self.cell) / np.maximum(weight, 1e-9)
        heights = np.where(is_seen, heights, blurred)
        ground = ndimage.median_filter(heights, round(GROUND_WINDOW / self.cell) | 1)
        smooth = ndimage.uniform_filter(ground, round(SLOPE_BASE / self.cell / 2) | 1)
        slope = np.degrees(np.arctan(np.hypot(*np.gradient(smooth, self.cell))))
        # At the rim of what has been seen, the filters would mistake a slope for a step.
        is_surrounded = ndimage.minimum_filter(weight, 3) > 0.1
        costs = np.where(is_surrounded, slope_costs(slope, self._slope), UNKNOWN)
        stands_out = (heights - ground > DOUBT * self._step) | (slope > CLIFF)
        known = np.where(weight > 0.1, heights, np.nan)
        for radius in PEAK_RADII:
            peaks = peak_heights(known, round(radius / self.cell))
            stands_out |= (peaks > PEAK * self._step) & (self._distances[window] < PEAK_REACH)
        # A rock's foot and its far side reach beyond what is seen to stand out.
        costs[ndimage.maximum_filter(is_surrounded & is_seen & stands_out, 3)] = ROCK
        self.costs[window] = np.where(costs == UNKNOWN, self.costs[window], costs)

    def points(self, cells: np.ndarray) -> np.ndarray:
        """Return the middle of the top of each cell in a mask."""
        rows, columns = cells.nonzero()
        places = self.corner + (np.column_stack([columns, rows]) + 0.5) * self.cell
        tops = ndimage.maximum_filter(
            np.where(np.isfinite(self._distances), self._heights, -np.inf), 3
        )
        return np.column_stack([places, tops[rows, columns]])

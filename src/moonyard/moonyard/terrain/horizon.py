"""How high the ground rises into the sky, as seen from any point.

Solar panels, radios, sun sensors, cameras and maps all ask this, so they agree on what is hidden.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.terrain.grid import height_of
from moonyard.terrain.ground import Ground

POINT = 1e-6
"""The angular radius, in radians, that stands for a single direction."""
STRIDE = 0.012
"""A line of sight is sampled once a cell, or at this share of its length so far if that is more."""


class Horizon(NamedTuple):
    """Nested grids of heights around a common centre, from the finest outwards."""

    heights: np.ndarray
    """The samples of all grids, one grid after the other."""
    grids: np.ndarray
    """For each grid: its size, its samples along a side, its start in `heights` and its top."""
    curvature: float
    """One over the body's radius, in 1/m. It is 0 if the heights already curve away."""

    @classmethod
    def of(cls, grounds: Sequence[Ground], curvature: float = 0.0) -> "Horizon":
        starts = np.cumsum([0, *(one.heights.size for one in grounds)])
        rows = [
            (one.grid.size, one.grid.samples, start, one.heights.max())
            for one, start in zip(grounds, starts, strict=False)
        ]
        heights = np.concatenate([one.heights.ravel() for one in grounds])
        return cls(heights, np.array(rows, float), float(curvature))


@compiled(nogil=True, error_model="numpy")
def skyline(
    horizon: Horizon,
    x: float,
    y: float,
    z: float,
    dx: float,
    dy: float,
    near: float,
    far: float,
    floor: float,
) -> tuple[float, float]:
    """Return the tangent of the ground's greatest elevation in a direction, and its distance.

    Args:
        horizon: The ground.
        x, y, z: The eye, relative to the centre of the grids.
        dx, dy: The horizontal direction, of any length above 0.
        near, far: The distances between which ground counts, in m.
        floor: The least tangent to return. Ground that cannot rise above it is skipped.
    """
    length = math.hypot(dx, dy)
    dx, dy = dx / length or 1e-12, dy / length or 1e-12
    best, found, distance, drop = floor, far, near, horizon.curvature / 2
    for size, samples, start, top in horizon.grids:
        count, half, spacing = int(samples), size / 2, size / (samples - 1)
        if max(abs(x + distance * dx), abs(y + distance * dy)) > half:
            continue
        heights = horizon.heights[int(start) : int(start) + count * count].reshape(count, count)
        end = min((math.copysign(half, dx) - x) / dx, (math.copysign(half, dy) - y) / dy, far)
        distance = max(distance, spacing / 2)
        while distance < end:
            if top - z <= best * (distance if best > 0 else end):
                break
            rise = height_of(heights, size, x + distance * dx, y + distance * dy) - z
            tangent = rise / distance - drop * distance
            if tangent > best:
                best, found = tangent, distance
            distance += max(spacing, STRIDE * distance)
        distance = max(end, near)
    return best, found


@compiled(nogil=True, inline="always")
def disc_share(height: float) -> float:
    """Return the share of a disc that is above a level line, given its centre's height in radii."""
    height = min(max(height, -1.0), 1.0)
    return 0.5 + (math.asin(height) + height * math.sqrt(1 - height * height)) / math.pi


@compiled(nogil=True, error_model="numpy")
def visible_share(
    horizon: Horizon, x: float, y: float, z: float, dx: float, dy: float, dz: float, radius: float
) -> float:
    """Return the share of a disc in the sky that the ground leaves in view of a point.

    (dx, dy, dz) points at the disc's centre, and `radius` is its angular radius in radians.
    """
    elevation = math.atan2(dz, math.hypot(dx, dy))
    if abs(elevation) > math.pi / 2 - 2 * radius:
        return 1.0 if dz > 0 else 0.0
    floor = math.tan(elevation - radius)
    tangent, _ = skyline(horizon, x, y, z, dx, dy, 0.0, math.inf, floor)
    return 1.0 if tangent <= floor else disc_share((elevation - math.atan(tangent)) / radius)


@compiled(nogil=True, error_model="numpy")
def skylines(
    horizon: Horizon,
    axis: np.ndarray,
    eyes: np.ndarray,
    dx: float,
    dy: float,
    near: float,
    floor: float,
) -> np.ndarray:
    """Return the `skyline` of each point of a square grid, as [iy, ix, (tangent, distance)].

    `axis` holds the grid's x and y coordinates, and `eyes` the z of each point.
    """
    found = np.empty((len(axis), len(axis), 2), np.float32)
    for iy, y in enumerate(axis):
        for ix, x in enumerate(axis):
            z = float(eyes[iy, ix])
            found[iy, ix] = skyline(horizon, x, y, z, dx, dy, near, np.inf, floor)
    return found


@compiled(nogil=True)
def shares_in_view(horizons: np.ndarray, elevation: float, radius: float) -> np.ndarray:
    """Return the share of a disc that is above each horizon. All are angles in radians."""
    shares = np.empty(horizons.shape)
    for index, angle in np.ndenumerate(horizons):
        height = (elevation - angle) / radius
        shares[index] = 1.0 if height >= 1 else 0.0 if height <= -1 else disc_share(height)
    return shares


@compiled(nogil=True, error_model="numpy")
def ground_hits(
    horizon: Horizon, origins: np.ndarray, rays: np.ndarray, limit: float
) -> np.ndarray:
    """Return where rays (k, 3) meet the grids around the first, in multiples of their lengths.

    It is infinite for a ray that meets none of them within `limit`.
    """
    lengths = np.full(len(rays), np.inf)
    for k in range(len(rays)):
        (x, y, z), (dx, dy, dz), t = origins[k], rays[k], 0.0
        dx, dy = dx or 1e-12, dy or 1e-12
        for index, (size, samples, start, top) in enumerate(horizon.grids):
            count, half = int(samples), size / 2
            heights = horizon.heights[int(start) : int(start) + count * count].reshape(count, count)
            end = min((math.copysign(half, dx) - x) / dx, (math.copysign(half, dy) - y) / dy, limit)
            step = size / (samples - 1) / math.hypot(dx, dy)
            gap = z + t * dz - height_of(heights, size, x + t * dx, y + t * dy)
            while index and t < end and (dz < 0 or z + t * dz < top):
                before, last, t = t, max(gap, 0.0), min(t + step, end)
                gap = z + t * dz - height_of(heights, size, x + t * dx, y + t * dy)
                if gap < 0:
                    lengths[k] = before + (t - before) * last / (last - gap)
                    break
            t = end
            if lengths[k] < np.inf or t >= limit:
                break
    return lengths

"""The ground around a world, out to the horizon, as nested grids of falling detail.

Only cameras see it. It continues the same site as the world's own ground, or the same elevation
model, and it curves away as the body does.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from moonyard.seed import Seed
from moonyard.terrain.catalogues.craters import SAMPLES_PER_BOWL
from moonyard.terrain.catalogues.rocks import ROCK, place_on_ground
from moonyard.terrain.dem.context import context_heights
from moonyard.terrain.grid import Grid
from moonyard.terrain.ground import Ground, Terrain
from moonyard.terrain.layer import smoothstep

NEAR_RINGS = 3
"""The number of rings that are twice as wide as the one before. The rest are four times as wide."""
NEAR_SAMPLES, FAR_SAMPLES = 257, 129
REACH = 60_000.0
"""The distance from the centre, in m, that the last ring reaches at least, on a large body."""
ROCKS_PER_RING = 2500
MAX_CHANNEL_WIDTHS = 64
SEAM = 4
"""The number of a ring's cells over which the finer detail at its inner edge fades."""


class Surroundings(NamedTuple):
    rings: list[Ground]
    """Ever larger grids around the world. Each has the heights of the last in its middle."""
    rocks: np.ndarray
    """The rocks that lie outside the world."""


def surroundings(
    terrain: Terrain, ground: Ground, seed: Seed, radius: float, reads_dem: bool
) -> Surroundings:
    """Generate the surroundings of some ground.

    Args:
        terrain: The settings, already adjusted to the difficulty and to the elevation model.
        ground: The world's own ground.
        seed: The seed of the ground's site.
        radius: The body's radius, in m.
        reads_dem: Whether the elevation model's file may be opened.
    """
    grids, size = list[Grid](), ground.grid.size
    while not grids or size / 2 < min(REACH, radius):
        is_near = len(grids) < NEAR_RINGS
        size *= 2 if is_near else 4
        grids.append(Grid(size, NEAR_SAMPLES if len(grids) <= NEAR_RINGS else FAR_SAMPLES))
    real = None
    if terrain.dem and ground.site and reads_dem:
        real = context_heights(terrain.dem, ground.site, grids)
    rings, inner = [], ground
    for index, grid in enumerate(grids):
        heights, rocks = _generated(terrain, grid, ground.grid.origin, seed)
        heights += 0 if real is None else real[index]
        heights -= (grid.axis**2 + grid.axis[:, None] ** 2) / (2 * radius)
        heights = _joined(heights, grid, inner)
        rocks = place_on_ground(rocks, grid, heights)
        outside = np.maximum(abs(rocks["x"]), abs(rocks["y"])) > inner.grid.size / 2
        inner = Ground(grid, heights, ground.craters[:0], rocks[outside], ground.rock_shapes)
        rings.append(inner)
    return Surroundings(rings, np.concatenate([ring.rocks for ring in rings]))


def _generated(
    terrain: Terrain, grid: Grid, origin: np.ndarray, seed: Seed
) -> tuple[np.ndarray, np.ndarray]:
    """Return the natural heights and the rocks of a grid whose middle is at `origin` in the site."""
    spacing, channels = grid.spacing, terrain.channels
    has_channels = channels and grid.size <= MAX_CHANNEL_WIDTHS * channels.width
    coarse = terrain.model_copy(
        update={
            "craters": terrain.craters and terrain.craters.coarser_than(SAMPLES_PER_BOWL * spacing),
            "channels": channels if has_channels else None,
        }
    )
    x, y = (round(offset / spacing) for offset in origin)
    lattice = Grid(grid.size, grid.samples, (x, y))
    heights, craters = coarse.natural_heights(lattice, seed)
    if (shift := origin - lattice.origin).any():
        heights = grid.interpolate(heights, grid.axis + shift[0], grid.axis[:, None] + shift[1])
    rocks, field = np.zeros(0, ROCK), terrain.rocks
    if field:
        sizes = np.geomspace(field.min_diameter, field.max_diameter, 24)[:-1]
        few = (field.larger_than(sizes) * grid.size**2 <= ROCKS_PER_RING) & (sizes > spacing / 4)
        if few.any():
            field = field.but(min_diameter=sizes[few][0])
            rocks = field.draw(lattice, seed.child("rocks"), craters[:0])
            rocks["x"], rocks["y"] = rocks["x"] - origin[0], rocks["y"] - origin[1]
    return heights.astype(np.float32), rocks


def _joined(heights: np.ndarray, grid: Grid, inner: Ground) -> np.ndarray:
    """Return a ring's heights, shifted and bent to meet the finer ground in its middle."""
    cells = round(inner.grid.size / 2 / grid.spacing)
    margin = grid.samples // 2 - cells
    middle, axis = slice(margin, -margin), grid.axis[margin:-margin]
    gap = inner.grid.interpolate(inner.heights, axis, axis[:, None]) - heights[middle, middle]
    offset = np.median([gap[0], gap[-1], gap[:, 0], gap[:, -1]])
    gap = np.pad((gap - offset).astype(np.float32), margin, "edge")
    broad = ndimage.uniform_filter(gap, cells // 2 | 1, mode="nearest")
    beyond = np.maximum(abs(np.arange(grid.samples) - grid.samples // 2) - cells, 0)
    beyond = np.maximum(beyond, beyond[:, None]).astype(np.float32)
    bend = broad * smoothstep(1 - beyond / cells) + (gap - broad) * smoothstep(1 - beyond / SEAM)
    return (heights + bend + offset).astype(np.float32)

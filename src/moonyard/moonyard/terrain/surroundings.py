"""The ground around a world, out to the horizon, as nested grids of falling detail.

Cameras see it, and it hides the Sun and the Earth. It continues the same site as the world's own
ground, or the same elevation model, and it curves away as the body does.
"""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.terrain.catalogues.crater_stamp import stamp
from moonyard.terrain.catalogues.craters import CRATER, SAMPLES_PER_BOWL
from moonyard.terrain.catalogues.rocks import ROCK, place_on_ground
from moonyard.terrain.dem.site_heights import SiteHeights
from moonyard.terrain.dem.window import Site
from moonyard.terrain.grid import Grid
from moonyard.terrain.ground import MAX_CHANNEL_WIDTHS, Ground, Terrain
from moonyard.terrain.layer import smoothstep

NEAR_RINGS = 3
"""The number of rings that are twice as wide as the one before. The rest are four times as wide."""
NEAR_SAMPLES, FAR_SAMPLES = 257, 129
REACH = 60_000.0
"""The distance from the centre, in m, that the last ring reaches at least, on a large body."""
ROCKS_PER_RING = 2500
RING_CHANNEL_WIDTHS = 64
"""A ring that is wider than this many channels has none, since they are slow to generate."""
SEAM = 4
"""The number of a ring's cells over which the finer detail at its inner edge fades."""


class Surroundings(NamedTuple):
    rings: list[Ground]
    """Ever larger grids around the world. Each has the heights of the last in its middle."""
    rocks: np.ndarray
    """The rocks that lie outside the world."""


@dataclass(frozen=True)
class Landscape:
    """A site, which can be generated on a grid of any spacing."""

    terrain: Terrain
    """The settings, already adjusted to the difficulty and to the elevation model."""
    seed: Seed
    """The seed of the site."""
    difficulty: float | None
    reads_files: bool
    """Whether the elevation model may be opened, and custom layers imported."""

    def around(self, ground: Ground, radius: float, has_rocks: bool = True) -> Surroundings:
        """Generate the surroundings of some ground, on a body with a radius in m."""
        grids, size = list[Grid](), ground.grid.size
        while not grids or size / 2 < min(REACH, radius):
            is_near = len(grids) < NEAR_RINGS
            size *= 2 if is_near else 4
            grids.append(Grid(size, NEAR_SAMPLES if len(grids) <= NEAR_RINGS else FAR_SAMPLES))
        real, rings, inner = self._real_heights(ground.site, grids), [], ground
        for index, grid in enumerate(grids):
            heights = self.heights(grid, ground.grid.origin, RING_CHANNEL_WIDTHS)
            heights += 0 if real is None else real[index]
            heights -= (grid.axis**2 + grid.axis[:, None] ** 2) / (2 * radius)
            heights = _joined(heights, grid, inner)
            rocks = self._rocks(grid, ground.grid.origin) if has_rocks else ground.rocks[:0]
            rocks = place_on_ground(rocks, grid, heights)
            outside = np.maximum(abs(rocks["x"]), abs(rocks["y"])) > inner.grid.size / 2
            inner = Ground(grid, heights, ground.craters[:0], rocks[outside], ground.rock_shapes)
            rings.append(inner)
        return Surroundings(rings, np.concatenate([ring.rocks for ring in rings]))

    def heights(
        self, grid: Grid, origin: np.ndarray, channel_widths: int = MAX_CHANNEL_WIDTHS
    ) -> np.ndarray:
        """Return the generated heights of a grid whose middle is at `origin` in the site.

        They lack the elevation model, and any detail that is too fine for the grid. They lack
        channels if the grid is more than `channel_widths` across.
        """
        terrain, lattice = self.terrain, _lattice(grid, origin)
        craters, channels = terrain.craters, terrain.channels
        has_channels = channels and grid.size <= channel_widths * channels.width
        coarse = terrain.model_copy(
            update={
                "craters": craters and craters.coarser_than(SAMPLES_PER_BOWL * grid.spacing),
                "channels": channels if has_channels else None,
            }
        )
        heights, _ = coarse.natural_heights(lattice, self.seed)
        if terrain.add:
            listed = terrain.add.crater_rows(terrain.grid.origin, lattice)
            stamp(heights, lattice, listed[listed["diameter"] >= SAMPLES_PER_BOWL * grid.spacing])
        if terrain.is_streamed and self.reads_files:  # Elsewhere, they end at the world's edge.
            terrain.apply_custom_layers(heights, lattice, self.seed, self.difficulty)
        if (shift := origin - lattice.origin).any():
            heights = grid.interpolate(heights, grid.axis + shift[0], grid.axis[:, None] + shift[1])
        return heights.astype(np.float32)

    def _rocks(self, grid: Grid, origin: np.ndarray) -> np.ndarray:
        """Return the largest rocks of a grid, relative to its middle."""
        rocks, field = np.zeros(0, ROCK), self.terrain.rocks
        if field:
            sizes = np.geomspace(field.min_diameter, field.max_diameter, 24)[:-1]
            few = field.larger_than(sizes) * grid.size**2 <= ROCKS_PER_RING
            if (few := few & (sizes > grid.spacing / 4)).any():
                field, seed = field.but(min_diameter=sizes[few][0]), self.seed.child("rocks")
                rocks = field.draw(_lattice(grid, origin), seed, np.zeros(0, CRATER))
                rocks["x"], rocks["y"] = rocks["x"] - origin[0], rocks["y"] - origin[1]
        return rocks

    def _real_heights(self, site: Site | None, grids: list[Grid]) -> list[np.ndarray] | None:
        if not (self.terrain.dem and site and self.reads_files):
            return None
        try:
            return list(map(SiteHeights(self.terrain.dem, site).sampled, grids))
        except MoonyardError as error:
            warnings.warn(f"there is no real ground beyond the world: {error}", stacklevel=1)
            return None


def _lattice(grid: Grid, origin: np.ndarray) -> Grid:
    """Return the part of the site's lattice that is nearest to a grid around `origin`."""
    x, y = (round(offset / grid.spacing) for offset in origin)
    return Grid(grid.size, grid.samples, (x, y))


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

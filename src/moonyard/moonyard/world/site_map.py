"""A site's heights and slopes on a coarse grid, and where the Sun or the Earth is in view."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from moonyard.pose import Vector
from moonyard.runtime.compiled import compiled
from moonyard.terrain import Ground
from moonyard.terrain.dem.site_heights import SiteHeights
from moonyard.terrain.grid import Grid
from moonyard.terrain.horizon import Horizon, shares_in_view, skylines
from moonyard.world.far_field import body_radius, landscape_of
from moonyard.world.world import World

BEARINGS = 240
"""Over a span of time, the horizon is found in this many directions and interpolated."""


class SiteMap:
    """A square map of a world of any size. Its arrays are indexed [iy, ix], at `x` and `y`.

    Of a streamed world it holds only the relief and craters that its spacing can resolve, as an
    orbiter's map would. It has no rocks.
    """

    def __init__(self, world: World, size: float, cells: int, centre: Vector = (0, 0)) -> None:
        self._world, self._landscape = world, landscape_of(world)
        self.size, self.cell, origin = size, size / cells, world.ground.grid.origin
        # The map is moved by up to half a cell, onto the site's own lattice.
        i, j = (round((origin[k] + centre[k]) / self.cell) for k in (0, 1))
        grid = Grid(size, cells + 1, (i, j))
        self.centre = x, y = (grid.origin - origin).tolist()
        self.x, self.y = grid.axis + x, grid.axis + y
        if world.tiles:
            heights = self._landscape.heights(grid, grid.origin)
            if world.site and (dem := world.settings.terrain.dem):
                heights += SiteHeights(dem, world.site).smooth(grid, x, y)
        else:
            heights = world.height_at(self.x, self.y[:, None]).astype(np.float32)
        self.heights, near = heights, world.ground
        site = world.site and world.site.moved(x, y)
        self._ground = Ground(
            grid, heights, near.craters[:0], near.rocks[:0], near.rock_shapes, site
        )

    def __deepcopy__(self, _: object) -> Self:
        return self  # It never changes.

    @cached_property
    def slope(self) -> np.ndarray:
        """The slope in degrees, measured over two cells."""
        slope: np.ndarray = np.degrees(np.arctan(np.hypot(*np.gradient(self.heights, self.cell))))
        return slope

    def cells_at(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the row and the column of the cell that is nearest to each point."""
        return _nearest(y, self.y[0], self.cell, len(self.y)), _nearest(
            x, self.x[0], self.cell, len(self.x)
        )

    def interpolate(self, values: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return one of the map's arrays at some points of the world."""
        return self._ground.grid.interpolate(values, x - self.centre[0], y - self.centre[1])

    @cached_property
    def _horizon(self) -> Horizon:
        rings = self._landscape.around(self._ground, math.inf, has_rocks=False).rings
        return Horizon.of([self._ground, *rings], 1 / body_radius(self._world.settings))

    def sunlight(self, time: float, height: float) -> np.ndarray:
        """Return the share of the Sun's disc in view at a simulated time, `height` m above ground."""
        sky = self._world.sky
        elevation, bearing = _angles(sky.at(time, *self.centre).sun)
        tilt = self._tilt(bearing)
        lowest = elevation + float(tilt.min()) - 2 * sky.sun_radius
        skyline = self._skyline(bearing, height, lowest)
        return shares_in_view(skyline - tilt, elevation, sky.sun_radius)

    def share_of_time(
        self, directions: Sequence[Vector], radius: float, height: float
    ) -> np.ndarray:
        """Return the mean share of a disc that is in view, `height` m above the ground.

        `directions` point at the disc from the map's centre, and its `radius` is in radians.
        """
        elevations, bearings = np.transpose([_angles(one) for one in directions])
        step, total = math.tau / BEARINGS, np.zeros(self.heights.shape)
        sectors, weights = np.divmod(bearings / step, 1)
        known: dict[int, np.ndarray] = {}
        for sector in np.unique(sectors).astype(int).tolist():
            known = {sector: known[sector]} if sector in known else {}
            for edge in {sector, sector + 1} - known.keys():
                tilt = self._tilt(edge * step)
                lowest = elevations[abs(sectors + 0.5 - edge) < 1].min() + tilt.min() - 2 * radius
                known[edge] = self._skyline(edge * step, height, lowest) - tilt
            first, change = known[sector], known[sector + 1] - known[sector]
            for index in np.flatnonzero(sectors == sector):
                total += shares_in_view(first + weights[index] * change, elevations[index], radius)
        return total / len(directions)

    def _skyline(self, bearing: float, height: float, lowest: float) -> np.ndarray:
        """Return the horizon's elevation in radians, wherever it is above `lowest`."""
        eyes, way = self.heights + np.float32(height), (math.cos(bearing), math.sin(bearing))
        floor = math.tan(max(lowest, -1.5))
        found = skylines(self._horizon, self._ground.grid.axis, eyes, *way, 0.0, floor)
        return np.arctan(found[..., 0], dtype=float)

    def _tilt(self, bearing: float) -> np.ndarray:
        """Return how much higher the sky stands than at the centre, since the body curves."""
        axis = self._ground.grid.axis
        along: np.ndarray = math.cos(bearing) * axis + math.sin(bearing) * axis[:, None]
        return along / body_radius(self._world.settings)


@compiled
def _nearest(places: np.ndarray, first: float, cell: float, count: int) -> np.ndarray:
    return np.minimum(np.maximum((places - first) / cell + 0.5, 0), count - 1).astype(np.int64)


def _angles(direction: Vector) -> tuple[float, float]:
    x, y, z = direction
    return math.atan2(z, math.hypot(x, y)), math.atan2(y, x)

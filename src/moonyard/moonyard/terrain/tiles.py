"""Streamed ground: the tiles of a site, generated on demand and kept in bounded caches."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, Self

import numpy as np

from moonyard.errors import MoonyardError
from moonyard.runtime.compiled import compiled
from moonyard.seed import Seed
from moonyard.terrain.dem.site_heights import SiteHeights
from moonyard.terrain.grid import Grid, interpolate_points
from moonyard.terrain.ground import TILE_CELLS, Ground, Terrain

MAX_TILES = 1200
"""The most tiles that one query may need."""
MAX_ROCK_TILES = 8
"""The most tiles that a rock may span. Every query loads each tile whose rocks could reach it."""
FARTHEST = 1e6
"""Points that are further from the origin than this, in m, are taken to be this far."""

Index = tuple[int, int]
Span = tuple[range, range]
"""The columns and the rows of a rectangle of tiles."""


class _LruCache:
    """The most recently used values of one kind. Threads may share it."""

    def __init__(self) -> None:
        self._values: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, key: Hashable, make: Callable[[], Any], capacity: int) -> Any:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            else:
                while len(self._values) >= capacity:
                    self._values.popitem(last=False)
                self._values[key] = make()
            return self._values[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return _LruCache, ()


class Tiles:
    """A site's ground as square tiles. Tile (i, j) has its centre at (i × side, j × side).

    A tile depends only on its index, so it is the same when it is generated again. Each `Ground`
    that is returned has x and y of 0 at its own centre, and the world's z.
    """

    def __init__(self, terrain: Terrain, seed: Seed, difficulty: float | None) -> None:
        self.grid, self._seed = terrain.grid, terrain.choose_site(seed)
        self._spacing, self._difficulty = terrain.streamed_spacing, difficulty
        self.side = TILE_CELLS * self._spacing
        if terrain.widest_rock > (limit := MAX_ROCK_TILES * self.side):
            raise MoonyardError(
                f"terrain: a rock or an outpost's plot may be {terrain.widest_rock:g} m wide; the "
                f"limit is {limit:g} m in this streamed world. Lower terrain.rocks.max_diameter or "
                "that object's size, or raise terrain.resolution."
            )
        self.site = self._real = None
        if dem := terrain.dem:
            self.site = dem.locate(self.grid, self._seed.child("dem"), terrain.max_slope)
            self._real = SiteHeights(dem, self.site)
        self._terrain = terrain.adjusted(difficulty, self.site)
        self._overhang = terrain.widest_rock / 2
        self.robots = 1
        """The number of robots on the site, for each of which some tiles are kept."""
        self._tiles, self._rocks = _LruCache(), _LruCache()
        self._squares = {1: _LruCache()}
        """The squares of each number of rings. A robot's sensors may be on four tiles at once."""

    def __deepcopy__(self, _: Any) -> Self:
        return self

    def index(self, x: float, y: float) -> Index:
        """Return the index of the tile that holds a point."""
        return math.floor(x / self.side + 0.5), math.floor(y / self.side + 0.5)

    def covering(self, x: float, y: float, reach: float) -> list[Index]:
        """Return the tiles whose ground or rocks may be within `reach` of a point."""
        return list(product(*self._span((x, y, x, y), reach + self._overhang)))

    def tile(self, i: int, j: int) -> Ground:
        kept = 16 + self.robots * (2 * max(self._squares) + 2) ** 2
        ground: Ground = self._tiles.get((i, j), partial(self._built, i, j), kept)
        return ground

    def square(self, i: int, j: int, rings: int) -> Ground:
        """Return tile (i, j) and some rings of tiles around it, as one ground."""
        make = partial(self._joined, i, j, (2 * rings + 1) * TILE_CELLS)
        if rings not in self._squares:  # A copy, since another thread may be reading it.
            self._squares = self._squares | {rings: _LruCache()}
        ground: Ground = self._squares[rings].get((i, j), make, 2 + 2 * self.robots)
        return ground

    def whole(self) -> Ground:
        """Return all the ground within the terrain's size."""
        return self._joined(0, 0, self.grid.samples - 1)

    def heights_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the heights at the points in two flat arrays. A NaN coordinate gives NaN."""
        return self.values_at(x, y, lambda i, j: self.tile(i, j).heights)

    def values_at(
        self, x: np.ndarray, y: np.ndarray, of_tile: Callable[[int, int], np.ndarray]
    ) -> np.ndarray:
        """Interpolate between the samples [iy, ix] that `of_tile` returns for each tile."""

        def within(i: int, j: int, x: np.ndarray, y: np.ndarray) -> Any:
            return interpolate_points(
                of_tile(i, j), self.side, x - i * self.side, y - j * self.side
            )

        columns, rows = self._span(_bounds(x, y))
        if len(columns) == len(rows) == 1:
            return within(columns[0], rows[0], x, y)
        values, known = np.full(len(x), np.nan), np.flatnonzero(~(np.isnan(x) | np.isnan(y)))
        i, j = (np.floor(one[known].clip(-FARTHEST, FARTHEST) / self.side + 0.5) for one in (x, y))
        keys = (i - columns.start) * len(rows) + j - rows.start
        order = keys.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        _check_count(len(starts))
        for group in np.split(order, starts)[1:]:
            own = known[group]
            values[own] = within(int(i[group[0]]), int(j[group[0]]), x[own], y[own])
        return values

    def rocks_near(self, x: np.ndarray, y: np.ndarray, reach: float) -> np.ndarray:
        """Return at least the rocks within `reach` of some points, in the world frame."""
        span = self._span(_bounds(x, y), reach + self._overhang)
        make = partial(self._gathered, "rocks", span)
        rocks: np.ndarray = self._rocks.get(span, make, 4 + 4 * self.robots)
        return rocks

    def craters_near(self, x: np.ndarray, y: np.ndarray, reach: float) -> np.ndarray:
        """Return at least the craters whose centres are within `reach` of some points."""
        return self._gathered("craters", self._span(_bounds(x, y), reach))

    def _span(self, bounds: tuple[float, ...], more: float = 0) -> Span:
        west, south, east, north = bounds
        more = min(more, FARTHEST)
        left, low = self.index(west - more, south - more)
        right, high = self.index(east + more, north + more)
        return range(left, right + 1), range(low, high + 1)

    def _grid(self, i: int, j: int, cells: int) -> Grid:
        x, y = self.grid.centre
        return Grid(cells * self._spacing, cells + 1, (x + i * TILE_CELLS, y + j * TILE_CELLS))

    def _built(self, i: int, j: int) -> Ground:
        grid = self._grid(i, j, TILE_CELLS)
        heights, craters = self._terrain.natural_heights(grid, self._seed)
        if self._real:
            heights += self._real.smooth(grid, i * self.side, j * self.side)
        site = self.site and self.site.moved(i * self.side, j * self.side)
        ground = self._terrain.finished(grid, heights, craters, self._seed, self._difficulty, site)
        # A rock that is exactly on an edge belongs to one tile only.
        rocks = ground.rocks[np.maximum(ground.rocks["x"], ground.rocks["y"]) < self.side / 2]
        craters = self._terrain.edited_craters(grid, craters)
        outside = _moved(craters[~np.isin(craters["key"], ground.craters["key"])], *-grid.origin)
        return replace(ground, rocks=rocks, outer_craters=outside)

    def _gathered(self, name: str, span: Span) -> np.ndarray:
        _check_count(len(span[0]) * len(span[1]))
        tables = [
            _moved(getattr(self.tile(i, j), name), i * self.side, j * self.side)
            for i, j in product(*span)
        ]
        rows = np.concatenate(tables or [getattr(self.tile(0, 0), name)[:0]])
        rows.flags.writeable = False
        return rows

    def _joined(self, i: int, j: int, cells: int) -> Ground:
        """Return the ground of a square that is `cells` wide, around the centre of a tile."""
        grid, rings = self._grid(i, j, cells), math.ceil((cells / TILE_CELLS - 1) / 2)
        padded = np.empty(((2 * rings + 1) * TILE_CELLS + 1,) * 2, np.float32)
        rocks, craters = [], list[np.ndarray]()
        for across, up in product(range(-rings, rings + 1), repeat=2):
            tile, shift = self.tile(i + across, j + up), (across * self.side, up * self.side)
            left, low = (across + rings) * TILE_CELLS, (up + rings) * TILE_CELLS
            padded[low : low + TILE_CELLS + 1, left : left + TILE_CELLS + 1] = tile.heights
            rocks.append(_moved(tile.rocks, *shift))
            craters += _moved(tile.craters, *shift), _moved(tile.outer_craters, *shift)
        every, stones = np.concatenate(craters), np.concatenate(rocks)
        every = every[np.unique(every["key"], return_index=True)[1]]
        is_inside, is_kept = (
            np.maximum(abs(rows["x"]), abs(rows["y"])) <= grid.size / 2 for rows in (every, stones)
        )
        middle = slice(margin := (len(padded) - grid.samples) // 2, margin + grid.samples)
        heights = np.ascontiguousarray(padded[middle, middle])
        site = self.site and self.site.moved(i * self.side, j * self.side)
        return Ground(
            grid,
            heights,
            every[is_inside],
            stones[is_kept],
            tile.rock_shapes,
            site,
            every[~is_inside],
        )


def _moved(table: np.ndarray, x: float, y: float) -> np.ndarray:
    rows = table.copy()
    rows["x"] += x
    rows["y"] += y
    return rows


def _check_count(count: int) -> None:
    if count > MAX_TILES:
        raise MoonyardError(
            f"terrain: these points lie on {count:,} tiles of a streamed world; the limit is "
            f"{MAX_TILES:,}. Ask for a smaller area, raise terrain.resolution, or map the site "
            "with `moonyard inspect --maps`."
        )


@compiled
def _bounds(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float, float]:
    """Return the west, south, east and north edges of the points that are not NaN."""
    west, south, east, north = FARTHEST, FARTHEST, -FARTHEST, -FARTHEST
    for k in range(len(x)):
        if not (np.isnan(x[k]) or np.isnan(y[k])):
            west, east = min(west, max(x[k], -FARTHEST)), max(east, min(x[k], FARTHEST))
            south, north = min(south, max(y[k], -FARTHEST)), max(north, min(y[k], FARTHEST))
    return west, south, east, north

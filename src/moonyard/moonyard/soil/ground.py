"""The ground of one episode, with its ruts, prints, trenches and piles."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from moonyard.runtime.compiled import Boxed, compiled, exact_kernel
from moonyard.soil.properties import UNIFORM, soil_map
from moonyard.soil.surface import (
    AREA,
    CELL,
    CLOCK,
    COUNT,
    HEAD,
    LENGTH,
    MAX_STREAMED_TILES,
    MAX_TILES,
    SIDE,
    TILE,
    TILE_WIDTH,
    Squares,
    Surface,
    assign,
    base_height,
    sample,
)
from moonyard.terrain.tiles import Tiles
from moonyard.world.world import Region, World

CHANGE = np.dtype([("slot", "<i4"), ("tile", TILE)])
LEEWAY = 0.25
"""How far a body may move before more streamed ground is needed, as a share of a tile's side."""

Circle = tuple[float, float, float]
"""The x, y and radius of what a body may touch, in m."""


class DeformableGround:
    """A world's ground, as an episode has changed it so far. It changes in place.

    Get it from `env.unwrapped.ground`. Without soil it is the world's undisturbed ground.
    """

    _tiles: Tiles | None = None
    """A pickled copy has only the streamed tiles that were loaded."""
    _boxed: tuple[Surface, Boxed] | None = None

    def __init__(self, world: World, is_loose: bool = False) -> None:
        self._world, self._is_loose, self._tiles = world, is_loose, world.tiles
        self.loaded: list[tuple[int, int]] = []
        """The tiles of a streamed world that the physics has."""
        capacity = 1 if not is_loose else MAX_STREAMED_TILES if world.tiles else MAX_TILES
        first = world.tile(0, 0) if world.tiles else Region(world)
        self.surface = Surface.undisturbed(_squares([first], is_loose), capacity)
        self.surface.counters[CLOCK] = 1

    def lacks(self, circles: Sequence[Circle]) -> bool:
        """Return whether some circles touch a tile of a streamed world that is not loaded."""
        if (tiles := self._tiles) is None:
            return False
        return any(index not in self.loaded for one in circles for index in tiles.covering(*one))

    def load(self, circles: Sequence[Circle]) -> None:
        """Replace `surface` by one on the streamed tiles around some circles, with the same ruts."""
        if tiles := self._tiles:
            near = (tiles.covering(x, y, radius + LEEWAY * tiles.side) for x, y, radius in circles)
            self.loaded = sorted({index for own in near for index in own}) or [(0, 0)]
            self.surface = self.surface.on(_squares(self.regions, self._is_loose))

    @property
    def regions(self) -> list[Region]:
        """The whole world, or the tiles of a streamed one that are loaded."""
        return [self._world.tile(*index) for index in self.loaded] or [Region(self._world)]

    def surface_in(self, region: Region) -> Surface:
        """Return a view of the surface in the frame of one of the world's regions."""
        if self._tiles is None:
            return self.surface
        east, north = round(region.x / TILE_WIDTH), round(region.y / TILE_WIDTH)
        view = self.surface.on(_squares([Region(region.world)], False))
        return view._replace(east=east, north=north)

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """Return the height of the ground with its ruts and piles, ignoring rocks.

        Args:
            x: The world x coordinate in metres, as a scalar or an array.
            y: The world y coordinate in metres, which is broadcast against `x`.

        Returns:
            The height in metres, as a scalar or an array of the broadcast shape.
        """
        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        return self.heights_at(x.flatten(), y.flatten()).reshape(x.shape)[()]

    def heights_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the `height_at` the points in two flat arrays."""
        tiles = self._tiles
        heights = tiles.heights_at(x, y) if tiles else np.zeros(len(x))
        _add_surface(heights, self.boxed, x, y, tiles is None)
        return heights

    @property
    def boxed(self) -> Boxed:
        """The `surface`, for a compiled function that is called at every step."""
        if self._boxed is None or self._boxed[0] is not self.surface:
            self._boxed = self.surface, Boxed(self.surface)
        return self._boxed[1]

    def volume(self, x: float = 0.0, y: float = 0.0, radius: float = np.inf) -> float:
        """Return the volume of soil that a circle has gained, which is negative if it was dug out.

        Args:
            x, y: The centre of the circle, in metres.
            radius: Its radius in metres. By default it covers the world.

        Returns:
            The net volume above the undisturbed ground, in m³.
        """
        return float(_volume(self.tiles, float(x), float(y), float(radius)))

    @property
    def tiles(self) -> np.ndarray:
        """The tiles that are in use."""
        return self.surface.tiles[: self.surface.counters[COUNT]]

    @property
    def clock(self) -> int:
        """A count that rises with time, for `changes`."""
        return int(self.surface.counters[CLOCK])

    def changes(self, since: int) -> bytes:
        """Return the tiles that have changed after `clock` was `since`, for another's `apply`."""
        return _changes(self.surface, since).tobytes()

    def apply(self, changes: bytes) -> None:
        """Take over the changes of a ground that this one has mirrored from the start."""
        if changes:
            _apply(self.surface, np.frombuffer(changes, CHANGE))

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the world, and the memory that is reserved but not in use."""
        tiles, links, buckets, queue, counters = self.surface[4:9]
        waiting = queue.take(counters[HEAD] + np.arange(counters[LENGTH]), axis=0, mode="wrap")
        used = {"tiles": self.tiles, "links": links[: counters[COUNT]], "queue": waiting}
        whole = {"buckets": buckets, "counters": counters}
        return {"undisturbed": (self.surface[:4], len(tiles)), "arrays": used | whole}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.surface = Surface.undisturbed(*state["undisturbed"])
        for name, values in state["arrays"].items():
            getattr(self.surface, name)[: len(values)] = values
        self.surface.counters[HEAD] = 0

    def __deepcopy__(self, _: Any) -> Self:
        copied = object.__new__(type(self))
        vars(copied).update(vars(self))
        copied.__setstate__(self.__getstate__())
        return copied


def _squares(regions: Sequence[Region], is_loose: bool) -> Squares:
    worlds = [region.world for region in regions]
    heights = [world.heights for world in worlds]
    maps = [soil_map(world).looseness if is_loose else UNIFORM for world in worlds]
    stacks = (np.stack(one) if len(one) > 1 else one[0][None] for one in (heights, maps))
    return next(stacks), next(stacks), np.array([one[1:] for one in regions], float), worlds[0].size


@compiled
def _add_surface(
    heights: np.ndarray, boxed: Boxed, x: np.ndarray, y: np.ndarray, with_base: bool
) -> None:
    """Add the offsets at some points to `heights`, and `with_base` the undisturbed ground too."""
    _add_heights(heights, boxed.value, x, y, with_base)


@exact_kernel
def _add_heights(
    heights: np.ndarray, surface: Surface, x: np.ndarray, y: np.ndarray, with_base: bool
) -> None:
    for k in range(len(x)):
        if np.isnan(x[k]) or np.isnan(y[k]):
            heights[k] = np.nan
            continue
        east, north = min(max(x[k], -1e9), 1e9), min(max(y[k], -1e9), 1e9)
        if with_base:
            heights[k] += base_height(surface, east, north)
        heights[k] += sample(surface, east, north)[0]


@compiled
def _volume(tiles: np.ndarray, x: float, y: float, radius: float) -> float:
    total = 0.0
    for tile in tiles:
        west, south = tile.x * SIDE * CELL - x, tile.y * SIDE * CELL - y
        if max(abs(west), abs(south)) < radius + SIDE * CELL:
            for row in range(SIDE):
                for column in range(SIDE):
                    if (west + column * CELL) ** 2 + (south + row * CELL) ** 2 <= radius**2:
                        total += tile.offset[row, column]
    return total * AREA


@compiled
def _changes(surface: Surface, since: int) -> np.ndarray:
    slots = np.flatnonzero(surface.links[: surface.counters[COUNT], 3] > since)
    changes = np.empty(len(slots), CHANGE)
    for k, slot in enumerate(slots):
        changes[k].slot, changes[k].tile = slot, surface.tiles[slot]
    return changes


@compiled
def _apply(surface: Surface, changes: np.ndarray) -> None:
    surface.counters[CLOCK] += 1
    for one in changes:
        if not 0 <= one.slot <= min(surface.counters[COUNT], len(surface.tiles) - 1):
            raise ValueError("the ground's changes do not follow from those before")
        assign(surface, np.int64(one.slot), np.int64(one.tile.x), np.int64(one.tile.y))
        surface.tiles[one.slot], surface.links[one.slot, 3] = one.tile, surface.counters[CLOCK]

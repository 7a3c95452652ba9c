"""The ground of one episode, with its ruts, prints, trenches and piles."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from moonyard.runtime.compiled import compiled
from moonyard.soil.surface import (
    AREA,
    CELL,
    CLOCK,
    COUNT,
    HEAD,
    LENGTH,
    MAX_TILES,
    SIDE,
    TILE,
    Surface,
    assign,
    surface_height,
)

CHANGE = np.dtype([("slot", "<i4"), ("tile", TILE)])


class DeformableGround:
    """A world's ground, as an episode has changed it so far. It changes in place.

    Get it from `env.unwrapped.ground`. Without soil it is the world's undisturbed ground.
    """

    def __init__(self, heights: np.ndarray, size: float, is_loose: bool) -> None:
        self.surface = Surface.undisturbed(heights, size, MAX_TILES if is_loose else 1)
        self.surface.counters[CLOCK] = 1

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """Return the height of the ground with its ruts and piles, ignoring rocks.

        Args:
            x: The world x coordinate in metres, as a scalar or an array.
            y: The world y coordinate in metres, which is broadcast against `x`.

        Returns:
            The height in metres, as a scalar or an array of the broadcast shape.
        """
        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        return surface_at(self.surface, x.flatten(), y.flatten()).reshape(x.shape)[()]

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
        """Leave out the memory that is reserved, but not in use."""
        heights, size, tiles, links, buckets, queue, counters, _ = self.surface
        waiting = queue.take(counters[HEAD] + np.arange(counters[LENGTH]), axis=0, mode="wrap")
        used = {"tiles": self.tiles, "links": links[: counters[COUNT]], "queue": waiting}
        whole = {"buckets": buckets, "counters": counters}
        return {"undisturbed": (heights, size, len(tiles)), "arrays": used | whole}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.surface = Surface.undisturbed(*state["undisturbed"])
        for name, values in state["arrays"].items():
            getattr(self.surface, name)[: len(values)] = values
        self.surface.counters[HEAD] = 0

    def __deepcopy__(self, _: Any) -> Self:
        copied = object.__new__(type(self))
        copied.__setstate__(self.__getstate__())
        return copied


@compiled
def surface_at(surface: Surface, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the heights at the points in two flat arrays."""
    heights = np.full(len(x), np.nan)
    for k in range(len(x)):
        if not (np.isnan(x[k]) or np.isnan(y[k])):
            heights[k] = surface_height(
                surface, min(max(x[k], -1e9), 1e9), min(max(y[k], -1e9), 1e9)
            )
    return heights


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

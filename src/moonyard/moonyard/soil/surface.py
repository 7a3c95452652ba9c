"""The ground's changes during an episode, on a fine grid of which only the touched tiles exist.

A cell has two values. Its offset is the surface's height above the undisturbed ground. Its pressed
depth is how far wheels and feet have pushed it down. Their sum is the bearing surface, from which
sinkage is measured. Pressing leaves that sum alone, so a wheel does not fall into the rut that it is
making. Soil is moved, but never lost: what a wheel presses aside becomes spoil.
"""

import math
from typing import NamedTuple

import numpy as np

from moonyard.runtime.compiled import exact_kernel
from moonyard.terrain.grid import height_of

CELL = 0.025
"""The spacing of the grid, in m. Cell (i, j) is at x = i × CELL and y = j × CELL."""
AREA = CELL * CELL
SHIFT = 4
SIDE, MASK = 1 << SHIFT, (1 << SHIFT) - 1
"""A tile has SIDE cells along each side."""
TILE_WIDTH = SIDE * CELL
MAX_TILES, MAX_STREAMED_TILES = 16_384, 4096
"""Beyond this many, the tile that has been unchanged for longest is forgotten."""
MAX_QUEUE = 1 << 17
STEEP = CELL / 2
"""The offset, in m, beyond which a rut or its spoil may be steeper than the angle of repose."""

TILE = np.dtype(
    [
        ("offset", "<f4", (SIDE, SIDE)),
        ("pressed", "<f4", (SIDE, SIDE)),
        ("flags", "u1", (SIDE, SIDE)),
        ("x", "<i4"),
        ("y", "<i4"),
        ("extent", "<f4"),  # A bound on the size of its offsets.
    ]
)
QUEUED, HELD = 1, 2
"""The flags of a cell that waits to be relaxed, and of one that a tool keeps soil out of."""
COUNT, CLOCK, HEAD, LENGTH = range(4)
"""The indices of a surface's counters: tiles in use, time, and the queue's start and length."""


class Surface(NamedTuple):
    heights: np.ndarray
    """The undisturbed ground [square, iy, ix]: a whole world, or some tiles of a streamed one."""
    looseness: np.ndarray
    """The soil map of each square."""
    centres: np.ndarray
    size: float
    """The x and y of each square's centre, and the length of their sides."""
    tiles: np.ndarray
    links: np.ndarray
    """For each tile: its x and y, the next tile of its hash bucket or -1, and when it changed."""
    buckets: np.ndarray
    """One more than the first tile of each bucket. Its length is a power of two."""
    queue: np.ndarray
    """A ring of the cells (i, j) that may be steeper than the angle of repose."""
    counters: np.ndarray
    excesses: np.ndarray
    """Room for the relaxation to work in."""
    east: int = 0
    north: int = 0
    """The tile that is at the origin. It is another than (0, 0) only in a view for sensors."""

    @classmethod
    def undisturbed(cls, squares: "Squares", capacity: int) -> "Surface":
        """The arrays take up memory only as they are written to."""
        tables = np.empty((capacity, 4), np.int64), np.zeros(capacity, np.int32)
        queue = np.empty((min(MAX_QUEUE, capacity * SIDE), 2), np.int32)
        counters = np.zeros(4, np.int64)
        tiles = np.empty(capacity, TILE)
        return cls(*_read_only(squares), tiles, *tables, queue, counters, np.zeros(16))

    def on(self, squares: "Squares") -> "Surface":
        """Return a surface that shares this one's changes, over other undisturbed ground."""
        heights, looseness, centres, size = _read_only(squares)
        return self._replace(heights=heights, looseness=looseness, centres=centres, size=size)


Squares = tuple[np.ndarray, np.ndarray, np.ndarray, float]
"""The first four fields of a `Surface`."""


def _read_only(squares: Squares) -> Squares:
    """A writable array would be compiled for separately."""
    heights, looseness, centres = (np.asarray(one).view() for one in squares[:3])
    heights.flags.writeable = looseness.flags.writeable = centres.flags.writeable = False
    return heights, looseness, centres, float(squares[3])


@exact_kernel(inline=True)
def _bucket(surface: Surface, x: int, y: int) -> int:
    return (x + 181 * y) & (len(surface.buckets) - 1)


@exact_kernel(inline=True)
def find(surface: Surface, x: int, y: int) -> int:
    """Return the index of the tile that starts at cell (SIDE × x, SIDE × y), or -1."""
    x, y = x + surface.east, y + surface.north
    slot = int(surface.buckets[_bucket(surface, x, y)]) - 1
    while slot >= 0 and (surface.links[slot, 0] != x or surface.links[slot, 1] != y):
        slot = surface.links[slot, 2]
    return slot


@exact_kernel
def assign(surface: Surface, slot: int, x: int, y: int) -> None:
    """Put the next free slot, or one that is in use, at a new place. Its cells are not cleared."""
    links = surface.links
    if slot < surface.counters[COUNT]:
        bucket = _bucket(surface, links[slot, 0], links[slot, 1])
        before = np.int64(surface.buckets[bucket]) - 1
        if before == slot:
            surface.buckets[bucket] = links[slot, 2] + 1
        else:
            while links[before, 2] != slot:
                before = links[before, 2]
            links[before, 2] = links[slot, 2]
    else:
        surface.counters[COUNT] = slot + 1
    bucket = _bucket(surface, x, y)
    links[slot, 0], links[slot, 1], links[slot, 2] = x, y, surface.buckets[bucket] - 1
    surface.buckets[bucket] = slot + 1


@exact_kernel
def _new_tile(surface: Surface, x: int, y: int) -> int:
    slot = surface.counters[COUNT]
    if slot == len(surface.tiles):
        slot = 0
        for other in range(len(surface.tiles)):
            if surface.links[other, 3] < surface.links[slot, 3]:
                slot = other
    assign(surface, slot, x, y)
    tile = surface.tiles[slot]
    tile.x, tile.y, tile.extent = x, y, 0.0
    for row in range(SIDE):
        for column in range(SIDE):
            tile.offset[row, column] = tile.pressed[row, column] = 0.0
            tile.flags[row, column] = 0
    return slot


@exact_kernel(inline=True)
def writable(surface: Surface, i: int, j: int) -> int:
    """Return the index of a cell's tile, which is made if necessary, and marked as changed."""
    slot = find(surface, i >> SHIFT, j >> SHIFT)
    if slot < 0:
        slot = _new_tile(surface, i >> SHIFT, j >> SHIFT)
    surface.links[slot, 3] = surface.counters[CLOCK]
    return slot


@exact_kernel(inline=True)
def cell(surface: Surface, i: int, j: int) -> tuple[float, float]:
    """Return a cell's offset and pressed depth."""
    slot = find(surface, i >> SHIFT, j >> SHIFT)
    if slot < 0:
        return 0.0, 0.0
    tile, at = surface.tiles[slot], (j & MASK, i & MASK)
    return np.float64(tile.offset[at]), np.float64(tile.pressed[at])


@exact_kernel(inline=True)
def sample(surface: Surface, x: float, y: float) -> tuple[float, float]:
    """Return the offset and the pressed depth at any point, by bilinear interpolation."""
    i, j = math.floor(x / CELL), math.floor(y / CELL)
    u, v, offset, pressed = x / CELL - i, y / CELL - j, 0.0, 0.0
    is_inside = (i & MASK) < MASK and (j & MASK) < MASK  # All four cells are in one tile.
    if is_inside and find(surface, i >> SHIFT, j >> SHIFT) < 0:
        return offset, pressed
    for corner in range(4):
        own = cell(surface, i + (corner & 1), j + (corner >> 1))
        weight = (u if corner & 1 else 1 - u) * (v if corner >> 1 else 1 - v)
        offset, pressed = offset + weight * own[0], pressed + weight * own[1]
    return offset, pressed


@exact_kernel(inline=True)
def _nearest(centres: np.ndarray, x: float, y: float) -> int:
    best, nearest = 0, np.inf
    for k in range(len(centres)):
        distance = max(abs(x - centres[k, 0]), abs(y - centres[k, 1]))
        if distance < nearest:
            best, nearest = k, distance
    return best


@exact_kernel(inline=True)
def _on_squares(surface: Surface, values: np.ndarray, x: float, y: float) -> float:
    """Interpolate an array [square, iy, ix], in the square whose centre is nearest to a point."""
    centres = surface.centres
    best = _nearest(centres, x, y)
    return height_of(values[best], surface.size, x - centres[best, 0], y - centres[best, 1])


@exact_kernel(inline=True)
def base_height(surface: Surface, x: float, y: float) -> float:
    """Return the height of the undisturbed ground."""
    return _on_squares(surface, surface.heights, x, y)


@exact_kernel(inline=True)
def looseness_at(surface: Surface, x: float, y: float) -> float:
    return _on_squares(surface, surface.looseness, x, y)


@exact_kernel(inline=True)
def surface_height(surface: Surface, x: float, y: float) -> float:
    """Return the height of the ground that can be seen."""
    return base_height(surface, x, y) + sample(surface, x, y)[0]


@exact_kernel(inline=True)
def bearing_height(surface: Surface, x: float, y: float) -> float:
    """Return the height that the ground would have if nothing had pressed on it."""
    offset, pressed = sample(surface, x, y)
    return base_height(surface, x, y) + offset + pressed


@exact_kernel
def extent_within(surface: Surface, west: float, south: float, east: float, north: float) -> float:
    """Return a bound on the size of the offsets in a rectangle."""
    left, right = math.floor(west / TILE_WIDTH), math.floor((east + CELL) / TILE_WIDTH)
    low, high = math.floor(south / TILE_WIDTH), math.floor((north + CELL) / TILE_WIDTH)
    extent = 0.0
    if float(right - left + 1) * (high - low + 1) > surface.counters[COUNT]:
        for slot in range(surface.counters[COUNT]):
            x, y = surface.links[slot, 0] - surface.east, surface.links[slot, 1] - surface.north
            if left <= x <= right and low <= y <= high:
                extent = max(extent, surface.tiles[slot].extent)
        return extent
    for y in range(low, high + 1):
        for x in range(left, right + 1):
            slot = find(surface, x, y)
            if slot >= 0:
                extent = max(extent, surface.tiles[slot].extent)
    return extent


@exact_kernel
def add_extents(surface: Surface, extents: np.ndarray, width: float) -> None:
    """Raise each entry of a grid [iy, ix] to a bound on the size of the offsets in its square.

    The squares are `width` metres wide, and start at the world's south-west corner.
    """
    last, half = len(extents) - 1, surface.size / 2
    for slot in range(surface.counters[COUNT]):
        tile = surface.tiles[slot]
        x = (tile.x - surface.east) * TILE_WIDTH + half
        y = (tile.y - surface.north) * TILE_WIDTH + half
        for iy in range(
            max(int((y - CELL) / width), 0), min(int((y + TILE_WIDTH) / width), last) + 1
        ):
            for ix in range(
                max(int((x - CELL) / width), 0), min(int((x + TILE_WIDTH) / width), last) + 1
            ):
                extents[iy, ix] = max(extents[iy, ix], tile.extent)


@exact_kernel
def enqueue(surface: Surface, i: int, j: int) -> None:
    """Have a cell relaxed, unless it is waiting already or the queue is full."""
    flags, counters = surface.tiles[writable(surface, i, j)].flags, surface.counters
    if not flags[j & MASK, i & MASK] & QUEUED and counters[LENGTH] < len(surface.queue):
        flags[j & MASK, i & MASK] |= QUEUED
        end = (counters[HEAD] + counters[LENGTH]) % len(surface.queue)
        surface.queue[end, 0], surface.queue[end, 1] = i, j
        counters[LENGTH] += 1


@exact_kernel(inline=True)
def change(surface: Surface, i: int, j: int, rise: float, pressing: float) -> None:
    """Add to a cell's offset and to its pressed depth, which stays at or above 0."""
    tile, at = surface.tiles[writable(surface, i, j)], (j & MASK, i & MASK)
    tile.offset[at] += rise
    tile.pressed[at] = max(tile.pressed[at] + pressing, 0.0)
    tile.extent = max(tile.extent, abs(tile.offset[at]))
    if abs(tile.offset[at]) > STEEP:
        enqueue(surface, i, j)


@exact_kernel(inline=True)
def press(surface: Surface, i: int, j: int, depth: float) -> float:
    """Press a cell to a depth below the bearing surface, and return the volume displaced."""
    more = depth - cell(surface, i, j)[1]
    if more <= 1e-6:
        return 0.0
    change(surface, i, j, -more, more)
    return more * AREA


@exact_kernel(inline=True)
def deposit(surface: Surface, x: float, y: float, volume: float) -> None:
    """Put a volume of soil on the four cells around a point. It fills a rut first."""
    i, j = math.floor(x / CELL), math.floor(y / CELL)
    u, v = x / CELL - i, y / CELL - j
    for corner in range(4):
        rise = volume / AREA * (u if corner & 1 else 1 - u) * (v if corner >> 1 else 1 - v)
        change(surface, i + (corner & 1), j + (corner >> 1), rise, -rise)

"""Rocks as convex solids, and a spatial index that finds the rocks along a ray."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.terrain import Ground
from moonyard.world import World

BLOCK = 8
"""The side length, in grid cells, of the terrain blocks that a ray can skip in one step."""
ROUNDING = 1e-3
"""Added to a bound on heights, in m, so that rounding leaves nothing above it."""


class Solids(NamedTuple):
    """Convex solids, each the intersection of half-spaces.

    A point p is inside a solid if plane · (to_local (p - centre), 1) ≤ 0 for all of its planes.
    """

    centres: np.ndarray
    radii: np.ndarray
    to_local: np.ndarray
    spans: np.ndarray
    """The start and the exclusive end of each solid's rows in `planes`."""
    planes: np.ndarray


class Blocks(NamedTuple):
    """A coarse grid that holds the highest terrain point and the rocks of each block."""

    side: float
    highest: float
    """The height above which there is no ground and no rock."""
    ground_tops: np.ndarray
    rock_tops: np.ndarray
    """The top of the highest rock of each block, by its flat index."""
    slopes: np.ndarray
    """A bound on the ground's slope in each block."""
    starts: np.ndarray
    """The rocks that touch the block with flat index b are members[starts[b]:starts[b + 1]]."""
    members: np.ndarray


_INDEXES: WeakKeyDictionary[Ground, tuple[Blocks, Solids]] = WeakKeyDictionary()


def world_index(world: World) -> tuple[Blocks, Solids]:
    """Return the index of a world that is not streamed. It is kept for as long as its ground is."""
    if (known := _INDEXES.get(world.ground)) is None:
        _INDEXES[world.ground] = known = _indexed(world)
    return known


def _indexed(world: World) -> tuple[Blocks, Solids]:
    count = math.ceil((len(world.heights) - 1) / BLOCK)
    padded = np.pad(world.heights, (0, count * BLOCK + 1 - len(world.heights)), "edge")
    tops = _block_maxima(padded)
    side, rocks = BLOCK * world.ground.grid.spacing, world.rocks
    rises = [abs(np.diff(padded, axis=axis, append=padded.take([-1], axis))) for axis in (0, 1)]
    slopes = np.hypot(*map(_block_maxima, rises)) / world.ground.grid.spacing

    pairs = _touched_blocks(rocks, world.size, side, count)
    pairs = pairs[pairs[:, 0].argsort()]
    starts = pairs[:, 0].searchsorted(np.arange(count * count + 1))
    rock_tops = np.full(count * count, -np.inf)
    np.maximum.at(rock_tops, pairs[:, 0], rocks["top"][pairs[:, 1]] + ROUNDING)
    highest = float(max(tops.max() + ROUNDING, rock_tops.max()))
    blocks = Blocks(side, highest, tops, rock_tops, slopes, starts, pairs[:, 1].copy())

    a, b, c = np.moveaxis(world.ground.rock_shapes.astype(float), 2, 0)
    normals = np.cross(b - a, c - a)
    planes = np.dstack([normals, -(normals * a).sum(axis=-1)])
    cos, sin, zero = np.cos(rocks["yaw"]), np.sin(rocks["yaw"]), np.zeros(len(rocks))
    turns = np.array([[cos, sin, zero], [-sin, cos, zero], [zero, zero, zero + 1]])
    halves = np.array([rocks["diameter"], rocks["width"], rocks["height"]]) / 2
    return blocks, Solids(
        centres=np.column_stack([rocks["x"], rocks["y"], rocks["top"] - halves[2]]),
        radii=np.hypot(halves[0], halves[2]),
        to_local=np.ascontiguousarray(np.moveaxis(turns / halves[:, None], 2, 0)),
        spans=(rocks["shape"][:, None] + (0, 1)) * planes.shape[1],
        planes=planes.reshape(-1, 4),
    )


def _block_maxima(values: np.ndarray) -> np.ndarray:
    """Return the greatest sample of each block. Those on an edge belong to both of its blocks."""
    for _ in range(2):
        inner = values[:-1].reshape(-1, BLOCK, values.shape[1]).max(axis=1)
        values = np.maximum(inner, values[BLOCK::BLOCK]).T
    return np.ascontiguousarray(values)


@compiled
def _touched_blocks(rocks: np.ndarray, size: float, side: float, count: int) -> np.ndarray:
    """Return a (flat block index, rock index) pair for each block that each rock touches."""
    pairs = []
    for k in range(len(rocks)):
        x, y, reach = rocks[k]["x"] + size / 2, rocks[k]["y"] + size / 2, rocks[k]["diameter"] / 2
        for iy in range(max(int((y - reach) / side), 0), min(int((y + reach) / side) + 1, count)):
            for ix in range(
                max(int((x - reach) / side), 0), min(int((x + reach) / side) + 1, count)
            ):
                pairs.append(iy * count + ix)
                pairs.append(k)
    return np.array(pairs, np.int64).reshape(-1, 2)

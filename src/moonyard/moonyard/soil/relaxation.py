"""Piles and trench walls slide until they stand at the angle of repose."""

import math

import numpy as np

from moonyard.runtime.compiled import exact_kernel
from moonyard.soil.surface import (
    CELL,
    HEAD,
    HELD,
    LENGTH,
    MASK,
    SHIFT,
    Surface,
    base_height,
    cell,
    change,
    enqueue,
    find,
)

VISITS = 150_000
"""The most cells that are relaxed in a simulated second. A bucketful settles in about one."""
TOLERANCE = 3e-4
"""The excess height, in m, that may remain between two cells."""
_STEPS = [(i, j) for i in range(-2, 3) for j in range(-2, 3) if math.gcd(i, j) == 1]
NEIGHBOURS = np.array(_STEPS, np.int64)
"""The 16 directions in which soil slides. With only eight, a pile's faces would be 2° too steep."""
DISTANCES = CELL * np.hypot(*NEIGHBOURS.T)


@exact_kernel
def relax(surface: Surface, grade: float, step: float) -> None:
    """Let soil slide for one physics step. `grade` is the tangent of the angle of repose."""
    counters = surface.counters
    for _ in range(math.ceil(VISITS * step)):
        if not counters[LENGTH]:
            break
        i, j = (
            np.int64(surface.queue[counters[HEAD], 0]),
            np.int64(surface.queue[counters[HEAD], 1]),
        )
        # An empty queue starts over, so that it touches little memory.
        counters[LENGTH] -= 1
        counters[HEAD] = (counters[HEAD] + 1) % len(surface.queue) if counters[LENGTH] else 0
        slot = find(surface, i >> SHIFT, j >> SHIFT)
        if slot >= 0:
            surface.tiles[slot].flags[j & MASK, i & MASK] &= HELD
            _level(surface, i, j, grade)


@exact_kernel
def _level(surface: Surface, i: int, j: int, grade: float) -> None:
    """Even out any excess slope between a cell and its neighbours.

    Undisturbed ground that is steeper than the angle of repose stays as steep as it is.
    """
    base, offset = base_height(surface, i * CELL, j * CELL), cell(surface, i, j)[0]
    for k in range(len(NEIGHBOURS)):
        other = i + NEIGHBOURS[k, 0], j + NEIGHBOURS[k, 1]
        natural = base - base_height(surface, other[0] * CELL, other[1] * CELL)
        drop = natural + offset - cell(surface, other[0], other[1])[0]
        way = 1.0 if drop > 0 else -1.0
        excess = way * drop - max(grade * DISTANCES[k], way * natural)
        high, low = ((i, j), other) if drop > 0 else (other, (i, j))
        if excess > TOLERANCE and not _is_held(surface, low[0], low[1]):
            # Soil that leaves a rut leaves its bearing surface as it was.
            is_rut = cell(surface, high[0], high[1])[1] > 0
            change(surface, high[0], high[1], -excess / 2, excess / 2 if is_rut else 0.0)
            change(surface, low[0], low[1], excess / 2, -excess / 2)
            enqueue(surface, high[0], high[1])
            enqueue(surface, low[0], low[1])
            offset -= way * excess / 2


@exact_kernel(inline=True)
def _is_held(surface: Surface, i: int, j: int) -> bool:
    slot = find(surface, i >> SHIFT, j >> SHIFT)
    return slot >= 0 and surface.tiles[slot].flags[j & MASK, i & MASK] & HELD != 0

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
RATE = 0.25
"""The share of its largest excess that a cell sheds in one visit."""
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
    """Let a cell's soil slide onto its neighbours, and have any that stand too high do the same.

    Undisturbed ground that is steeper than the angle of repose stays as steep as it is.
    """
    base, (offset, pressed) = base_height(surface, i * CELL, j * CELL), cell(surface, i, j)
    excesses, total = surface.excesses, 0.0
    for k in range(len(NEIGHBOURS)):
        other = i + NEIGHBOURS[k, 0], j + NEIGHBOURS[k, 1]
        natural = base - base_height(surface, other[0] * CELL, other[1] * CELL)
        drop, steepest = (
            natural + offset - cell(surface, other[0], other[1])[0],
            grade * DISTANCES[k],
        )
        excesses[k] = drop - max(steepest, natural)
        if excesses[k] > TOLERANCE and not _is_held(surface, other[0], other[1]):
            total += excesses[k]
        else:
            excesses[k] = 0.0
            if -drop - max(steepest, -natural) > TOLERANCE and not _is_held(surface, i, j):
                enqueue(surface, other[0], other[1])
    if not total:
        return
    # Soil cannot slide back, so moving too much at once would leave a pile too flat.
    largest = 0.0
    for excess in excesses:
        largest = max(largest, excess)
    moved = RATE * largest
    for k in range(len(NEIGHBOURS)):
        if excesses[k]:
            other, rise = (i + NEIGHBOURS[k, 0], j + NEIGHBOURS[k, 1]), moved * excesses[k] / total
            change(surface, other[0], other[1], rise, -rise)
            enqueue(surface, other[0], other[1])
    # Soil that leaves a rut leaves its bearing surface as it was.
    change(surface, i, j, -moved, moved if pressed > 0 else 0.0)
    enqueue(surface, i, j)


@exact_kernel(inline=True)
def _is_held(surface: Surface, i: int, j: int) -> bool:
    slot = find(surface, i >> SHIFT, j >> SHIFT)
    return slot >= 0 and surface.tiles[slot].flags[j & MASK, i & MASK] & HELD != 0

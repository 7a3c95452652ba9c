"""Rocks gather around fresh craters.

They are moved there, not added, so that their number still follows its law.
"""

import math
from typing import Any

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.seed import Seed
from moonyard.terrain.catalogues.craters import CraterField
from moonyard.terrain.grid import Grid

FRESH = 0.85
"""A crater is fresh while it keeps this share of its depth."""
SMALLEST = 1.0
"""Diameter in m of the smallest crater that digs up rocks."""
INNER, OUTER = 0.9, 2.5
"""The blanket's extent, in crater radii. Within it rocks thin out as r^-3, as ejecta does."""
RATIOS = (4.0, 400.0)
"""A crater gathers the rocks that are between this many times smaller than itself."""


def fresh(craters: np.ndarray) -> np.ndarray:
    """The craters that gather rocks."""
    young = craters["depth"] >= FRESH * craters["fresh_depth"]
    return craters[young & (craters["diameter"] >= SMALLEST)]


def farthest_move(craters: np.ndarray, rock: Any) -> Any:
    """In m: from the middle to the rim of the largest crater that gathers rocks of a diameter."""
    return INNER / 2 * np.minimum(craters["diameter"].max(initial=0), RATIOS[1] * rock)


def sources(
    field: CraterField, touching: np.ndarray, grid: Grid, seed: Seed, largest_rock: float
) -> np.ndarray:
    """The fresh craters with a claim on any rock that those `touching` the grid can move to it."""
    near = fresh(touching)
    large = field.coarser_than(SMALLEST)
    if not len(near) or large is None:
        return near
    return fresh(large.draw(grid.padded(farthest_move(near, largest_rock)), seed))


def gather(rocks: np.ndarray, loose: np.ndarray, craters: np.ndarray) -> None:
    """Move each `loose` rock along the radius of the first crater whose blanket it lies under."""
    order = np.flatnonzero(loose)[np.argsort(rocks["x"][loose])]
    x, y = rocks["x"][order], rocks["y"][order]
    rocks["x"][order], rocks["y"][order] = _gather(x, y, rocks["diameter"][order], craters)


@compiled
def _gather(
    x: np.ndarray, y: np.ndarray, diameter: np.ndarray, craters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    new_x, new_y, taken = x.copy(), y.copy(), np.zeros(len(x), np.bool_)
    for crater in craters:
        radius = crater["diameter"] / 2
        left, right = crater["x"] - OUTER * radius, crater["x"] + OUTER * radius
        for k in range(np.searchsorted(x, left), np.searchsorted(x, right)):
            dx, dy = x[k] - crater["x"], y[k] - crater["y"]
            r = math.sqrt(dx * dx + dy * dy) / radius
            if taken[k] or not 0 < r < OUTER:
                continue
            if RATIOS[0] <= crater["diameter"] / diameter[k] <= RATIOS[1]:
                landing = 1 / (1 / INNER - (r / OUTER) ** 2 * (1 / INNER - 1 / OUTER))
                new_x[k], new_y[k] = crater["x"] + dx * landing / r, crater["y"] + dy * landing / r
                taken[k] = True
    return new_x, new_y

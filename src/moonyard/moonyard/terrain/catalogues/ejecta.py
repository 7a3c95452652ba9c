"""Concentrate rocks in the ejecta blankets of fresh craters.

Existing rocks are moved and none are added, so their number still follows the size-frequency law.
"""

import math
from typing import Any

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.seed import Seed
from moonyard.terrain.catalogues.craters import CraterField
from moonyard.terrain.grid import Grid

FRESH = 0.85
"""A crater counts as fresh if it has at least this fraction of its original depth."""
SMALLEST = 1.0
"""The diameter, in m, of the smallest crater that ejects rocks."""
INNER, OUTER = 0.9, 2.5
"""The blanket's extent, in crater radii. Rock density in it falls as r^-3, as for real ejecta."""
RATIOS = (4.0, 400.0)
"""The range of crater diameter over rock diameter for which a crater moves a rock."""


def fresh(craters: np.ndarray) -> np.ndarray:
    """Return the craters that are fresh and large enough to have an ejecta blanket."""
    young = craters["depth"] >= FRESH * craters["fresh_depth"]
    return craters[young & (craters["diameter"] >= SMALLEST)]


def farthest_move(craters: np.ndarray, rock: Any) -> Any:
    """Return the farthest, in m, that any of `craters` can move a rock of diameter `rock`.

    This is the distance from the centre to the blanket's inner edge, for the largest crater that
    can move such a rock.
    """
    return INNER / 2 * np.minimum(craters["diameter"].max(initial=0), RATIOS[1] * rock)


def sources(
    field: CraterField, touching: np.ndarray, grid: Grid, seed: Seed, largest_rock: float
) -> np.ndarray:
    """Return the fresh craters that could move any rock that may end up on the grid.

    The craters `touching` the grid can move rocks onto it from outside, and craters farther away
    compete for those rocks.
    """
    near = fresh(touching)
    large = field.coarser_than(SMALLEST)
    if not len(near) or large is None:
        return near
    return fresh(large.draw(grid.padded(farthest_move(near, largest_rock)), seed))


def gather(rocks: np.ndarray, loose: np.ndarray, craters: np.ndarray) -> None:
    """Move each `loose` rock radially, in place, within the first blanket that covers it."""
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

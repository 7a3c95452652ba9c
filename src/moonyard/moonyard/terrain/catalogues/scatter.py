"""Scatter objects over an infinite plane by a Poisson process.

Each octave of diameter has its own lattice of cells, and every property of an object is derived
from a hash of its cell. No object therefore moves when the window, the size limits or another
object changes, and a higher density only adds objects.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.terrain.catalogues.laws import Law
from moonyard.terrain.grid import Grid
from moonyard.terrain.hashing import child_keys, lattice, uniform

PER_CELL = 4.0
STEPS = 16
"""The number of points per octave at which a law is tabulated."""
SPARSE = 1 / 16
"""The density below which cells are enlarged, because nearly all of them would be empty."""
MAX_DRAWN = 5_000_000
"""The limit on sampled objects. Whole octaves and a margin are sampled, so fewer are kept."""


@dataclass(frozen=True)
class Scatter:
    """The hash keys, site-frame positions and diameters of scattered objects."""

    keys: np.ndarray
    x: np.ndarray
    y: np.ndarray
    diameter: np.ndarray

    def uniform(self, attribute: str) -> np.ndarray:
        """Return a number in [0, 1) for each object, independent of those for other attributes."""
        return uniform(self.keys, attribute)


def scatter(
    law: Law,
    density: float,
    diameters: tuple[float, float],
    grid: Grid,
    seed: Seed,
    margin: Callable[[Any], Any],
) -> Scatter:
    """Return the objects whose centres lie on the grid or within `margin(diameter)` m of it."""
    smallest, largest = diameters
    octaves = np.arange(math.floor(math.log2(smallest)), math.floor(math.log2(largest)) + 1)
    logs = np.arange(STEPS * octaves[0], STEPS * (octaves[-1] + 1) + 1) / STEPS
    counts = np.maximum(law(np.exp2(logs)), 1e-30)
    above, within = counts[STEPS::STEPS], -np.diff(counts[::STEPS])
    sides = np.sqrt(PER_CELL / np.maximum(min(density / SPARSE, 1) * within, 1e-30))
    origin, halves = grid.origin, grid.size / 2 + margin(2.0 ** (octaves + 1))
    if (drawn := density * within @ (2 * halves) ** 2) > MAX_DRAWN:
        raise MoonyardError(
            f"terrain: about {drawn:,.0f} craters or rocks would be drawn in and around this world; "
            f"the limit is {MAX_DRAWN:,}. Raise their min_diameter, or lower density or max_diameter."
        )
    parts = [
        _cells(seed.child(int(octave)), origin / side, half / side)
        for octave, side, half in zip(octaves, sides, halves, strict=True)
    ]
    cells, ix, iy = map(np.concatenate, zip(*parts, strict=True))
    chances = _poisson(PER_CELL * max(density, SPARSE))
    owner, keys = child_keys(cells, np.searchsorted(chances, uniform(cells, "count")))
    row = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])[owner]

    larger = above[row] + uniform(keys, "diameter") * within[row]
    diameter = np.exp2(np.interp(-np.log(larger), -np.log(counts), logs))
    x, y = (
        (ix[owner] + uniform(keys, "x")) * sides[row],
        (iy[owner] + uniform(keys, "y")) * sides[row],
    )
    distance = np.maximum(np.abs(x - origin[0]), np.abs(y - origin[1]))
    keep = (smallest <= diameter) & (diameter <= largest)
    keep &= distance <= grid.size / 2 + margin(diameter)
    return Scatter(keys[keep], x[keep], y[keep], diameter[keep])


def _cells(seed: Seed, middle: np.ndarray, half: float) -> tuple[np.ndarray, ...]:
    """Return the keys, columns and rows of the unit cells that a square overlaps."""
    columns, rows = (np.arange(math.floor(m - half), math.floor(m + half) + 1) for m in middle)
    keys = lattice(seed, columns, rows).ravel()
    return keys, np.tile(columns, len(rows)), np.repeat(rows, len(columns))


@lru_cache(maxsize=16)
def _poisson(mean: float) -> np.ndarray:
    """Return the Poisson cumulative probabilities of at most 0, 1, 2, ... objects."""
    counts = range(int(mean + 10 * math.sqrt(mean)) + 12)
    return np.cumsum([math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in counts])

"""Winding channels, grown by a cellular automaton and kept connected.

The site is cut into blocks. Each edge of a block has a gate, which both neighbours derive from
the same seed, so blocks grow alone and still join into one endless network.
"""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from moonyard.config import Length, Share
from moonyard.seed import Seed
from moonyard.terrain.grid import Grid
from moonyard.terrain.layer import Layer, smoothstep, steepness

CELLS_PER_WIDTH = 7
BLOCK = 56
"""Cells along a block's side."""
GENERATIONS = 4
CORE = 2.1
"""Cells within this distance of a channel's thread always stay open."""
BANK = 1.3
"""Deviation, in cells, of the blur that turns open cells into banks."""
MARGIN = 8
"""Cells beyond the grid that reach it through the blur and the spline."""


class Channels(Layer):
    """Lava channels with flat floors and raised levees. They run along x, and branch along y."""

    width: Length = 4.0
    """Typical distance between the banks, in m. Channels lie eight widths apart."""
    depth: Annotated[float, Field(ge=0, le=1000)] = 0.8
    """Of the floor below the plain, in m."""
    levee: Share = 0.2
    """Height of the banks above the plain, as a share of the depth."""
    branching: Share = 0.5
    """The chance that neighbouring channels are joined, in each stretch of eight widths."""

    def at_difficulty(self, difficulty: float) -> Self:
        return self.but(depth=self.depth * steepness(difficulty))

    def finer_than(self, length: float) -> Self | None:
        return self if self.width <= length else None

    def apply(self, heights: np.ndarray, grid: Grid, seed: Seed) -> None:
        from scipy.ndimage import gaussian_filter

        # In cells, counted so that block (0, 0) is centred on the site's origin.
        x, y = (a * (CELLS_PER_WIDTH / self.width) + (BLOCK - 1) / 2 for a in grid.site_axes())
        columns, rows = (
            range(math.floor((a[0] - MARGIN) / BLOCK), math.floor((a[-1] + MARGIN) / BLOCK) + 1)
            for a in (x, y)
        )
        cells = np.block([[self.block(i, j, seed) for i in columns] for j in rows])
        blurred = gaussian_filter(cells.astype(np.float32), BANK)
        across = _spline_rows(blurred.T, x, BLOCK * columns.start).T
        openness = _spline_rows(across, y, BLOCK * rows.start)
        levees = self.levee * smoothstep(openness / 0.25)
        heights += self.depth * (levees - (1 + self.levee) * smoothstep((openness - 0.15) / 0.8))

    def block(self, i: int, j: int, seed: Seed) -> np.ndarray:
        """Which cells [iy, ix] of one block are channel."""
        from scipy import ndimage

        rng = seed.child("block", i, j).rng()
        thread = self._thread(i, j, seed, rng)
        away = np.ones((BLOCK, BLOCK), bool)
        away[tuple(np.clip(thread.round().astype(int), 0, BLOCK - 1).T[::-1])] = False
        distance = ndimage.distance_transform_edt(away)
        core = distance < CORE
        cells = rng.random(away.shape) < np.interp(distance, (2, 4, 8), (0.7, 0.4, 0.25))
        for _ in range(GENERATIONS):
            crowd = ndimage.convolve((cells | core).astype(int), np.ones((3, 3)), mode="constant")
            cells = (crowd >= 5) | core
        return ndimage.binary_propagation(core, mask=cells)  # pockets are filled in

    def _thread(self, i: int, j: int, seed: Seed, rng: np.random.Generator) -> np.ndarray:
        """Points (k, xy) along a meander from the west gate to the east, and along its branches."""

        def gate(*edge: str | int) -> tuple[float, float]:
            place, chance = seed.child(*edge).rng().random(2)
            return BLOCK * (0.3 + 0.4 * place), chance

        west, east = gate("west", i, j)[0], gate("west", i + 1, j)[0]
        main = _meander((0, west), (BLOCK - 1, east), rng)
        threads = [main]
        for side, row in ((j, 0), (j + 1, BLOCK - 1)):
            place, chance = gate("south", i, side)
            if chance < self.branching:
                fork = main[rng.integers(len(main) // 4, 3 * len(main) // 4)]
                threads.append(_meander((row, place), tuple(fork[::-1]), rng)[:, ::-1])
        return np.concatenate(threads)


def _meander(
    start: tuple[float, float], end: tuple[float, float], rng: np.random.Generator
) -> np.ndarray:
    """Points less than a cell apart, which leave and arrive along the first axis."""
    along = np.linspace(0, 1, 6 * BLOCK)
    length = end[0] - start[0]
    swing = rng.uniform(0.12, 0.2) * length * np.sin(2 * np.pi * (1.3 * along + rng.random()))
    side = start[1] + (end[1] - start[1]) * smoothstep(along) + swing * np.sin(np.pi * along) ** 2
    return np.stack([start[0] + length * along, side], axis=1)


def _spline_rows(table: np.ndarray, at: np.ndarray, first: int) -> np.ndarray:
    """A cubic B-spline over the rows of a table, whose first row stands at `first`."""
    row, t = np.floor(at).astype(int) - first, (at % 1).astype(np.float32)[:, None]
    s = 1 - t
    weights = (s * s * s, 4 - 3 * t * t * (1 + s), 4 - 3 * s * s * (1 + t), t * t * t)
    a, b, c, d = (weight * table[row + k] for k, weight in enumerate(weights, -1))
    return (a + b + c + d) / 6

"""An outpost on graded ground: roads, landing pads, blast berms and habitat modules."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.terrain.catalogues.rock_shapes import MODULE
from moonyard.terrain.catalogues.rocks import ROCK
from moonyard.terrain.grid import Grid
from moonyard.terrain.layer import Layer, smoothstep, steepness
from moonyard.terrain.layers.wave_function_collapse import STEPS, Tile, collapse

Layout = dict[tuple[int, int], Tile]

PATTERNS = (
    Tile("yard", ("open", "open", "open", "open"), 3.0),
    Tile("road", ("road", "open", "road", "open"), 1.5),
    Tile("road", ("road", "road", "open", "open"), 0.4),
    Tile("road", ("road", "road", "road", "open"), 0.8),
    Tile("pad", ("door", "open", "blast", "open"), 0.4),
    Tile("module", ("door", "open", "open", "open"), 1.5),
    Tile("berm", ("berm", "shield", "berm", "open"), 0.3),
    Tile("berm", ("berm", "berm", "open", "open"), 0.3),
    Tile("berm", ("berm", "open", "open", "open"), 0.1),
)
TILES = [tile for pattern in PATTERNS for tile in pattern.turns()]
FITS = {frozenset(pair.split()) for pair in ("open", "road", "berm", "door road", "blast shield")}
"""The edge pairs that may touch. Every door faces a road, and every pad has a berm behind it."""
ATTEMPTS = 200
ROUGHNESS = 0.08
"""The fraction of the natural relief that remains after grading."""
PAVING = 0.06
"""Height of a road, in m. A pad is twice as high."""


class Outpost(Layer):
    """A square of plots around the site's origin, laid out by wave function collapse."""

    plots: Annotated[int, Field(ge=4, le=24)] = 5
    """The number of plots along each side."""
    plot_size: Annotated[float, Field(ge=2, le=100)] = 4.0
    """The side of a plot, in m. Pads, modules and the graded border scale with it."""
    berm_height: Annotated[float, Field(ge=0, le=20)] = 0.7
    """The height of the blast berms, in m."""

    def at_difficulty(self, difficulty: float) -> Self:
        return self.but(berm_height=self.berm_height * steepness(difficulty))

    def layout(self, seed: Seed) -> Layout:
        """Return the tile on each plot (x, y), including at least one pad, berm and module."""
        for attempt in range(ATTEMPTS):
            rng = seed.child(attempt).rng()
            pad, module = ((x, y) for x, y in rng.integers(self.plots, size=(2, 2)).tolist())
            required = {pad: "pad", module: "module"}
            layout = collapse(TILES, FITS, ("open", "road"), self.plots, required, rng)
            if layout and pad != module:
                return layout
        raise MoonyardError("terrain.outpost.plots: no layout was found. Raise it.")

    def covers(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return a mask of the site-frame points that lie on the plots."""
        return self._beyond(x, y) <= 0

    def grade(self, heights: np.ndarray, grid: Grid, layout: Layout, level: float) -> None:
        """Flatten the plots to a height of `level` m, and add roads, pads and berms in place."""
        x, y = grid.site_axes()
        graded = 1 - smoothstep(self._beyond(x, y[:, None]) / (1.5 * self.plot_size))
        heights -= (1 - ROUGHNESS) * graded * (heights - level)
        x, y = (axis / self.plot_size + self.plots / 2 for axis in (x, y))
        for (i, j), tile in layout.items():
            columns, rows = slice(*x.searchsorted((i, i + 1))), slice(*y.searchsorted((j, j + 1)))
            heights[rows, columns] += self._earthworks(
                tile, x[columns] - i - 0.5, y[rows, None] - j - 0.5
            )

    def modules(self, layout: Layout) -> np.ndarray:
        """Return the modules as rows of the rock catalogue, in the site frame with `top` unset."""
        plots = {place: tile for place, tile in layout.items() if tile.kind == "module"}
        modules = np.zeros(len(plots), ROCK)
        modules["x"], modules["y"] = (
            np.array(list(plots)).T + (1 - self.plots) / 2
        ) * self.plot_size
        modules["yaw"] = [tile.edges.index("door") * math.pi / 2 for tile in plots.values()]
        for column, share in {"diameter": 1, "width": 0.8, "height": 0.48, "exposed": 0.4}.items():
            modules[column] = share * self.plot_size
        modules["shape"] = MODULE
        return modules

    def _beyond(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the distance of each point outside the plots, in m."""
        half = self.plots * self.plot_size / 2
        return np.hypot(np.maximum(abs(x) - half, 0), np.maximum(abs(y) - half, 0))

    def _earthworks(self, tile: Tile, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return a tile's added heights, at offsets from its centre in units of the plot size."""

        def near(*edges: str) -> np.ndarray:
            """Return the distance to the lines from the centre to edges of these kinds."""
            distance = np.full((len(y), len(x)), np.inf)
            for (dx, dy), edge in zip(STEPS, tile.edges, strict=True):
                if edge in edges:
                    line = np.hypot(np.minimum(x * dx + y * dy, 0), x * dy - y * dx)
                    distance = np.minimum(distance, line)
            return distance

        paving = PAVING * smoothstep((0.3 - near("road", "door")) / 0.1)
        if tile.kind == "pad":
            paving = np.maximum(paving, 2 * PAVING * smoothstep((0.5 - np.hypot(x, y)) / 0.14))
        return paving + self.berm_height * smoothstep(1 - near("berm") / 0.4)

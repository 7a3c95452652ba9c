"""Adds a world's rigid terrain to a MuJoCo model."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import mujoco
import numpy as np

from moonyard.engines.mujoco.bodies import MASKS
from moonyard.engines.mujoco.rocks import Motion
from moonyard.terrain.ground import TILE_CELLS
from moonyard.world import World

QUARTER_TURN = (math.sqrt(0.5), 0, 0, math.sqrt(0.5))
DEPTH = 1.0
"""Metres of solid ground under a strip's lowest point."""
PATCH = 64
"""Streamed ground is added in squares of this many cells, since every strip slows a step down."""
LEEWAY = 1.0
"""The distance that a body may move before more patches are needed, in metres."""


class RigidGround:
    """The whole terrain, or the patches of a streamed one that are near a robot or movable prop."""

    def __init__(self, world: World, radii: Sequence[float]) -> None:
        """`radii` holds the radius of each body's bounding sphere about its base frame."""
        self._world, self._radii = world, radii
        self._patches: set[tuple[int, int]] = set()

    def choose(self, bodies: Sequence[Motion]) -> bool:
        """Select the patches that the next step may touch. Return whether they have changed."""
        if self._world.tiles is None or self._near(bodies, 0.1) <= self._patches:
            return False
        self._patches = self._near(bodies, LEEWAY)
        return True

    def add_to(self, spec: Any) -> None:
        world, per_tile = self._world, TILE_CELLS // PATCH
        if world.tiles is None:
            _add_strips(spec, "", world.heights, world.size, 0.0, 0.0)
            return
        side = world.tiles.side / per_tile
        for column, row in sorted(self._patches):
            (i, across), (j, up) = divmod(column, per_tile), divmod(row, per_tile)
            heights = world.tiles.tile(i, j).heights[up * PATCH :, across * PATCH :]
            x, y = ((k + 0.5) * side - world.tiles.side / 2 for k in (column, row))
            _add_strips(spec, f"{column},{row} ", heights[: PATCH + 1, : PATCH + 1], side, x, y)

    def _near(self, bodies: Sequence[Motion], margin: float) -> set[tuple[int, int]]:
        assert self._world.tiles
        tile, period = self._world.tiles.side, self._world.settings.control.period
        side, patches = tile * PATCH / TILE_CELLS, set[tuple[int, int]]()
        for (position, velocity), radius in zip(bodies, self._radii, strict=True):
            far = radius + margin + 2 * period * math.hypot(*velocity[:2])
            ends = (
                ((at + tile / 2 - far) // side, (at + tile / 2 + far) // side)
                for at in position[:2]
            )
            across, up = (range(int(low), int(high) + 1) for low, high in ends)
            patches.update(product(across, up))
        return patches


def _add_strips(
    spec: Any, prefix: str, heights: np.ndarray, size: float, x: float, y: float
) -> None:
    """Add a square of ground around (x, y), as one height field for each row of grid cells.

    MuJoCo splits every cell of a height field along the same diagonal, whereas `height_at`
    alternates the diagonal from row to row. Rotating every other strip by 90 degrees flips its
    diagonals, so the two surfaces agree exactly.
    """
    spacing, kind = size / (len(heights) - 1), mujoco.mjtGeom.mjGEOM_HFIELD
    lows = np.minimum(heights[:-1], heights[1:]).min(axis=1).tolist()
    highs = np.maximum(heights[:-1], heights[1:]).max(axis=1).tolist()
    for row, (low, high) in enumerate(zip(lows, highs, strict=True)):
        strip, halves = heights[row : row + 2], (size / 2, spacing / 2)
        if row % 2:
            strip, halves = strip.T[::-1], halves[::-1]
        name, (rows, columns) = f"{prefix}row{row}", strip.shape
        field = spec.add_hfield(name=name, nrow=rows, ncol=columns)
        field.size, field.userdata = (*halves, max(high - low, 1e-9), DEPTH), strip.ravel().tolist()
        geom = spec.worldbody.add_geom(type=kind, hfieldname=name, **MASKS["ground itself"])
        geom.pos = x, y + (row + 0.5) * spacing - size / 2, low
        if row % 2:
            geom.quat = QUARTER_TURN

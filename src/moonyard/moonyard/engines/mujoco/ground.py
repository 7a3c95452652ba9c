"""Adds a world's terrain to a MuJoCo model."""

import math
from typing import Any

import mujoco
import numpy as np

from moonyard.engines.mujoco.bodies import MASKS
from moonyard.world import World

QUARTER_TURN = (math.sqrt(0.5), 0, 0, math.sqrt(0.5))
DEPTH = 1.0
"""Metres of solid ground under a strip's lowest point."""


def add_ground(spec: Any, world: World) -> None:
    """Add the terrain as one height field for each row of grid cells.

    MuJoCo splits every cell of a height field along the same diagonal, whereas `height_at`
    alternates the diagonal from row to row. Rotating every other strip by 90 degrees flips its
    diagonals, so the two surfaces agree exactly.
    """
    grid = world.ground.grid
    heights, kind = world.heights, mujoco.mjtGeom.mjGEOM_HFIELD
    lows = np.minimum(heights[:-1], heights[1:]).min(axis=1).tolist()
    highs = np.maximum(heights[:-1], heights[1:]).max(axis=1).tolist()
    for row, (low, high) in enumerate(zip(lows, highs, strict=True)):
        strip, halves = heights[row : row + 2], (grid.size / 2, grid.spacing / 2)
        if row % 2:
            strip, halves = strip.T[::-1], halves[::-1]
        name, (rows, columns) = f"row{row}", strip.shape
        field = spec.add_hfield(name=name, nrow=rows, ncol=columns)
        field.size, field.userdata = (*halves, max(high - low, 1e-9), DEPTH), strip.ravel().tolist()
        geom = spec.worldbody.add_geom(type=kind, hfieldname=name, **MASKS["ground itself"])
        geom.pos = 0, (row + 0.5) * grid.spacing - grid.size / 2, low
        if row % 2:
            geom.quat = QUARTER_TURN

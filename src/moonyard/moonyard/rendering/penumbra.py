"""The soft edge of the shadows of distant hills, where they cover only a part of the Sun's disc."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.rendering.ground_fields import GroundFields, grid_at
from moonyard.rendering.ground_mesh import GroundMesh
from moonyard.runtime.compiled import kernel
from moonyard.terrain.horizon import Horizon, disc_share, skylines
from moonyard.world.settings import Sun

SAMPLES = 33
"""The points along each side of a grid from which the horizon is looked at."""
NEAR = 0.25
"""Ground that is nearer than this share of a grid's size casts shadows with a sharp edge."""
CLEAR = 3.0
"""The height of the Sun above the horizon, in its radii, beyond which heights are not told apart."""


def penumbra(horizon: Horizon, meshes: Sequence[GroundMesh], sun: Sun, radius: float) -> np.ndarray:
    """Return an array [grid, iy, ix, 2] over nested grids, for a Sun with a radius in radians.

    It holds the height of the Sun's centre above the distant horizon, in radii, and by how much
    that grows for each metre above the ground.
    """
    elevation, (dx, dy, _) = math.radians(sun.elevation), sun.direction
    if abs(sun.elevation) > 60:
        return GroundFields._field_defaults["penumbra"]
    floor, grids = math.tan(elevation - CLEAR * radius), []
    for mesh in meshes:
        rows = np.linspace(0, len(mesh.heights) - 1, SAMPLES).round().astype(int)
        axis, eyes = (rows / rows[-1] - 0.5) * mesh.size, mesh.heights[np.ix_(rows, rows)]
        found = skylines(horizon, axis, eyes, dx, dy, NEAR * mesh.size, floor)
        heights = (elevation - np.arctan(found[..., 0])) / radius
        grids.append(np.dstack([heights, 1 / (found[..., 1] * radius)]))
    return np.array(grids, np.float32)


@kernel
def uncovered(fields: GroundFields, x: float, y: float, above: float) -> float:
    """Return the share of the Sun that distant ground leaves to a point `above` the ground."""
    index, most = grid_at(fields, x, y), SAMPLES - 1.001
    own, scale = fields.penumbra[index], (SAMPLES - 1) / 2 / fields.grids[index, 0]
    u = min(max(x * scale + (SAMPLES - 1) / 2, 0.0), most)
    v = min(max(y * scale + (SAMPLES - 1) / 2, 0.0), most)
    column, row, height = int(u), int(v), 0.0
    for k in range(4):
        corner = own[row + (k >> 1), column + (k & 1)]
        weight = (u - column if k & 1 else 1 + column - u) * (v - row if k >> 1 else 1 + row - v)
        height += weight * (corner[0] + above * corner[1])
    return 1.0 if height >= 1 else 0.0 if height <= -1 else disc_share(height)

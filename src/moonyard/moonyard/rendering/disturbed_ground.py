"""Drawing what an episode has done to the ground: the shading of ruts, and the shadows of piles."""

import math
from typing import Any

import numpy as np
from numpy import float32 as f32

from moonyard.rendering.rasterizer import NO_ID, View, draw_triangle, project
from moonyard.runtime.compiled import kernel
from moonyard.soil.surface import (
    CELL,
    COUNT,
    SHIFT,
    SIDE,
    TILE_WIDTH,
    Surface,
    base_height,
    cell,
    find,
)

CHURNED = 0.003
"""Ground that has moved by this much, in m, has lost its pebbles and looks darker."""
CASTING = 0.02
"""A tile whose relief is lower than this, in m, casts no shadow."""


@kernel
def add_changes(surface: Surface, samples: Any, churned: np.ndarray, count: np.uint64) -> None:
    """Add the surface's offsets to a SAMPLES record, and say how churned each point is, from 0 to 1.

    The height is bilinear, as it is for the physics. The slopes come from a smoother spline.
    """
    for k in range(count):
        churned[k] = 0
    for k in range(count if surface.counters[COUNT] else np.uint64(0)):
        x, y = samples.at[0, k] / CELL, samples.at[1, k] / CELL
        i, j = math.floor(x + 0.5), math.floor(y + 0.5)
        west, east, south, north = (
            (i - 1) >> SHIFT,
            (i + 1) >> SHIFT,
            (j - 1) >> SHIFT,
            (j + 1) >> SHIFT,
        )
        is_touched = find(surface, west, south) >= 0
        if west != east or south != north:
            is_touched |= max(find(surface, east, south), find(surface, west, north)) >= 0
            is_touched |= find(surface, east, north) >= 0
        if not is_touched:
            continue
        u, v = x - i, y - j
        across, up = _spline(u), _spline(v)
        height = slope_x = slope_y = moved = 0.0
        for row in range(3):
            for column in range(3):
                offset, pressed = cell(surface, i + column - 1, j + row - 1)
                tent = max(1 - abs(u + 1 - column), 0.0) * max(1 - abs(v + 1 - row), 0.0)
                height, moved = height + tent * offset, moved + tent * max(pressed, abs(offset) / 4)
                slope_x += offset * across[3 + column] * up[row]
                slope_y += offset * across[column] * up[3 + row]
        samples.values[0, k] += height
        samples.values[1, k] += slope_x / CELL
        samples.values[2, k] += slope_y / CELL
        samples.values[3, k] -= max(height, 0.0)  # A pile may rise out of the ground's shadow.
        churned[k] = f32(min(moved / CHURNED, 1.0))


@kernel
def _spline(u: float) -> tuple[float, float, float, float, float, float]:
    """Return the three weights of a quadratic B-spline, and then their derivatives."""
    return (0.5 - u) ** 2 / 2, 0.75 - u * u, (0.5 + u) ** 2 / 2, u - 0.5, -2 * u, u + 0.5


@kernel
def draw_casters(view: View, surface: Surface, points: np.ndarray) -> None:
    """Draw piles and trenches into a shadow map. `points` needs 81 rows."""
    stride = 2 if view.scale * CELL > 0.5 else 4
    # They are drawn a little too low, so that they do not shade themselves.
    drop, side = 0.2 * stride * CELL + 1.5 / view.scale, SIDE // stride + 1
    for slot in range(surface.counters[COUNT]):
        tile = surface.tiles[slot]
        is_seen = tile.extent > max(CASTING, drop)
        east, north = tile.x - surface.east, tile.y - surface.north
        x, y = (east + 0.5) * TILE_WIDTH, (north + 0.5) * TILE_WIDTH
        z = base_height(surface, x, y) if is_seen else 0.0
        for k in range(len(view.planes) * is_seen):
            inside = view.planes[k, 0] * x + view.planes[k, 1] * y + view.planes[k, 2] * z
            is_seen &= inside + view.planes[k, 3] > -TILE_WIDTH - tile.extent
        for row in range(side * is_seen):
            for column in range(side):
                i, j = east * SIDE + column * stride, north * SIDE + row * stride
                z = base_height(surface, i * CELL, j * CELL) + cell(surface, i, j)[0] - drop
                d = row * side + column
                project(view, i * CELL, j * CELL, z, points, d)
                if row and column:
                    draw_triangle(view, points, d - side - 1, d - side, d, True, NO_ID)
                    draw_triangle(view, points, d - side - 1, d, d - 1, True, NO_ID)

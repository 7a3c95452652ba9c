"""The height, slope and shadow of the ground at any point, from nested grids.

The ground shades itself by a sweep away from the Sun, from the outermost grid inwards. It finds the
height below which each point is in shadow. That height varies smoothly, so the edge of a shadow
stays sharp between samples, however low the Sun is.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32

from moonyard.rendering.ground_mesh import GroundMesh
from moonyard.rendering.textures import BATCH, ONE, ZERO
from moonyard.runtime.compiled import compiled, kernel

FAR_BELOW = -1e6
PENUMBRA = math.radians(1)
"""The depth over which the ground's shadow fades in, in cells of its grid."""

SAMPLES = np.dtype(
    [
        ("at", f32, (3, BATCH)),
        *((name, f32, BATCH) for name in ("half", "spacing", "cells")),
        *((name, np.uint32, BATCH) for name in ("south", "north")),
        ("weights", f32, (8, BATCH)),
        ("values", f32, (4, BATCH)),
    ]
)
"""What `sample_batch` works in. It reads the points `at`, and writes `values` and `spacing`."""


class GroundFields(NamedTuple):
    samples: np.ndarray
    """For every sample of every grid: its height, its x and y slope, and its depth in shadow."""
    grids: np.ndarray
    """For each grid, from the innermost: its half-width, spacing, cells and first row in `samples`."""
    penumbra: np.ndarray = np.zeros((0, 2, 2, 2), np.float32)
    """What `penumbra.penumbra` returns, or an empty array if the Sun is taken to be a point."""

    @classmethod
    def of(cls, meshes: Sequence[GroundMesh], sun: np.ndarray) -> "GroundFields":
        starts = np.cumsum([0, *(mesh.heights.size for mesh in meshes)])
        rows = [
            (mesh.size / 2, mesh.size / (len(mesh.heights) - 1), len(mesh.heights) - 1, start)
            for mesh, start in zip(meshes, starts, strict=False)
        ]
        fields = cls(np.empty((starts[-1], 4), np.float32), np.array(rows, float).reshape(-1, 4))
        for index in reversed(range(len(meshes))):
            _fill(fields, index, meshes[index].heights, sun)
        return fields


@kernel
def grid_at(fields: GroundFields, x: float, y: float) -> int:
    """Return the index of the finest grid that holds a point, or else of the last."""
    index, reach = 0, max(abs(x), abs(y))
    while reach > fields.grids[index, 0] and index + 1 < len(fields.grids):
        index += 1
    return index


@kernel
def sample(
    fields: GroundFields, index: int, x: float, y: float
) -> tuple[float, float, float, float]:
    """Return the four values of one grid at a point. The height is that of its true triangles."""
    grid, values = fields.grids[np.uint64(index)], fields.samples
    most = grid[2] - 1e-6
    u, v = (
        min(max((x + grid[0]) / grid[1], 0.0), most),
        min(max((y + grid[0]) / grid[1], 0.0), most),
    )
    column, row = int(u), int(v)
    u, v = u - column, v - row
    a = np.uint64(int(grid[3]) + row * (int(grid[2]) + 1) + column)
    b, c = a + np.uint64(1), a + np.uint64(int(grid[2]) + 1)
    d = c + np.uint64(1)
    wa, wb, wc, wd = (1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v
    twist = values[a, 0] - values[b, 0] - values[c, 0] + values[d, 0]
    fold = max(u + v - 1, 0.0) if row & 1 else min(u, v)
    height = values[a, 0] + u * (values[b, 0] - values[a, 0]) + v * (values[c, 0] - values[a, 0])
    return (
        height + fold * twist,
        wa * values[a, 1] + wb * values[b, 1] + wc * values[c, 1] + wd * values[d, 1],
        wa * values[a, 2] + wb * values[b, 2] + wc * values[c, 2] + wd * values[d, 2],
        wa * values[a, 3] + wb * values[b, 3] + wc * values[c, 3] + wd * values[d, 3],
    )


@kernel
def sample_batch(fields: GroundFields, work: Any, count: np.uint64) -> None:
    """Do what `grid_at` and `sample` do for the first `count` entries of a SAMPLES record."""
    inner = f32(-1)
    for grid in range(len(fields.grids)):
        own, outside = fields.grids[grid], 0
        half, spacing, cells, first = f32(own[0]), f32(own[1]), f32(own[2]), np.uint32(own[3])
        for k in range(count):
            reach = max(abs(work.at[0, k]), abs(work.at[1, k]))
            outside += reach > half
            if reach > inner:
                work.half[k], work.spacing[k], work.cells[k] = half, spacing, cells
                work.south[k] = first
        inner = half
        if not outside:
            break
    for k in range(count):
        cells, half, spacing = work.cells[k], work.half[k], work.spacing[k]
        u = min(max((work.at[0, k] + half) / spacing, ZERO), cells)
        v = min(max((work.at[1, k] + half) / spacing, ZERO), cells)
        column, row = min(np.floor(u), cells - ONE), min(np.floor(v), cells - ONE)
        u, v, stride = u - column, v - row, np.int32(cells + ONE)
        work.south[k] += np.int32(row) * stride + np.int32(column)
        work.north[k] = work.south[k] + stride
        fold = max(u + v - ONE, ZERO) if np.int32(row) & 1 else min(u, v)
        for kind, corner in enumerate((fold, u * v)):
            work.weights[4 * kind, k] = ONE - u - v + corner
            work.weights[4 * kind + 1, k], work.weights[4 * kind + 2, k] = u - corner, v - corner
            work.weights[4 * kind + 3, k] = corner
    weights, one = work.weights, np.uint64(1)
    for k in range(count):
        south, north = np.uint64(work.south[k]), np.uint64(work.north[k])
        a, b = fields.samples[south], fields.samples[south + one]
        c, d = fields.samples[north], fields.samples[north + one]
        for value in range(4):
            at = 4 if value else 0  # The height follows the triangles, and the rest is bilinear.
            low = weights[at, k] * a[value] + weights[at + 1, k] * b[value]
            work.values[value, k] = (
                low + weights[at + 2, k] * c[value] + weights[at + 3, k] * d[value]
            )


@compiled(nogil=True, fastmath=True, error_model="numpy")
def _fill(fields: GroundFields, index: int, heights: np.ndarray, sun: np.ndarray) -> None:
    """Fill in one grid's samples. Those of the grids around it must be there already."""
    half, spacing, count = fields.grids[index, 0], fields.grids[index, 1], len(heights)
    out = fields.samples[int(fields.grids[index, 3]) :][: count * count].reshape(count, count, 4)
    for y in range(count):
        south, north = max(y - 1, 0), min(y + 1, count - 1)
        for x in range(count):
            west, east = max(x - 1, 0), min(x + 1, count - 1)
            out[y, x, 0] = heights[y, x]
            out[y, x, 1] = (heights[y, east] - heights[y, west]) / ((east - west) * spacing)
            out[y, x, 2] = (heights[north, x] - heights[south, x]) / ((north - south) * spacing)
    along_x = abs(sun[0]) > abs(sun[1])
    along, across = (sun[0], sun[1]) if along_x else (sun[1], sun[0])
    run = max(abs(along), 1e-9)
    shift, drop, towards = across / run, spacing * min(sun[2] / run, 1e3), 1 if along > 0 else -1
    before, tops = np.empty(count), np.empty(count)
    for step in range(count):
        line = count - 1 - step if towards > 0 else step
        for k in range(count):
            at, top = k + shift, FAR_BELOW
            x, y = (line, k) if along_x else (k, line)
            if step and 0 <= at <= count - 1:
                low = min(int(at), count - 2)
                top = before[low] + (at - low) * (before[low + 1] - before[low])
            elif index + 1 < len(fields.grids):
                u, v = (line + towards, at) if along_x else (at, line + towards)
                _, _, _, depth = sample(fields, index + 1, u * spacing - half, v * spacing - half)
                rise = (out[y, x, 1] * (u - x) + out[y, x, 2] * (v - y)) * spacing
                top = heights[y, x] + rise + max(depth, 0.0)
            out[y, x, 3] = max(top - drop - heights[y, x], -4 * spacing)
            tops[k] = max(top - drop, heights[y, x])
        before, tops = tops, before


@kernel
def sunlit(depth: float, spacing: float) -> float:
    """Return the share of the Sun that a point sees, given its depth in the ground's shadow."""
    return min(max(0.5 - depth / (spacing * PENUMBRA), 0.0), 1.0)

"""Drawing a height field with as few triangles as the view needs.

The field is a quadtree of patches. Each has up to PATCH cells along a side, and skips more samples
the higher it is in the tree. A patch is split while its error would show in the image. Where an
episode has disturbed the ground, the tree goes on below level 0, to patches finer than the field.
"""

import math
from typing import NamedTuple

import numpy as np

from moonyard.rendering.rasterizer import NO_ID, View, draw_triangle, project
from moonyard.runtime.compiled import compiled, kernel
from moonyard.soil.surface import CELL, Surface, add_extents, extent_within, surface_height

PATCH = 8
ROW = PATCH + 1
MAX_ERROR = 0.7
"""How far the drawn ground may lie from the true one, in pixels."""
MIN_DETAIL = 2.0
"""The width, in pixels, below which the triangles of disturbed ground are not split."""
STACK = 192
"""The rows that `draw_ground` needs in its `stack`."""
UNDISTURBED = np.zeros(0, np.float32)
POINTS = ROW * ROW + ROW
"""The rows that `draw_ground` needs in its `points`."""


class GroundMesh(NamedTuple):
    """One square height field, centred on the origin."""

    heights: np.ndarray
    size: float
    hole: float
    """The half-width of the square in its middle that a finer field covers, in m."""
    nodes: np.ndarray
    """The lowest height, the highest height and the error of each patch, with the finest first."""
    starts: np.ndarray
    """The row in `nodes` at which each level of the tree starts."""

    @classmethod
    def of(cls, heights: np.ndarray, size: float, hole: float) -> "GroundMesh":
        cells = len(heights) - 1
        levels = max(math.ceil(math.log2(cells / PATCH)), 0) + 1
        starts = np.cumsum([0, *(math.ceil(cells / (PATCH << k)) ** 2 for k in range(levels))])
        heights = np.array(heights, np.float32)
        return cls(heights, float(size), float(hole), _nodes(heights, starts), starts)

    def extents(self, surface: Surface) -> np.ndarray:
        """Return a bound on the size of a surface's offsets in each of the `nodes`."""
        extents, last = np.zeros(len(self.nodes), np.float32), len(self.heights) - 1
        for level, own in enumerate(np.split(extents, self.starts[1:-1])):
            grid = own.reshape(math.isqrt(len(own)), -1)
            add_extents(surface, grid, (PATCH << level) * self.size / last)
        return extents


@compiled(nogil=True, fastmath=True)
def _nodes(heights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    nodes, last = np.zeros((starts[-1], 3), np.float32), len(heights) - 1
    for level in range(len(starts) - 1):
        stride, span = 1 << level, PATCH << level
        count, below = -(-last // span), -(-last // (span // 2))
        for node in range(count * count):
            i, j = node % count, node // count
            low, high, inherited, own = np.inf, -np.inf, 0.0, 0.0
            for y in range(j * span, min(j * span + span, last) + 1, max(stride // 2, 1)):
                y0, y1 = y - y % stride, min(y + y % stride, last)
                for x in range(i * span, min(i * span + span, last) + 1, max(stride // 2, 1)):
                    x0, x1, height = x - x % stride, min(x + x % stride, last), heights[y, x]
                    low, high = min(low, height), max(high, height)
                    own = max(own, abs(height - (heights[y0, x0] + heights[y1, x1]) / 2))
            for child in range(4 * (level > 0)):
                x, y = 2 * i + child % 2, 2 * j + child // 2
                if max(x, y) < below:
                    row = nodes[starts[level - 1] + y * below + x]
                    low, high, inherited = (
                        min(low, row[0]),
                        max(high, row[1]),
                        max(inherited, row[2]),
                    )
            nodes[starts[level] + node] = low, high, own + inherited / 2
    return nodes


@kernel
def draw_ground(
    view: View,
    mesh: GroundMesh,
    surface: Surface,
    extents: np.ndarray,
    points: np.ndarray,
    stack: np.ndarray,
) -> None:
    """Draw the field into a perspective view. `stack` has three integer columns.

    `extents` is the mesh's for the surface, or UNDISTURBED.
    """
    last, planes, eye = len(mesh.heights) - 1, view.planes, view.eye
    spacing, hole = mesh.size / last, mesh.hole
    stack[0, 0], stack[0, 1], stack[0, 2], top = len(mesh.starts) - 2, 0, 0, 1
    while top:
        top -= 1
        level, i, j = stack[top, 0], stack[top, 1], stack[top, 2]
        above, below = max(level, 0), max(-level, 0)
        span = (PATCH << above) / (1 << below)
        if max(i, j) * span >= last:
            continue
        index = mesh.starts[above] + (j >> below) * -(-last // (PATCH << above)) + (i >> below)
        west, south = (i * span - last / 2) * spacing, (j * span - last / 2) * spacing
        east, north = west + span * spacing, south + span * spacing
        extent = float(extents[index]) if len(extents) else 0.0
        if below:
            extent = extent_within(surface, west, south, east, north)
        node = mesh.nodes[index, 0] - extent, mesh.nodes[index, 1] + extent, mesh.nodes[index, 2]
        is_seen = max(-west, east, -south, north) > hole + spacing / 2
        for side in range(4):
            a, b, c = planes[side, 0], planes[side, 1], planes[side, 2]
            most = (
                max(a * west, a * east) + max(b * south, b * north) + max(c * node[0], c * node[1])
            )
            is_seen &= most + planes[side, 3] > -span * spacing / 16  # A skirt hangs below it.
        if not is_seen:
            continue
        dx, dy = max(west - eye[0], eye[0] - east, 0.0), max(south - eye[1], eye[1] - north, 0.0)
        dz = max(node[0] - eye[2], eye[2] - node[1], 0.0)
        pixel = math.sqrt(dx * dx + dy * dy + dz * dz) / view.scale
        meets_hole = max(west, -east, south, -north) < hole - spacing / 2
        is_coarse = span * spacing / PATCH > max(1.3 * CELL, MIN_DETAIL * pixel)
        if (above and (meets_hole or node[2] > MAX_ERROR * pixel)) or (
            is_coarse and extent > MAX_ERROR * pixel
        ):
            for child in range(4):
                stack[top, 0], stack[top, 1] = level - 1, 2 * i + child % 2
                stack[top, 2], top = 2 * j + child // 2, top + 1
        else:
            # The skirt also closes the seam with the finer field, which has detail that this lacks.
            is_at_hole = hole > 0 and max(west, -east, south, -north) < hole + spacing / 2
            skirt, is_disturbed = 3 * pixel + is_at_hole * spacing / 2, extent > 0 or below > 0
            _draw_patch(view, mesh, surface, is_disturbed, span / PATCH, i, j, skirt, points)


@kernel
def _draw_patch(
    view: View,
    mesh: GroundMesh,
    surface: Surface,
    is_disturbed: bool,
    stride: float,
    i: int,
    j: int,
    skirt: float,
    points: np.ndarray,
) -> None:
    last = len(mesh.heights) - 1
    for row in range(ROW):
        for column in range(ROW):
            x, y = min((i * PATCH + column) * stride, last), min((j * PATCH + row) * stride, last)
            _project(view, mesh, surface, is_disturbed, x, y, 0.0, points, row * ROW + column)
    for row in range(PATCH):
        for a in range(np.uint32(row * ROW), np.uint32(row * ROW + PATCH)):
            b, c, d = a + np.uint32(1), a + np.uint32(ROW), a + np.uint32(ROW + 1)
            is_odd = row % 2 == 1 and stride == 1  # The true surface has its diagonals in a zigzag.
            draw_triangle(view, points, a, b, c if is_odd else d, False, NO_ID)
            draw_triangle(view, points, b if is_odd else a, d, c, False, NO_ID)
    # A neighbour of another level leaves cracks. A skirt on each edge that faces the eye hides them.
    for axis in range(2):
        first = (j if axis else i) * PATCH
        at = (view.eye[axis] / mesh.size + 0.5) * last / stride
        if first < at < first + PATCH:
            continue
        edge = 0 if at <= first else PATCH
        for k in range(ROW):
            column, row = (k, edge) if axis else (edge, k)
            x, y = min((i * PATCH + column) * stride, last), min((j * PATCH + row) * stride, last)
            _project(view, mesh, surface, is_disturbed, x, y, skirt, points, ROW * ROW + k)
            if k:
                here = row * ROW + column
                before, under = here - (1 if axis else ROW), ROW * ROW + k
                draw_triangle(view, points, before, here, under, True, NO_ID)
                draw_triangle(view, points, before, under, under - 1, True, NO_ID)


@kernel
def _project(
    view: View,
    mesh: GroundMesh,
    surface: Surface,
    is_disturbed: bool,
    x: float,
    y: float,
    drop: float,
    points: np.ndarray,
    row: int,
) -> None:
    spacing, half = mesh.size / (len(mesh.heights) - 1), mesh.size / 2
    if is_disturbed:
        height = surface_height(surface, x * spacing - half, y * spacing - half)
    else:
        height = mesh.heights[np.uint64(y), np.uint64(x)]
    project(view, x * spacing - half, y * spacing - half, height - drop, points, row)

"""Drawing triangles into a depth buffer, and the number of each into an id buffer.

A buffer holds nearness, so 0 is empty and larger is nearer. In a perspective view that is one over
the depth. Pixel centres are at whole coordinates.
"""

import math
from typing import NamedTuple

import numpy as np

from moonyard.pose import Pose
from moonyard.runtime.compiled import kernel

NEAR = 0.005
"""The depth, in m, in front of which triangles are cut off."""
SLACK = 1e-6
"""Triangles are widened by this many pixels, so that rounding opens no gap between two."""
NO_ID = -1
MIN_RADIUS = 0.45
"""An object whose bounding sphere has a radius of fewer pixels than this is not drawn."""

Point = tuple[float, float, float]


class View(NamedTuple):
    """A projection, and the buffers that it draws into."""

    matrix: np.ndarray
    """Maps a world point to (x, y, w). A perspective view divides x and y by its depth w."""
    planes: np.ndarray
    """The view's four sides and any further bounds, each as an inward unit normal and an offset."""
    eye: np.ndarray
    scale: float
    """The pixels that a metre covers, at a depth of 1 m in a perspective view."""
    is_perspective: bool
    nearness: np.ndarray
    ids: np.ndarray
    """It is empty in a view that needs only depth."""

    @classmethod
    def perspective(cls, pose: Pose, focal: float, nearness: np.ndarray, ids: np.ndarray) -> "View":
        """Return the view along a pose's x axis, with a focal length in pixels."""
        height, width = nearness.shape
        lens = np.array([[(width - 1) / 2, -focal, 0], [(height - 1) / 2, 0, -focal], [1, 0, 0]])
        eye, matrix = np.array(pose.position, float), np.empty((3, 4))
        matrix[:, :3] = lens @ pose.rotation.T
        matrix[:, 3] = -matrix[:, :3] @ eye
        return cls(
            matrix, _sides(matrix, matrix[2], width, height), eye, focal, True, nearness, ids
        )

    @classmethod
    def parallel(cls, matrix: np.ndarray, nearness: np.ndarray, bounds: np.ndarray) -> "View":
        """Return a depth-only view without perspective. Its w is the nearness itself."""
        planes = _sides(matrix, np.array([0.0, 0, 0, 1]), *nearness.shape[::-1])
        planes = np.concatenate([planes, bounds])
        return cls(matrix, planes, np.zeros(3), math.hypot(*matrix[0, :3]), False, nearness, NO_IDS)


NO_IDS = np.zeros((0, 0), np.int32)


def _sides(matrix: np.ndarray, w: np.ndarray, width: int, height: int) -> np.ndarray:
    planes = np.array([matrix[0] + w, width * w - matrix[0], matrix[1] + w, height * w - matrix[1]])
    return planes / np.sqrt((planes[:, :3] ** 2).sum(axis=1, keepdims=True))


class Meshes(NamedTuple):
    """Several triangle meshes in shared arrays."""

    vertices: np.ndarray
    faces: np.ndarray
    """The corners, anticlockwise from outside, counted from the mesh's own first vertex."""
    starts: np.ndarray
    """Each mesh's first vertex and first face, and then the totals."""
    spheres: np.ndarray
    """Each mesh's bounding sphere, as a centre and a radius."""
    two_sided: np.ndarray


class Instances(NamedTuple):
    """Meshes that are placed in the world."""

    meshes: np.ndarray
    transforms: np.ndarray
    """Each maps its mesh's frame to the world's, with shape (3, 4)."""
    spheres: np.ndarray
    firsts: np.ndarray
    """The id of each one's first face, counted from 0, and then the number of all faces."""


@kernel
def transformed(matrix: np.ndarray, x: float, y: float, z: float) -> Point:
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3],
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3],
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3],
    )


@kernel
def project(view: View, x: float, y: float, z: float, out: np.ndarray, row: int) -> None:
    """Write a point's (x, y, w) into a row of `out`, and then its pixel position and nearness."""
    x, y, w = transformed(view.matrix, x, y, z)
    out[row, 0], out[row, 1], out[row, 2] = x, y, w
    if view.is_perspective:
        w = 1 / max(w, NEAR)
        x, y = x * w, y * w
    out[row, 3], out[row, 4], out[row, 5] = x, y, w


@kernel
def draw_triangle(
    view: View, points: np.ndarray, a: int, b: int, c: int, both: bool, id_: int
) -> None:
    """Draw the triangle between three rows that `project` wrote. `both` draws its back too."""
    if view.is_perspective and min(points[a, 2], points[b, 2], points[c, 2]) < NEAR:
        if max(points[a, 2], points[b, 2], points[c, 2]) > NEAR:
            _draw_cut(view.nearness, view.ids, points, a, b, c, both, id_)
        return
    first, second, third = _pixel(points, a), _pixel(points, b), _pixel(points, c)
    top, left = min(first[1], second[1], third[1]), min(first[0], second[0], third[0])
    bottom, right = max(first[1], second[1], third[1]), max(first[0], second[0], third[0])
    # One branch for all three tests is mispredicted less often than three would be.
    has_pixel = (np.ceil(top - SLACK) <= bottom + SLACK) & (np.ceil(left - SLACK) <= right + SLACK)
    if has_pixel & (both | (_area(first, second, third) < 0)):
        _fill(view.nearness, view.ids, first, second, third, both, id_)


@kernel
def _area(a: Point, b: Point, c: Point) -> float:
    """Return twice a triangle's area. Rows run downwards, so it is negative for the front."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])


@kernel
def _pixel(points: np.ndarray, row: int) -> Point:
    return points[row, 3], points[row, 4], points[row, 5]


@kernel
def _cut(points: np.ndarray, inside: int, outside: int) -> Point:
    """Return where an edge crosses the near plane."""
    share = (points[inside, 2] - NEAR) / (points[inside, 2] - points[outside, 2])
    x = points[inside, 0] + share * (points[outside, 0] - points[inside, 0])
    y = points[inside, 1] + share * (points[outside, 1] - points[inside, 1])
    return x / NEAR, y / NEAR, 1 / NEAR


@kernel
def _draw_cut(
    nearness: np.ndarray,
    ids: np.ndarray,
    points: np.ndarray,
    a: int,
    b: int,
    c: int,
    both: bool,
    id_: int,
) -> None:
    """Draw the part of a triangle that lies beyond the near plane."""
    while not (points[a, 2] >= NEAR > points[c, 2]):
        a, b, c = b, c, a
    first, last = _pixel(points, a), _cut(points, a, c)
    if points[b, 2] < NEAR:
        _fill(nearness, ids, first, _cut(points, a, b), last, both, id_)
    else:
        third = _cut(points, b, c)
        _fill(nearness, ids, first, _pixel(points, b), third, both, id_)
        _fill(nearness, ids, first, third, last, both, id_)


@kernel
def _fill(
    nearness: np.ndarray, ids: np.ndarray, a: Point, b: Point, c: Point, both: bool, id_: int
) -> None:
    area = _area(a, b, c)
    if area > -1e-12 and not (both and area > 1e-12):
        return
    height, width = nearness.shape
    across = ((b[2] - a[2]) * (c[1] - a[1]) - (c[2] - a[2]) * (b[1] - a[1])) / area
    down = ((c[2] - a[2]) * (b[0] - a[0]) - (b[2] - a[2]) * (c[0] - a[0])) / area
    if b[1] < a[1]:
        a, b = b, a
    if c[1] < b[1]:
        b, c = c, b
    if b[1] < a[1]:
        a, b = b, a
    long = (c[0] - a[0]) / max(c[1] - a[1], 1e-9)
    upper, lower = (b[0] - a[0]) / max(b[1] - a[1], 1e-9), (c[0] - b[0]) / max(c[1] - b[1], 1e-9)
    top, bottom = np.ceil(max(a[1] - SLACK, 0.0)), np.floor(min(c[1] + SLACK, height - 1.0))
    step = np.float32(across)
    for row in range(int(min(top, height)), int(max(bottom, -1.0)) + 1):
        y = min(max(float(row), a[1]), c[1])
        one = a[0] + (y - a[1]) * long
        other = a[0] + (y - a[1]) * upper if y < b[1] else b[0] + (y - b[1]) * lower
        left = np.ceil(max(min(one, other) - SLACK, 0.0))
        right = np.floor(min(max(one, other) + SLACK, width - 1.0))
        if left > right:
            continue
        start = np.float32(a[2] + (left - a[0]) * across + (y - a[1]) * down)
        line, count, at = nearness[np.uint64(row)], np.int32(right - left) + 1, np.uint64(left)
        if id_ < 0:
            for k in range(count):
                column = at + np.uint64(k)
                line[column] = max(line[column], start + step * np.float32(np.int32(k)))
        else:
            for k in range(count):
                column, value = at + np.uint64(k), start + step * np.float32(np.int32(k))
                if value > line[column]:
                    line[column], ids[np.uint64(row), column] = value, id_


@kernel
def draw_instances(
    view: View, meshes: Meshes, instances: Instances, first_id: int, points: np.ndarray
) -> None:
    """Draw instances, with ids from `first_id`. `points` has six columns, and a row for each vertex."""
    planes, spheres, starts = view.planes, instances.spheres, meshes.starts
    for k in range(len(spheres)):
        x, y, z, radius = spheres[k, 0], spheres[k, 1], spheres[k, 2], spheres[k, 3]
        depth = transformed(view.matrix, x, y, z)[2] if view.is_perspective else 1.0
        is_seen = radius * view.scale > MIN_RADIUS * depth and depth > -radius
        for side in range(len(planes) * is_seen):
            inside = planes[side, 0] * x + planes[side, 1] * y + planes[side, 2] * z
            is_seen &= inside + planes[side, 3] > -radius
        if not is_seen:
            continue
        mesh, transform = instances.meshes[k], instances.transforms[k]
        own = meshes.vertices[starts[mesh, 0] : starts[mesh + 1, 0]]
        for row in range(len(own)):
            x, y, z = transformed(transform, own[row, 0], own[row, 1], own[row, 2])
            project(view, x, y, z, points, row)
        faces, both = meshes.faces[starts[mesh, 1] : starts[mesh + 1, 1]], meshes.two_sided[mesh]
        for face in range(len(faces)):
            id_ = first_id + instances.firsts[k] + face if len(view.ids) else NO_ID
            a, b, c = (
                np.uint32(faces[face, 0]),
                np.uint32(faces[face, 1]),
                np.uint32(faces[face, 2]),
            )
            draw_triangle(view, points, a, b, c, both, id_)

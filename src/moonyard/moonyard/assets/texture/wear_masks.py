"""Texture-space masks, computed from a mesh, of where dust settles and where wear appears."""

import math
from functools import lru_cache

import numpy as np

from moonyard.assets.geometry.mesh import CREASE, Mesh, unit
from moonyard.assets.materials.noise import stroke
from moonyard.runtime.compiled import compiled

MAX_TEXELS = 128


@lru_cache(32)
def upward(mesh: Mesh, surface: int, size: int) -> np.ndarray:
    """Return the largest z component of the normal at each texel, as float32 [row, column]."""
    rows = _faces(mesh, surface)
    field = np.full((size, size), np.nan, np.float32)
    _fill(field, mesh.uv[rows] * size, np.ascontiguousarray(mesh.normals[rows, :, 2]))
    for _ in range(2):  # Pad each UV chart, because smoothing will blur across its border.
        for shift, axis in ((1, 0), (-1, 0), (1, 1), (-1, 1)):
            field = np.where(np.isnan(field), np.roll(field, shift, axis), field)
    return np.nan_to_num(field)


@lru_cache(32)
def edges(mesh: Mesh, surface: int, size: int) -> np.ndarray:
    """Return a mask that is 1 along the mesh's sharp edges and falls to 0 away from them."""
    starts, ends = mesh.faces.ravel(), np.roll(mesh.faces, -1, axis=1).ravel()
    keys = np.minimum(starts, ends) * len(mesh.vertices) + np.maximum(starts, ends)
    order, normals = np.argsort(keys, kind="stable"), unit(mesh.areas)
    first, second = order[:-1], order[1:]
    bent = (normals[first // 3] * normals[second // 3]).sum(axis=1) < CREASE
    bent &= keys[first] == keys[second]
    faces, corners = np.divmod(np.concatenate([first[bent], second[bent]]), 3)
    lines = np.stack([mesh.uv[faces, corners], mesh.uv[faces, (corners + 1) % 3]], axis=1)
    lines = lines[np.isin(faces, _faces(mesh, surface))]
    field = np.zeros((size, size), np.float32)
    stroke(field, lines + 0.5 / size, np.ones(len(lines)))
    for axis in (0, 1, 0, 1):
        beside = np.maximum(np.roll(field, 1, axis), np.roll(field, -1, axis))
        field = np.maximum(field, 0.7 * beside)
    return field


def _faces(mesh: Mesh, surface: int) -> np.ndarray:
    """Return a surface's face indices, except faces across which the texture repeats.

    Such a face has no texels of its own.
    """
    spans = np.abs(mesh.uv - np.roll(mesh.uv, 1, axis=1)).reshape(-1, 6)
    return np.flatnonzero((mesh.face_surfaces == surface) & (spans <= 1.001).all(axis=1))


@compiled
def _fill(field: np.ndarray, triangles: np.ndarray, values: np.ndarray) -> None:
    """Rasterize triangles into a periodic field, keeping the largest interpolated value."""
    size = len(field)
    for k in range(len(triangles)):
        ax, ay = triangles[k, 0, 0], triangles[k, 0, 1]
        bx, by = triangles[k, 1, 0] - ax, triangles[k, 1, 1] - ay
        cx, cy = triangles[k, 2, 0] - ax, triangles[k, 2, 1] - ay
        area = bx * cy - cx * by
        if area == 0:
            continue
        for y in range(math.ceil(ay + min(0, by, cy)), math.floor(ay + max(0, by, cy)) + 1):
            for x in range(math.ceil(ax + min(0, bx, cx)), math.floor(ax + max(0, bx, cx)) + 1):
                u = ((x - ax) * cy - (y - ay) * cx) / area
                v = ((y - ay) * bx - (x - ax) * by) / area
                if u >= 0 and v >= 0 and u + v <= 1:
                    value = (1 - u - v) * values[k, 0] + u * values[k, 1] + v * values[k, 2]
                    # The texel is unset (NaN), or another face wrote a lower value.
                    if not field[y % size, x % size] > value:
                        field[y % size, x % size] = value

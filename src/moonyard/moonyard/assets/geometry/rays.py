"""Cast rays at a mesh, and sample its materials at the hit points."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from moonyard.assets.geometry.mesh import Mesh, unit
from moonyard.assets.materials.colour import to_linear, to_srgb
from moonyard.runtime.compiled import compiled

LEAF = 4
"""The number of triangles in each leaf of the bounding volume hierarchy."""
_TREES: WeakKeyDictionary[Mesh, tuple[np.ndarray, np.ndarray, np.ndarray]] = WeakKeyDictionary()


class Hits(NamedTuple):
    lengths: np.ndarray
    """The distance to each hit, in multiples of the ray's length. A miss keeps its limit."""
    faces: np.ndarray
    """The index of the face that each ray hits, or -1 for a miss."""
    shares: np.ndarray
    """The barycentric weights of the face's second and third corners."""


class Texels(NamedTuple):
    colours: np.ndarray
    """The base colours, in linear RGB."""
    normals: np.ndarray
    roughness: np.ndarray
    metallic: np.ndarray


def cast(mesh: Mesh, origins: np.ndarray, rays: np.ndarray, limits: np.ndarray) -> Hits:
    """Return the nearest hit of each of `rays` (k, 3), which are in the mesh's frame.

    `origins` holds one origin for all rays or one for each. A ray reaches up to its entry in
    `limits` times its own length.
    """
    hits = Hits(limits.copy(), np.full(len(rays), -1), np.zeros((len(rays), 2)))
    if mesh not in _TREES:
        _TREES[mesh] = _tree(mesh)
    _cast(*_TREES[mesh], np.ascontiguousarray(origins), np.ascontiguousarray(rays), *hits)
    return hits


def texels(mesh: Mesh, faces: np.ndarray, shares: np.ndarray) -> Texels:
    """Sample the mesh's materials at points given by face indices and barycentric weights."""
    weights = np.column_stack([1 - shares.sum(axis=1), shares])
    uv, normals = (np.einsum("kc,kcx->kx", weights, one[faces]) for one in (mesh.uv, mesh.normals))
    colours, finish = np.ones((len(faces), 3)), np.ones((len(faces), 2))
    if mesh.tints is not None:
        colours = to_linear(np.einsum("kc,kcx->kx", weights, mesh.tints[faces]))
    for index, surface in enumerate(mesh.surfaces):
        rows = np.flatnonzero(mesh.face_surfaces[faces] == index)
        colours[rows] *= to_linear(_sample(surface.albedo, uv[rows]) * surface.colour)
        finish[rows] = _sample(surface.finish_map, uv[rows])[:, 1:] * (
            surface.roughness,
            surface.metallic,
        )
        if surface.normal_map is not None:
            x, y, z = (2 * _sample(surface.normal_map, uv[rows]) - 1).T[..., None]
            right, down = _tangents(mesh, faces[rows])
            normals[rows] = x * right - y * down + z * unit(normals[rows])
    return Texels(colours, unit(normals), *finish.T)


def mean_colour(mesh: Mesh) -> np.ndarray:
    """Return the area-weighted mean of the colours at the face centres, in sRGB."""
    colours = texels(mesh, np.arange(len(mesh.faces)), np.full((len(mesh.faces), 2), 1 / 3)).colours
    return to_srgb(np.average(colours, axis=0, weights=np.linalg.norm(mesh.areas, axis=1)))


def _sample(image: np.ndarray | None, uv: np.ndarray) -> np.ndarray:
    if image is None:
        return np.ones((len(uv), 3))
    column, row = np.floor(uv % 1 * image.shape[1::-1]).astype(int).T
    return image[row % image.shape[0], column % image.shape[1], :3] / 255


def _tangents(mesh: Mesh, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each face, the unit directions in which u and v increase."""
    first, second = np.moveaxis(mesh.triangles[faces, 1:] - mesh.triangles[faces, :1], 1, 0)
    (u1, v1), (u2, v2) = np.moveaxis(mesh.uv[faces, 1:] - mesh.uv[faces, :1], 0, -1)[..., None]
    sign = np.sign(u1 * v2 - u2 * v1)
    return sign * unit(first * v2 - second * v1), sign * unit(second * u1 - first * u2)


def _tree(mesh: Mesh) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Build a bounding volume hierarchy: the boxes, the sorted triangles and their face indices.

    The boxes are indexed [node, low or high, xyz], and form a binary heap whose root is node 1.
    """
    count, centres = len(mesh.faces), mesh.triangles.sum(axis=1)
    depth = ((count - 1) // LEAF).bit_length()
    # Some triangles appear twice, so that every leaf is full.
    order = np.arange(LEAF << depth) * count // (LEAF << depth)
    for level in range(depth):
        groups = order.reshape(1 << level, -1)
        widest = np.ptp(centres[groups], axis=1).argmax(axis=1)
        ranks = centres[groups, widest[:, None]].argsort(axis=1, kind="stable")
        order = np.take_along_axis(groups, ranks, axis=1).ravel()
    triangles, boxes = mesh.triangles[order], np.zeros((2 << depth, 2, 3))
    points = triangles.reshape(1 << depth, -1, 3)
    boxes[1 << depth :] = np.stack([points.min(axis=1), points.max(axis=1)], axis=1)
    for level in reversed(range(depth)):
        pairs = boxes[2 << level : 4 << level].reshape(-1, 2, 2, 3)
        boxes[1 << level : 2 << level, 0] = pairs[:, :, 0].min(axis=1)
        boxes[1 << level : 2 << level, 1] = pairs[:, :, 1].max(axis=1)
    return boxes, triangles, order


@compiled(error_model="numpy")
def _cast(
    boxes: np.ndarray,
    triangles: np.ndarray,
    order: np.ndarray,
    origins: np.ndarray,
    rays: np.ndarray,
    lengths: np.ndarray,
    faces: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Run the Möller-Trumbore test on the triangles of every leaf whose box a ray crosses."""
    leaves, stack = len(boxes) // 2, np.empty(64, np.int64)
    for k in range(len(rays)):
        o = min(k, len(origins) - 1)
        dx, dy, dz = rays[k, 0], rays[k, 1], rays[k, 2]
        stack[0], top = 1, 1
        while top:
            top -= 1
            node, enter, leave = stack[top], 0.0, lengths[k]
            for axis in range(3):
                pace = 1 / (rays[k, axis] or 1e-30)
                low = (boxes[node, 0, axis] - 1e-9 - origins[o, axis]) * pace
                high = (boxes[node, 1, axis] + 1e-9 - origins[o, axis]) * pace
                enter, leave = max(enter, min(low, high)), min(leave, max(low, high))
            if enter > leave:
                continue
            if node < leaves:
                stack[top], stack[top + 1], top = 2 * node, 2 * node + 1, top + 2
                continue
            for i in range(LEAF * (node - leaves), LEAF * (node - leaves + 1)):
                x, y, z = triangles[i, 0, 0], triangles[i, 0, 1], triangles[i, 0, 2]
                ax, ay, az = triangles[i, 1, 0] - x, triangles[i, 1, 1] - y, triangles[i, 1, 2] - z
                bx, by, bz = triangles[i, 2, 0] - x, triangles[i, 2, 1] - y, triangles[i, 2, 2] - z
                sx, sy, sz = origins[o, 0] - x, origins[o, 1] - y, origins[o, 2] - z
                px, py, pz = dy * bz - dz * by, dz * bx - dx * bz, dx * by - dy * bx
                qx, qy, qz = sy * az - sz * ay, sz * ax - sx * az, sx * ay - sy * ax
                scale = 1 / (ax * px + ay * py + az * pz)
                u, v = scale * (sx * px + sy * py + sz * pz), scale * (dx * qx + dy * qy + dz * qz)
                length = scale * (bx * qx + by * qy + bz * qz)
                if u >= -1e-9 and v >= -1e-9 and u + v <= 1 + 1e-9 and 0 < length < lengths[k]:
                    lengths[k], faces[k], shares[k, 0], shares[k, 1] = length, order[i], u, v

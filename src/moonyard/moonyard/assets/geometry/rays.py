"""Cast rays at a mesh."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from moonyard.assets.geometry.mesh import Mesh
from moonyard.runtime.compiled import compiled

LEAF = 4
"""The number of triangles in each leaf of the bounding volume hierarchy."""
_TREES: WeakKeyDictionary[Mesh, tuple[np.ndarray, np.ndarray, np.ndarray]] = WeakKeyDictionary()


class Hits(NamedTuple):
    lengths: np.ndarray
    """The distance to each hit, in multiples of the ray's length. A miss keeps its limit."""
    faces: np.ndarray
    """The index of the face that each ray hits, or -1 for a miss."""


def cast(
    mesh: Mesh, origins: np.ndarray, rays: np.ndarray, limits: np.ndarray, two_sided: bool = True
) -> Hits:
    """Return the nearest hit of each of `rays` (k, 3), which are in the mesh's frame.

    `origins` holds one origin for all rays or one for each. A ray reaches up to its entry in
    `limits` times its own length. Unless the mesh is `two_sided`, rays pass through faces from behind.
    """
    hits = Hits(limits.copy(), np.full(len(rays), -1))
    if mesh not in _TREES:
        _TREES[mesh] = _tree(mesh)
    _cast(
        *_TREES[mesh], np.ascontiguousarray(origins), np.ascontiguousarray(rays), two_sided, *hits
    )
    return hits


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
    two_sided: bool,
    lengths: np.ndarray,
    faces: np.ndarray,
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
                is_inside = u >= -1e-9 and v >= -1e-9 and u + v <= 1 + 1e-9
                if is_inside and 0 < length < lengths[k] and (two_sided or scale > 0):
                    lengths[k], faces[k] = length, order[i]

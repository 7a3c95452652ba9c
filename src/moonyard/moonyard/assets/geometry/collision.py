"""Convex collision shapes for the physics engines."""

import hashlib
import io
import math
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from moonyard import storage
from moonyard.assets.cache import Cache
from moonyard.assets.geometry.mesh import Mesh, area_vectors
from moonyard.assets.settings import Collision
from moonyard.pose import Pose
from moonyard.runtime.extras import require


class Hull(NamedTuple):
    """A convex polyhedron as a triangle mesh."""

    vertices: np.ndarray
    faces: np.ndarray
    """The vertex indices of each triangle, anticlockwise when seen from outside."""

    def planes(self) -> np.ndarray:
        """Return the face planes as rows of (unit normal, offset).

        A point p is inside the hull if normal · p + offset ≤ 0 for every row.
        """
        areas = area_vectors(self.vertices[self.faces])
        lengths = np.linalg.norm(areas, axis=1)
        real = lengths > 1e-9 * lengths.max()
        normals = areas[real] / lengths[real, None]
        return np.column_stack([normals, -(normals * self.vertices[self.faces[real, 0]]).sum(1)])

    def distances(self, points: np.ndarray) -> np.ndarray:
        """Return each point's largest signed distance to any face plane.

        The result is negative inside the hull. It underestimates the true distance of an outside
        point that is nearest to an edge or a corner.
        """
        planes = self.planes()
        return (points @ planes[:, :3].T + planes[:, 3]).max(axis=1)

    def as_box(self) -> tuple[Pose, np.ndarray] | None:
        """Return the pose and side lengths if this is a box rotated only about z, else None."""
        if len(self.vertices) != 8:
            return None
        x, y, z = self.planes()[:, :3].T
        side = abs(z).argmin()
        pose = Pose.from_angles(
            self.vertices.mean(axis=0), yaw=round(math.atan2(y[side], x[side]) % (math.pi / 2), 9)
        )
        halves = abs(pose.inverse().transform(self.vertices))
        square = (np.ptp(halves, axis=0) < 1e-4 * halves.max(axis=0)).all()
        return (pose, 2 * halves.mean(axis=0)) if square else None


def hull(points: np.ndarray, max_vertices: int | None = None) -> Hull:
    """Return the convex hull of `points`.

    With `max_vertices`, the hull is built greedily: the point farthest outside it is added until it
    has that many vertices.
    """
    from scipy.spatial import ConvexHull

    if max_vertices and len(points) > max_vertices:
        points = points[_outermost(points, max_vertices)]
    found = ConvexHull(points)
    faces = found.simplices.astype(np.int64)
    inward = (area_vectors(points[faces]) * found.equations[:, :3]).sum(axis=1) < 0
    faces[inward] = faces[inward, ::-1]
    kept, renumbered = np.unique(faces, return_inverse=True)
    return Hull(points[kept], renumbered.reshape(-1, 3))


def _outermost(points: np.ndarray, count: int) -> np.ndarray:
    """Return the indices of at most `count` points whose hull approximates that of all points."""
    from scipy.spatial import ConvexHull

    # Q9 adds the farthest point over all faces instead of the next face's. TAn stops after n points
    # have been added to the initial four.
    return ConvexHull(points, qhull_options=f"Qt Q9 TA{count - 4}").vertices


def colliders(
    mesh: Mesh, known: tuple[np.ndarray, ...], settings: Collision, cache: Cache | None
) -> tuple[Hull, ...]:
    """Return the convex collision pieces of an unscaled mesh.

    Convex pieces stay convex under any scale, so they are computed once for each mesh. For a
    decomposition, the `known` pieces are used if there are any, and CoACD runs otherwise.
    """
    if settings.shape == "hull":
        return (_hull_of(mesh, settings.max_vertices),)
    pieces = list(known or _decompose(mesh, settings.max_pieces, settings.concavity, cache))
    last = settings.max_pieces - 1
    if len(pieces) > last:
        pieces[last:] = [np.concatenate(pieces[last:])]
    return tuple(hull(points, settings.max_vertices) for points in pieces)


@lru_cache(16)
def _hull_of(mesh: Mesh, max_vertices: int) -> Hull:
    return hull(mesh.vertices, max_vertices)


@lru_cache(16)
def _decompose(mesh: Mesh, count: int, concavity: float, cache: Cache | None) -> list[np.ndarray]:
    key = "collision.shape: decomposition"
    return decompose(mesh.vertices, mesh.faces, count, concavity, cache, key)


def decompose(
    vertices: np.ndarray,
    faces: np.ndarray,
    count: int,
    concavity: float,
    cache: Cache | None,
    purpose: str,
) -> list[np.ndarray]:
    """Return the points of each convex piece, cached on disk as CoACD takes seconds to minutes.

    `purpose` names the setting that asked for it, in case CoACD is not installed.
    """
    shape = hashlib.sha256(vertices.tobytes() + faces.tobytes()).hexdigest()
    key = ("decomposition", shape, count, concavity)
    if cache and (files := cache.get(key)):
        with suppress(*storage.DAMAGE):
            return [storage.parse_array(content).reshape(-1, 3) for content in files.values()]
    coacd = require("coacd", "meshes", purpose)
    coacd.set_log_level("off")
    found = coacd.run_coacd(
        coacd.Mesh(vertices, faces),
        threshold=concavity,
        max_convex_hull=count,
        mcts_iterations=60,
        mcts_max_depth=2,
        seed=0,
    )
    pieces, files = [points for points, _ in found], {}
    for index, points in enumerate(pieces):
        np.save(buffer := io.BytesIO(), points, allow_pickle=False)
        files[f"{index}.npy"] = buffer.getvalue()
    if cache:
        cache.put(key, files)
    return pieces

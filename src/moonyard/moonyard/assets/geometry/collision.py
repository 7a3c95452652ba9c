"""Convex shapes for a physics engine to collide."""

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
from moonyard.runtime.extras import require
from moonyard.state import Pose


class Hull(NamedTuple):
    vertices: np.ndarray
    faces: np.ndarray
    """Anticlockwise from outside."""

    def planes(self) -> np.ndarray:
        """Rows of a unit normal and an offset, with normal · p + offset ≤ 0 inside."""
        areas = area_vectors(self.vertices[self.faces])
        lengths = np.linalg.norm(areas, axis=1)
        real = lengths > 1e-9 * lengths.max()
        normals = areas[real] / lengths[real, None]
        return np.column_stack([normals, -(normals * self.vertices[self.faces[real, 0]]).sum(1)])

    def distances(self, points: np.ndarray) -> np.ndarray:
        """Of each point from the farthest face's plane: negative inside, and too low off an edge."""
        planes = self.planes()
        return (points @ planes[:, :3].T + planes[:, 3]).max(axis=1)

    def as_box(self) -> tuple[Pose, np.ndarray] | None:
        """Its pose and sides, if it is a box that is turned about z or not at all."""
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
    """With a limit, it takes the point that lies farthest outside until it has that many."""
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
    from scipy.spatial import ConvexHull

    # Q9 takes the farthest point of all, and not of the next face. TA stops after that many.
    return ConvexHull(points, qhull_options=f"Qt Q9 TA{count - 4}").vertices


def colliders(
    mesh: Mesh, known: tuple[np.ndarray, ...], settings: Collision, cache: Cache | None
) -> tuple[Hull, ...]:
    """Convex pieces stay convex under any scale, so they are found once for each mesh."""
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
    """CoACD takes seconds to minutes, so its answer is kept on disk."""
    shape = hashlib.sha256(mesh.vertices.tobytes() + mesh.faces.tobytes()).hexdigest()
    key = ("decomposition", shape, count, concavity)
    if cache and (files := cache.get(key)):
        with suppress(*storage.DAMAGE):
            return [storage.parse_array(content).reshape(-1, 3) for content in files.values()]
    coacd = require("coacd", "meshes", "collision.shape: decomposition")
    coacd.set_log_level("off")
    found = coacd.run_coacd(
        coacd.Mesh(mesh.vertices, mesh.faces),
        threshold=concavity,
        max_convex_hull=count,
        mcts_iterations=60,
        mcts_max_depth=2,
        seed=0,
    )
    pieces, files = [vertices for vertices, _ in found], {}
    for index, points in enumerate(pieces):
        np.save(buffer := io.BytesIO(), points, allow_pickle=False)
        files[f"{index}.npy"] = buffer.getvalue()
    if cache:
        cache.put(key, files)
    return pieces

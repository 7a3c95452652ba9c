"""The points and planes by which a collider bears on soil and leaves its print."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from moonyard.assets.geometry.collision import Hull, hull
from moonyard.assets.geometry.mesh import area_vectors
from moonyard.robots.model import Shape
from moonyard.state import Pose

SPACING, MAX_PARTS = 0.25, 4
"""A box has a point at least this often along each side, in m, up to this many intervals."""


class Collider(NamedTuple):
    """A convex collider, in the frame of the link that the soil pushes."""

    points: np.ndarray
    areas: np.ndarray
    """Each point's share of the silhouette along each axis, in m²."""
    planes: np.ndarray
    radius: float = 0.0
    """The radius of a sphere, which has one point and no planes."""

    @classmethod
    def of_shape(cls, shape: Shape, offset: Pose) -> "Collider":
        """`offset` is the pose of the shape's own link in the link that is pushed."""
        if shape.kind == "sphere":
            centre = offset.transform(np.array([shape.pose.position], float))
            return cls(centre, np.zeros((1, 3)), np.zeros((0, 4)), shape.size[0])
        convex = _hull(offset.transform(shape.outline()).tobytes())
        if shape.kind == "box":
            return _of_box(offset @ shape.pose, np.array(shape.size), convex)
        return cls.of_hull(convex)

    @classmethod
    def of_hull(cls, convex: Hull) -> "Collider":
        if box := convex.as_box():
            return _of_box(*box, convex)
        # From any side, half of the faces and about half of the vertices show.
        silhouette = abs(area_vectors(convex.vertices[convex.faces])).sum(axis=0) / 2
        count = len(convex.vertices)
        return cls(convex.vertices, np.tile(2 * silhouette / count, (count, 1)), convex.planes())


@lru_cache(256)
def _hull(points: bytes) -> Hull:
    return hull(np.frombuffer(points).reshape(-1, 3))


def _of_box(pose: Pose, sides: np.ndarray, convex: Hull) -> Collider:
    """Cover a box's faces with a grid, so that it also bears on a ridge between its corners."""
    parts = np.array([min(math.ceil(side / SPACING), MAX_PARTS) or 1 for side in sides])
    nodes = np.indices(parts + 1).reshape(3, -1).T
    on_face = (nodes == 0) | (nodes == parts)
    nodes, on_face = nodes[on_face.any(axis=1)], on_face[on_face.any(axis=1)]
    lengths = sides / parts * np.where(on_face, 0.5, 1.0)
    areas = on_face * np.roll(lengths, 1, axis=1) * np.roll(lengths, 2, axis=1)
    points = pose.transform((nodes / parts - 0.5) * sides)
    return Collider(points, areas @ abs(pose.rotation.T), convex.planes())

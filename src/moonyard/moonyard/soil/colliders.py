"""The points and planes by which a collider bears on soil and leaves its print."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from moonyard.assets.geometry.collision import Hull, hull
from moonyard.assets.geometry.mesh import area_vectors
from moonyard.pose import Pose
from moonyard.robots.model import Shape, SoilTool
from moonyard.soil.surface import CELL

SPACING, MAX_PARTS = 0.25, 4
"""A box has a point at least this often along each side, in m, up to this many intervals."""
EDGE_CLEARANCE = 4 * CELL
"""The points of a tool that are nearer than this to its edge, in m, cut and do not bear."""


class Collider(NamedTuple):
    """A convex collider, in the frame of the link that the soil pushes."""

    points: np.ndarray
    areas: np.ndarray
    """Each point's share of the silhouette along each axis, in m²."""
    planes: np.ndarray
    radius: float = 0.0
    """The radius of a sphere, which has one point and no planes."""
    is_tool: bool = False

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


OwnedCollider = tuple[Collider, float, int]
"""A collider with its friction, and the index of the link that its contacts name."""


def with_tool(
    bearers: Sequence[OwnedCollider], tool: SoilTool, edge: Pose, owner: int
) -> list[OwnedCollider]:
    """Return a link's colliders, with those that make up a tool reduced to the tool's underside.

    Soil in a bucket, before a blade or beside their cut must not hold them up.
    """
    length = 2 * max(tool.height, math.sqrt(tool.capacity / tool.width))
    friction = math.tan(tool.friction_angle)
    others, underside = [], []
    for bearer in bearers:
        collider = bearer[0]
        local = edge.inverse().transform(collider.points)
        (x, y, z), apart = local.T, np.hypot(local[:, 0], local[:, 2])
        is_kept = (apart > EDGE_CLEARANCE) & (x < 0) & ((z < CELL) | (x < -tool.height))
        if collider.radius or apart.max() > length or abs(y).max() > 0.6 * tool.width + CELL:
            others.append(bearer)
        elif is_kept.any():
            underside.append((local[is_kept] * (1, 0.5, 1), collider.areas[is_kept]))
    if not underside:  # The plate itself then bears, a little way behind the edge.
        areas = abs(edge.rotation) @ (CELL, 0, EDGE_CLEARANCE) * tool.width / 2
        local = np.array([(-EDGE_CLEARANCE, side * tool.width / 4, 0) for side in (-1, 1)])
        underside.append((local, np.tile(areas, (2, 1))))
    own = (
        Collider(edge.transform(local), areas, np.zeros((0, 4)), is_tool=True)
        for local, areas in underside
    )
    return [*others, *((one, friction, owner) for one in own)]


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

"""Converting a description's colliders to the convex shapes that the engines simulate."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from moonyard.assets.geometry.collision import hull
from moonyard.pose import Pose
from moonyard.robots.description.report import Report
from moonyard.robots.meshes import convex_pieces
from moonyard.robots.model import IDENTITY, Model, Shape

HULL_VERTICES = 40
"""The number of a mesh's outermost vertices that its hull keeps, besides the six extreme ones."""
HUGE, LIGHT = 10.0, 200.0
"""The width in m that is implausible for a link of less than this many kg."""
MIN_THICKNESS = 1e-3
"""The thickness that a flat mesh is given, in m."""


def with_convex_colliders(model: Model, decomposed: Collection[str], report: Report) -> Model:
    """Replace each mesh collider with its convex hull, or in `decomposed` links with pieces."""
    links = []
    for link in model.links:
        with report.collecting():
            split = link.name in decomposed
            shapes = (part for shape in link.collisions for part in _convex(shape, split))
            links.append(replace(link, collisions=tuple(shapes)))
    report.change(
        "these links are far too large for their mass, so their colliders may be in millimetres",
        (link.name for link in links if link.mass < LIGHT and any(map(_is_huge, link.collisions))),
    )
    meshed = (k.name for k in model.links if any(one.kind == "mesh" for one in k.collisions))
    report.change(
        "mesh colliders became convex hulls, which fill any hollow unless the link is listed "
        "under `decompose`",
        (name for name in meshed if name not in decomposed),
    )
    return model.with_links(links)


def _is_huge(shape: Shape) -> bool:
    return bool(np.median(np.ptp(shape.outline(), axis=0)) > HUGE)


def _convex(shape: Shape, split: bool) -> list[Shape]:
    if shape.kind != "mesh":
        return [shape]
    if not split:
        return [convex_hull(shape.outline(), shape)]
    pieces = convex_pieces(Path(shape.file))
    return [convex_hull(shape.pose.transform(piece * shape.size), shape) for piece in pieces]


def convex_hull(points: np.ndarray, like: Shape) -> Shape:
    """Return a simplified hull of points in a link's frame, with the surface of another shape."""
    centred = points - points.mean(axis=0)
    for direction in np.linalg.eigh(centred.T @ centred)[1].T:
        if np.ptp(centred @ direction) < MIN_THICKNESS / 100:
            shift = direction * MIN_THICKNESS / 2
            points = np.concatenate([points - shift, points + shift])
    extremes = points[np.append(points.argmin(axis=0), points.argmax(axis=0))]
    corners = hull(np.concatenate([hull(points, HULL_VERTICES).vertices, extremes])).vertices
    return replace(
        like,
        kind="hull",
        size=(),
        pose=IDENTITY,
        file="",
        points=tuple(map(tuple, corners.tolist())),
        source=like if like.kind == "mesh" else None,
    )


def bounding_box(shape: Shape) -> Shape:
    """Return the box around a shape, along its link's axes."""
    points = shape.outline()
    low, high = points.min(axis=0), points.max(axis=0)
    sides = tuple(np.maximum(high - low, MIN_THICKNESS).tolist())
    return Shape("box", sides, Pose((low + high) / 2), slippery=shape.slippery)


def simple_shapes(shape: Shape) -> list[Shape]:
    """Return a capsule, an ellipsoid or a cone as shapes that every engine has."""
    kind: str = shape.kind
    if kind == "capsule":
        radius, length = shape.size
        ends = (shape.pose @ Pose((0, 0, z * length)) for z in (-0.5, 0.5))
        caps = (replace(shape, kind="sphere", size=(radius,), pose=end) for end in ends)
        return [replace(shape, kind="cylinder"), *caps]
    if kind == "ellipsoid":
        points = Shape("sphere", (1.0,)).outline() * shape.size
    elif kind == "cone":
        points = Shape("cylinder", shape.size).outline()
        points[points[:, 2] > 0, :2] = 0
    else:
        return [shape]
    return [convex_hull(shape.pose.transform(points), shape)]

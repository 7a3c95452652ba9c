"""Spherical feet for a body that would otherwise stand on a flat face.

Both engines find one contact for each ground triangle under a flat face, and that contact jumps
between the face's corners. A light body then never stops rocking. A sphere's contact is stable.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from moonyard.pose import Pose
from moonyard.robots.model import Model, Shape

SOLE = 0.01
"""The height above the body's lowest point, in m, within which a point supports the body."""
RECESS = 0.005
"""The distance, in m, by which flat faces are inset to keep them out of the contact margin."""
MAX_RADIUS = 0.01


@lru_cache(16)
def with_feet(model: Model) -> Model:
    """Return the model with a sphere in each corner on which it stands when it is level."""
    poses = model.link_poses()
    heights = {
        link.name: [poses[link.name].transform(one.outline())[:, 2] for one in link.collisions]
        for link in model.links
    }
    lowest = min((z.min() for shapes in heights.values() for z in shapes), default=0)
    links = []
    for link in model.links:
        pairs = zip(link.collisions, heights[link.name], strict=True)
        shapes = (part for shape, z in pairs for part in _footed(shape, z < lowest + SOLE))
        links.append(replace(link, collisions=tuple(shapes)))
    return replace(model, links=tuple(links))


def _footed(shape: Shape, carrying: np.ndarray) -> list[Shape]:
    """Return the shape inset, with a sphere at each outline point that `carrying` marks."""
    if shape.kind == "sphere" or shape.touches != "all" or shape.precise or not carrying.any():
        return [shape]
    if shape.kind == "hull":
        return _footed_hull(shape, carrying)
    # A cylinder's first size is a radius, which is already half of its width.
    halves = np.multiply(shape.size, (1, 0.5) if shape.kind == "cylinder" else 0.5)
    radius = min(MAX_RADIUS, float(halves.min()))

    def inset(depth: float) -> Shape:
        return replace(shape, size=tuple(shape.size * (1 - depth / halves)))

    centres = np.unique(inset(radius).outline()[carrying].round(6), axis=0)
    feet = (Shape("sphere", (radius,), Pose(at), slippery=shape.slippery) for at in centres)
    return [inset(min(RECESS, radius / 2)), *feet]


def _footed_hull(shape: Shape, carrying: np.ndarray) -> list[Shape]:
    """Return a hull shrunk towards its centre, with a sphere in some of the marked corners."""
    points = shape.outline()
    inwards = points.mean(axis=0) - points
    depths = np.linalg.norm(inwards, axis=1, keepdims=True)
    radius = min(MAX_RADIUS, float(np.ptp(points, axis=0).min()) / 2)
    low, high = points.min(axis=0) + radius, points.max(axis=0) - radius
    corners = points[carrying].clip(low, high)
    outermost = np.unique((corners @ (np.indices((2, 2, 2)).reshape(3, -1) - 0.5)).argmax(axis=0))
    centres = np.unique(corners[outermost].round(6), axis=0)
    feet = (Shape("sphere", (radius,), Pose(at), slippery=shape.slippery) for at in centres)
    shrunk = points + inwards * np.minimum(2 * RECESS / depths, 0.2)
    return [replace(shape, points=tuple(map(tuple, shrunk.tolist()))), *feet]

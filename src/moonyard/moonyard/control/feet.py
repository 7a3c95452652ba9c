"""Spherical feet for a body that would otherwise stand on a box or a cylinder.

Both engines find one contact for each ground triangle under a flat face, and that contact jumps
between the face's corners. A light body then never stops rocking. A sphere's contact is stable.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from moonyard.robots.model import Model, Shape
from moonyard.state import Pose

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
    if shape.kind == "sphere" or not carrying.any():
        return [shape]
    # A cylinder's first size is a radius, which is already half of its width.
    halves = np.multiply(shape.size, (1, 0.5) if shape.kind == "cylinder" else 0.5)
    radius = min(MAX_RADIUS, float(halves.min()))

    def inset(depth: float) -> Shape:
        return replace(shape, size=tuple(shape.size * (1 - depth / halves)))

    centres = np.unique(inset(radius).outline()[carrying].round(6), axis=0)
    feet = (Shape("sphere", (radius,), Pose(at), slippery=shape.slippery) for at in centres)
    return [inset(min(RECESS, radius / 2)), *feet]

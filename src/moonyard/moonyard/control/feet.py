"""Spheres for a body to stand on, where it would stand on a box or a cylinder.

Both engines find one contact for each triangle of the ground under a flat face, and it jumps
between the face's corners. A light body then rocks without end. A sphere's contact stays put.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from moonyard.robots.model import Model, Shape
from moonyard.state import Pose

SOLE = 0.01
"""A point carries the body if it is within this many metres of the body's lowest."""
RECESS = 0.005
"""Metres by which the flat faces are set back, which keeps them out of the contact margin."""
MAX_RADIUS = 0.01


@lru_cache(16)
def with_feet(model: Model) -> Model:
    """The same model, with spheres in the corners on which it stands when it is level."""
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
    """`carrying` marks points of the shape's outline. Each sphere touches the faces at one."""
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

"""How far a body may reach, which decides the ground and the rocks that an engine needs."""

import math

import numpy as np

from moonyard.robots.model import Body, Shape


def reach(body: Body) -> float:
    """Return the radius of a sphere about the base frame that bounds the body in any posture."""
    distances = {body.model.links[0].name: 0.0}
    for joint in body.model.descent(body.model.links[0].name):
        slide = max(map(abs, joint.limits)) if joint.kind == "prismatic" else 0
        distances[joint.child] = (
            distances[joint.parent] + math.hypot(*joint.origin.position) + slide
        )
    shapes = ((link.name, shape) for link in body.model.links for shape in link.collisions)
    return max(
        (
            distances[link] + math.hypot(*shape.pose.position) + _radius(shape)
            for link, shape in shapes
        ),
        default=0,
    )


def _radius(shape: Shape) -> float:
    """Return the radius of a sphere about a shape's own origin that holds it."""
    if shape.kind == "hull":
        return float(np.linalg.norm(shape.points, axis=1).max())
    if shape.kind == "box":
        return math.hypot(*shape.size) / 2
    return math.hypot(shape.size[0], shape.size[1] / 2 if shape.kind == "cylinder" else 0)

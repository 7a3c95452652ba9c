"""Finding and measuring a model's wheels, and the colliders that stand for them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from moonyard.pose import Pose, cross
from moonyard.robots.model import Joint, Link, Model, Shape
from moonyard.robots.parts.drive_kinematics import Wheel

REACHES_GROUND = 0.5
"""An undriven wheel is one that comes within this fraction of a wheel's radius of the ground."""


def measure_wheel(link: Link, axle: Joint) -> Wheel:
    """Return the smallest cylinder about a joint's axis that holds its link's colliders."""
    points = np.concatenate([shape.outline() for shape in link.collisions])
    along = points @ axle.axis
    radius = np.linalg.norm(points - np.outer(along, axle.axis), axis=1).max()
    centre = np.round(np.multiply(axle.axis, (along.min() + along.max()) / 2), 6)
    is_ball = [shape.kind for shape in link.collisions] == ["sphere"]
    return Wheel(
        round(float(radius), 6), None if is_ball else round(float(np.ptp(along)), 6), centre
    )


def find_wheels(model: Model, driven: Collection[str], radius: float | None) -> dict[str, Wheel]:
    """Return the driven wheels, and any others that roll on the ground, by their joints' names.

    A `radius` replaces that of the driven wheels.

    Raises:
        ValueError: If a driven wheel has neither a collider nor a given radius.
    """
    wheels, poses = {}, model.link_poses()
    for axle in model.joints:
        link, own_radius = model.link(axle.child), radius if axle.name in driven else None
        lies_flat = abs((poses[link.name].rotation @ axle.axis)[2]) < 0.3
        if link.collisions and (axle.name in driven or (axle.kind == "continuous" and lies_flat)):
            wheel = measure_wheel(link, axle)
            wheels[axle.name] = wheel._replace(radius=own_radius or wheel.radius)
        elif own_radius:
            wheels[axle.name] = Wheel(own_radius, None, np.zeros(3))
        elif axle.name in driven:
            raise ValueError(
                f"wheel '{link.name}' has no collider and would fall through the ground. "
                "Add one, or set drive.wheel_radius."
            )
    bottoms = {
        name: poses[model.joint(name).child].transform(wheel.centre)[2] - wheel.radius
        for name, wheel in wheels.items()
    }
    highest = max(bottoms[name] + REACHES_GROUND * wheels[name].radius for name in driven)
    return {name: wheel for name, wheel in wheels.items() if bottoms[name] < highest}


def ball(wheel: Wheel, slippery: bool) -> Shape:
    return Shape("sphere", (wheel.radius,), Pose(wheel.centre), slippery=slippery)


def tread(wheel: Wheel, axle: Joint, slippery: bool) -> Shape:
    """Return a wheel as one cylinder, or as a sphere if it has no width."""
    if wheel.width is None:
        return ball(wheel, slippery)
    axis = np.multiply(axle.axis, np.copysign(1, axle.axis[2]))
    quaternion = np.append(cross((0, 0, 1), axis), 1 + axis[2])
    pose = Pose(wheel.centre, tuple((quaternion / np.linalg.norm(quaternion)).tolist()))
    return Shape("cylinder", (wheel.radius, wheel.width), pose, slippery=slippery)


def simulated(link: Link, wheel: Wheel, axle: Joint) -> Link:
    """Return a wheel's link with a sphere for the ground, and its cylinder for everything else.

    On a heightmap, a braked cylinder creeps in both engines, whereas a sphere holds still.
    """
    if wheel.width is None:
        return link
    slippery = link.collisions[0].slippery
    sphere, cylinder = ball(wheel, slippery), tread(wheel, axle, slippery)
    both = replace(sphere, touches="ground"), replace(cylinder, touches="objects")
    return replace(link, collisions=both)

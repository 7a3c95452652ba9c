"""What a point on a robot has in view: a disc in the sky, or a point above distant ground."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.pose import Vector
from moonyard.rendering.raycast import GROUND, trace
from moonyard.robots import Model
from moonyard.runtime.compiled import compiled
from moonyard.state import BodyState, PropStates
from moonyard.terrain.horizon import skyline
from moonyard.world import World
from moonyard.world.far_field import body_radius, horizon_of, share_in_view
from moonyard.world.world import Region

NEARBY = 24.0
"""The distance, in m, within which rocks, props and other robots hide the sky."""


def sky_share(
    world: World,
    eye: np.ndarray,
    direction: Vector,
    radius: float,
    robots: Sequence[tuple[Model, BodyState]],
    props: PropStates,
) -> float:
    """Return the share of a disc in the sky that is in view. Its `radius` is in radians.

    The ground may hide a part of it. An object hides all of it or none.
    """
    if not (share := share_in_view(world, eye, direction, radius)):
        return 0.0
    ray, rocks = np.array([direction], float), world.rocks_near(eye[0], eye[1], NEARBY)
    # Casting a ray costs as much as a whole control step, and most rays pass no rock.
    if robots or world.props or _passes_a_rock(rocks, eye, ray[0]):
        _, hit_ids = trace(world, eye[None], ray, NEARBY, robots, props)
        if hit_ids[0] > GROUND:
            return 0.0
    return share


def clears_halfway(world: World, around: Region, eye: Vector, target: Vector) -> bool:
    """Return whether a line clears the ground from `eye`, which is in `around`, to its middle.

    The ground is coarser further from a region, so a line is checked from both of its ends.
    """
    dx, dy, rise = (float(b - a) for a, b in zip(eye, target, strict=True))
    if not world.settings.terrain.surface or (length := math.hypot(dx, dy)) < 1e-6:
        return True
    x, y, z = float(eye[0] - around.x), float(eye[1] - around.y), float(eye[2])
    if max(abs(x + dx), abs(y + dy)) > around.world.size / 2:  # The surroundings curve away.
        rise -= ((x + dx) ** 2 + (y + dy) ** 2) / (2 * body_radius(world.settings))
    horizon, slope = horizon_of(around.world), rise / length
    return bool(skyline(horizon, x, y, z, dx, dy, 0.0, length / 2, slope)[0] <= slope)


@compiled
def _passes_a_rock(rocks: np.ndarray, eye: np.ndarray, ray: np.ndarray) -> bool:
    """Return whether a ray passes through the upright cylinder around any rock."""
    flat = max(math.hypot(ray[0], ray[1]), 1e-9)
    for rock in rocks:
        x, y, reach = rock["x"] - eye[0], rock["y"] - eye[1], rock["diameter"]
        along, across = (x * ray[0] + y * ray[1]) / flat, (x * ray[1] - y * ray[0]) / flat
        if abs(across) < reach and -reach < along < NEARBY:
            nearest = max(along - math.copysign(reach, ray[2]), 0.0)
            if eye[2] + nearest * ray[2] / flat < rock["top"]:
                return True
    return False

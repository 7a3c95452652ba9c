"""Placement of Push's crate, robot and landmarks."""

import math
from typing import NamedTuple

import numpy as np

from moonyard.errors import DrawError
from moonyard.tasks.built_in.push.landmarks import REACH
from moonyard.tasks.ground.sites import SiteCriteria
from moonyard.world import World

SEARCHES = (8.0, 40), (12.0, 200), (16.0, 800)
"""The searches to try in order, each as a maximum slope in degrees and a number of attempts."""
BUMP = 0.02
"""The height of the tallest rock that a crate can slide over, in metres."""
CRATE_SITE = SiteCriteria(0.18, 12.0, math.inf)
"""The limits on the ground under the crate. On a steeper patch it could slide by itself."""
LANE = 0.7
"""Half the width of the clear lane to each landmark, in metres."""
BEARINGS = 72
LEAST_ANGLE = math.radians(50)
"""The minimum angle between two landmarks, seen from the crate."""


class Depot(NamedTuple):
    """The x and y positions of the crate, the robot and the landmarks."""

    crate: np.ndarray
    robot: np.ndarray
    landmarks: np.ndarray


def lay_out(
    world: World,
    robot_radius: float,
    count: int,
    distances: tuple[float, float],
    rng: np.random.Generator,
) -> Depot:
    """Sample a layout with room around the crate, and a clear, level lane to every landmark."""
    margin = world.central.size / 2 - distances[1] - REACH
    for slope, attempts in SEARCHES if margin > 0 else ():
        apron = SiteCriteria(0.5 + 2.5 * robot_radius, slope, math.inf)
        for _ in range(attempts):
            if (centre := apron.find(world, rng, within=margin)) is None:
                break
            depot = _around(world, centre[:2], apron, count, distances, rng)
            if depot and _has_room(world, depot, robot_radius + 0.1, slope):
                return depot
    raise DrawError(
        f"seed {world.seed}: there is no level, open place with clear lanes to {count} landmarks up "
        f"to {distances[1]:g} m away. Raise terrain.size, thin out terrain.rocks or terrain.craters, "
        "or lower task.landmarks."
    )


def _around(
    world: World,
    crate: np.ndarray,
    apron: SiteCriteria,
    count: int,
    distances: tuple[float, float],
    rng: np.random.Generator,
) -> Depot | None:
    """Sample a layout around the crate's position, or return None if the ground is unsuitable."""
    radius, slope, _ = apron
    if CRATE_SITE.steep(world, crate[None])[0]:
        return None
    turns = rng.uniform(0, math.tau) + np.arange(BEARINGS) * math.tau / BEARINGS
    ways = np.column_stack([np.cos(turns), np.sin(turns)])
    if not _clear(world, crate + 0.5 * radius * ways[::6], 0.5 * radius, slope).all():
        return None
    lengths = rng.uniform(*distances, BEARINGS)
    steps = np.linspace(radius, lengths - REACH, 2 + int(distances[1] / LANE)).T
    lanes = _clear(world, crate + steps[..., None] * ways[:, None], LANE, slope).all(axis=1)
    ends = crate + lengths[:, None] * ways
    lanes &= _clear(world, ends, REACH, 2 * slope, bump=0.3)
    chosen: list[int] = []
    for k in rng.permutation(np.flatnonzero(lanes)).tolist():
        if all(ways[k] @ ways[other] < math.cos(LEAST_ANGLE) + 1e-9 for other in chosen):
            chosen.append(k)
    if len(chosen) < count:
        return None
    start = crate + rng.uniform(0.6, 1) * radius * ways[rng.integers(BEARINGS)]
    return Depot(crate, start, ends[chosen[:count]])


def _has_room(world: World, depot: Depot, radius: float, slope: float) -> bool:
    """Return whether the robot starts inside the world, and clear of rocks and landmarks."""
    inside = abs(depot.robot).max() + radius < world.size / 2
    apart = np.hypot(*(depot.landmarks - depot.robot).T).min() > radius + REACH
    return bool(inside and apart and _clear(world, depot.robot, radius, slope))


def _clear(
    world: World, places: np.ndarray, radius: float, slope: float, bump: float = BUMP
) -> np.ndarray:
    """Return whether each disc around `places` (..., 2) is level and free of rocks and props."""
    flat = places.reshape(-1, 2)
    rocky = SiteCriteria(radius, slope, bump).rocky(world, flat)
    steep = SiteCriteria(radius / 2, slope, bump).steep(world, flat)
    return ~(rocky | steep).reshape(places.shape[:-1])

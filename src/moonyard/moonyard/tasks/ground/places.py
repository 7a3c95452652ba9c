"""Sampling of safe start poses and reachable goals for a rover."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from moonyard.errors import DrawError
from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.tasks.ground.stability import steady_start
from moonyard.world import World

START_CLEARANCE = 0.25
"""The minimum clearance around a start or a goal, in metres."""
MAX_DETOUR = 1.5
"""The shortest safe path is at most this many times the straight line."""
STEADY_ATTEMPTS = 10
"""The number of starts to try when looking for a stable one. If none is, the best is used."""

Found = TypeVar("Found")


def with_soil_fallback(world: World, find: Callable[[bool], Found]) -> Found:
    """Call `find` to heed the soil's slope limit, and again not to if it raises DrawError.

    So a rover can start in a world that is too steep for its soil everywhere, such as a test slope.
    """
    try:
        return find(True)
    except DrawError:
        if not world.settings.has_soil:
            raise
    found = find(False)
    warnings.warn(
        "soil: a world has no route within the slopes that its soil allows. The wheels may dig in.",
        stacklevel=1,
    )
    return found


def safe_cells(
    world: World, robot: Robot, hazards: HazardMap, taken: Sequence[Vector]
) -> np.ndarray:
    """Return a mask [iy, ix] of the cells clear of hazards, props and `taken` positions."""
    safe = hazards.clearance > START_CLEARANCE
    for x, y, _ in taken:
        safe &= np.hypot(hazards.x - x, hazards.y[:, None] - y) > 2 * robot.radius + 1
    for x, y, diameter in outlines(world)[["x", "y", "diameter"]].tolist():
        safe &= np.hypot(hazards.x - x, hazards.y[:, None] - y) > robot.radius + diameter / 2
    return safe


def reachable_cells(
    hazards: HazardMap, safe: np.ndarray, source: tuple[int, int], distances: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `safe` cells (k, 2) that a short, safe path connects to `source`.

    Their straight-line distance from `source` lies within `distances`. The second result is the
    length of the shortest safe path to every cell, in metres.
    """
    iy, ix = source
    path = hazards.distances(source)
    line = np.hypot(hazards.x - hazards.x[ix], hazards.y[:, None] - hazards.y[iy])
    in_range = (distances[0] <= line) & (line <= distances[1])
    return np.argwhere(safe & in_range & (path <= MAX_DETOUR * line)), path


def safe_pose(
    world: World, robot: Robot, rng: np.random.Generator, taken: Sequence[Vector], heeds_soil: bool
) -> Pose:
    hazards = HazardMap.survey(world, robot, heeds_soil=heeds_soil)
    return safe_pose_on(hazards, world, robot, rng, taken)


def safe_pose_on(
    hazards: HazardMap,
    world: World,
    robot: Robot,
    rng: np.random.Generator,
    taken: Sequence[Vector],
) -> Pose:
    cells, tried = np.argwhere(safe_cells(world, robot, hazards, taken)), []
    if not len(cells):
        raise DrawError(
            f"seed {world.seed}: there is no safe place for a robot {2 * robot.radius:.3g} m across. "
            "Raise terrain.size, or thin out terrain.rocks or terrain.craters."
        )
    for iy, ix in rng.choice(cells, STEADY_ATTEMPTS):
        heading = rng.uniform(-math.pi, math.pi)
        tried.append(steady_start(world, robot, hazards.x[ix], hazards.y[iy], heading))
        if not tried[-1][1]:
            break
    return min(tried, key=lambda pair: pair[1])[0]


def reachable_point(
    world: World,
    robot: Robot,
    rng: np.random.Generator,
    start: Pose,
    distances: tuple[float, float],
    heeds_soil: bool,
) -> np.ndarray:
    size = min(world.size, 2 * (MAX_DETOUR * distances[1] + robot.radius))
    centre = np.clip(start.position[:2], (size - world.size) / 2, (world.size - size) / 2)
    hazards = HazardMap.survey(world, robot, centre, size, heeds_soil)
    # The search begins at the middle of a cell, so the distances are checked from the start itself.
    line = np.hypot(hazards.x - start.position[0], hazards.y[:, None] - start.position[1])
    wanted = safe_cells(world, robot, hazards, ()) & (distances[0] <= line) & (line <= distances[1])
    cells, _ = reachable_cells(hazards, wanted, hazards.index(start.position), (0, math.inf))
    if not len(cells):
        raise DrawError(
            f"seed {world.seed}: no safe point {distances[0]:g}-{distances[1]:g} m away can be reached "
            "from the start. Start at a safe_pose, or raise terrain.size."
        )
    iy, ix = rng.choice(cells)
    return np.array([hazards.x[ix], hazards.y[iy], world.height_at(hazards.x[ix], hazards.y[iy])])


def route_between(
    world: World, robot: Robot, start: Vector, goal: Vector, least_size: float = 0.0
) -> tuple[HazardMap, float | None]:
    """Return a map around two places, and the length of the shortest safe path, if there is one.

    The map heeds the soil's slope limit, unless that leaves no path.
    """
    ends = np.array([start[:2], goal[:2]])
    size = min(world.size, max(1.6 * math.dist(*ends) + 8 * robot.radius, least_size))
    centre = ends.mean(axis=0).clip((size - world.size) / 2, (world.size - size) / 2)
    for heeds_soil in True, False:
        hazards = HazardMap.survey(world, robot, centre, size, heeds_soil)
        length = float(hazards.distances(hazards.index(start))[hazards.index(goal)])
        if math.isfinite(length):
            return hazards, length
    return hazards, None

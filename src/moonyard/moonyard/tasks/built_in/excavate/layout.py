"""Finding open ground for Excavate's two zones, and a start from which they can be reached."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from moonyard.robots import Robot
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.sites import SiteCriteria
from moonyard.world import World

MAX_SLOPE = 6.0
"""The steepest mean slope of a zone, in degrees."""
MAX_DENT = 0.15
"""The deepest small crater that a zone may have, in metres."""
HAUL_CLEARANCE = 0.4
"""The room to spare beside the straight way from one zone to the other, in metres."""
CANDIDATES, HEADINGS = 256, 12


class Layout(NamedTuple):
    """Positions (2,) in the world frame, in metres."""

    dig: np.ndarray
    berm: np.ndarray
    entry: np.ndarray
    """The place before the dig zone, in line with both zones, at which a robot can turn."""


def layouts(
    world: World,
    robot: Robot,
    hazards: HazardMap,
    radii: tuple[float, float],
    haul: float,
    rng: np.random.Generator,
) -> Iterator[Layout]:
    """Yield random layouts of a dig zone and a berm zone, whose centres are `haul` metres apart."""
    dig_site, berm_site = (SiteCriteria(radius, MAX_SLOPE, MAX_DENT) for radius in radii)
    cells = rng.permutation(np.argwhere(hazards.clearance > 2 * HAUL_CLEARANCE))[:CANDIDATES]
    places = np.column_stack([hazards.x[cells[:, 1]], hazards.y[cells[:, 0]]])
    way = np.arange(-radii[0], haul - robot.radius / 2, hazards.cell)
    for dig in _open(world, dig_site, places):
        turns = rng.uniform(0, math.tau) + rng.permutation(HEADINGS) * math.tau / HEADINGS
        axes = np.column_stack([np.cos(turns), np.sin(turns)])
        for berm in _open(world, berm_site, dig + haul * axes):
            points = dig + way[:, None] * (berm - dig) / haul
            if min(hazards.clearance[hazards.index(one)] for one in points) > HAUL_CLEARANCE:
                yield Layout(dig, berm, points[0])
                break


def _open(world: World, site: SiteCriteria, places: np.ndarray) -> np.ndarray:
    """Return the places that are level, and have no rock of any size for a bucket to strike."""
    places = places[~site._replace(bump=0.0).rocky(world, places)]
    return places[site.hazards(world, places) == ""]

"""Finding open ground for Excavate's two zones, and a start from which they can be reached."""

import math
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from moonyard.errors import MoonyardError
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


def given_layout(
    world: World, dig: tuple[float, float], berm: tuple[float, float], radii: tuple[float, float]
) -> Layout:
    """Return the layout of two zones in the site's coordinates, and warn of one that is unsuitable."""
    places = []
    for key, point, radius in zip(("task.dig", "task.berm"), (dig, berm), radii, strict=True):
        places.append(place := np.array(world.place(point, key, radius)))
        if not len(_open(world, SiteCriteria(radius, MAX_SLOPE, MAX_DENT), place[None])):
            warnings.warn(
                f"{key}: the zone has a rock or a crater, or slopes by over {MAX_SLOPE:g}°. Move it, "
                "or clear it with terrain.remove.",
                stacklevel=1,
            )
    first, second = places
    if (haul := math.dist(first, second)) <= sum(radii):
        raise MoonyardError(
            f"task.berm: should be over {sum(radii):g} m from task.dig, not {haul:.2g} m."
        )
    return Layout(first, second, first - radii[0] * (second - first) / haul)


def _open(world: World, site: SiteCriteria, places: np.ndarray) -> np.ndarray:
    """Return the places that are level, and have no rock of any size for a bucket to strike."""
    places = places[~site._replace(bump=0.0).rocky(world, places)]
    return places[site.hazards(world, places) == ""]

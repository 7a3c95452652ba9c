"""The cost of driving through each place, and the least cost from there to the goal.

The costs are smooth and less cautious than the hazard map, so that the best way mostly follows from
what is near the robot. A policy can then learn from them, as rewards or from the expert's actions.
"""

import math

import numpy as np
from scipy import ndimage

from moonyard.pose import Vector
from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.tasks.ground.cost_to_go import best_bearing, cost_to_go
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.terrain.grid import height_of, interpolate_points
from moonyard.world import World

GENTLE, SLOPE_COST = 0.6, 20.0
"""The share of the slope limit from which a slope costs more, and the weight of that."""
DOUBTFUL, ROCK_COST = 0.7, 8.0
"""The share of the tallest crossable step from which a rock costs more, since no sensor could tell
it from one that is too tall. The weight is the cost of passing a tall rock with no room to spare."""
ROOM = 0.2
"""A rock costs nothing this far outside the robot's turning circle, in m."""
EDGE_COST = 30.0


class Plan:
    """Costs are in metres: crossing level, open ground costs its length."""

    def __init__(self, world: World, robot: Robot, hazards: HazardMap, goal: Vector) -> None:
        self._hazards, (x, y), radius = hazards, hazards.centre.tolist(), robot.radius
        steepness = (hazards.slope / hazards.slope_limit) ** 2
        steepness = ndimage.gaussian_filter(steepness, 0.6 * radius / hazards.cell, truncate=2.5)
        outside = np.maximum(abs(hazards.x), abs(hazards.y)[:, None]) - world.size / 2
        self._costs = 1 + SLOPE_COST * np.maximum(steepness - GENTLE**2, 0) ** 2
        self._costs += EDGE_COST * np.maximum(outside + radius + 2 * ROOM, 0)
        for things in world.rocks_near(x, y, hazards.width / 2 + radius + ROOM), outlines(world):
            _add_rocks(self._costs, hazards.x, hazards.y, things, robot.locomotion.max_step, radius)
        self._totals = hazards.cell * cost_to_go(self._costs, *hazards.index(goal))

    def costs_at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the cost per metre at the points in two flat arrays."""
        east, north = self._hazards.centre.tolist()
        return interpolate_points(self._costs, self._hazards.width, x - east, y - north)

    def at(self, position: Vector) -> tuple[float, float]:
        """Return the least cost from a place to the goal, and the cost per metre there."""
        return _at(self._totals, self._costs, self._hazards.width, *self._local(position))

    def bearing(self, position: Vector, length: float, facing: float, turn_cost: float) -> float:
        """Return the best direction for the next `length` metres, as `best_bearing` finds it."""
        grids = self._totals, self._costs, self._hazards.width
        return best_bearing(*grids, *self._local(position), length, facing, turn_cost)

    def _local(self, position: Vector) -> tuple[float, float]:
        east, north = self._hazards.centre.tolist()
        return float(position[0]) - east, float(position[1]) - north


@compiled
def _at(
    totals: np.ndarray, costs: np.ndarray, width: float, x: float, y: float
) -> tuple[float, float]:
    return height_of(totals, width, x, y), height_of(costs, width, x, y)


@compiled
def _add_rocks(
    costs: np.ndarray, x: np.ndarray, y: np.ndarray, rocks: np.ndarray, step: float, radius: float
) -> None:
    for rock in rocks:
        doubt = min((rock.exposed / step - DOUBTFUL) / (1 - DOUBTFUL), 1.0)
        far = radius + ROOM + rock.diameter / 2
        if doubt > 0:
            for iy in range(np.searchsorted(y, rock.y - far), np.searchsorted(y, rock.y + far)):
                for ix in range(np.searchsorted(x, rock.x - far), np.searchsorted(x, rock.x + far)):
                    inside = (far - math.hypot(x[ix] - rock.x, y[iy] - rock.y)) / (1.5 * ROOM)
                    costs[iy, ix] += ROCK_COST * (doubt * min(max(inside, 0), 2)) ** 2

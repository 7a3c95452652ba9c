"""A rover's traversability map, and shortest paths through it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from moonyard.robots import Robot
from moonyard.soil.traction import slope_limits
from moonyard.state import Vector
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.world import World

MAX_CELLS = 1024
"""The most cells along a side. The cells of a larger map grow."""
MARGIN = 0.1
"""The margin between the robot's turning circle and a rock, in metres."""
MAX_CLEARANCE = 1.5
"""Clearance is not measured beyond this many metres."""
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))


class Obstacles:
    """The rocks that are too tall for a robot to drive over."""

    def __init__(self, world: World, robot: Robot) -> None:
        self._world, self._robot = world, robot
        self._rocks = self._tall = world.ground.rocks[:0]

    def near(self, position: Vector) -> np.ndarray:
        """Return at least those that the robot could touch at a position."""
        rocks = self._world.rocks_near(position[0], position[1], self._robot.radius)
        if rocks is not self._rocks:
            self._rocks, self._tall = rocks, rocks[rocks["exposed"] > self._robot.drive.max_step]
        return self._tall


def obstacle_circles(
    world: World, robot: Robot, centre: Vector, reach: float
) -> list[tuple[float, float, float]]:
    """Return the x, y and diameter of each rock and prop that is too tall to cross at the start.

    It includes at least those within `reach` of `centre`.
    """
    every = world.rocks_near(centre[0], centre[1], reach), outlines(world)
    both = (rows[rows["exposed"] > robot.drive.max_step] for rows in every)
    return [row for rows in both for row in rows[["x", "y", "diameter"]].tolist()]


@dataclass(frozen=True, eq=False)
class HazardMap:
    """A grid over a square region. Its arrays are indexed [iy, ix], at cell centres `x` and `y`."""

    x: np.ndarray
    y: np.ndarray
    slope: np.ndarray
    """The slope in degrees, measured over two cells."""
    slope_limit: np.ndarray | float
    """The steepest slope that the rover and the soil allow, in degrees."""
    clearance: np.ndarray
    """The clearance of a robot centred on each cell, in metres. It is negative in a hazard."""
    occupied: np.ndarray
    """The cells that are too steep or too tall, for a planner that does its own inflation."""
    too_tall: np.ndarray
    """The cells of rocks and props that are too tall to cross."""

    @classmethod
    def survey(
        cls,
        world: World,
        robot: Robot,
        centre: Vector = (0, 0),
        size: float | None = None,
        heeds_soil: bool = True,
    ) -> "HazardMap":
        """Build the map of a square `size` metres wide around `centre`.

        By default it covers the whole world, or the middle of a streamed one.
        """
        size = size or world.central.size
        count = min(max(round(size / robot.drive.limits.cell), 2), MAX_CELLS)
        cell = size / count
        x, y = (middle + (np.arange(count) + 0.5) * cell - size / 2 for middle in centre)
        slope = np.degrees(np.arctan(np.hypot(*np.gradient(world.height_at(x, y[:, None]), cell))))

        reach = robot.radius + MARGIN
        clearance = np.minimum(
            world.size / 2 - np.maximum(abs(x), abs(y)[:, None]) - reach, MAX_CLEARANCE
        )
        limit = (
            slope_limits(world, robot, x, y[:, None]) if heeds_soil else robot.drive.limits.slope
        )
        steep = slope > limit
        too_tall = np.zeros_like(steep)
        if steep.any():
            # The body may overhang steep ground; it is the wheels that must stay off it.
            to_steep = ndimage.distance_transform_edt(~steep, sampling=cell)
            clearance = np.minimum(clearance, to_steep - np.abs(robot.drive.centres[:, 1]).max())
        for rx, ry, diameter in obstacle_circles(
            world, robot, centre, size / 2 + reach + MAX_CLEARANCE
        ):
            keep_out = diameter / 2 + reach
            window = np.array([-1, 1]) * (keep_out + MAX_CLEARANCE)
            columns, rows = slice(*x.searchsorted(rx + window)), slice(*y.searchsorted(ry + window))
            gap = np.hypot(x[columns] - rx, y[rows, None] - ry) - keep_out
            np.minimum(clearance[rows, columns], gap, out=clearance[rows, columns])
            too_tall[rows, columns] |= gap + reach < cell / math.sqrt(2)
        return cls(x, y, slope, limit, clearance, steep | too_tall, too_tall)

    @property
    def cell(self) -> float:
        return float(self.x[1] - self.x[0])

    @property
    def free(self) -> np.ndarray:
        return self.clearance > 0

    def index(self, position: Vector) -> tuple[int, int]:
        """Return the index (iy, ix) of the cell nearest to a position."""
        return int(abs(self.y - position[1]).argmin()), int(abs(self.x - position[0]).argmin())

    def search(self, source: tuple[int, int], cost: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Run Dijkstra's search from `source`, given each cell's `cost` per metre.

        A cell with infinite cost is impassable. Returns each cell's total cost, and the flat index
        of its next cell towards `source`.
        """
        count = len(self.x)
        index, cost = np.arange(count * count).reshape(count, count), cost.ravel()
        edges = []
        for dy, dx in NEIGHBOURS:
            first = index[: count - dy, max(-dx, 0) : count - max(dx, 0)].ravel()
            second = first + dy * count + dx
            weights = (cost[first] + cost[second]) * (self.cell * math.hypot(dy, dx) / 2)
            passable = np.isfinite(weights)
            edges.append((weights[passable], first[passable], second[passable]))
        weights, first, second = map(np.concatenate, zip(*edges, strict=True))
        graph = sparse.csr_matrix((weights, (first, second)), shape=(cost.size, cost.size))
        total, towards = dijkstra(graph, False, index[source], return_predecessors=True)
        return total.reshape(count, count), towards

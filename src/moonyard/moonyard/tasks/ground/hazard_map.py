"""A rover's traversability map, and shortest paths through it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from moonyard.pose import Vector
from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.soil.traction import slope_limits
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
            self._rocks, self._tall = (
                rocks,
                rocks[rocks["exposed"] > self._robot.locomotion.max_step],
            )
        return self._tall


def obstacle_circles(
    world: World, robot: Robot, centre: Vector, reach: float
) -> list[tuple[float, float, float]]:
    """Return the x, y and diameter of each rock and prop that is too tall to cross at the start.

    It includes at least those within `reach` of `centre`.
    """
    every = world.rocks_near(centre[0], centre[1], reach), outlines(world)
    both = (rows[rows["exposed"] > robot.locomotion.max_step] for rows in every)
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
        count = min(max(round(size / robot.locomotion.limits.cell), 2), MAX_CELLS)
        cell = size / count
        x, y = (middle + (np.arange(count) + 0.5) * cell - size / 2 for middle in centre)
        north, east = np.gradient(world.height_at(x, y[:, None]), cell)
        slope = np.degrees(np.arctan(np.sqrt(north * north + east * east)))

        reach = robot.radius + MARGIN
        clearance = np.minimum(
            world.size / 2 - np.maximum(abs(x), abs(y)[:, None]) - reach, MAX_CLEARANCE
        )
        limit = (
            slope_limits(world, robot, x, y[:, None])
            if heeds_soil
            else robot.locomotion.limits.slope
        )
        steep = slope > limit
        too_tall = np.zeros_like(steep)
        if steep.any():
            # The body may overhang steep ground; it is the wheels that must stay off it.
            track = float(np.abs(robot.locomotion.centres[:, 1]).max())
            _add_cells(clearance, steep, track, cell)
        circles = obstacle_circles(world, robot, centre, size / 2 + reach + MAX_CLEARANCE)
        _add_circles(clearance, too_tall, x, y, np.array(circles).reshape(-1, 3), reach, cell)
        return cls(x, y, slope, limit, clearance, steep | too_tall, too_tall)

    @property
    def cell(self) -> float:
        return float(self.x[1] - self.x[0])

    @cached_property
    def centre(self) -> np.ndarray:
        return np.array([self.x[0] + self.x[-1], self.y[0] + self.y[-1]]) / 2

    @cached_property
    def width(self) -> float:
        """The distance from the first cell's centre to the last one's, in metres."""
        return float(self.x[-1] - self.x[0])

    @property
    def free(self) -> np.ndarray:
        return self.clearance > 0

    def index(self, position: Vector) -> tuple[int, int]:
        """Return the index (iy, ix) of the cell nearest to a position."""
        return int(abs(self.y - position[1]).argmin()), int(abs(self.x - position[0]).argmin())

    def distances(self, source: tuple[int, int]) -> np.ndarray:
        """Return the length of the shortest path over free cells from `source` to each cell.

        It is what `search` gives for a cost of 1, in a tenth of the time.
        """
        iy, ix = source
        return _distances(self.free, int(iy), int(ix), self.cell)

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


@compiled
def _add_cells(clearance: np.ndarray, cells: np.ndarray, margin: float, cell: float) -> None:
    """Lower the clearance to each cell's distance from the nearest of `cells`, less a margin.

    This is a distance transform that stops at MAX_CLEARANCE, which makes it quicker than SciPy's.
    """
    count, far = len(cells), min(math.ceil((MAX_CLEARANCE + margin) / cell), len(cells))
    rows = np.where(cells, np.float32(0), np.float32(2 * count))  # the distance along each column
    for iy in range(1, count):
        for ix in range(count):
            rows[iy, ix] = min(rows[iy, ix], rows[iy - 1, ix] + 1)
    for iy in range(count - 2, -1, -1):
        for ix in range(count):
            rows[iy, ix] = min(rows[iy, ix], rows[iy + 1, ix] + 1)
    padded = np.full(count + 2 * far, np.float32(np.inf))
    for iy in range(count):
        padded[far : far + count], least = rows[iy] * rows[iy], rows[iy] * rows[iy]
        for shift in range(2 * far + 1):
            across, shifted = np.float32((shift - far) ** 2), padded[shift:]
            for ix in range(count):
                least[ix] = min(least[ix], shifted[ix] + across)
        for ix in range(count):
            clearance[iy, ix] = min(clearance[iy, ix], cell * math.sqrt(float(least[ix])) - margin)


@compiled
def _add_circles(
    clearance: np.ndarray,
    too_tall: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    circles: np.ndarray,
    reach: float,
    cell: float,
) -> None:
    """Lower the clearance around each circle (x, y, diameter), and mark the cells that it covers."""
    for east, north, diameter in circles:
        keep_out = diameter / 2 + reach
        far = keep_out + MAX_CLEARANCE
        for iy in range(np.searchsorted(y, north - far), np.searchsorted(y, north + far)):
            for ix in range(np.searchsorted(x, east - far), np.searchsorted(x, east + far)):
                gap = math.sqrt((x[ix] - east) ** 2 + (y[iy] - north) ** 2) - keep_out
                clearance[iy, ix] = min(clearance[iy, ix], gap)
                too_tall[iy, ix] |= gap + reach < cell / math.sqrt(2)


@compiled
def _distances(free: np.ndarray, iy: int, ix: int, cell: float) -> np.ndarray:
    """Run Dijkstra's search with a queue for each length of step, since each then stays sorted."""
    side = len(free) + 2
    padded = np.full((side, side), -1.0)  # No path improves on a blocked cell's -1.
    padded[1:-1, 1:-1] = np.where(free, np.inf, -1.0)
    totals, source = padded.ravel(), (iy + 1) * side + ix + 1
    steps = np.array([[1, -1, side, -side], [side + 1, side - 1, 1 - side, -1 - side]])
    lengths = cell, cell * math.sqrt(2)
    cells, keys = np.empty((2, side * side), np.int64), np.empty((2, side * side))
    heads, ends = np.zeros(2, np.int64), np.array([int(free[iy, ix]), 0])
    cells[0, 0], keys[0, 0], totals[source] = source, 0.0, 0.0
    while heads[0] < ends[0] or heads[1] < ends[1]:
        queue = int(heads[0] == ends[0])
        if not queue and heads[1] < ends[1]:
            queue = int(keys[1, heads[1]] < keys[0, heads[0]])
        at, total = cells[queue, heads[queue]], keys[queue, heads[queue]]
        heads[queue] += 1
        if total == totals[at]:
            for kind in range(2):
                further = total + lengths[kind]
                for way in range(4):
                    other = at + steps[kind, way]
                    if further < totals[other]:
                        cells[kind, ends[kind]], keys[kind, ends[kind]] = other, further
                        totals[other] = further
                        ends[kind] += 1
    return np.where(padded[1:-1, 1:-1] < 0, np.inf, padded[1:-1, 1:-1])

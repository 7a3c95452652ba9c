"""Routes over the coarse map, which are proven to be within a rover's slopes and energy."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from moonyard.errors import DrawError
from moonyard.robots import Robot
from moonyard.tasks.built_in.traverse.energy import EnergyModel, mapped_height
from moonyard.tasks.ground.coarse_map import SLOPE_SHARE, CoarseMap
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.places import safe_cells
from moonyard.world import World
from moonyard.world.far_field import share_in_view

RESERVE = 0.15
"""The share of the capacity that a route must always leave."""
STEEP_COST, SLOPE_COST, SHADOW_COST = 50.0, 2.0, 0.5
"""What a metre costs extra on ground that is too steep, at the slope limit, and in shadow."""
DIRECTNESS = 0.7, 0.95
"""A leg's straight line is drawn between these shares of the length that it should have."""
CLEARING = 12.0
"""The width of the square, in m, within which a drawn place is moved clear of small hazards."""

Cell = tuple[int, int]


class Leg(NamedTuple):
    """The cheapest ways to one waypoint, from every cell of the coarse map."""

    costs: np.ndarray
    towards: np.ndarray
    """For each cell, the flat index of the next one. It is negative at the waypoint."""

    def path(self, cell: Cell) -> np.ndarray:
        """Return the cells (k, 2) from one cell to the waypoint, with both ends."""
        cells = [cell[0] * len(self.costs) + cell[1]]
        while (following := self.towards[cells[-1]]) >= 0:
            cells.append(following)
        return np.transpose(np.divmod(cells, len(self.costs)))


class Route(NamedTuple):
    places: list[np.ndarray]
    """The position (3,) of the start, and then of each waypoint."""
    legs: list[Leg]
    cells: np.ndarray
    """Every cell (k, 2) along it."""
    length: float
    seconds: float
    """The estimated time for driving and charging."""


class Planner:
    def __init__(self, world: World, robot: Robot, coarse: CoarseMap, energy: EnergyModel) -> None:
        self._world, self._robot, self._map, self._energy = world, robot, coarse, energy
        hazards = coarse.hazards
        self._cost = 1 + SLOPE_COST * (hazards.slope / hazards.slope_limit) ** 2
        self._cost += STEEP_COST * hazards.occupied + SHADOW_COST * ~energy.well_lit(0.0)
        self._open = ndimage.binary_erosion(hazards.free, np.ones((3, 3)))
        self._patches = ndimage.label(hazards.free, np.ones((3, 3)))[0]

    def through(self, points: Sequence[tuple[float, float]]) -> Route:
        """Return the route from the first point through the others, or raise DrawError."""
        cells = [self._map.hazards.index(point) for point in points]
        route = self._validated(cells, [self._leg(cell) for cell in cells[1:]])
        places = [np.array([x, y, self._world.height_at(x, y)]) for x, y in points]
        start = self._clear_place(points[0])  # The rocks differ from seed to seed.
        is_moved = math.dist(start[:2], points[0]) > self._robot.drive.limits.cell
        return route._replace(places=[start if is_moved else places[0], *places[1:]])

    def draw(
        self, rng: np.random.Generator, count: int, length: float, limits: tuple[float, float]
    ) -> Route:
        """Draw a lit start and some waypoints, of which one is in shadow, or raise DrawError.

        The route is about `length` metres long, and within `limits`.
        """
        energy, coarse = self._energy, self._map
        dark_one = rng.integers(count)
        near, far = np.multiply(DIRECTNESS, length / count)
        dark = self._open & self._dark(0.0)
        if not dark.any():
            raise DrawError("no level ground is in shadow")
        to_dark = ndimage.distance_transform_edt(~dark, sampling=coarse.cell)
        starts = self._open & energy.well_lit(0.0) & (to_dark < (dark_one + 1) * near)
        cells, legs = [_any_of(starts, rng, "no level ground near a shadow is in sunlight")], []
        for index in range(count):
            lines = [
                np.hypot(coarse.x - coarse.x[ix], coarse.y[:, None] - coarse.y[iy])
                for iy, ix in cells
            ]
            wanted = self._open & (self._patches == self._patches[cells[0]])
            wanted &= (np.min(lines, axis=0) > near) & (lines[-1] < far)
            if index <= dark_one:
                wanted &= to_dark <= (dark_one - index) * near
            cells.append(_any_of(wanted, rng, "no place for a waypoint is in reach"))
            legs.append(self._leg(cells[-1]))
        route = self._validated(cells, legs)
        if not limits[0] <= route.length <= limits[1]:
            raise DrawError("the route is too short or too long")
        if not self._dark(route.seconds)[cells[1 + dark_one]]:
            raise DrawError("the shadow leaves its waypoint")
        places = [self._clear_place((coarse.x[ix], coarse.y[iy])) for iy, ix in cells]
        x, y, z = places[1 + dark_one]
        sky, eye = self._world.sky, (x, y, z + 2 * mapped_height(self._robot))
        if share_in_view(self._world, eye, sky.at(0.0, x, y).sun, sky.sun_radius):
            raise DrawError("a waypoint that the map has in shadow is in sunlight")
        return route._replace(places=places)

    def _dark(self, time: float) -> np.ndarray:
        dark: np.ndarray = ndimage.binary_erosion(self._energy.sunlight(time) == 0, np.ones((5, 5)))
        return dark

    def _leg(self, cell: Cell) -> Leg:
        return Leg(*self._map.hazards.search(cell, self._cost))

    def _validated(self, cells: Sequence[Cell], legs: list[Leg]) -> Route:
        """Return the route along some legs, without its places."""
        paths = [leg.path(cell) for leg, cell in zip(legs, cells, strict=False)]
        for number, path in enumerate(paths, 1):
            if self._map.hazards.occupied[tuple(path.T)].any():
                limit, found = self._map.hazards.slope_limit, self._map.slope[tuple(path.T)].max()
                raise DrawError(
                    f"no way to waypoint {number} stays under {limit:.1f}° on the map, which is "
                    f"{SLOPE_SHARE:.0%} of the slope that the robot and the soil allow. The best way "
                    f"has {found:.1f}°"
                )
        whole = np.concatenate(paths)
        seconds, lowest = self._energy.estimate(whole, RESERVE)
        if lowest < RESERVE:
            raise DrawError(
                f"the battery would fall below {RESERVE:.0%} on the way, which needs more sunlight or "
                "more power.capacity"
            )
        length = float(np.hypot(*np.diff(whole, axis=0).T).sum()) * self._map.cell
        return Route([], legs, whole, length, seconds)

    def _clear_place(self, middle: tuple[float, float]) -> np.ndarray:
        """Return the place nearest to a point that is safe and not enclosed by hazards."""
        world = self._world
        hazards = HazardMap.survey(world, self._robot, middle, CLEARING)
        patches = ndimage.label(hazards.free)[0]
        sizes = np.bincount(patches.ravel()) / patches.size
        safe = safe_cells(world, self._robot, hazards, ()) & (sizes[patches] > 1 / 3)
        if not safe.any():
            raise DrawError("the start or a waypoint lies among rocks and small craters")
        apart = np.hypot(hazards.x - middle[0], hazards.y[:, None] - middle[1])
        iy, ix = np.unravel_index(np.where(safe, apart, math.inf).argmin(), safe.shape)
        x, y = hazards.x[ix], hazards.y[iy]
        return np.array([x, y, world.height_at(x, y)])


def _any_of(mask: np.ndarray, rng: np.random.Generator, lacking: str) -> Cell:
    if not mask.any():
        raise DrawError(lacking)
    iy, ix = rng.choice(np.argwhere(mask)).tolist()
    return iy, ix

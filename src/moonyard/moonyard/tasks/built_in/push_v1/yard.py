"""Placing Push-v1's cart, objects and obstacles, so that the cart has a route to every object."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from moonyard.errors import DrawError
from moonyard.robots import Robot
from moonyard.tasks.built_in.push.layout import BUMP
from moonyard.tasks.built_in.push_v1.instructions import GROUPS
from moonyard.tasks.built_in.push_v1.props import CART_SIDE
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.world import World

ATTEMPTS, CELL = 400, 0.125
MAX_SLOPE = math.radians(9)
"""The steepest ground of a route. The cart would roll away on much more."""
SPARE = 0.15
"""The room that a route leaves beside the robot, in metres."""
NEIGHBOURS, APART = (0.2, 0.35), 1.2
"""The gap between two objects that stand together, and the least between any others, in metres."""
STARTS = 0.7, 1.1
"""The robot starts this many metres from the cart's centre, plus its own radius."""


@dataclass(frozen=True, eq=False)
class Yard:
    """A layout. Circles are rows of x, y and radius, and grids are centred on the cart's start."""

    world: World
    robot: Robot
    cart: np.ndarray
    start: np.ndarray
    """The robot's x and y."""
    objects: np.ndarray
    obstacles: np.ndarray
    goal_margin: float
    extent: float
    """The distance from the cart's start to the edge of the grids."""

    @cached_property
    def axis(self) -> np.ndarray:
        """The offsets of the grids' cells along x and along y."""
        half = math.ceil(self.extent / CELL)
        return CELL * np.arange(-half, half + 1)

    @cached_property
    def rocks(self) -> np.ndarray:
        """The circles of the world's own rocks and props that would stop the cart."""
        x, y = self.cart
        rows = np.concatenate([self.world.rocks_near(x, y, self.extent), outlines(self.world)])
        rows = rows[rows["exposed"] > BUMP]
        circles = np.column_stack([rows["x"], rows["y"], rows["diameter"] / 2])
        return circles[np.hypot(*(circles[:, :2] - self.cart).T) < self.extent]

    @cached_property
    def slope(self) -> np.ndarray:
        x, y = self.cart[:, None] + self.axis
        return np.arctan(np.hypot(*np.gradient(self.world.height_at(x, y[:, None]), CELL)))

    @cached_property
    def object_gaps(self) -> np.ndarray:
        """Each cell's distance from each object's circle, as [object, iy, ix]."""
        return self._gaps(self.objects)

    @cached_property
    def obstacle_gaps(self) -> np.ndarray:
        """Each cell's distance from the nearest obstacle or rock."""
        return self._gaps(np.vstack([self.obstacles, self.rocks])).min(axis=0, initial=math.inf)

    def room(self, target: int) -> np.ndarray:
        """Return the room to spare for a cart on its way to an object, with the robot behind it."""
        gaps, half = self.object_gaps, max(self.robot.radius, CART_SIDE) + SPARE
        others = np.delete(gaps, target, axis=0).min(axis=0) - self.goal_margin - SPARE
        return np.minimum(others, self.obstacle_gaps - half)

    def has_route(self, target: int) -> bool:
        """Return whether level cells with room connect the cart's start to an object's goal."""
        regions, _ = ndimage.label((self.room(target) > 0) & (self.slope < MAX_SLOPE))
        own, middle = self.object_gaps[target] < self.goal_margin, len(self.axis) // 2
        return bool(regions[middle, middle]) and regions[middle, middle] in regions[own]

    def _gaps(self, circles: np.ndarray) -> np.ndarray:
        x, y, radius = (circles - (*self.cart, 0)).T[..., None, None]
        return np.sqrt((self.axis - x) ** 2 + (self.axis[:, None] - y) ** 2) - radius


def lay_out(
    world: World,
    robot: Robot,
    radii: tuple[Sequence[float], Sequence[float]],
    distances: tuple[float, float],
    goal_margin: float,
    rng: np.random.Generator,
) -> Yard:
    """Sample a layout, given the radii of the objects and of the obstacles. It ignores the target."""
    extent, apron = distances[1] + 2 * max(radii[0]), STARTS[1] + 2 * robot.radius + SPARE
    margin = world.central.size / 2 - extent
    for _ in range(ATTEMPTS if margin >= 0 else 0):
        cart, count = rng.uniform(-margin, margin, 2), len(radii[1])
        objects = _ring(cart, np.array(radii[0]), distances, rng)
        reaches = radii[1] + rng.uniform(apron, max(apron, distances[0] - 1.0), count)
        obstacles = _circles(cart, reaches, rng.uniform(0, math.tau, count), radii[1])
        start = _circles(
            cart, robot.radius + rng.uniform(*STARTS, 1), rng.uniform(0, math.tau), [0]
        )
        if objects is None or _overlap(np.vstack([objects, obstacles])):
            continue
        yard = Yard(world, robot, cart, start[0, :2], objects, obstacles, goal_margin, extent)
        inside = np.hypot(yard.axis, yard.axis[:, None]) < apron - SPARE
        is_open = yard.slope[inside].max() < MAX_SLOPE and yard.obstacle_gaps[inside].min() > 0
        if is_open and all(map(yard.has_route, range(len(objects)))):
            return yard
    raise DrawError(
        f"seed {world.seed}: there is no level place {2 * extent:.3g} m across with a route to every "
        "object. Raise terrain.size, thin out terrain.rocks or terrain.craters, or lower "
        "task.obstacles."
    )


def _ring(
    cart: np.ndarray, radii: np.ndarray, distances: tuple[float, float], rng: np.random.Generator
) -> np.ndarray | None:
    """Return the objects' circles around the cart, group by group, or None if they do not fit."""
    reaches, angles, turned, ends = np.zeros(len(radii)), np.zeros(len(radii)), 0.0, []
    for group in rng.permutation(len(GROUPS)):
        reach = rng.uniform(*distances)
        for index in rng.permutation(GROUPS[group]):
            width = 2 * math.asin(min((radii[index] + rng.uniform(*NEIGHBOURS) / 2) / reach, 1))
            reaches[index], angles[index], turned = reach, turned + width / 2, turned + width
        turned += APART / distances[0]
        ends.append(turned)
    if turned > math.tau:
        return None
    slack = np.sort(rng.uniform(0, math.tau - turned, len(GROUPS)))
    angles += slack[np.searchsorted(ends, angles)] + rng.uniform(0, math.tau)
    return _circles(cart, reaches, angles, radii)


def _circles(
    cart: np.ndarray,
    reaches: np.ndarray,
    angles: np.ndarray | float,
    radii: Sequence[float] | np.ndarray,
) -> np.ndarray:
    places = complex(*cart) + reaches * np.exp(1j * angles)
    return np.column_stack([places.real, places.imag, radii])


def _overlap(circles: np.ndarray) -> bool:
    first, second = circles[np.array(np.triu_indices(len(circles), 1))]
    return bool((np.hypot(*(first - second)[:, :2].T) < first[:, 2] + second[:, 2]).any())

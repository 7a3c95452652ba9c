"""Drive to a goal among craters and rocks. docs/tasks/navigate.md is its manual."""

import math
import warnings
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from moonyard.config import Length
from moonyard.config.model import refusal
from moonyard.errors import DrawError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.seed import Seed
from moonyard.state import BodyState, Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.height_scan import HEIGHT_SCAN
from moonyard.tasks.ground.places import (
    STEADY_ATTEMPTS,
    reachable_cells,
    reachable_point,
    route_between,
    safe_cells,
    with_soil_fallback,
)
from moonyard.tasks.ground.stability import steady_start
from moonyard.tasks.needs import Need
from moonyard.tasks.outcomes.driving import HazardCheck
from moonyard.tasks.outcomes.stuck import StuckCheck
from moonyard.tasks.readings import Reading, bounded
from moonyard.tasks.settings import Rewards, Seconds, TaskSettings

ATTEMPTS = 30

DISTANCE_UNIT = 20.0
OBSERVATION_LIMIT = 5.0


BEARING_READINGS = (
    Reading("bearing", 2, 0.01),
    Reading("distance", 1, 0.001),
    Reading("velocities", 6, 0.01),
    Reading("up", 2, 0.005),
)
READINGS = (*BEARING_READINGS, HEIGHT_SCAN)


class Route(NamedTuple):
    hazards: HazardMap
    start: Pose
    goal: np.ndarray
    shortest_path: float
    unsteadiness: float
    """The instability of the start pose, which is 0 if it is stable."""


class NavigateRewards(Rewards):
    progress: float = 1.0
    """The reward per metre towards the goal."""
    tilt: float = -1.0
    """The reward per second, multiplied by the square of the tilt in radians."""
    time: float = -0.2
    failure: float = -30.0


class NavigateSettings(TaskSettings):
    min_distance: Length = 10.0
    """The minimum straight-line distance from the start to the goal, in metres."""
    max_distance: Annotated[float, Field(gt=0, le=200)] = 20.0
    goal_radius: Length = 0.5
    time_limit: Seconds = 90.0
    rewards: NavigateRewards = NavigateRewards()

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if not self.goal_radius < self.min_distance < self.max_distance:
            limits = f"goal_radius ({self.goal_radius:g}) and max_distance ({self.max_distance:g})"
            raise refusal("min_distance", f"should lie between {limits}.")
        return self


class Navigate(Task):
    """A rover must drive to a goal without colliding, tipping over or getting stuck."""

    Settings: ClassVar[type[NavigateSettings]] = NavigateSettings
    needs: ClassVar[tuple[Need, ...]] = (needs.drive, needs.ground)
    shared, bound = True, OBSERVATION_LIMIT

    robot: Robot
    settings: NavigateSettings
    hazards: HazardMap

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        self._warn_if_too_slow()
        self._stuck_check = StuckCheck(self.robot)
        if self.world.settings.start or self.world.settings.goal:
            self._follow_scenario(seed)
            return
        route = with_soil_fallback(self.world, partial(self._best_route, seed, others))
        self.hazards, start, self.goal, self.shortest_path, _ = route
        self.start = self._fixed_start_or(start)
        self.goal_or(*self.goal[:2])

    @cached_property
    def _hazard_check(self) -> HazardCheck:
        """It is built after `set_up`, so that it includes any props that a subclass adds."""
        return HazardCheck(self.world_with_props, self.robot)

    def _follow_scenario(self, seed: Seed) -> None:
        """Take the scenario's start and goal. If it has only one, draw the other to suit it."""
        world, robot, settings, rng = self.world, self.robot, self.settings, seed.rng()
        start, goal = world.settings.start, world.settings.goal
        heading, other = rng.uniform(-math.pi, math.pi), (0.0, 0.0)
        if not (start and goal):
            known = self.start_or(0, 0, heading) if start else (*self.goal_or(0, 0), heading)
            distances, pose = (settings.min_distance, settings.max_distance), Pose((*known[:2], 0))
            find = partial(reachable_point, world, robot, rng, pose, distances)
            other = tuple(with_soil_fallback(world, find)[:2])
        self.start, (x, y) = (
            self.pose_on_ground(*self.start_or(*other, heading)),
            self.goal_or(*other),
        )
        self.goal = np.array([x, y, world.height_at(x, y)])
        self.hazards, length = route_between(
            world, robot, self.start.position, self.goal, self._area
        )
        if length is not None:
            self.shortest_path = max(length - settings.goal_radius, self.hazards.cell)

    @property
    def _area(self) -> float:
        """The side of the square within which the route lies, in metres."""
        return min(self.world.size, 1.6 * self.settings.max_distance + 8 * self.robot.radius)

    def _best_route(self, seed: Seed, others: Sequence[Task], heeds_soil: bool) -> Route:
        world, robot, size = self.world, self.robot, self._area
        routes: list[Route] = []
        for attempt in range(ATTEMPTS):
            rng = seed.child(attempt).rng()
            if attempt == 0 or size < world.size:
                centre = rng.uniform(-0.5, 0.5, 2) * (world.size - size)
                hazards = HazardMap.survey(world, robot, centre, size, heeds_soil)
            if route := self._draw_route(hazards, rng, others):
                routes.append(route)
                if not route.unsteadiness or len(routes) == STEADY_ATTEMPTS:
                    break
        if routes:
            return min(routes, key=lambda route: route.unsteadiness)
        distances = f"{self.settings.min_distance:g}-{self.settings.max_distance:g} m"
        raise DrawError(
            f"seed {world.seed}: {ATTEMPTS} tries found no safe start with a reachable goal {distances} "
            f"away, for a robot {2 * robot.radius:.3g} m across. Raise terrain.size, thin out "
            "terrain.rocks or terrain.craters, or lower task.min_distance. The ground may also be "
            f"steeper than the robot's limits.slope of {robot.locomotion.limits.slope:g}°."
        )

    def _warn_if_too_slow(self) -> None:
        drive, settings = self.robot.locomotion, self.settings
        speed = min(drive.limits.speed, drive.top_speed)
        # A limit below the default is taken to be short on purpose.
        if speed * max(settings.time_limit, NavigateSettings().time_limit) < settings.min_distance:
            warnings.warn(
                f"{self.robot.source}: at {speed:.3g} m/s, no goal can be reached within "
                f"task.time_limit. Raise it to about {2 * settings.max_distance / speed:.0f} s.",
                stacklevel=1,
            )

    def _draw_route(
        self, hazards: HazardMap, rng: np.random.Generator, others: Sequence[Task]
    ) -> Route | None:
        taken = [place for other in others for place in (other.start.position, other.goal)]
        safe = safe_cells(self.world, self.robot, hazards, taken)
        if not safe.any():
            return None
        iy, ix = rng.choice(np.argwhere(safe))
        distances = self.settings.min_distance, self.settings.max_distance
        goals, path = reachable_cells(hazards, safe, (iy, ix), distances)
        if not len(goals):
            return None
        gy, gx = rng.choice(goals)
        heading = rng.uniform(-math.pi, math.pi)
        start, unsteadiness = steady_start(
            self.world, self.robot, hazards.x[ix], hazards.y[iy], heading
        )
        x, y = hazards.x[gx], hazards.y[gy]
        goal = np.array([x, y, self.world.height_at(x, y)])
        length = float(path[gy, gx]) - self.settings.goal_radius
        return Route(hazards, start, goal, length, unsteadiness)

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return READINGS

    def measure(self, now: Moment) -> Sequence[Any]:
        return [bearings(self.goal, now.body), self.height_scan(now)]

    def judge(self, history: Sequence[Moment]) -> str | None:
        if failure := self._failure(history):
            return failure
        if self._distance(history[-1].body) <= self.settings.goal_radius:
            return "success"
        return "stuck" if self._stuck_check.is_stuck(history) else None

    def _failure(self, history: Sequence[Moment]) -> str | None:
        return self._hazard_check.failure(history[-1])

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return {
            "progress": self._distance(before.body) - self._distance(now.body),
            "tilt": now.period * now.body.pose.tilt**2,
        }

    def _distance(self, body: BodyState) -> float:
        position = body.pose.position
        return math.hypot(position[0] - self.goal[0], position[1] - self.goal[1])


def observation(goal: np.ndarray, body: BodyState, scan: np.ndarray) -> np.ndarray:
    """Return Navigate's observation from a state and a height scan that the caller measured."""
    return bounded(np.concatenate([bearings(goal, body), scan]), None, OBSERVATION_LIMIT)


def bearings(goal: np.ndarray, body: BodyState) -> np.ndarray:
    """Return the values of BEARING_READINGS."""
    pose = body.pose
    x, y = goal[0] - pose.position[0], goal[1] - pose.position[1]
    motion = pose.rotation, body.linear_velocity, body.angular_velocity
    return _compiled_bearings(x, y, pose.heading, *motion)


@compiled
def _compiled_bearings(
    x: float, y: float, heading: float, axes: np.ndarray, linear: np.ndarray, angular: np.ndarray
) -> np.ndarray:
    """Compute `bearings`. In NumPy this would cost a tenth of a MuJoCo step."""
    values, bearing = np.zeros(11), math.atan2(y, x) - heading
    values[:3] = math.cos(bearing), math.sin(bearing), math.hypot(x, y) / DISTANCE_UNIT
    for axis in range(3):
        for k in range(3):
            values[3 + axis] += linear[k] * axes[k, axis]
            values[6 + axis] += angular[k] * axes[k, axis]
    values[9:] = axes[2, :2]
    return values

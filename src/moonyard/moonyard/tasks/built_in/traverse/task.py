"""Visit distant waypoints without running out of charge. docs/tasks/traverse.md is its manual."""

import math
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from moonyard.config import Length
from moonyard.config.model import refusal
from moonyard.errors import DrawError
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.traverse.energy import EnergyModel
from moonyard.tasks.built_in.traverse.route import Planner, Route
from moonyard.tasks.ground.coarse_map import CELL, SIZE, CoarseMap
from moonyard.tasks.ground.height_scan import HEIGHT_SCAN
from moonyard.tasks.ground.stability import steady_start
from moonyard.tasks.ground.surface import around
from moonyard.tasks.outcomes.driving import HazardCheck
from moonyard.tasks.outcomes.stuck import StuckCheck
from moonyard.tasks.readings import MOTION, Reading, motion
from moonyard.tasks.settings import Rewards, Seconds, TaskSettings
from moonyard.world.settings import Settings

MAPS, ATTEMPTS = 12, 8
"""The number of areas that are mapped in the search for a route, and the routes tried on each."""
MAX_WAYPOINTS = 32
MAP_MARGIN = 150.0
"""How far the map reaches beyond waypoints that are given, in m."""
NIGHT = -5.0
"""The elevation, in degrees, below which the Sun is taken to light no hill."""
SPARE_TIME = 120.0
STUCK_PERIOD, LOG_PERIOD = 1.0, 10.0
"""The seconds between checks for being stuck, and between the entries of `Traverse.log`."""
DISTANCE_UNIT, POWER_UNIT = 500.0, 50.0
PATCH_SIDE, PATCH_SPACING = 9, 15.0
PATCH = PATCH_SPACING * (np.indices((PATCH_SIDE,) * 2).reshape(2, -1).T - (2, PATCH_SIDE // 2))
"""The points at which the map is observed, in metres ahead of and to the left of the robot."""

READINGS = (
    Reading("bearing", 2, 0.01),
    Reading("distance", 1, 0.0),
    Reading("route_bearing", 2, 0.01),
    Reading("waypoints_left", 1, 0.0),
    *MOTION,
    Reading("charge", 1, 0.002),
    Reading("power", 2, 0.005),
    Reading("sun", 3, 0.005),
    Reading("links", 2, 0.0),
    Reading("map_slope", len(PATCH), 0.0),
    Reading("map_sunlight", len(PATCH), 0.0),
    HEIGHT_SCAN,
)

Point = tuple[float, float]


class TraverseRewards(Rewards):
    progress: float = 0.1
    """The reward per metre towards the next waypoint."""
    waypoint: float = 10.0
    time: float = -0.002


class TraverseSettings(TaskSettings):
    min_length: Length = 500.0
    """The least length of a drawn route on the coarse map, in metres."""
    max_length: Annotated[float, Field(gt=0, le=5000)] = 2000.0
    waypoint_count: Annotated[int, Field(ge=1, le=MAX_WAYPOINTS)] = 3
    """The number of waypoints that are drawn. One of them is in shadow."""
    waypoints: Annotated[tuple[Point, ...], Field(max_length=MAX_WAYPOINTS + 1)] | None = None
    """Your own start and then each waypoint, as x and y in the site's coordinates."""
    goal_radius: Length = 2.0
    time_allowance: Annotated[float, Field(ge=1, le=100)] = 2.0
    """The time limit, as a multiple of the estimated time for driving and charging."""
    time_limit: Seconds = 20_000.0
    """A limit that also holds, whatever the route, in simulated seconds."""
    rewards: TraverseRewards = TraverseRewards()

    @model_validator(mode="after")
    def _check_route(self) -> Self:
        if self.min_length >= self.max_length:
            raise refusal("min_length", f"should be below max_length ({self.max_length:g}).")
        if self.waypoints and len(self.waypoints) == 1:
            raise refusal("waypoints", "should list the start, and then at least one waypoint.")
        return self


def _room(_: Robot, settings: Settings) -> str | None:
    """Require a world in which the shortest leg of a drawn route fits."""
    # The keys are not validated here, since a subclass may have more of them.
    own, size = TraverseSettings.model_construct(**settings.task), settings.terrain.size
    if not own.waypoints and size < (least := float(own.min_length) / float(own.waypoint_count)):
        return f"a terrain.size of {least:.0f} m for its task.min_length, and that is {size:g} m"
    return None


class Traverse(Task):
    """A rover must visit waypoints in order, over kilometres, before its battery is empty.

    Attributes:
        coarse_map: The map that the robot is given.
        route: The route that was proven on that map.
        reached: The number of waypoints that have been visited.
        log: The time, x, y, charge and sunlight at every LOG_PERIOD seconds.
    """

    Settings = TraverseSettings
    needs = (needs.wheels, needs.ground, needs.power, _room)
    bound = 5.0

    robot: Robot
    settings: TraverseSettings
    coarse_map: CoarseMap
    route: Route

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        self._stuck_check = StuckCheck(self.robot)
        self.route = (
            self._own_route(given)
            if (given := self.settings.waypoints)
            else self._drawn_route(seed)
        )
        self._warn_if_too_long()
        (x, y, _), *self.waypoints = self.route.places
        heading = seed.child("heading").rng().uniform(-math.pi, math.pi)
        self.start, _ = steady_start(self.world, self.robot, x, y, heading)
        if given:  # A drawn route suits only its own start.
            self.start = self._fixed_start_or(self.start)
        self.goal, self.reached = self.waypoints[0], 0
        self.marked_zones = {
            f"waypoint_{number}": (float(x), float(y), self.settings.goal_radius)
            for number, (x, y, _) in enumerate(self.waypoints, 1)
        }
        self.log: list[tuple[float, ...]] = []
        self._step_goal = self.goal
        self._totals = dict.fromkeys(("distance", "shadow", "earth", "lander"), 0.0)
        self._lowest = 1.0
        self._now: Moment | None = None

    @cached_property
    def _hazard_check(self) -> HazardCheck:
        return HazardCheck(self.world_with_props, self.robot)

    def _planner(self, centre: np.ndarray, size: float) -> Planner:
        self.coarse_map = CoarseMap(self.world, self.robot, centre, size)
        self.energy = EnergyModel(self.world, self.robot, self.coarse_map)
        return Planner(self.world, self.robot, self.coarse_map, self.energy)

    def _drawn_route(self, seed: Seed) -> Route:
        own, reasons = self.settings, Counter[str]()
        if (elevation := self.world.settings.sun.elevation) < NIGHT:
            raise DrawError(
                f"seed {self.world.seed}: the Sun is {-elevation:.0f}° below the horizon, so no start "
                "is in sunlight. Change sky.time, or give task.waypoints."
            )
        size = max(
            SIZE if own.max_length > SIZE / 4 else SIZE / 2,
            1.5 * own.max_length / own.waypoint_count,
        )
        spare, limits = max(self.world.size - size, 0) / 2, (own.min_length, own.max_length)
        for area in range(MAPS):
            rng = seed.child(area).rng()
            if spare or not area:  # The first map is in the middle, where the props are.
                planner = self._planner(rng.uniform(-spare, spare, 2) * bool(area), size)
            # The length is the same for every try on a map, or short routes would be far more common.
            length = rng.uniform(*limits)
            for _ in range(ATTEMPTS):
                try:
                    return planner.draw(rng, own.waypoint_count, length, limits)
                except DrawError as error:
                    reasons[str(error).partition(". ")[0]] += 1
        raise DrawError(
            f"seed {self.world.seed}: {MAPS * ATTEMPTS} tries found no route of {own.min_length:g} "
            f"to {own.max_length:g} m, mostly because {reasons.most_common(1)[0][0]}. A drawn route "
            "needs both sunlight and large shadows, so change sky.time or terrain.size, or give "
            "task.waypoints."
        )

    def _own_route(self, given: Sequence[Point]) -> Route:
        points = np.array([self.world.place(one, "task.waypoints", 2 * CELL) for one in given])
        low, high = points.min(axis=0), points.max(axis=0)
        planner = self._planner((low + high) / 2, (high - low).max() + 2 * MAP_MARGIN)
        try:
            return planner.through(points.tolist())
        except DrawError as error:
            raise DrawError(
                f"task.waypoints: with seed {self.world.seed}, {error}. `moonyard inspect --maps` "
                "shows the site's slopes and sunlight."
            ) from None

    def _warn_if_too_long(self) -> None:
        # A limit below the default is taken to be short on purpose.
        if TraverseSettings().time_limit <= self.settings.time_limit < self.route.seconds:
            # The advice is rounded up, so that few episodes give a new warning.
            warnings.warn(
                f"task.time_limit: {self.robot.source} is estimated to need over "
                f"{self.settings.time_limit:g} s for driving and charging on this route. Raise it to "
                f"{math.ceil(self._allowed_time / 10_000) * 10_000} s, or shorten the route.",
                stacklevel=1,
            )

    @property
    def _allowed_time(self) -> int:
        return math.ceil(self.settings.time_allowance * self.route.seconds + SPARE_TIME)

    @property
    def drawn_layout(self) -> dict[str, Any]:
        places = [self.world.to_site(x, y) for x, y, _ in self.route.places]
        return {} if self.settings.waypoints else {"task.waypoints": places}

    @property
    def time_limit(self) -> float:
        return min(self.settings.time_limit, self._allowed_time)

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return READINGS

    def measure(self, now: Moment) -> list[object]:
        body, coarse = now.body, self.coarse_map
        pose, battery = body.pose, body.battery
        x, y = pose.position[:2]
        rows, columns = coarse.cells_at(*around(pose, PATCH))
        bearings = [
            math.atan2(north - y, east - x) - pose.heading
            for east, north in (self.goal[:2], self._route_ahead(x, y))
        ]
        return [
            (math.cos(bearings[0]), math.sin(bearings[0]), self._distance(now) / DISTANCE_UNIT),
            (math.cos(bearings[1]), math.sin(bearings[1]), 1 - self.reached / len(self.waypoints)),
            *motion(body),
            (battery.charge, battery.consumed / POWER_UNIT, battery.generated / POWER_UNIT),
            self.world.sky.at(now.time, x, y).sun @ pose.rotation,
            body.radio,
            coarse.slope[rows, columns] / coarse.hazards.slope_limit,
            self.energy.sunlight(now.time)[rows, columns],
            self.height_scan(now),
        ]

    def _route_ahead(self, x: float, y: float) -> tuple[float, float]:
        """Return the point three cells further along the cheapest way to the next waypoint."""
        coarse, towards = self.coarse_map, self.route.legs[self.leg].towards
        rows, columns = coarse.cells_at(np.array([x]), np.array([y]))
        cell = rows[0] * len(coarse.x) + columns[0]
        for _ in range(3):
            if (cell := towards[cell]) < 0:
                return self.goal[0], self.goal[1]
        return coarse.x[cell % len(coarse.x)], coarse.y[cell // len(coarse.x)]

    @property
    def leg(self) -> int:
        """The index of the waypoint that is the goal."""
        return min(self.reached, len(self.waypoints) - 1)

    def track(self, history: Sequence[Moment]) -> None:
        before, now = history[-2:]
        body, totals, self._now, self._step_goal = now.body, self._totals, now, self.goal
        self._has_arrived = self._distance(now) <= self.settings.goal_radius
        self.reached += self._has_arrived
        self.goal, self._lowest = self.waypoints[self.leg], min(self._lowest, body.battery.charge)
        totals["distance"] += math.dist(before.body.pose.position, body.pose.position)
        totals["shadow"] += now.period * (body.battery.sunlight < 0.5)
        totals["earth"] += now.period * body.radio.earth
        totals["lander"] += now.period * body.radio.lander
        if before.step % now.steps(LOG_PERIOD) == 0:
            self.log.append(_entry(before))

    def judge(self, history: Sequence[Moment]) -> str | None:
        now = history[-1]
        if failure := self._hazard_check.failure(now):
            return failure
        if self.reached == len(self.waypoints):
            return "success"
        if now.body.battery.is_empty:
            return "battery_empty"
        is_due = now.step % now.steps(STUCK_PERIOD) == 0
        return "stuck" if is_due and self._stuck_check.is_stuck(history) else None

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        far, near = (
            math.dist(one.body.pose.position[:2], self._step_goal[:2]) for one in (before, now)
        )
        return {"progress": far - near, "waypoint": self._has_arrived}

    def episode_metrics(self) -> dict[str, float]:
        now, totals = self._now, self._totals
        seconds = now.time if now else 1.0
        return {
            "waypoints": self.reached,
            "distance": totals["distance"],
            "watt_hours": now.body.battery.used if now else 0.0,
            "lowest_charge": self._lowest,
            "in_shadow": min(totals["shadow"] / seconds, 1),
            "earth_link": min(totals["earth"] / seconds, 1),
            "lander_link": min(totals["lander"] / seconds, 1),
        }

    def coarse_maps(self, now: Moment) -> tuple[CoarseMap, np.ndarray]:
        return self.coarse_map, self.energy.sunlight(now.time)

    def report_data(self) -> dict[str, object]:
        coarse, (rows, columns) = self.coarse_map, self.route.cells.T
        log = [*self.log, _entry(self._now)] if self._now else self.log
        return {
            "map": [*coarse.centre, coarse.size],
            "waypoints": np.round(self.waypoints, 2)[:, :2].tolist(),
            "route": np.column_stack([coarse.x[columns], coarse.y[rows]]).round(1).tolist(),
            "log": np.round(log, 3).tolist(),
        }

    def _distance(self, now: Moment) -> float:
        return math.dist(now.body.pose.position[:2], self.goal[:2])


def _entry(now: Moment) -> tuple[float, ...]:
    battery = now.body.battery
    return now.time, *now.body.pose.position[:2], battery.charge, battery.sunlight

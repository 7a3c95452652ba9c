"""Pass waypoints, then find safe ground and land. docs/tasks/fly_v1.md is its manual."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.fly.task import ROOM, Fly
from moonyard.tasks.ground.sensed_map import ScanGrid, SensedMap, map_readings, map_shapes
from moonyard.tasks.ground.sites import nearest_site
from moonyard.tasks.readings import Reading, progress, progress_readings

GRID = ScanGrid("ground", 32, 0.25, 3.875, 0.005)
SENSOR_REACH = 10.0
LEAD = 0.5


class FlyV1(Fly):
    """A rotorcraft must pass waypoints, and land on safe ground that it finds with its sensors."""

    needs = (*Fly.needs, needs.range_sensor)
    grids, scene_camera = map_shapes([GRID]), False

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        super().set_up(seed, others)
        world, within = self.world, 0.9 * self.settings.landing_radius
        around = self.site_criteria.with_margin(ROOM).survey(world, self.waypoints[-1], within)
        self._sites = np.vstack([self.site, around])
        self._map = SensedMap(world, self.robot, [GRID], GRID.spacing / math.sqrt(2), SENSOR_REACH)

    def safe_site(self, now: Moment) -> np.ndarray:
        return nearest_site(self._sites, now, LEAD)

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return *super().readings(robot)[:-1], *progress_readings(robot), *map_readings([GRID])

    def measure(self, now: Moment) -> list[Any]:
        own = progress(self.robot, self.latest, self.time_limit)
        return [*super().measure(now)[:-1], own, *self._map.scan(now, self.episode_ground)]

    @classmethod
    def critic_readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return *super().readings(robot), *progress_readings(robot)

    def measure_critic(self, now: Moment) -> list[Any]:
        return [*super().measure(now), progress(self.robot, now, self.time_limit)]

    def track(self, history: Sequence[Moment]) -> None:
        super().track(history)
        if self.goal is self.site:  # Users see the goal, so it must not be the answer.
            self.goal = self.waypoints[-1]
        self._map.track(history)

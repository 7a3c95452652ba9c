"""Find safe ground from above, and land on it. docs/tasks/landing_v1.md is its manual."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.landing.task import ROOM, Landing
from moonyard.tasks.ground.sensed_map import ScanGrid, SensedMap, map_readings, map_shapes
from moonyard.tasks.ground.sites import nearest_site
from moonyard.tasks.readings import Reading, progress, progress_readings

GRID = ScanGrid("ground", 32, 0.6, 9.3, 0.02)
MAX_OFFSET = 7.0
"""The greatest horizontal distance from the start to a safe site, in m. The grid covers that site."""
LEAD = 1.0


class LandingV1(Landing):
    """A lander must find safe ground in what its own sensors have seen, and touch down on it."""

    needs = (*Landing.needs, needs.range_sensor)
    grids, scene_camera = map_shapes([GRID]), False

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        super().set_up(seed, others)
        world, (x, y, _) = self.world, self.start.position
        around = self.site_criteria.with_margin(ROOM).survey(world, self.goal, 2 * MAX_OFFSET)
        self._sites = np.vstack([self.goal, around])
        self.goal = np.array(
            [x, y, world.height_at(x, y)]
        )  # Users see it, so it is not the answer.
        self._map = SensedMap(world, self.robot, [GRID], GRID.spacing / math.sqrt(2), math.inf)

    def _offset(self, rng: np.random.Generator) -> np.ndarray:
        distance, turn = MAX_OFFSET * math.sqrt(rng.random()), rng.uniform(0, math.tau)
        return distance * np.array([math.cos(turn), math.sin(turn)])

    def site(self, now: Moment) -> np.ndarray:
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
        self._map.track(history)

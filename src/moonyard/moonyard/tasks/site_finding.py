"""What Landing-v1 and Fly-v1 share: the robot sees a map of the ground, and not a safe site."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from moonyard.robots import Robot
from moonyard.state import Moment
from moonyard.tasks.base import Task
from moonyard.tasks.ground.sensed_map import ScanGrid, SensedMap, map_readings
from moonyard.tasks.ground.sites import SiteCriteria, gaps, nearest_site
from moonyard.tasks.ground.surface import around
from moonyard.tasks.readings import Reading, progress, progress_readings

PROBES = ScanGrid("gaps", 12, 2, 11, 0).points
"""The sites whose distance from hazards a critic is given, in the spacing of the map's points."""


class SiteFinding(Task):
    """Replaces the last reading of the next base class, which is a safe site, with a sensed map.

    Only a critic is still given the site. A subclass calls `start_search` in its `set_up`.
    """

    scene_camera = False
    site_criteria: SiteCriteria
    grid: ClassVar[ScanGrid]
    lead: ClassVar[float]
    """The safe site is the one nearest to where the robot will be in this many seconds."""

    def start_search(self, sites: np.ndarray, reach: float) -> None:
        """Set the safe sites (k, 3), and the greatest distance at which ground is mapped, in m."""
        self._sites, self._reach = sites, reach

    @cached_property
    def _map(self) -> SensedMap:
        cover = self.grid.spacing / math.sqrt(2)
        return SensedMap(self.world_with_props, self.robot, [self.grid], cover, self._reach)

    @cached_property
    def _obstacles(self) -> np.ndarray:
        return self.site_criteria.obstacles(self.world.central)

    def safe_site(self, now: Moment) -> np.ndarray:
        return nearest_site(self._sites, now, self.lead)

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return *super().readings(robot)[:-1], *progress_readings(robot), *map_readings([cls.grid])

    def measure(self, now: Moment) -> list[Any]:
        own = progress(self.robot, self.latest, self.time_limit)
        return [*self._with_site(now)[:-1], own, *self._map.scan(now, self.episode_ground)]

    @classmethod
    def critic_readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return *super().readings(robot), *progress_readings(robot), Reading("gaps", len(PROBES), 0)

    def measure_critic(self, now: Moment) -> list[Any]:
        x, y = around(now.body.pose, self.grid.spacing * PROBES)
        room = gaps(x, y, self.site_criteria.radius, self._obstacles)
        return [*self._with_site(now), progress(self.robot, now, self.time_limit), room]

    def track(self, history: Sequence[Moment]) -> None:
        super().track(history)
        self._map.track(history)

    def _with_site(self, now: Moment) -> Sequence[Any]:
        return super().measure(now)  # type: ignore[safe-super]  # The next base class defines it.

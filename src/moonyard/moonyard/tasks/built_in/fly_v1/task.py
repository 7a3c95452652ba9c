"""Pass waypoints, then find safe ground and land. docs/tasks/fly_v1.md is its manual."""

from collections.abc import Sequence

import numpy as np

from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.fly.task import ROOM, Fly
from moonyard.tasks.ground.sensed_map import ScanGrid, map_shapes
from moonyard.tasks.site_finding import SiteFinding

GRID = ScanGrid("ground", 32, 0.25, 3.875, 0.005)
SENSOR_REACH = 10.0


class FlyV1(SiteFinding, Fly):
    """A rotorcraft must pass waypoints, and land on safe ground that it finds with its sensors."""

    needs = (*Fly.needs, needs.range_sensor)
    grid, grids, lead = GRID, map_shapes([GRID]), 0.5

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        super().set_up(seed, others)
        world, within = self.world, 0.9 * self.settings.landing_radius
        around = self.site_criteria.with_margin(ROOM).survey(world, self.waypoints[-1], within)
        self.start_search(np.vstack([self.site, around]), SENSOR_REACH)

    def track(self, history: Sequence[Moment]) -> None:
        super().track(history)
        if self.goal is self.site:  # Users can read the goal, so it must not reveal the site.
            self.goal = self.waypoints[-1]

"""Find safe ground from above, and land on it. docs/tasks/landing_v1.md is its manual."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.seed import Seed
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.landing.task import ROOM, Landing
from moonyard.tasks.ground.sensed_map import ScanGrid, map_shapes
from moonyard.tasks.site_finding import SiteFinding

GRID = ScanGrid("ground", 32, 0.6, 9.3, 0.02)
MAX_OFFSET = 7.0
"""The greatest horizontal distance from the start to a safe site, in m. The grid covers that site."""


class LandingV1(SiteFinding, Landing):
    """A lander must find safe ground in what its own sensors have seen, and touch down on it."""

    needs = (*Landing.needs, needs.range_sensor)
    grid, grids, lead = GRID, map_shapes([GRID]), 1.0

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        super().set_up(seed, others)
        world, (x, y, _) = self.world, self.start.position
        around = self.site_criteria.with_margin(ROOM).survey(world, self.goal, 2 * MAX_OFFSET)
        self.start_search(np.vstack([self.goal, around]), math.inf)
        # Users can read the goal, so it must not reveal the safe site.
        self.goal = np.array([x, y, world.height_at(x, y)])

    def _offset(self, rng: np.random.Generator) -> np.ndarray:
        distance, turn = MAX_OFFSET * math.sqrt(rng.random()), rng.uniform(0, math.tau)
        return distance * np.array([math.cos(turn), math.sin(turn)])

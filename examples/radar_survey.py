"""A task of one's own: pass a ground-penetrating radar over most of a plot.

There is no goal to reach. The rover must remember where it has been, which its observation shows as
a map of the cells that are left. From the checkout:

    moonyard run examples.radar_survey:example/RadarSurvey-v0 --engine mujoco
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import moonyard
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import HEIGHT_SCAN, Reading, Task, needs

SIDE = 4
"""Cells along each side of the plot."""


class RadarSurvey(Task):
    class Settings(Task.Settings):
        cell: float = 0.8
        """Metres between the middles of the cells."""
        share: float = 0.75
        """The share of the cells to survey."""
        time_limit: float = 90.0

    needs = (needs.drive, needs.ground)

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        self.start = self.safe_pose(seed.child("start"))
        self.goal = self.reachable_point(seed.child("plot"), min_distance=2, max_distance=4)
        offsets = np.indices((SIDE, SIDE)).reshape(2, -1).T - (SIDE - 1) / 2
        inside = self.world.size / 2 - 1
        self.cells = (self.goal[:2] + self.settings.cell * offsets).clip(-inside, inside)
        self.surveyed_at = np.full(len(self.cells), math.inf)

    def left(self, now: Moment) -> np.ndarray:
        """Which cells were still to be surveyed at a moment. Observations can be of an earlier one."""
        return self.surveyed_at > now.time

    @classmethod
    def readings(cls, robot: Any) -> tuple[Reading, ...]:
        return (
            Reading("plot", 2, 0.01),
            Reading("heading", 2, 0.005),
            Reading("cells_left", SIDE * SIDE, 0.0),
            HEIGHT_SCAN,
        )

    def measure(self, now: Moment) -> list[Any]:
        pose = now.body.pose
        heading = math.cos(pose.heading), math.sin(pose.heading)
        return [
            pose.inverse().transform(self.goal)[:2],
            heading,
            self.left(now),
            self.height_scan(now),
        ]

    def track(self, history: Sequence[Moment]) -> None:
        now = history[-1]
        near = np.hypot(*(self.cells - now.body.pose.position[:2]).T) < self.settings.cell / 2
        self.surveyed_at[near & self.left(now)] = now.time

    def judge(self, history: Sequence[Moment]) -> str | None:
        now = history[-1]
        if now.body.pose.tilt > math.radians(45):
            return "tipped"
        if max(map(abs, now.body.pose.position[:2])) > self.world.size / 2:
            return "out_of_bounds"
        return "success" if 1 - self.left(now).mean() >= self.settings.share else None

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return {"cells": self.left(before).sum() - self.left(now).sum()}


def nearest_cell_first(task: RadarSurvey, history: Sequence[Moment]) -> list[float]:
    """The expert, which takes no notice of rocks."""
    pose = history[-1].body.pose
    offsets = task.cells[task.left(history[-1])] - pose.position[:2]
    x, y = offsets[np.hypot(*offsets.T).argmin()]
    bearing = math.remainder(math.atan2(y, x) - pose.heading, math.tau)
    return [max(0.0, 1 - 2 * abs(bearing)), max(-1.0, min(2 * bearing, 1.0))]


moonyard.register_task(
    "example/RadarSurvey-v0",
    RadarSurvey,
    robot="rover",
    scenario="moon_mare",
    expert=nearest_cell_first,
    suites={"validation": "moon_mare", "test": "moon_mare", "test-mars": "mars_dunes"},
)

"""Drive to a goal by what the sensors have seen. docs/tasks/navigate_v1.md is its manual."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from moonyard.pose import floats
from moonyard.robots import Robot
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.built_in.navigate.task import (
    BEARING_READINGS,
    DISTANCE_UNIT,
    Navigate,
    NavigateRewards,
    NavigateSettings,
    bearings,
)
from moonyard.tasks.built_in.navigate_v1.plan import Plan
from moonyard.tasks.ground.height_scan import REACH
from moonyard.tasks.ground.sensed_map import ScanGrid, SensedMap, map_readings, map_shapes
from moonyard.tasks.ground.surface import around
from moonyard.tasks.memo import per_moment
from moonyard.tasks.outcomes.driving import ContactCheck
from moonyard.tasks.readings import Reading, progress, progress_readings

GRIDS = ScanGrid("near", 16, 0.2, 1.0, 0.005), ScanGrid("far", 16, 0.6, 1.2, 0.01)
SENSOR_REACH = 12.0
PROBES = ScanGrid("costs", 8, 0.35, 0.7, 0.0).points
"""The points at which a critic is given the plan's cost."""


class NavigateV1Rewards(NavigateRewards):
    hazard: float = -1.0
    """The reward per metre driven, for each unit by which the plan's cost there is above 1."""


class NavigateV1Settings(NavigateSettings):
    rewards: NavigateV1Rewards = NavigateV1Rewards()


class NavigateV1(Navigate):
    """A rover must drive to a goal without touching an obstacle, and knows only what it has seen."""

    Settings = NavigateV1Settings
    needs = (needs.drive, needs.ground, needs.range_sensor)
    grids, scene_camera = map_shapes(GRIDS), False

    # These three are built after `set_up`, so that they include any props that a subclass adds.
    @cached_property
    def _contact_check(self) -> ContactCheck:
        return ContactCheck(self.world_with_props, self.robot)

    @cached_property
    def _map(self) -> SensedMap:
        return SensedMap(self.world_with_props, self.robot, GRIDS, REACH, SENSOR_REACH)

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.world_with_props, self.robot, self.hazards, self.goal)

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return *BEARING_READINGS, *progress_readings(robot), *map_readings(GRIDS)

    def measure(self, now: Moment) -> Sequence[Any]:
        level = now.body.pose.position[2] - self.robot.locomotion.ride_height
        return [
            bearings(self.goal, now.body),
            progress(self.robot, self.latest, self.time_limit),
            *self._map.scan(now, self.episode_ground, level),
        ]

    @classmethod
    def critic_readings(cls, robot: Robot) -> tuple[Reading, ...]:
        own = Reading("route", 3, 0), Reading("costs", len(PROBES), 0)
        return *BEARING_READINGS, *progress_readings(robot), *own

    def measure_critic(self, now: Moment) -> Sequence[Any]:
        pose = now.body.pose
        turn = self.plan.bearing(pose.position, 0.5, 0.0, 0.0) - pose.heading
        return [
            bearings(self.goal, now.body),
            progress(self.robot, now, self.time_limit),
            (self._planned(now)[0] / DISTANCE_UNIT, math.cos(turn), math.sin(turn)),
            np.log(self.plan.costs_at(*around(pose, PROBES))),
        ]

    def may_touch(self, now: Moment) -> bool:
        return self._contact_check.may_touch(now)

    def track(self, history: Sequence[Moment]) -> None:
        self._map.track(history)

    def _failure(self, history: Sequence[Moment]) -> str | None:
        return self._contact_check.failure(history[-2], history[-1])

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        (first, _), (second, cost) = self._planned(before), self._planned(now)
        driven = math.dist(floats(before.body.pose.position), floats(now.body.pose.position))
        return {
            "progress": first - second,
            "hazard": (cost - 1) * driven,
            "tilt": now.period * now.body.pose.tilt**2,
        }

    @per_moment
    def _planned(self, now: Moment) -> tuple[float, float]:
        return self.plan.at(now.body.pose.position)

"""An expert that plans on the coarse map, avoids hazards locally, and stops to charge."""

import math
from typing import cast

import numpy as np

from moonyard.tasks.built_in.traverse.route import RESERVE
from moonyard.tasks.built_in.traverse.task import Traverse
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.route import RouteFollower, local_costs
from moonyard.tasks.experts.steering import driving, steer
from moonyard.tasks.ground.hazard_map import HazardMap

WINDOWS = 40.0, 72.0, 120.0
"""The widths of the local map, in m. A wider one is used while the rover makes no progress."""
EDGE = 0.4
"""A local goal lies at least this share of the window away, unless it is the waypoint."""
REPLANNING = 0.2
"""The share of the window that is driven before the next plan."""
PATIENCE = 60.0
"""The seconds of driving after which the rover plans again, however far it has come."""
CAUTION = 1.15
"""The factor by which the estimated energy is raised."""
SUNNY_CELLS = 4
"""Only this many well-lit cells in a row are relied on, since small craters cast shadows too."""
LOOKAHEAD = 12
"""The number of cells ahead of a shadow from which the rover charges for it."""
FULL, TOP_UP = 0.98, 0.2
"""A stop ends at this share of the capacity, or this far above what is needed."""
ALIGNED = 0.1
TURNING_TIME = 20.0


class TraverseExpert(Expert):
    """It reads the true hazards within its window, and otherwise only what the robot is given."""

    heeds_battery = True

    def __init__(self) -> None:
        self._leg, self._window, self._best = -1, 0, math.inf
        self._needed, self._until, self._stopped = 0.0, 0.0, 0.0

    def act(self) -> np.ndarray:
        task, battery = cast(Traverse, self.task), self.body.battery
        if self._is_plan_due(task):
            self._plan(task)
        is_gaining = battery.sunlight > self._least_sunlight and self.heeds_battery
        if not is_gaining or battery.charge >= self._until:
            self._until = 0.0
        if is_gaining and not self._until and battery.charge < self._needed:
            self._until, self._stopped = min(self._needed + TOP_UP, FULL), self.now.time
        action = self._charge(task) if self._until else self._drive()
        if self.robot.has("lights"):
            action[self.robot.span("lights")] = 1 if battery.sunlight < 0.5 else -1
        return action

    def _drive(self) -> np.ndarray:
        self._driven += self.now.period
        return self._follower.action(self.history, self._goal)

    def _charge(self, task: Traverse) -> np.ndarray:
        """Turn the panels to the Sun, and wait. Give up on a place where they gain nothing."""
        battery, turn = self.body.battery, 0.0
        self._follower.rest(self.now.time)
        if self.now.time < self._stopped + TURNING_TIME:
            turn = task.energy.best_heading(self.now.time, self.body)[0]
        elif (
            battery.generated <= battery.consumed
            and self.now.time > self._stopped + TURNING_TIME + 1
        ):
            self._needed = self._until = 0.0
        return steer(self.robot, turn, 0.0) if abs(turn) > ALIGNED else driving(self.robot, 0, 0)

    def _is_plan_due(self, task: Traverse) -> bool:
        if self._leg != task.leg:
            self._leg, self._window, self._best = task.leg, 0, math.inf
            return True
        gone = math.dist(self.body.pose.position[:2], self._planned_at)
        if self._window:  # A detour is followed to its end, or the next plan would turn back.
            is_there = math.dist(self.body.pose.position[:2], self._goal[:2]) < 3
            return is_there or self._driven > PATIENCE * (1 + 3 * self._window)
        return gone > REPLANNING * WINDOWS[0] or self._driven > PATIENCE

    def _plan(self, task: Traverse) -> None:
        """Choose the place at the window's edge from which the rest of the way is cheapest."""
        here, coarse, leg = self.body.pose.position[:2], task.coarse_map, task.route.legs[task.leg]
        self._planned_at, self._driven, self._window = tuple(here), 0.0, 0
        for self._window, size in enumerate(WINDOWS):
            hazards = HazardMap.survey(task.world, self.robot, here, size)
            ways = hazards.search(hazards.index(here), local_costs(hazards))[0]
            if abs(task.goal[:2] - here).max() < EDGE * size:
                self._goal, total = task.goal, ways[hazards.index(task.goal)]
                is_good = total < 4 * size
            else:
                reach = np.maximum(abs(hazards.x - here[0]), abs(hazards.y - here[1])[:, None])
                rest = coarse.interpolate(leg.costs, hazards.x, hazards.y[:, None])
                totals = np.where((reach > EDGE * size) & hazards.free, ways + rest, np.inf)
                iy, ix = np.unravel_index(totals.argmin(), totals.shape)
                self._goal, total = np.array([hazards.x[ix], hazards.y[iy]]), totals[iy, ix]
                is_good = total < self._best + size / 2 and ways[iy, ix] < 4 * size
            if is_good:
                break
        self._best = total if self._window else min(self._best, total)
        self._follower = RouteFollower(self.robot, hazards)
        self._needed = self._charge_needed(task)
        self._least_sunlight: float = task.energy.least_sunlight(self.now.time)

    def _charge_needed(self, task: Traverse) -> float:
        """Return the charge with which the rover gets through the shadows that begin soon."""
        paths = [task.route.legs[task.leg].path(task.coarse_map.hazards.index(self._planned_at))]
        for leg in task.route.legs[task.leg + 1 :]:
            paths.append(leg.path(paths[-1][-1]))
        cells, time = np.concatenate(paths), self.now.time
        seconds, shares = task.energy.steps(cells, time)
        lit = task.energy.well_lit(time) & task.energy.well_lit(time + min(seconds.sum(), 1000))
        runs = np.convolve(lit[tuple(cells.T)], np.ones(SUNNY_CELLS))[: len(cells)]
        sunny = np.flatnonzero(runs[LOOKAHEAD:] == SUNNY_CELLS)
        end = LOOKAHEAD + sunny[0] if len(sunny) else len(cells)
        return float(min(CAUTION * shares[: end + 1].sum() + RESERVE, FULL - 0.04))

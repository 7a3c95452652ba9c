"""An expert that drives using the true hazard map."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from moonyard.state import Moment
from moonyard.tasks.built_in.navigate.task import Navigate
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.steering import driving, steer

ENOUGH_CLEARANCE = 0.5
"""The clearance beyond which the planner gains nothing from more, in metres."""
HAZARD_COST = 100.0
"""The cost per metre in a hazard. It is finite, so that a robot that slid in can find a way out."""
LOOKAHEAD = 0.9
STALL = 1.5
"""The seconds without progress after which the robot reverses for as long."""
STALL_SPEED = 0.3
"""A robot whose top speed is under this, in m/s, is given more time in proportion."""


class NavigateExpert(Expert):
    """Plans a path over the hazard map, and follows it."""

    _goal: tuple[int, int] | None = None
    _backing_until = 0.0

    def act(self) -> np.ndarray:
        task, pose = cast(Navigate, self.task), self.body.pose
        hazards = task.hazards
        if (goal := hazards.index(task.goal)) != self._goal:  # a user's task may move it
            self._goal, self._towards = goal, _plan(task)
        if self._backs_off(self.history):
            return driving(task.robot, -0.5, 0)
        # The plan leads to the goal from every cell, so slipping off the path needs no new one.
        iy, ix = hazards.index(pose.position)
        ahead = [iy * len(hazards.x) + ix]
        for _ in range(max(2, round(max(LOOKAHEAD, task.robot.radius) / hazards.cell))):
            ahead.append(ahead[-1] if self._towards[ahead[-1]] < 0 else self._towards[ahead[-1]])
        rows, columns = np.divmod(ahead[1:], len(hazards.x))
        x, y = hazards.x[columns].mean(), hazards.y[rows].mean()
        bearing = math.atan2(y - pose.position[1], x - pose.position[0]) - pose.heading
        room = hazards.clearance[rows, columns].min()
        return steer(task.robot, bearing, float(np.interp(room, (0, ENOUGH_CLEARANCE), (0.6, 1))))

    def _backs_off(self, history: Sequence[Moment]) -> bool:
        now, drive = history[-1], self.task.robot.drive
        wait = STALL * max(1, STALL_SPEED / min(drive.limits.speed, drive.top_speed))
        if len(history) > now.steps(wait) and now.time > self._backing_until + wait:
            pose, then = now.body.pose, history[-now.steps(wait)].body.pose
            turned = abs(math.remainder(pose.heading - then.heading, math.tau))
            if math.dist(pose.position, then.position) < 0.05 and turned < 0.1:
                self._backing_until = now.time + wait
        return now.time < self._backing_until


def _plan(task: Navigate) -> np.ndarray:
    """Return, for each cell, the flat index of the next cell on the way to the goal."""
    hazards = task.hazards
    crowding = np.maximum(1 - hazards.clearance / ENOUGH_CLEARANCE, 0)
    cost = 1 + 3 * crowding**2 + 2 * (hazards.slope / hazards.slope_limit) ** 2
    cost = np.where(hazards.free, cost, HAZARD_COST * crowding)
    return hazards.search(hazards.index(task.goal), cost)[1]

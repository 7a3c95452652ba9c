"""Planning a path over a hazard map, and following it."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.pose import Vector
from moonyard.robots import Robot
from moonyard.state import Moment
from moonyard.tasks.experts.steering import driving, steer
from moonyard.tasks.ground.hazard_map import HazardMap

ENOUGH_CLEARANCE = 0.5
"""The clearance beyond which the planner gains nothing from more, in metres."""
HAZARD_COST = 100.0
"""The cost per metre in a hazard. It is finite, so that a robot that slid in can find a way out."""
LOOKAHEAD = 0.9
STALL = 1.5
"""The seconds without progress after which the robot reverses for as long."""
STALL_SPEED = 0.3
"""A robot whose top speed is under this, in m/s, is given more time in proportion."""


class RouteFollower:
    """Drives one robot to goals, for one episode."""

    def __init__(self, robot: Robot, hazards: HazardMap) -> None:
        self._robot, self._hazards, self._backing_until = robot, hazards, 0.0
        self._goal: tuple[int, int] | None = None

    def action(self, history: Sequence[Moment], goal: Vector) -> np.ndarray:
        """Return the action that leads towards a goal, which may differ from call to call."""
        robot, hazards, pose = self._robot, self._hazards, history[-1].body.pose
        if (cell := hazards.index(goal)) != self._goal:
            self._goal, self._towards = cell, hazards.search(cell, local_costs(hazards))[1]
        if self._backs_off(history):
            return driving(robot, -0.5, 0)
        # The plan leads to the goal from every cell, so slipping off the path needs no new one.
        iy, ix = hazards.index(pose.position)
        ahead = [iy * len(hazards.x) + ix]
        for _ in range(max(2, round(max(LOOKAHEAD, robot.radius) / hazards.cell))):
            ahead.append(ahead[-1] if self._towards[ahead[-1]] < 0 else self._towards[ahead[-1]])
        rows, columns = np.divmod(ahead[1:], len(hazards.x))
        x, y = hazards.x[columns].mean(), hazards.y[rows].mean()
        bearing = math.atan2(y - pose.position[1], x - pose.position[0]) - pose.heading
        room = hazards.clearance[rows, columns].min()
        return steer(robot, bearing, float(np.interp(room, (0, ENOUGH_CLEARANCE), (0.6, 1))))

    def rest(self, time: float) -> None:
        """Note that the robot stands still on purpose at this time, and so has not stalled."""
        self._backing_until = time

    def _backs_off(self, history: Sequence[Moment]) -> bool:
        now, drive = history[-1], self._robot.locomotion
        wait = STALL * max(1, STALL_SPEED / min(drive.limits.speed, drive.top_speed))
        if len(history) > now.steps(wait) and now.time > self._backing_until + wait:
            pose, then = now.body.pose, history[-now.steps(wait)].body.pose
            turned = abs(math.remainder(pose.heading - then.heading, math.tau))
            if math.dist(pose.position, then.position) < 0.05 and turned < 0.1:
                self._backing_until = now.time + wait
        return now.time < self._backing_until


def local_costs(hazards: HazardMap) -> np.ndarray:
    """Return the cost per metre of driving through each cell."""
    crowding = np.maximum(1 - hazards.clearance / ENOUGH_CLEARANCE, 0)
    cost = 1 + 3 * crowding**2 + 2 * (hazards.slope / hazards.slope_limit) ** 2
    return np.where(hazards.free, cost, HAZARD_COST * crowding)

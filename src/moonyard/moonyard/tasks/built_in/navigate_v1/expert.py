"""An expert that follows the task's plan, which is made from the true ground."""

import math
from typing import cast

import numpy as np

from moonyard.tasks.built_in.navigate_v1.task import NavigateV1
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.steering import driving, steer

LOOKAHEAD = 0.8
TURN_COST, LEAD = 0.08, 0.8
"""It prefers the heading that it will have in LEAD seconds, and so does not waver between two ways."""
STALL, STALLED = 1.5, 0.15
"""It reverses once it has covered under this share of what it commanded in these seconds."""


class NavigateV1Expert(Expert):
    _backing_until = 0.0

    def act(self) -> np.ndarray:
        task, pose, now = cast(NavigateV1, self.task), self.body.pose, self.now
        if now.time > self._backing_until + STALL and self._has_stalled():
            self._backing_until = now.time + STALL
        if now.time < self._backing_until:
            return driving(task.robot, -0.6, 0)
        length = min(LOOKAHEAD, math.dist(pose.position[:2], task.goal[:2]))
        facing = pose.heading + LEAD * float(self.body.angular_velocity[2])
        bearing = task.plan.bearing(pose.position, length, facing, TURN_COST)
        return steer(task.robot, bearing - pose.heading)

    def _has_stalled(self) -> bool:
        """A policy whose states it labels may stand still by choice, and that is no stall."""
        recent, span = self.history[-self.now.steps(STALL) :], self.robot.drive_span
        speeds = [one.command.controls[span][0] for one in recent if len(one.command.controls)]
        commanded = sum(speeds) * self.now.period
        covered = math.dist(recent[0].body.pose.position, self.body.pose.position)
        return bool(
            commanded > 0.5 * STALL * self.robot.locomotion.limits.speed > covered / STALLED
        )

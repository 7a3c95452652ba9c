"""An expert that tracks the debris's handle, grasps it, and then slows it down."""

import math
from typing import cast

import numpy as np

from moonyard.pose import Pose, cross
from moonyard.tasks.built_in.debris_capture.task import DebrisCapture
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.reaching import OPEN, SHUT, nearest, pose_error, reach, turns

SLOWING = 0.6
"""The fraction of its velocity that held debris keeps after 0.1 s."""
CREEP = 0.05
"""The angular speed below which the gripper stops completely, in rad/s."""


class DebrisCaptureExpert(Expert):
    _closing = False

    def act(self) -> np.ndarray:
        task, now = cast(DebrisCapture, self.task), self.now
        hand, (linear, angular) = task.robot.gripper, task.relative_twist(now)
        tool, handle = task.robot.arm.tool(now.body), task.handle(now).pose
        arm_to_tool = (tool.position - handle.position) @ now.body.pose.rotation
        along = np.append(linear + cross(angular, arm_to_tool), angular)
        if now.body.holding:
            slower = SLOWING ** (now.period / 0.1) * along * (math.hypot(*angular) > CREEP)
            return reach(self.robot, self.body, tool, SHUT, along=slower)

        # Fingers must overlap the handle and align with a face. A latch only touches its end.
        depth, slack = (0.035, 0.006) if hand.fingers else (0.0, 0.025)
        grasp = nearest(turns(handle @ Pose((0, 0, depth)), 4 if hand.fingers else 72), tool)
        aside, short, turned = pose_error(tool, grasp)
        self._closing = (aside < slack and short > -slack and turned < 0.06) or (
            self._closing and aside < 4 * slack and hand.gap(now.body) > 0.005
        )
        back = 3 * max(aside - slack / 2, 0) + task.scale * max(turned - 0.04, 0) / 3
        target = grasp if self._closing else grasp @ Pose((0, 0, -min(back, 0.15 * task.scale)))
        return reach(self.robot, self.body, target, SHUT if self._closing else OPEN, 0.8, along)

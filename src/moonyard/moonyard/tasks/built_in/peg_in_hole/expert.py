"""An expert that controls the peg's pose, however the peg sits in the gripper."""

from typing import cast

import numpy as np

from moonyard.pose import Pose
from moonyard.tasks.built_in.peg_in_hole.task import HOLE_DEPTH, PEG, STAND_DEPTH, PegInHole
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.reaching import DOWN, OPEN, SHUT, nearest, pose_error, reach, turns
from moonyard.tasks.props import fixtures

PHASE_TIMEOUT = 1.5
"""The seconds for which the gripper closes before the grasp is retried."""
ABOVE = 0.04
"""The height above the rims at which the peg is carried, in metres."""


class PegInHoleExpert(Expert):
    _squeezing = 0

    def act(self) -> np.ndarray:
        task, now = cast(PegInHole, self.task), self.now
        tool, peg = task.robot.arm.tool(now.body), now.props[PEG].pose
        home, ways = task.start @ task.robot.arm.rest, fixtures.symmetry(task.profile)
        if not now.body.holding:
            grasp = nearest(turns(Pose(task.grip(now), peg.orientation) @ DOWN, ways), home)
            aside, along, turned = pose_error(tool, grasp)
            if self._squeezing or (aside < 0.001 and along > -0.003 and turned < 0.01):
                self._squeezing = (self._squeezing + 1) % now.steps(PHASE_TIMEOUT)
                return reach(self.robot, self.body, tool, SHUT)
            back = min(6 * max(aside - 0.001, 0) + 0.5 * max(turned - 0.01, 0), 0.08)
            return reach(self.robot, self.body, grasp @ Pose((0, 0, -back)), OPEN)

        self._squeezing, in_hand = 0, peg.inverse() @ tool
        seat = nearest((way @ in_hand for way in turns(task.hole, ways)), home) @ in_hand.inverse()
        aside, height, turned = pose_error(peg, seat)
        up = task.start.rotation[:, 2]
        rims = task.goal @ up, task.props[0].pose.position @ up + STAND_DEPTH
        if aside > 0.1 and (rise := max(rims) + ABOVE - peg.position @ up) > ABOVE / 2:
            return reach(
                self.robot, self.body, Pose(tool.position + rise * up, tool.orientation), SHUT
            )
        slack = task.clearance / 4
        inside = height < HOLE_DEPTH - 0.002 and aside < task.clearance + 0.001
        if inside or (aside < slack and turned * task.width < slack):
            return reach(
                self.robot, self.body, seat @ Pose((0, 0, 0.0005)) @ in_hand, SHUT, pace=0.25
            )
        hover = HOLE_DEPTH + min(0.004 + 2 * aside + 0.1 * turned, ABOVE)
        return reach(self.robot, self.body, seat @ Pose((0, 0, hover)) @ in_hand, SHUT)

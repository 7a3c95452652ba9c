"""An expert that grasps samples from above, across their narrowest side."""

import math
from typing import cast

import numpy as np

from moonyard.pose import Pose
from moonyard.state import GROUND, ROCK
from moonyard.tasks.built_in.sample_collection.task import BIN_DEPTH, SampleCollection
from moonyard.tasks.experts.base import Expert
from moonyard.tasks.experts.reaching import DOWN, OPEN, SHUT, nearest, pose_error, reach, turns
from moonyard.tasks.ground.sites import SiteCriteria
from moonyard.world.props import Prop

CLEARANCE = 0.001
"""The height that the fingertips keep above the ground, in metres."""
UNDER_HAND = SiteCriteria(0.05, 90, 0)
PHASE_TIMEOUT = 2.0
"""The seconds for which the gripper closes before the grasp is retried."""
ABOVE = 0.07
"""The height above the bin's rim at which the tool travels, in metres."""


class SampleCollectionExpert(Expert):
    _squeezing, _last = 0, np.zeros(3)

    def act(self) -> np.ndarray:
        task, now = cast(SampleCollection, self.task), self.now
        tool, sample = task.robot.arm.tool(now.body), task.wanted(now)
        if now.body.holding and sample:
            self._squeezing = 0
            return self._stow(task, tool, sample)
        if sample is None or self._over_bin(task, task.centre(now, sample)):
            return reach(self.robot, self.body, tool, OPEN)  # wait while the sample falls
        grasp = self._grasp(task, sample)
        aside, along, turned = pose_error(tool, grasp)
        resting = math.dist(tool.position, self._last) < 0.003 * now.period  # on a pebble, perhaps
        self._last = tool.position
        if self._squeezing or (
            aside < 0.008 and along > -(0.015 if resting else 0.001) and turned < 0.08
        ):
            self._squeezing = (self._squeezing + 1) % now.steps(PHASE_TIMEOUT)
            # Fingers that press on the ground cannot slide over it.
            jammed = any(one.other in (GROUND, ROCK) for one in now.body.contacts)
            return reach(self.robot, self.body, tool @ Pose((0, 0, -0.002 * jammed)), SHUT)
        closed = task.robot.gripper.gap(now.body) < 0.9 * task.robot.gripper.opening
        back = min(4 * max(aside - 0.003, 0) + 0.4 * max(turned - 0.05, 0) + 0.04 * closed, 0.12)
        return reach(
            self.robot, self.body, self._clear(task, tool, grasp @ Pose((0, 0, -back))), OPEN
        )

    def _grasp(self, task: SampleCollection, sample: Prop) -> Pose:
        now = self.now
        centre = task.centre(now, sample)
        ground = UNDER_HAND.standing(task.world, centre, task.start.heading)
        corners = now.props[sample.name].pose.transform(sample.solid.envelope.vertices)
        angles = np.arange(36) * math.pi / 36
        spans = (corners - centre) @ ground.rotation[:, :2] @ [-np.sin(angles), np.cos(angles)]
        best = np.ptp(spans, axis=0).argmin()
        level = ground @ Pose.from_angles((0, 0, 0), yaw=angles[best])
        middle = (spans[:, best].max() + spans[:, best].min()) / 2
        x, y, z = level.transform(np.array([[0, middle + side, 0] for side in (-0.05, 0, 0.05)])).T
        height = CLEARANCE + task.robot.gripper.overhang(0.8 * np.ptp(spans[:, best]))
        lift = max((task.world.height_at(x, y) + height - z).max(), -0.004)
        grasp = level @ Pose((0, middle, lift)) @ DOWN
        return nearest(turns(grasp, 2), task.start @ task.robot.arm.rest)

    def _stow(self, task: SampleCollection, tool: Pose, sample: Prop) -> np.ndarray:
        centre = task.centre(self.now, sample)
        x, y, z = task.bin.inverse().transform(centre)
        if math.hypot(x, y) < 0.02 and z < BIN_DEPTH - 0.01:
            return reach(self.robot, self.body, tool, OPEN)
        height = BIN_DEPTH + ABOVE if math.hypot(x, y) > 0.02 else BIN_DEPTH - 0.025
        place = task.bin.transform(np.array([0, 0, height])) + tool.position - centre
        return reach(
            self.robot, self.body, self._clear(task, tool, Pose(place, tool.orientation)), SHUT
        )

    def _clear(self, task: SampleCollection, tool: Pose, target: Pose) -> Pose:
        """Return the target if it is near, or else an intermediate pose above the bin's rim."""
        here, there = task.bin.inverse().transform(np.array([tool.position, target.position]))
        if math.dist(here[:2], there[:2]) < 0.1:
            return target
        low = here[2] < BIN_DEPTH + ABOVE / 2
        place = np.append((here if low else there)[:2], max(BIN_DEPTH + ABOVE, there[2]))
        return Pose(task.bin.transform(place), (tool if low else target).orientation)

    def _over_bin(self, task: SampleCollection, point: np.ndarray) -> bool:
        return math.hypot(*task.bin.inverse().transform(point)[:2]) < 0.08

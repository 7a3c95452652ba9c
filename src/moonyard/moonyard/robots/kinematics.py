"""Forward and differential inverse kinematics of a serial chain."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from moonyard.robots.model import IDENTITY, Joint, Model
from moonyard.state import Pose, Vector

SINGULAR = 0.06
"""The singular value below which the Jacobian's inverse is damped.

Lengths in the Jacobian are in units of the chain's length.
"""
NULL_SPACE_GAIN = 0.5
"""The null-space gain, in 1/s, that pulls redundant joints towards home while the tool moves."""


@dataclass(frozen=True, eq=False)
class Chain:
    """The joints from the base to a tool link. Poses and twists are in the base frame."""

    joints: tuple[Joint, ...]
    """The movable joints, from the base outwards."""
    offsets: tuple[Pose, ...]
    """The combined transform of the fixed joints before each movable joint, and after the last."""

    @classmethod
    def of(cls, model: Model, tool: str, offset: Pose = IDENTITY) -> Self:
        """Return the chain to the frame at `offset` from the link `tool`."""
        joints, offsets = [], [offset]
        for joint in reversed(model.ancestry(tool)):
            if joint.kind == "fixed":
                offsets[0] = joint.origin @ offsets[0]
            else:
                joints.append(joint)
                offsets.insert(0, IDENTITY)
        return cls(tuple(reversed(joints)), tuple(offsets))

    @cached_property
    def length(self) -> float:
        """The distance from the second joint to the tool with the chain stretched out, in m."""
        places = [frame.position for frame in self.frames(np.zeros(len(self.joints)))]
        return sum(map(math.dist, places[1:], places[2:]))

    @cached_property
    def shoulder(self) -> np.ndarray:
        return np.array(self.frames(np.zeros(len(self.joints)))[1].position)

    def tool(self, positions: Vector) -> Pose:
        return self.frames(positions)[-1]

    def jacobian(self, positions: Vector) -> np.ndarray:
        """Return the (6, n) matrix from joint speeds to the tool's linear and angular velocity."""
        *frames, tool = self.frames(positions)
        axes = np.array([f.rotation @ j.axis for f, j in zip(frames, self.joints, strict=True)])
        arms = tool.position - np.array([frame.position for frame in frames])
        slides = np.array([[joint.kind == "prismatic"] for joint in self.joints])
        return np.hstack([np.where(slides, axes, np.cross(axes, arms)), axes * ~slides]).T

    def speeds(
        self, positions: np.ndarray, twist: Vector, home: Vector, limit: float, period: float
    ) -> np.ndarray:
        """Return the joint speeds to hold for `period` seconds to give the tool a twist.

        The joints stay within their position limits. The whole motion is slowed so that no joint
        is faster than `limit` or than its own velocity limit.
        """
        speeds = np.zeros(len(self.joints))
        fastest = np.minimum(limit, [joint.velocity for joint in self.joints])
        scale = np.repeat([1 / self.length, 1.0], 3)
        wanted, (low, high) = scale * twist, np.transpose([joint.limits for joint in self.joints])
        leaning = NULL_SPACE_GAIN * min(1.0, 10 * math.hypot(*wanted)) * (home - positions)
        leaning *= min(1.0, fastest.min())  # or a slow arm would spend all its speed on this
        free = np.ones(len(speeds), bool)
        # The second pass is taken at the middle of the step, so that the tool goes straight.
        for _ in range(2 if wanted.any() else 0):
            jacobian = scale[:, None] * self.jacobian(positions + speeds * period / 2) * free
            left, values, right = np.linalg.svd(jacobian, full_matrices=False)
            inverse = right.T * (values / np.maximum(values, SINGULAR) ** 2) @ left.T
            speeds = inverse @ wanted + free * leaning - right.T @ (right @ (free * leaning))
            speeds /= max(1.0, (abs(speeds) / fastest).max())
            ends = positions + speeds * period
            free &= (low < ends) & (ends < high)
        return np.clip(speeds, (low - positions) / period, (high - positions) / period)

    def frames(self, positions: Vector) -> list[Pose]:
        """Return the pose of each joint's child link, followed by the tool's."""
        frames, pose = [], IDENTITY
        for joint, offset, position in zip(self.joints, self.offsets, positions, strict=False):
            pose = (pose if offset is IDENTITY else pose @ offset) @ joint.pose(position)
            frames.append(pose)
        return [*frames, pose @ self.offsets[-1]]

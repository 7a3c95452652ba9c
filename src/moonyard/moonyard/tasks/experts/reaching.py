"""Moving a hand to a pose."""

import math
from collections.abc import Iterable

import numpy as np

from moonyard.robots import Arm
from moonyard.state import BodyState, Pose, Vector, shortened

OPEN, SHUT = -1.0, 1.0
GAIN = 3.0
"""The speed for each unit of error. With a step's delay, more would overshoot."""
DOWN = Pose.from_angles((0, 0, 0), pitch=math.pi)
"""A tool that points along -z."""


def reach(
    arm: Arm,
    body: BodyState,
    target: Pose,
    grip: float,
    pace: float = 1.0,
    along: Vector = (0.0,) * 6,
) -> np.ndarray:
    """The action towards a pose in the world, at a share of full speed.

    `along` is the target's own twist against the base, along the base's axes.
    """
    tool, limits, axes = arm.tool(body), arm.settings.limits, body.pose.rotation
    linear = shortened(GAIN * (target.position - tool.position) @ axes, pace * limits.speed)
    angular = shortened(GAIN * tool.turn_to(target) @ axes, 0.8 * limits.turn_rate)
    return arm.action([*(np.append(linear, angular) + along), grip])


def nearest(poses: Iterable[Pose], pose: Pose) -> Pose:
    """The one that is turned least from it."""
    return min(poses, key=lambda other: math.hypot(*pose.turn_to(other)))


def turns(pose: Pose, count: int) -> list[Pose]:
    """A pose, turned about its own z in so many equal steps."""
    return [pose @ Pose.from_angles((0, 0, 0), yaw=k * math.tau / count) for k in range(count)]


def miss(pose: Pose, target: Pose) -> tuple[float, float, float]:
    """How far a pose is to the side of a target's z axis, how far along that, and how far turned."""
    x, y, z = target.inverse().transform(np.array(pose.position))
    return math.hypot(x, y), z, math.hypot(*pose.turn_to(target))

"""Proportional control of an arm's tool towards a target pose."""

import math
from collections.abc import Iterable

import numpy as np

from moonyard.pose import Pose, Vector, clip_norm
from moonyard.robots import Robot
from moonyard.state import BodyState

OPEN, SHUT = -1.0, 1.0
GAIN = 3.0
"""The proportional gain, in 1/s. With one step of delay, a higher gain would overshoot."""
DOWN = Pose.from_angles((0, 0, 0), pitch=math.pi)
"""The orientation of a tool that points along -z."""


def reach(
    robot: Robot,
    body: BodyState,
    target: Pose,
    grip: float,
    pace: float = 1.0,
    along: Vector = (0.0,) * 6,
) -> np.ndarray:
    """Return the action that moves the tool towards a pose in the world frame.

    `pace` is the fraction of the maximum linear speed to use. `along` is a feedforward term: the
    target's own twist relative to the base, in the base frame.
    """
    tool, limits, axes = robot.arm.tool(body), robot.arm.limits, body.pose.rotation
    linear = clip_norm(GAIN * (target.position - tool.position) @ axes, pace * limits.speed)
    angular = clip_norm(GAIN * tool.turn_to(target) @ axes, 0.8 * limits.turn_rate)
    return robot.action(robot.values(arm=np.append(linear, angular) + along, gripper=[grip]))


def nearest(poses: Iterable[Pose], pose: Pose) -> Pose:
    """Return the one of `poses` whose orientation is closest to that of `pose`."""
    return min(poses, key=lambda other: math.hypot(*pose.turn_to(other)))


def turns(pose: Pose, count: int) -> list[Pose]:
    """Return `count` copies of a pose, evenly rotated about its own z axis."""
    return [pose @ Pose.from_angles((0, 0, 0), yaw=k * math.tau / count) for k in range(count)]


def pose_error(pose: Pose, target: Pose) -> tuple[float, float, float]:
    """Return a pose's distance from a target's z axis, its offset along it, and the angle error."""
    x, y, z = target.inverse().transform(np.array(pose.position))
    return math.hypot(x, y), z, math.hypot(*pose.turn_to(target))

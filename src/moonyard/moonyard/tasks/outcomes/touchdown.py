"""Touchdown checks for flying robots."""

import math
from collections.abc import Sequence

from moonyard.robots import Robot
from moonyard.state import Moment
from moonyard.tasks.base import SETTLED
from moonyard.tasks.ground.surface import clearance
from moonyard.world import World

TOUCHING = 0.02
"""The clearance below which a robot counts as touching the ground, in metres."""
STILL = 0.05
"""The speed below which a robot counts as still, in m/s and in rad/s."""


def touches(world: World, robot: Robot, now: Moment) -> bool:
    return clearance(world, robot, now.body.pose) < TOUCHING


def impact_speed(history: Sequence[Moment]) -> float:
    """Return an upper estimate of the impact speed, in m/s, for a touchdown in the last step.

    Contact has already slowed the robot in that step, so earlier velocities are extrapolated.
    """
    earlier, before, now = (history[max(k, -len(history))].body for k in (-3, -2, -1))
    unchecked = 2 * before.linear_velocity - earlier.linear_velocity
    return max(math.hypot(*v) for v in (unchecked, before.linear_velocity, now.linear_velocity))


def at_rest(world: World, robot: Robot, history: Sequence[Moment]) -> bool:
    """Return whether the robot has been still and on the ground for the last second."""
    recent = history[-SETTLED:]
    speeds = (v for one in recent for v in (one.body.linear_velocity, one.body.angular_velocity))
    still = len(recent) == SETTLED and all(math.hypot(*speed) < STILL for speed in speeds)
    return still and all(touches(world, robot, moment) for moment in recent)


def out_of_bounds(world: World, now: Moment, ceiling: float) -> bool:
    x, y, z = now.body.pose.position
    return max(abs(x), abs(y)) > world.size / 2 or z - world.height_at(x, y) > ceiling

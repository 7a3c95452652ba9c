"""Touchdown checks for flying robots."""

import math
from collections.abc import Sequence

from moonyard.pose import floats
from moonyard.robots import Robot
from moonyard.state import Moment
from moonyard.tasks.ground.surface import lowest_gap
from moonyard.tasks.outcomes.settling import SETTLED, recent_moments
from moonyard.world import World

NEAR = 0.05
"""The margin, in metres, on how far a robot can move in a control step."""
STILL = 0.05
"""The speed below which a robot counts as still, in m/s and in rad/s."""


def is_near(world: World, robot: Robot, now: Moment) -> bool:
    """Return whether a robot could reach the ground, a rock or a prop in the next control step."""
    linear, angular = now.body.linear_velocity.tolist(), now.body.angular_velocity.tolist()
    reach = NEAR + 2 * (math.hypot(*linear) + robot.radius * math.hypot(*angular)) * now.period
    if not world.props and now.body.pose.position[2] - robot.extent - world.top > reach:
        return False
    # The hull's points are only its corners, so a rock could pass between them.
    return lowest_gap(world, robot.hull, now.body.pose, reach + robot.radius, now.props) < reach


def impact_speed(history: Sequence[Moment]) -> float:
    """Return an upper estimate of the impact speed, in m/s, for a touchdown in the last step.

    Contact has already slowed the robot in that step, so earlier velocities are extrapolated.
    """
    earlier, before, now = (history[max(k, -len(history))].body for k in (-3, -2, -1))
    unchecked = 2 * before.linear_velocity - earlier.linear_velocity
    return max(math.hypot(*v) for v in (unchecked, before.linear_velocity, now.linear_velocity))


def at_rest(history: Sequence[Moment]) -> bool:
    """Return whether the robot has been still and on the ground for the last second."""
    recent = recent_moments(history, SETTLED)
    speeds = (v for one in recent for v in (one.body.linear_velocity, one.body.angular_velocity))
    still = bool(recent) and all(math.hypot(*speed.tolist()) < STILL for speed in speeds)
    return still and all(moment.contacts for moment in recent)


def out_of_bounds(world: World, now: Moment, ceiling: float) -> bool:
    x, y, z = floats(now.body.pose.position)
    return max(abs(x), abs(y)) > world.size / 2 or z - world.height_at(x, y) > ceiling

"""Whether a rover is stuck: told to drive or to turn for some time, and doing neither."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.robots import Rover
from moonyard.state import CONTROL_PERIOD, Moment

STEPS = 80
TRAVEL, TURN = 1.5, 3.0
"""Metres, or radians, that the rover must have been told to cover in that time."""
DEMAND = 0.375
"""For a slower rover, this share of what it can cover at full command is enough."""
ACHIEVED = 0.2 / 1.5
"""It has stayed where it is if it has covered less than this share of that."""


def is_stuck(robot: Rover, history: Sequence[Moment]) -> bool:
    if len(history) <= STEPS:
        return False
    recent, pose, seconds = history[-STEPS:], history[-1].body.pose, STEPS * CONTROL_PERIOD
    travel = min(TRAVEL, DEMAND * seconds * robot.limits.speed)
    turn = min(TURN, DEMAND * seconds * robot.limits.turn_rate)
    if any(math.dist(one.body.pose.position, pose.position) > ACHIEVED * travel for one in recent):
        return False
    commands = [one.command.motors for one in recent if len(one.command.motors)]
    if not commands:
        return False
    speed, turn_rate = robot.drive.motion(np.array(commands).mean(axis=0))
    commanded = len(commands) * CONTROL_PERIOD
    if abs(speed) * commanded > travel:
        return True
    turned = (math.remainder(one.body.pose.heading - pose.heading, math.tau) for one in recent)
    return abs(turn_rate) * commanded > turn and max(map(abs, turned)) < ACHIEVED * turn

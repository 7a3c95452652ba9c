"""Detection of a stuck rover, which is commanded to drive or turn but does neither."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.robots import Rover
from moonyard.state import CONTROL_PERIOD, Moment

STEPS = 80
TRAVEL, TURN = 1.5, 3.0
"""The distance in metres, or angle in radians, that must be commanded within STEPS steps."""
DEMAND = 0.375
"""For a slower rover, this fraction of what it can cover at full command is enough."""
ACHIEVED = 0.2 / 1.5
"""The rover counts as stationary if it covers less than this fraction of that threshold."""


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

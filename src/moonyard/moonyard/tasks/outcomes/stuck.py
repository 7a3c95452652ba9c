"""Detection of a stuck rover, which is commanded to drive or turn but does neither."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.robots import Robot
from moonyard.state import Command, Moment

SECONDS = 8.0
TRAVEL, TURN = 1.5, 3.0
"""The distance in metres, or angle in radians, that must be commanded within SECONDS."""
DEMAND = 0.375
"""For a slower rover, this fraction of what it can cover at full command is enough."""
ACHIEVED = 0.2 / 1.5
"""The rover counts as stationary if it covers less than this fraction of that threshold."""


def is_stuck(robot: Robot, history: Sequence[Moment]) -> bool:
    now, steps = history[-1], history[-1].steps(SECONDS)
    if len(history) <= steps:
        return False
    recent, pose = history[-steps:], now.body.pose
    travel = min(TRAVEL, DEMAND * SECONDS * min(robot.drive.limits.speed, robot.drive.top_speed))
    turn = min(TURN, DEMAND * SECONDS * robot.drive.limits.turn_rate)
    if any(math.dist(one.body.pose.position, pose.position) > ACHIEVED * travel for one in recent):
        return False
    commands = [targets for one in recent if (targets := _motor_targets(robot, one.command))]
    if not commands:
        return False
    speed, turn_rate = robot.drive.kinematics.motion(np.array(commands).mean(axis=0))
    commanded = len(commands) * now.period
    if abs(speed) * commanded > travel:
        return True
    turned = (math.remainder(one.body.pose.heading - pose.heading, math.tau) for one in recent)
    return abs(turn_rate) * commanded > turn and max(map(abs, turned)) < ACHIEVED * turn


def _motor_targets(robot: Robot, command: Command) -> list[float]:
    """Return the speeds and angles that a command asks of the drive, or none if it only stops."""
    drive, targets = robot.drive, {}
    if len(command.controls):
        for part, span in robot.spans.items():
            values = command.controls[span]
            if part is drive:
                targets = dict(zip(drive.motors, drive.motor_targets(*values), strict=True))
            elif part.name == "joints":
                pairs = zip(part.motors.items(), values, strict=True)
                targets |= {k: value for (k, mode), value in pairs if mode == drive.motors.get(k)}
    targets |= zip(drive.motors, command.motors, strict=False)
    targets |= {
        k: one.target for k, one in command.joints.items() if one.mode == drive.motors.get(k)
    }
    return [targets.get(name, 0.0) for name in drive.motors] if targets else []

"""The conversion of motor targets in any mode to the speeds and efforts that engines apply.

Every engine has one kind of motor, which holds a speed with at most a given effort. A position
target becomes the speed that arrives at the end of the control step. An effort target becomes the
motor's top speed, with that effort as the limit.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from moonyard.robots.model import SERVO_SPEED, Body
from moonyard.state import BodyState, Command, JointCommand, Mode

FREE_SPEED = 100.0
"""The top speed under an effort target of a joint that has no velocity limit, in rad/s or m/s."""


class Motor(NamedTuple):
    name: str
    row: int
    """The joint's index in a `BodyState`'s arrays."""
    mode: Mode
    limits: tuple[float, float]
    velocity: float
    effort: float


class Drives(NamedTuple):
    """What one body's motors do during one control step."""

    speeds: list[float]
    efforts: list[float]
    """The most that each motor exerts to hold its speed."""


def motors_of(body: Body, strength: float) -> list[Motor]:
    """Return a body's motors, with their effort limits multiplied by `strength`."""
    joints, rows = map(body.model.joint, body.motors), body.model.rows(body.motors)
    return [
        Motor(
            j.name,
            row,
            body.modes.get(j.name, "velocity"),
            j.limits,
            j.velocity,
            j.effort * strength,
        )
        for j, row in zip(joints, rows, strict=True)
    ]


def drive(motors: Sequence[Motor], command: Command, state: BodyState, period: float) -> Drives:
    """Return the speed and effort of each motor, within its joint's limits."""
    if len(command.controls):
        raise ValueError("an engine takes motor targets. A RobotController converts controls.")
    speeds, efforts = [], []
    targets = command.motors if len(command.motors) else [0.0] * len(motors)
    for motor, target in zip(motors, targets, strict=True):
        name, row, mode, (low, high), fastest, effort = motor
        if command.joints and name in command.joints:
            mode, target = JointCommand(*command.joints[name])
        if mode == "effort":
            speed = math.copysign(min(fastest, FREE_SPEED), target)
            effort = min(abs(target), effort)
        else:
            speed = target
            if mode == "position" or low > -math.inf or high < math.inf:
                position = state.joint_positions[row]
                if mode == "position":
                    speed = (target - position) / period
                    fastest = fastest if fastest < math.inf else SERVO_SPEED
                speed = min(max(speed, (low - position) / period), (high - position) / period)
            if not -fastest <= speed <= fastest:
                speed = math.copysign(fastest, speed)
        speeds.append(float(speed))
        efforts.append(float(effort))
    return Drives(speeds, efforts)

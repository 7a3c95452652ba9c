"""The conversion of motor targets in any mode to what engines apply.

Every engine has two kinds of motor. A servo holds a speed with at most a given effort. Its position
target becomes the speed that arrives at the end of the control step, and its effort target becomes
the motor's top speed, with that effort as the limit. A PD motor exerts an effort that the engine
computes from the joint's position and velocity at every physics step.
"""

import math
from typing import NamedTuple

import numpy as np

from moonyard.robots.model import SERVO_SPEED, Body
from moonyard.runtime.compiled import compiled
from moonyard.state import BodyState, Command, JointCommand, Mode

FREE_SPEED = 100.0
"""The top speed under an effort target of a joint that has no velocity limit, in rad/s or m/s."""

NO_PD = np.zeros((0, 5))


class Servo(NamedTuple):
    name: str
    slot: int
    """The motor's index in `Command.motors`."""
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
    """The most that each servo exerts to hold its speed."""
    pd: np.ndarray
    """A row for each PD motor, with an offset, a stiffness, a damping, and the least and the most
    effort. It exerts offset - stiffness × position - damping × velocity, within those bounds."""


class Motors:
    """One body's motors, with their effort limits multiplied by `strength`."""

    def __init__(self, body: Body, strength: float) -> None:
        model, slots = body.model, {name: slot for slot, name in enumerate(body.motors)}
        self._count, self._servos = len(slots), []
        for j, row in zip(map(model.joint, body.servos), model.rows(body.servos), strict=True):
            mode, effort = body.modes.get(j.name, "velocity"), j.effort * strength
            self._servos.append(
                Servo(j.name, slots[j.name], row, mode, j.limits, j.velocity, effort)
            )
        self._pd = {name: index for index, name in enumerate(body.gains)}
        self._indices = np.array([[slots[k] for k in body.gains], model.rows(body.gains)], np.int64)
        joints = map(model.joint, body.gains)
        self._table = np.array(
            [(*body.gains[j.name], j.effort * strength, j.velocity) for j in joints]
        )

    def drives(self, command: Command, state: BodyState, period: float) -> Drives:
        """Return what the motors do under a command, within their joints' limits."""
        if len(command.controls):
            raise ValueError("an engine takes motor targets. A RobotController converts controls.")
        speeds, efforts = [], []
        for name, slot, row, mode, (low, high), fastest, effort in self._servos:
            target = command.motors[slot] if len(command.motors) else 0.0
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
        return Drives(speeds, efforts, self.pd(command, state, period) if self._pd else NO_PD)

    def pd(self, command: Command, state: BodyState, period: float) -> np.ndarray:
        """Return `Drives.pd`. A velocity target moves the position target, from where the joint is."""
        targets = np.array(command.motors, float) if len(command.motors) else np.zeros(self._count)
        rows = _pd_rows(self._table, self._indices, targets, state.joint_velocities)
        for name in command.joints.keys() & self._pd if command.joints else ():
            (mode, target), index = command.joints[name], self._pd[name]
            row, position = rows[index], state.joint_positions[self._indices[1, index]]
            if mode == "effort":
                row[:3] = target, 0, 0
            elif mode == "velocity":
                row[0] = row[1] * (position + target * period / 2) + row[2] * target
            else:
                row[0] = row[1] * target
        return rows


@compiled
def _pd_rows(
    table: np.ndarray, indices: np.ndarray, targets: np.ndarray, velocities: np.ndarray
) -> np.ndarray:
    """A motor that is at its velocity limit can only brake."""
    rows = np.empty((len(table), 5))
    for k in range(len(table)):
        stiffness, damping, effort, fastest = table[k]
        velocity = velocities[indices[1, k]]
        rows[k, 0], rows[k, 1], rows[k, 2] = stiffness * targets[indices[0, k]], stiffness, damping
        rows[k, 3] = -effort if velocity > -fastest else 0.0
        rows[k, 4] = effort if velocity < fastest else 0.0
    return rows

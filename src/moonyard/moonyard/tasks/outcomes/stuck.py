"""Detection of a stuck rover, which is commanded to drive or turn but does neither."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.pose import floats
from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.runtime.vectors import add, get, norm
from moonyard.state import Command, Moment

SECONDS = 8.0
TRAVEL, TURN = 1.5, 3.0
"""The distance in metres, or angle in radians, that must be commanded within SECONDS."""
DEMAND = 0.375
"""For a slower rover, this fraction of what it can cover at full command is enough."""
ACHIEVED = 0.2 / 1.5
"""The rover counts as stationary if it covers less than this fraction of that threshold."""


class StuckCheck:
    """Judges one robot in one episode. It copies each moment into a ring of rows, when needed."""

    def __init__(self, robot: Robot) -> None:
        self._robot, drive = robot, robot.locomotion
        self._travel = min(TRAVEL, DEMAND * SECONDS * min(drive.limits.speed, drive.top_speed))
        self._turn = min(TURN, DEMAND * SECONDS * drive.limits.turn_rate)
        self._rows, self._copied = np.zeros((0, 0)), 0
        """Each row has a position, a heading, 1 if the drive was commanded, and its targets."""

    def is_stuck(self, history: Sequence[Moment]) -> bool:
        now, steps, near = history[-1], history[-1].steps(SECONDS), ACHIEVED * self._travel
        if len(history) <= steps:
            return False
        position = floats(now.body.pose.position)
        if math.dist(floats(history[-steps].body.pose.position), position) > near:
            return False
        self._copy(history, steps)
        moved, turned, totals = _summary(self._rows, now.step % steps)
        if moved > near or not totals[0]:
            return False
        robot, means = self._robot, totals[1:] / totals[0]
        speed, turn_rate = robot.drive.kinematics.motion(means) if robot.has("drive") else means
        commanded = totals[0] * now.period
        if abs(speed) * commanded > self._travel:
            return True
        return bool(abs(turn_rate) * commanded > self._turn and turned < ACHIEVED * self._turn)

    def _copy(self, history: Sequence[Moment], steps: int) -> None:
        if not len(self._rows):
            count = len(self._robot.drive.motors) if self._robot.has("drive") else 2
            self._rows = np.zeros((steps, 5 + count))
        last, stopped = history[-1].step, [0.0] * (self._rows.shape[1] - 4)
        for step in range(max(self._copied, last - steps) + 1, last + 1):
            moment = history[step - last - 1]
            pose, targets = moment.body.pose, _motor_targets(self._robot, moment.command)
            commands = [1.0, *targets] if targets else stopped
            self._rows[step % steps] = [*floats(pose.position), pose.heading, *commands]
        self._copied = last


@compiled
def _summary(rows: np.ndarray, last: int) -> tuple[float, float, np.ndarray]:
    """Return the largest distance and angle of any row from the last, and the commands' sums."""
    moved, turned, totals = 0.0, 0.0, np.zeros(rows.shape[1] - 4)
    for row in rows:
        moved = max(moved, norm(add(get(row), get(rows[last]), -1.0)))
        turned = max(turned, abs((row[3] - rows[last, 3] + math.pi) % math.tau - math.pi))
        for k in range(len(totals)):
            totals[k] += row[4 + k]
    return moved, turned, totals


def _motor_targets(robot: Robot, command: Command) -> list[float]:
    """Return the speeds and angles that a command asks of the drive, or none if it only stops.

    For legs, they are the speed and the turn rate.
    """
    if robot.has("legs"):
        return list(command.controls[robot.drive_span])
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

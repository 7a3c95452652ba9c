"""Random velocity commands that keep a robot clear of hazards, as an operator's would."""

import math

import numpy as np

from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.robots.parts.legs import SIDE_SPEED
from moonyard.runtime.compiled import compiled
from moonyard.tasks.ground.hazard_map import HazardMap

Twist = tuple[float, float, float]
"""The speeds forwards and to the left in m/s, and the turn rate in rad/s."""

DURATIONS = 1.0, 7.0
SPINNING, STRAIGHT = 0.08, 0.3
"""The chances that a command is to turn on the spot, and that one to walk has no turn."""
BACKWARDS = 0.6
"""The top speed backwards, as a share of that forwards."""
CANDIDATES = 32
CHECK_PERIOD, WARNING, HORIZON = 0.5, 1.0, 2.5
"""The seconds between two checks of a command, those that must lie clear ahead for it to go on, and
those that should for a new one."""


class CommandSource:
    """One episode's commands. Hazards decide a command's direction, but not its share of the speed."""

    def __init__(
        self, robot: Robot, hazards: HazardMap, standing: float, rng: np.random.Generator
    ) -> None:
        self._standing = standing
        self._limits, self._hazards, self._rng = robot.legs.limits, hazards, rng
        self._until = self._checked = 0.0
        self._twist: Twist = (0.0, 0.0, 0.0)

    def command(self, time: float, pose: Pose) -> Twist:
        """Return the command from this time on, for a robot at a pose."""
        if time >= self._checked + CHECK_PERIOD:
            self._checked = time
            if any(self._twist[:2]) and self._intrusions(pose, [self._twist], WARNING)[0] < 0:
                self._until = time
        if time >= self._until:
            self._twist, self._until = self._draw(pose), time + self._rng.uniform(*DURATIONS)
        return self._twist

    def _draw(self, pose: Pose) -> Twist:
        rng, limits, kind = self._rng, self._limits, self._rng.random()
        turn_rates = limits.turn_rate * rng.uniform(-1, 1, CANDIDATES)
        if kind < self._standing + SPINNING:
            return 0.0, 0.0, 0.0 if kind < self._standing else float(turn_rates[0])
        speed, ways = limits.speed * rng.triangular(0, 1, 1), rng.uniform(-1, 1, CANDIDATES)
        bearings = math.pi * ways**3  # Most commands lead roughly forwards.
        ahead = speed * np.cos(bearings) * np.where(abs(bearings) > math.pi / 2, BACKWARDS, 1)
        turn_rates *= rng.random(CANDIDATES) > STRAIGHT
        twists = np.column_stack([ahead, speed * SIDE_SPEED * np.sin(bearings), turn_rates])
        best = self._intrusions(pose, twists, HORIZON).argmax()
        return tuple(twists[best].tolist())

    def _intrusions(
        self, pose: Pose, twists: np.ndarray | list[Twist], seconds: float
    ) -> np.ndarray:
        hazards, (x, y, _) = self._hazards, pose.position
        start = float(x - hazards.x[0]), float(y - hazards.y[0]), pose.heading
        return _intrusions(hazards.clearance, hazards.cell, *start, np.array(twists), seconds)


@compiled
def _intrusions(
    clearance: np.ndarray,
    cell: float,
    x0: float,
    y0: float,
    heading: float,
    twists: np.ndarray,
    seconds: float,
) -> np.ndarray:
    """Return the sum of the negative clearances along each twist's arc. Beyond the map it is -1."""
    sums, step = np.zeros(len(twists)), 0.1
    for k, (ahead, left, turn_rate) in enumerate(twists):
        x, y = x0, y0
        for count in range(round(seconds / step)):
            angle = heading + turn_rate * step * (count + 0.5)
            x += step * (ahead * math.cos(angle) - left * math.sin(angle))
            y += step * (ahead * math.sin(angle) + left * math.cos(angle))
            iy, ix = round(y / cell), round(x / cell)
            is_inside = 0 <= iy < len(clearance) and 0 <= ix < len(clearance)
            sums[k] += min(clearance[iy, ix], 0.0) if is_inside else -1.0
    return sums

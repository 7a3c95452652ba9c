"""Steering a rover towards a bearing."""

import math

import numpy as np

from moonyard.robots import Robot


def steer(robot: Robot, bearing: float, throttle: float = 1.0) -> np.ndarray:
    """Return the action that turns to a bearing in radians, and drives once roughly aligned."""
    bearing = math.remainder(bearing, math.tau)
    speed = throttle * max(0.0, 1 - (bearing / 0.7) ** 2)
    if robot.locomotion.min_radius:
        # It cannot turn on the spot, so it swings round in reverse, and then forwards.
        speed = max(speed, 0.5) if abs(bearing) < 1.2 else -0.5
    return driving(robot, speed, 2.0 * bearing)


def driving(robot: Robot, speed: float, turn: float) -> np.ndarray:
    """Return the action with these two values for the drive, and 0 for every other part."""
    action = np.zeros(len(robot.controls), np.float32)
    action[robot.drive_span] = np.clip([speed, turn], -1, 1)
    return action

"""Steering a rover towards a bearing."""

import math

import numpy as np

from moonyard.robots import Rover


def steer(robot: Rover, bearing: float, throttle: float = 1.0) -> np.ndarray:
    """Return the action that turns to a bearing in radians, and drives once roughly aligned."""
    bearing = math.remainder(bearing, math.tau)
    speed = throttle * max(0.0, 1 - (bearing / 0.7) ** 2)
    if robot.drive.min_radius:
        # It cannot turn on the spot, so it swings round in reverse, and then forwards.
        speed = max(speed, 0.5) if abs(bearing) < 1.2 else -0.5
    return np.clip([speed, 2.0 * bearing], -1, 1).astype(np.float32)

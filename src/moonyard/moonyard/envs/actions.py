"""Conversion of normalized actions, from -1 to 1, to robot commands."""

import math
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.state import Command


def action_space(robot: Robot) -> Box:
    return Box(-1.0, 1.0, (len(robot.controls),), np.float32)


def to_command(robot: Robot, action: Any) -> Command:
    """Convert an action to a command. Each value is a fraction of a control's range, clipped."""
    try:
        values = np.asarray(action, np.float32)
    except (TypeError, ValueError):
        values = np.empty(0, np.float32)
    if values.shape != (len(robot.controls),) or not math.isfinite(sum(shares := values.tolist())):
        raise MoonyardError(
            f"action: should be {len(robot.controls)} finite numbers ({', '.join(robot.controls)}) "
            f"with no NaN, not {action!r:.80}."
        )
    return robot.act(shares)

"""The reward terms of walking."""

import math

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.runtime.vectors import add, cross, dot, get
from moonyard.tasks.settings import Rewards

SPEED_SCALE, TURN_SCALE = 0.3, 0.4
"""The errors, in m/s and rad/s, at which the rewards for tracking have fallen to 1/e."""
TERMS = (
    "tracking",
    "turning",
    "gait",
    "slip",
    "stance",
    "height",
    "tilt",
    "sway",
    "posture",
    "effort",
    "jerk",
)


class WalkRewards(Rewards):
    """Each weight is per second. docs/tasks/walk.md defines the terms."""

    tracking: float = 3.0
    turning: float = 1.0
    gait: float = -8.0
    slip: float = -0.5
    stance: float = -40.0
    height: float = -15.0
    tilt: float = -8.0
    sway: float = -0.1
    posture: float = -1.0
    effort: float = -2.0
    jerk: float = -1.0
    time: float = 1.0
    success: float = 0.0
    failure: float = -15.0
    forfeit: float = 0.0


@compiled
def feet_in_world(
    motions: np.ndarray,
    position: np.ndarray,
    axes: np.ndarray,
    linear: np.ndarray,
    angular: np.ndarray,
) -> np.ndarray:
    """Return rows of x, y, z and horizontal speed, with a column for each foot and then the base."""
    points = np.zeros((4, len(motions) + 1))
    points[:3, -1] = position
    for k, motion in enumerate(motions):
        arm = (
            dot(get(axes[0]), get(motion)),
            dot(get(axes[1]), get(motion)),
            dot(get(axes[2]), get(motion)),
        )
        carried = add(get(linear), cross(get(angular), arm))
        east, north = dot(get(axes[0]), get(motion, 3)), dot(get(axes[1]), get(motion, 3))
        points[0, k], points[1, k], points[2, k] = add(get(position), arm)
        points[3, k] = math.hypot(carried[0] + east, carried[1] + north)
    return points


@compiled
def amounts(
    seen: np.ndarray,
    earlier_targets: np.ndarray,
    loads: np.ndarray,
    lifts: np.ndarray,
    speeds: np.ndarray,
    inwards: np.ndarray,
    phases: np.ndarray,
    height: float,
) -> np.ndarray:
    """Return the amount per second of each of TERMS.

    Args:
        seen: The gait observation of the true state, with the command that was being followed.
        earlier_targets: The joints' targets in the step before, less their homes.
        loads: The joints' efforts, as shares of their limits.
        lifts: The feet's heights above the ground, as shares of the height of a step.
        speeds: The feet's horizontal speeds.
        inwards: How far the feet are inside their places at home, as shares of the robot's height.
        phases: The share of its stride that each foot has done. It swings in the first half.
        height: The height of the base above the ground, as a share of that at home.
    """
    count, gait, slip = len(loads), 0.0, 0.0
    for k, phase in enumerate(phases):
        wanted = max(math.sin(math.tau * phase), 0.0)
        gait += (min(max(lifts[k], 0.0), 2.0) - wanted) ** 2
        slip += 0.0 if wanted > 1e-9 else speeds[k] ** 2
    offsets, targets = seen[15 : 15 + count], seen[15 + 2 * count :]
    return np.array(
        (
            math.exp(-((seen[0] - seen[9]) ** 2 + (seen[1] - seen[10]) ** 2) / SPEED_SCALE**2),
            math.exp(-(((seen[5] - seen[11]) / TURN_SCALE) ** 2)),
            gait / len(phases),
            slip,
            (np.maximum(inwards, 0.0) ** 2).mean(),
            (height - 1) ** 2,
            seen[6] ** 2 + seen[7] ** 2,
            10 * seen[2] ** 2 + seen[3] ** 2 + seen[4] ** 2,
            (offsets**2).mean(),
            (loads**2).mean(),
            ((targets - earlier_targets) ** 2).mean(),
        )
    )

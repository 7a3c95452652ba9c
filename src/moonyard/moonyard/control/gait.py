"""What a walking policy observes, both in Walk-v0 and underneath a robot's `cmd_vel`."""

import math

import numpy as np

from moonyard.pose import Vector
from moonyard.robots.parts import Legs
from moonyard.runtime.compiled import compiled
from moonyard.state import BodyState

RATE = 50.0
"""The usual rate of a walking policy, in Hz."""
STANDING = 0.02
"""A command whose values are all under this, in m/s and rad/s, means to stand still."""


def segments(legs: Legs) -> tuple[tuple[str, int, float], ...]:
    """Return the name, the size and the typical noise of each segment of the observation."""
    joints = len(legs.motors)
    return (
        ("linear_velocity", 3, 0.02),
        ("angular_velocity", 3, 0.02),
        ("up", 3, 0.01),
        ("command", 3, 0.0),
        ("clock", 2, 0.0),
        ("gravity", 1, 0.02),
        ("joint_offsets", joints, 0.005),
        ("joint_velocities", joints, 0.2),
        ("last_targets", joints, 0.0),
    )


def phase(legs: Legs, command: Vector, time: float) -> float | None:
    """Return the share of the current stride that is over, or None if the robot is to stand."""
    return None if max(map(abs, command)) < STANDING else legs.layout.stride_rate * time % 1


def observation(
    legs: Legs, body: BodyState, command: Vector, targets: np.ndarray, time: float, gravity: float
) -> np.ndarray:
    """Return the values of the `segments`.

    Args:
        legs: The robot's legs.
        body: Its state, as it was measured.
        command: The speeds forwards and to the left in m/s, and the turn rate in rad/s.
        targets: The joints' last targets, in the order of `legs.motors`.
        time: The seconds since the reset.
        gravity: In m/s².
    """
    share = phase(legs, command, time)
    clock = (0, 0) if share is None else (math.cos(math.tau * share), math.sin(math.tau * share))
    motion = body.pose.rotation, body.linear_velocity, body.angular_velocity
    joints = body.joint_positions, body.joint_velocities, legs.rows, legs.stance
    return _observation(*motion, np.array((*command, *clock, gravity), float), *joints, targets)


@compiled
def _observation(
    axes: np.ndarray,
    linear: np.ndarray,
    angular: np.ndarray,
    known: np.ndarray,
    positions: np.ndarray,
    velocities: np.ndarray,
    rows: np.ndarray,
    stance: np.ndarray,
    targets: np.ndarray,
) -> np.ndarray:
    motion = np.zeros(9)
    for axis in range(3):
        motion[6 + axis] = axes[2, axis]
        for k in range(3):
            motion[axis] += linear[k] * axes[k, axis]
            motion[3 + axis] += angular[k] * axes[k, axis]
    joints = positions[rows] - stance, velocities[rows], targets - stance
    return np.concatenate((motion, known, joints[0], joints[1], joints[2]))

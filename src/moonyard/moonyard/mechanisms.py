"""Parts of a body that Gazebo's process must know of too, without importing the robots."""

from typing import NamedTuple

import numpy as np

SERVO_SPEED = 3.0
"""The fastest that a servo turns, in rad/s, on every engine."""


class Bulk(NamedTuple):
    """Links that move as one, in the base frame."""

    mass: float
    centre: np.ndarray
    inertia: np.ndarray
    """3×3, about the centre."""


class Differential(NamedTuple):
    """A stiff spring on the sum of two joints' angles, so that one rises as the other falls."""

    joints: tuple[str, str]
    stiffness: float
    damping: float


class Latch(NamedTuple):
    """What can hold a prop fast to a link."""

    link: str
    force: float
    """The most that it exerts, in N."""
    torque: float

"""The mass properties and the mechanisms that an engine needs beside a robot's model."""

from typing import NamedTuple

import numpy as np


class Inertial(NamedTuple):
    """The mass properties of links treated as one rigid body, in the base frame."""

    mass: float
    centre: np.ndarray
    inertia: np.ndarray
    """The 3×3 inertia tensor about the centre of mass."""


class Differential(NamedTuple):
    """A stiff spring on the sum of two joints' angles, so that one rises as the other falls."""

    joints: tuple[str, str]
    stiffness: float
    damping: float


class Latch(NamedTuple):
    """A mechanism that can attach a prop rigidly to a link."""

    link: str
    force: float
    """The maximum holding force, in N."""
    torque: float

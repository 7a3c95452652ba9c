"""The mass properties and the mechanisms that an engine needs beside a robot's model."""

from typing import NamedTuple

import numpy as np

from moonyard.pose import Vector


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


class Gains(NamedTuple):
    """The gains of a motor that follows a PD law, in N·m/rad and N·m·s/rad."""

    stiffness: float
    damping: float


class Foot(NamedTuple):
    """The sphere at the end of a leg."""

    link: str
    centre: Vector
    """The centre, in the frame of the link."""
    radius: float
    mass: float
    """The least mass that a force on it meets while the leg's joints are free, in kg."""

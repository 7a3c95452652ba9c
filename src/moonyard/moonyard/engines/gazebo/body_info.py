"""The description of a robot or movable prop that is sent to the Gazebo child process."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moonyard.state import Differential, Inertial, Latch, Pose, cross


class BodyInfo(NamedTuple):
    """A robot or movable prop. Its model, links and joints are given by their names in Gazebo."""

    model: str
    base: str
    inertial: Inertial
    initial_wrench: list[float]
    """The wrench that gives the body its initial velocity in the first physics update."""
    joints: Sequence[str] = ()
    positions: Sequence[float] = ()
    motors: Sequence[tuple[str, bool]] = ()
    """Each motor's joint name, and whether the motor is a position servo."""
    differential: Differential | None = None
    latch: Latch | None = None


def initial_wrench(
    inertial: Inertial, pose: Pose, velocity: Sequence[float], step: float
) -> list[float]:
    """Return the wrench that accelerates a body from rest to `velocity` in `step` seconds.

    SDF cannot specify an initial velocity, and Harmonic would hold a commanded velocity forever.
    """
    arm, spin = pose.rotation @ inertial.centre, np.array(velocity[3:])
    force = inertial.mass * (velocity[:3] + cross(spin, arm)) / step
    torque = pose.rotation @ inertial.inertia @ (spin @ pose.rotation) / step + cross(arm, force)
    return [*force.tolist(), *torque.tolist()]

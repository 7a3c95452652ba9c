"""What the parent tells the child of each thing that moves, by its names in Gazebo."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moonyard.state import Differential, Inertial, Latch, Pose, cross


class BodyInfo(NamedTuple):
    model: str
    base: str
    inertial: Inertial
    initial_wrench: list[float]
    """The wrench that gives it its starting velocity in the first update."""
    joints: Sequence[str] = ()
    positions: Sequence[float] = ()
    motors: Sequence[tuple[str, bool]] = ()
    """Each with whether it is a servo."""
    differential: Differential | None = None
    latch: Latch | None = None


def initial_wrench(
    inertial: Inertial, pose: Pose, velocity: Sequence[float], step: float
) -> list[float]:
    """SDF has no starting velocity, and Harmonic would hold a commanded one for ever."""
    arm, spin = pose.rotation @ inertial.centre, np.array(velocity[3:])
    force = inertial.mass * (velocity[:3] + cross(spin, arm)) / step
    torque = pose.rotation @ inertial.inertia @ (spin @ pose.rotation) / step + cross(arm, force)
    return [*force.tolist(), *torque.tolist()]

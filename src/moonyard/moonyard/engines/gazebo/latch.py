"""Holds a prop to a robot's link in Gazebo. This module runs in the child process.

Gazebo's detachable joint is switched by asynchronous messages, which would make episodes impossible
to replay. Instead, equal and opposite wrenches pull the prop to its held pose before every physics
update.
"""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.pose import Pose, cross
from moonyard.robots.mechanics import Inertial, Latch
from moonyard.state import BodyState

DAMPING, STIFFNESS = 0.5, 0.15
"""The fractions of the velocity error and of the pose error that one physics update removes."""


class LatchConstraint:
    def __init__(self, latch: Latch, prop: Inertial, step: float, gravity: float) -> None:
        self._latch, self._prop, self._step = latch, prop, step
        self._lift = np.array([0, 0, gravity])
        self._place: Pose | None = None
        """The pose at which the prop is held, in the hand's frame."""

    def wrenches(self, *motions: Sequence[float]) -> tuple[list[float], list[float]]:
        """Return the wrenches on the hand and on the prop, given their states in that order.

        Each wrench acts at its link's origin, along the world's axes.
        """
        hand, prop = (BodyState.from_array(np.array(values)) for values in motions)
        self._place = self._place or hand.pose.inverse() @ prop.pose
        (mass, middle, inertia), step, axes = self._prop, self._step, prop.pose.rotation
        wanted, centre = hand.pose @ self._place, prop.pose.transform(middle)

        slip = hand.velocity_at(centre) - prop.velocity_at(centre)
        shift = wanted.transform(middle) - centre
        force = mass * ((DAMPING * slip + STIFFNESS * shift / step) / step + self._lift)
        spin, turn = hand.angular_velocity - prop.angular_velocity, prop.pose.turn_to(wanted)
        torque = axes @ inertia @ ((DAMPING * spin + STIFFNESS * turn / step) @ axes) / step

        at_hand = torque + cross(centre - hand.pose.position, force)
        at_prop = torque + cross(centre - prop.pose.position, force)
        latch = self._latch
        strain = max(1.0, math.hypot(*force) / latch.force, math.hypot(*at_hand) / latch.torque)
        return (np.append(force, at_hand) / -strain).tolist(), (
            np.append(force, at_prop) / strain
        ).tolist()

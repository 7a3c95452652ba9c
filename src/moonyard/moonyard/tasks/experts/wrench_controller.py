"""Conversion of a spacecraft's desired accelerations to an action."""

from functools import cached_property
from typing import cast

import numpy as np

from moonyard.control.randomized_body import build_body
from moonyard.robots import Spacecraft
from moonyard.state import cross
from moonyard.tasks.experts.base import Expert


class WrenchController(Expert):
    """The base class of spacecraft experts. It knows the episode's randomized mass properties."""

    @cached_property
    def _balance(self) -> tuple[float, np.ndarray, np.ndarray]:
        """The dry mass, the centre of mass, and the inertia tensor per kilogram."""
        craft, settings = (
            cast(Spacecraft, self.robot),
            self.task.world.settings,
        )
        mass, centre, inertia = build_body(craft, "", self.body.pose, settings).model.inertial
        dry = settings.physics.mass_scale * (mass - craft.settings.propulsion.fuel)
        return dry, centre, inertia / mass

    def accelerate(self, linear: np.ndarray, angular: np.ndarray) -> np.ndarray:
        """Return the action that produces these accelerations, given in the world frame."""
        dry, centre, gyration = self._balance
        mass, axes = dry + self.body.fuel, self.body.pose.rotation
        force = np.clip(mass * linear @ axes, *np.transpose(self.robot.ranges[:3]))
        torque = mass * gyration @ (angular @ axes) + cross(centre, force)
        return self.robot.action([*force, *torque])

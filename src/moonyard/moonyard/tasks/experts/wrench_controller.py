"""Conversion of a spacecraft's desired accelerations to an action."""

from functools import cached_property

import numpy as np

from moonyard.control.randomized_body import build_body
from moonyard.pose import cross
from moonyard.tasks.experts.base import Expert


class WrenchController(Expert):
    """The base class of spacecraft experts. It knows the episode's randomized mass properties."""

    @cached_property
    def _balance(self) -> tuple[float, np.ndarray, np.ndarray]:
        """The dry mass, the centre of mass, and the inertia tensor per kilogram."""
        settings = self.task.world.settings
        mass, centre, inertia = build_body(self.robot, "", self.body.pose, settings).inertial
        dry = settings.physics.mass_scale * (mass - self.robot.thrusters.settings.propulsion.fuel)
        return dry, centre, inertia / mass

    def accelerate(self, linear: np.ndarray, angular: np.ndarray) -> np.ndarray:
        """Return the action that produces these accelerations, given in the world frame."""
        dry, centre, gyration = self._balance
        mass, axes = dry + self.body.fuel, self.body.pose.rotation
        ranges = [(one.low, one.high) for one in self.robot.thrusters.controls[:3]]
        force = np.clip(mass * linear @ axes, *np.transpose(ranges))
        torque = mass * gyration @ (angular @ axes) + cross(centre, force)
        return self.robot.action(self.robot.values(thrusters=[*force, *torque]))

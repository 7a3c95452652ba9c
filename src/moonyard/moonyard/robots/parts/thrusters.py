"""Thrusters with finite fuel, commanded by a wrench."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, field_validator

from moonyard.config import Config
from moonyard.pose import Vector
from moonyard.robots.description.report import Report
from moonyard.robots.model import Model
from moonyard.robots.parts.part import Control, Part, Strength

WRENCH = ("force.x", "force.y", "force.z", "torque.x", "torque.y", "torque.z")
STANDARD_GRAVITY = 9.80665
FUEL_PENALTY = 1e-3
"""The weight of total thrust relative to wrench error, in the thrust allocation."""


class Thruster(Config):
    position: tuple[float, float, float]
    """The thruster's position in the base frame, in m."""
    direction: tuple[float, float, float]
    """The direction in which it pushes the craft, in the base frame."""
    force: Strength
    """The thrust at full throttle, in N."""

    @field_validator("direction")
    @classmethod
    def _normalize(cls, direction: tuple[float, ...]) -> tuple[float, ...]:
        if not (length := float(np.linalg.norm(direction))):
            raise ValueError("should not be 0, 0, 0.")
        return tuple(part / length for part in direction)


class Propulsion(Config):
    fuel: Annotated[float, Field(gt=0, le=1e7)]
    """The fuel mass, in kg. The model's mass must include it."""
    specific_impulse: Annotated[float, Field(gt=0, le=1e5)]
    """The specific impulse, in seconds."""
    thrusters: tuple[Thruster, ...] = Field(min_length=1, max_length=64)

    @property
    def exhaust_speed(self) -> float:
        return self.specific_impulse * STANDARD_GRAVITY


class ThrusterSettings(Config):
    propulsion: Propulsion
    """The fuel and thrusters."""


@dataclass(frozen=True, eq=False)
class Thrusters(Part):
    """Thrusters on the base. Their wrenches are along the base frame's axes, about its origin."""

    settings: ThrusterSettings

    Settings = ThrusterSettings
    name, section, noun = "thrusters", "propulsion", "thrusters"
    topic, message = "cmd_wrench", "Wrench"

    @classmethod
    def fit(cls, settings: ThrusterSettings, model: Model, report: Report) -> Self:
        if settings.propulsion.fuel >= model.mass:
            reason = f"should be under the model's mass, {model.mass:g} kg, which includes it."
            report.refuse("propulsion.fuel", reason)
        return cls(settings)

    @cached_property
    def effects(self) -> np.ndarray:
        """The (6, n) matrix that maps the n thrusters' forces, in N, to the wrench."""
        thrusters = self.settings.propulsion.thrusters
        return np.array([(*t.direction, *np.cross(t.position, t.direction)) for t in thrusters]).T

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        """The extreme force or torque along each single axis; 0 if the thrusters cannot give it."""

        def most(axis: np.ndarray) -> float:
            wrench = self.effects @ self.thrusts(10 * self._forces.sum() * axis)
            along = float(wrench @ axis)
            return round(along, 2) if along > 0.99 * np.linalg.norm(wrench) else 0.0

        axes = zip(WRENCH, np.eye(6), strict=True)
        return tuple(Control(name, -most(-axis), most(axis)) for name, axis in axes)

    def tank(self, mass_scale: float) -> float:
        """Return the initial fuel mass, in kg."""
        return mass_scale * self.settings.propulsion.fuel

    def thrusts(self, wrench: Vector) -> np.ndarray:
        """Return each thruster's force, in N, that best approximates a wrench.

        If a thruster would exceed its limit, all the forces are scaled down by the same factor.
        """
        from scipy.optimize import nnls  # slow to import

        wanted = np.zeros(len(self._allocation))
        wanted[:6] = wrench
        thrusts = nnls(self._allocation, wanted, maxiter=30 * len(self._forces))[0]
        return thrusts / max(1.0, *(thrusts / self._forces).tolist())

    @cached_property
    def _allocation(self) -> np.ndarray:
        """The `effects`, above rows that penalize thrust and so favour large thrusters."""
        return np.vstack([self.effects, FUEL_PENALTY * np.diag(self._forces.min() / self._forces)])

    @cached_property
    def _forces(self) -> np.ndarray:
        return np.array([thruster.force for thruster in self.settings.propulsion.thrusters])

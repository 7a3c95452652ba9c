"""A craft with thrusters and finite fuel, commanded by a wrench."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self, cast

import numpy as np
from pydantic import Field, field_validator

from moonyard.config import Config
from moonyard.robots.model import Model
from moonyard.robots.robot import ModelPreprocessor, Robot, RobotSettings, Strength
from moonyard.state import Vector

STANDARD_GRAVITY = 9.80665
FUEL_PENALTY = 1e-3
"""The weight of the total thrust against the wrench's error, when thrusters are chosen."""


class Thruster(Config):
    position: tuple[float, float, float]
    """Metres along the base's axes."""
    direction: tuple[float, float, float]
    """In which it pushes the craft."""
    force: Strength
    """N at full throttle."""

    @field_validator("direction")
    @classmethod
    def _normalize(cls, direction: tuple[float, ...]) -> tuple[float, ...]:
        if not (length := float(np.linalg.norm(direction))):
            raise ValueError("should not be 0, 0, 0.")
        return tuple(part / length for part in direction)


class Propulsion(Config):
    fuel: Annotated[float, Field(gt=0, le=1e7)]
    """kg, which the model's mass includes."""
    specific_impulse: Annotated[float, Field(gt=0, le=1e5)]
    """Seconds."""
    thrusters: tuple[Thruster, ...] = Field(min_length=1, max_length=64)

    @property
    def exhaust_speed(self) -> float:
        return self.specific_impulse * STANDARD_GRAVITY


class SpacecraftSettings(RobotSettings):
    propulsion: Propulsion
    """Makes it a craft with thrusters."""


@dataclass(frozen=True, eq=False)
class Spacecraft(Robot):
    """Wrenches are along the base's axes, and about its origin."""

    settings: SpacecraftSettings

    Settings = SpacecraftSettings
    section, noun = "propulsion", "a craft with thrusters"
    controls = ("force.x", "force.y", "force.z", "torque.x", "torque.y", "torque.z")

    @classmethod
    def fit(cls, source: str, model: Model, preprocessor: ModelPreprocessor) -> Self:
        settings = cast(SpacecraftSettings, preprocessor.settings)
        if settings.propulsion.fuel >= model.mass:
            reason = f"should be under the model's mass, {model.mass:g} kg, which includes it."
            raise preprocessor.document.error("propulsion.fuel", reason)
        return cls(source, settings, preprocessor.finished(model))

    @cached_property
    def effects(self) -> np.ndarray:
        """From each thruster's N to the wrench."""
        thrusters = self.settings.propulsion.thrusters
        return np.array([(*t.direction, *np.cross(t.position, t.direction)) for t in thrusters]).T

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        """The most along each axis alone; 0 where the thrusters give no such wrench."""

        def most(axis: np.ndarray) -> float:
            wrench = self.effects @ self.thrusts(10 * self._forces.sum() * axis)
            along = float(wrench @ axis)
            return round(along, 2) if along > 0.99 * np.linalg.norm(wrench) else 0.0

        return [(-most(-axis), most(axis)) for axis in np.eye(6)]

    def tank(self, mass_scale: float) -> float:
        """kg of fuel at the start."""
        return mass_scale * self.settings.propulsion.fuel

    def thrusts(self, wrench: Vector) -> np.ndarray:
        """Each thruster's N, for the nearest wrench. One beyond their reach is scaled down whole."""
        from scipy.optimize import nnls  # slow to import

        thrift = FUEL_PENALTY * np.diag(self._forces.min() / self._forces)  # spares the small ones
        wanted = np.concatenate([wrench, np.zeros(len(thrift))])
        thrusts = nnls(np.vstack([self.effects, thrift]), wanted, maxiter=30 * len(thrift))[0]
        return thrusts / max(1.0, (thrusts / self._forces).max())

    @cached_property
    def _forces(self) -> np.ndarray:
        return np.array([thruster.force for thruster in self.settings.propulsion.thrusters])

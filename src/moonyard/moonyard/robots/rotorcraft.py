"""A helicopter, flown by velocity."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self, cast

from pydantic import Field

from moonyard.config import Config, Length
from moonyard.robots.model import Body, Model
from moonyard.robots.robot import ModelPreprocessor, Rate, Robot, RobotSettings
from moonyard.state import Pose

Coefficient = Annotated[float, Field(ge=0, le=1)]


class Rotor(Config):
    """A coaxial pair counts as one disc, which lifts along the base's z axis."""

    radius: Length
    """In m."""
    rpm: Annotated[float, Field(gt=0, le=1e5)]
    thrust_coefficient: Annotated[float, Field(gt=0, le=1)]
    """Lift over density × disc area × tip speed², at full collective."""
    moment_coefficient: Coefficient = 0.002
    """The same, times the radius, for the torque at full cyclic."""
    drag_coefficient: Coefficient = 0.01
    """The disc's drag over density × disc area × tip speed × airspeed."""
    drag_area: Annotated[float, Field(ge=0, le=1e3)] = 0.0
    """Of the fuselage and legs, in m²."""
    design_density: Annotated[float, Field(gt=0, le=100)]
    """kg/m³ of the air that the autopilot expects. It trims out the difference in flight."""
    blades: tuple[str, ...] = ()
    """Joints that are turned for the eye, slowly, and alternately one way and the other."""

    @property
    def tip_speed(self) -> float:
        return self.rpm / 60 * math.tau * self.radius

    def load(self, density: float) -> float:
        """The force, in N, that the coefficients are shares of."""
        return density * math.pi * self.radius**2 * self.tip_speed**2


class FlightLimits(Config):
    speed: Rate = 3.0
    """m/s ahead and sideways at full command."""
    climb_rate: Rate = 1.5
    turn_rate: Rate = 1.0
    tilt: Annotated[float, Field(gt=0, le=60)] = 20.0
    """Degrees that the autopilot leans at the most."""


class RotorcraftSettings(RobotSettings):
    rotor: Rotor
    limits: FlightLimits = FlightLimits()


@dataclass(frozen=True, eq=False)
class Rotorcraft(Robot):
    settings: RotorcraftSettings

    Settings = RotorcraftSettings
    section, noun = "rotor", "a helicopter"
    controls = ("linear.x", "linear.y", "linear.z", "angular.z")

    @classmethod
    def fit(cls, source: str, model: Model, preprocessor: ModelPreprocessor) -> Self:
        settings = cast(RotorcraftSettings, preprocessor.settings)
        preprocessor.require_movable("rotor.blades", settings.rotor.blades, model)
        model = preprocessor.finished(model)
        spinning = [joint.name for joint in model.joints if joint.kind == "continuous"]
        if not set(settings.rotor.blades) <= set(spinning):
            raise preprocessor.document.error("rotor.blades", "should be continuous joints.")
        return cls(source, settings, model)

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        limits = self.settings.limits
        return [(-x, x) for x in (limits.speed, limits.speed, limits.climb_rate, limits.turn_rate)]

    def most_lift(self, density: float) -> float:
        """In N, in air of so many kg/m³."""
        return self.settings.rotor.thrust_coefficient * self.settings.rotor.load(density)

    def body(self, name: str, pose: Pose) -> Body:
        return Body(name, self.model, pose, self.settings.rotor.blades)

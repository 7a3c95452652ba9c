"""A helicopter, commanded by its velocity and yaw rate."""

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
    """The rotor, which lifts along the base's z axis. A coaxial pair counts as one disc."""

    radius: Length
    """The rotor's radius, in m."""
    rpm: Annotated[float, Field(gt=0, le=1e5)]
    thrust_coefficient: Annotated[float, Field(gt=0, le=1)]
    """Lift at full collective, divided by density × disc area × tip speed²."""
    moment_coefficient: Coefficient = 0.002
    """Torque at full cyclic, divided by density × disc area × tip speed² × radius."""
    drag_coefficient: Coefficient = 0.01
    """The disc's drag, divided by density × disc area × tip speed × airspeed."""
    drag_area: Annotated[float, Field(ge=0, le=1e3)] = 0.0
    """The drag area of the fuselage and legs, in m²."""
    design_density: Annotated[float, Field(gt=0, le=100)]
    """The air density that the autopilot assumes, in kg/m³. It trims out any error in flight."""
    blades: tuple[str, ...] = ()
    """The blade joints. They spin slowly, in alternating directions, for display only."""

    @property
    def tip_speed(self) -> float:
        return self.rpm / 60 * math.tau * self.radius

    def load(self, density: float) -> float:
        """Return density × disc area × tip speed² in N, the force that the coefficients scale."""
        return density * math.pi * self.radius**2 * self.tip_speed**2


class FlightLimits(Config):
    speed: Rate = 3.0
    """The forward and sideways speed at full command, in m/s."""
    climb_rate: Rate = 1.5
    turn_rate: Rate = 1.0
    tilt: Annotated[float, Field(gt=0, le=60)] = 20.0
    """The maximum tilt that the autopilot commands, in degrees."""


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

    def max_lift(self, density: float) -> float:
        """Return the maximum lift in N, at an air density in kg/m³."""
        return self.settings.rotor.thrust_coefficient * self.settings.rotor.load(density)

    def body(self, name: str, pose: Pose) -> Body:
        return Body(name, self.model, pose, self.settings.rotor.blades)

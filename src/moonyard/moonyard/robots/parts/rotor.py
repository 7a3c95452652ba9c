"""A helicopter's rotor, commanded by a velocity and a yaw rate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field

from moonyard.config import Config, Length
from moonyard.robots.description.report import Report
from moonyard.robots.model import Model
from moonyard.robots.parts.part import Control, Part, Rate, combined_limits, symmetric
from moonyard.state import Mode

Coefficient = Annotated[float, Field(ge=0, le=1)]


class FlightLimits(Config):
    speed: Rate = 3.0
    """The forward and sideways speed at full command, in m/s."""
    climb_rate: Rate = 1.5
    turn_rate: Rate = 1.0
    tilt: Annotated[float, Field(gt=0, le=60)] = 20.0
    """The maximum tilt that the autopilot commands, in degrees."""


class Disc(Config):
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
    limits: FlightLimits | None = None
    """The limits in flight, on a robot whose top-level `limits` are those of its wheels."""

    @property
    def tip_speed(self) -> float:
        return self.rpm / 60 * math.tau * self.radius

    def load(self, density: float) -> float:
        """Return density × disc area × tip speed² in N, the force that the coefficients scale."""
        return density * math.pi * self.radius**2 * self.tip_speed**2


class RotorSettings(Config):
    rotor: Disc
    limits: FlightLimits = FlightLimits()


@dataclass(frozen=True, eq=False)
class Rotor(Part):
    settings: RotorSettings

    Settings = RotorSettings
    name, section, noun = "rotor", "rotor", "a rotor"
    topic, message = "cmd_vel", "Twist"

    @classmethod
    def joints_by_key(cls, settings: RotorSettings) -> dict[str, Sequence[str]]:
        return {"rotor.blades": settings.rotor.blades}

    @classmethod
    def fit(cls, settings: RotorSettings, model: Model, report: Report) -> Self:
        if any(model.joint(name).kind != "continuous" for name in settings.rotor.blades):
            report.refuse("rotor.blades", "should be continuous joints.")
        return cls(settings)

    @property
    def disc(self) -> Disc:
        return self.settings.rotor

    @cached_property
    def limits(self) -> FlightLimits:
        return combined_limits(self.settings.limits, self.disc.limits)

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        limits, names = self.limits, ("linear.x", "linear.y", "linear.z", "angular.z")
        return symmetric(names, (limits.speed, limits.speed, limits.climb_rate, limits.turn_rate))

    @property
    def motors(self) -> dict[str, Mode]:
        return dict.fromkeys(self.disc.blades, "velocity")

    def max_lift(self, density: float) -> float:
        """Return the maximum lift in N, at an air density in kg/m³."""
        return self.disc.thrust_coefficient * self.disc.load(density)

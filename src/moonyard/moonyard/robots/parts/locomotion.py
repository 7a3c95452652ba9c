"""What wheels and legs have in common: they carry a robot over the ground, within some limits."""

from abc import abstractmethod
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from moonyard.config import Config, Length
from moonyard.robots.parts.part import Part, Rate

Names = Annotated[tuple[str, ...], Field(min_length=1)]


class DriveLimits(Config):
    speed: Rate = 0.5
    """The speed at full command, in m/s."""
    turn_rate: Rate = 1.0
    """The turn rate at full command, in rad/s."""
    slope: Annotated[float, Field(gt=0, lt=90)] = 20.0
    """The steepest slope that the robot should be sent over, in degrees."""
    step: Length | None = None
    """The tallest rock that it can cross, in m. The default is half the wheel radius, or a fifth of
    the height at which legs carry the base."""
    cell: Annotated[float, Field(ge=0.02, le=10)] = 0.25
    """The cell size of its hazard map, in m. A small robot needs a finer one to see small craters."""


class Locomotion(Part):
    """Wheels or legs. Tasks take each wheel or foot to be a sphere."""

    noun = "wheels or legs"

    @cached_property
    def limits(self) -> DriveLimits:
        return self.settings.limits

    @property
    @abstractmethod
    def centres(self) -> np.ndarray:
        """The centres (k, 3) of the driven wheels or the feet, in the base frame."""

    @property
    @abstractmethod
    def contact_radius(self) -> float:
        """The radius of those wheels or feet, in m."""

    @property
    @abstractmethod
    def max_step(self) -> float:
        """The tallest rock that the robot can cross, in m."""

    @property
    def top_speed(self) -> float:
        """The forward speed that the motors allow, in m/s."""
        return self.limits.speed

    @property
    def min_radius(self) -> float:
        """The radius of the tightest turn, in m. It is 0 if the robot can turn on the spot."""
        return 0.0

    @cached_property
    def ride_height(self) -> float:
        """The height of the base frame above level ground, in m."""
        return float(self.contact_radius - self.centres[:, 2].min())

"""The keys of a scenario."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PrivateAttr, model_validator

from moonyard.config import Config, Share
from moonyard.config.model import ExposureFactor, refusal
from moonyard.state import DEFAULT_RATE
from moonyard.terrain import Terrain
from moonyard.world.appearance import Appearance
from moonyard.world.conditions import Air, Delay, Fault, Goal, Lander, Offset, Sensing, Start
from moonyard.world.props import MAX_PROPS, Name, PropGroup
from moonyard.world.sky import SkySettings
from moonyard.world.soil import OPTIONAL_KEYS, Soil

CONDITIONS = ("physics", "soil", "air", "delay", "sensing", "fault", "sun")
"""The sections that are reported for every episode, whether or not they are randomized."""

Factor = Annotated[float, Field(ge=0.01, le=100)]


class Physics(Config):
    gravity: Annotated[float, Field(ge=0, le=100)] = 1.62
    """m/s², downward."""
    friction: Share = 0.8
    """Coulomb coefficient of robots, except for wheels in soil. Gazebo cannot apply more than 1."""
    mass_scale: Factor = 1.0
    """Multiplies the robots' mass and inertia."""
    motor_strength: Factor = 1.0
    """Multiplies the robots' torque limits."""
    wheel_scale: Annotated[float, Field(ge=0.5, le=2)] = 1.0
    """Multiplies the wheel radius. The drive and the odometry still assume the nominal one."""
    centre_of_mass: Offset = Offset()
    """Moves each robot's centre of mass."""
    step: Annotated[float, Field(ge=1e-4, le=0.02)] = 0.01
    """The physics time step, in seconds. 0.01 handles impacts of up to 10 m/s."""


class Control(Config):
    """The timing of the robots' commands."""

    rate: Annotated[float, Field(ge=1, le=1000)] = DEFAULT_RATE
    """Control steps per simulated second. A step must last a whole number of physics steps."""

    @property
    def period(self) -> float:
        return 1 / self.rate


class Sun(Config):
    elevation: Annotated[float, Field(ge=-90, le=90)] = 30.0
    """Degrees above the horizon."""
    azimuth: float = 135.0
    """Degrees anticlockwise from +x."""
    irradiance: Annotated[float, Field(ge=0, le=20_000)] = 1361.0
    """W/m²."""

    @property
    def direction(self) -> np.ndarray:
        """The unit vector towards the Sun."""
        up, around = math.radians(self.elevation), math.radians(self.azimuth)
        flat = math.cos(up)
        return np.array([flat * math.cos(around), flat * math.sin(around), math.sin(up)])


class CameraConditions(Config):
    """What all of a robot's cameras have in common in one episode."""

    exposure: ExposureFactor = 1.0
    """Multiplies every camera's exposure, or makes it automatic."""
    distortion: Annotated[float, Field(ge=-0.5, le=0.5)] = 0.0
    """Added to the first radial distortion coefficient, k1."""
    full_well: Annotated[float, Field(ge=10, le=1e8)] | None = None
    """Replaces the electrons at which a pixel saturates, which turns noise on."""
    read_noise: Annotated[float, Field(ge=0, le=1e4)] | None = None
    """Replaces the read noise, in electrons."""


class Settings(Config):
    """A scenario's settings, with every distribution replaced by a sample."""

    version: Literal[1] = 1
    """The version of the scenario format."""
    description: str = ""
    """Shown in reports, and by `moonyard list`."""
    difficulty: Share | None = None
    """Scales the terrain's hazards. 0.5 and null both leave the terrain as written."""
    terrain: Terrain = Terrain()
    control: Control = Control()
    physics: Physics = Physics()
    """Gravity, friction, and how each robot differs from its description."""
    soil: Soil | None = None
    """Loose soil, by its name or its properties, or null for rigid ground."""
    air: Air = Air()
    delay: Delay = Delay()
    sensing: Sensing = Sensing()
    """Noise, bias and dropout in the robots' sensor readings."""
    fault: Fault = Fault()
    """A wheel that has failed."""
    sun: Sun = Sun()
    """Where the light comes from."""
    sky: SkySettings | None = None
    """A place and a time on the Moon or Mars, which replace the sun's elevation and azimuth."""
    lander: Lander | None = None
    """What a robot's radio can reach besides the Earth."""
    appearance: Appearance = Appearance()
    camera: CameraConditions = CameraConditions()
    props: dict[Name, PropGroup | None] = Field(default_factory=dict, max_length=MAX_PROPS)
    """Objects that lie in the world, in groups by name."""
    start: Start | None = None
    """Replaces the start that the task would draw."""
    goal: Goal | None = None
    """Replaces the goal that the task would draw."""
    task: dict[str, Any] = Field(default_factory=dict)
    """The task's settings, which the task itself validates."""

    _untrusted: bool = PrivateAttr(False)
    """Whether the settings are from a bundle and name a file or class that must not be loaded."""

    def conditions(self) -> dict[str, Any]:
        """Return every value in the CONDITIONS sections, by dotted key."""
        sections = self.model_dump(include=set(CONDITIONS), exclude={"soil": OPTIONAL_KEYS})
        return dict(_leaves(sections))

    @property
    def has_soil(self) -> bool:
        """Whether there is ground, and it is loose."""
        return self.soil is not None and self.terrain.surface

    @property
    def updates(self) -> int:
        """The number of physics steps in a control step."""
        return round(self.control.period / self.physics.step)

    @model_validator(mode="after")
    def _check_rates(self) -> Self:
        period, step = self.control.period, self.physics.step
        if not math.isclose(self.updates * step, period, rel_tol=1e-6):
            fitting = period / math.ceil(period / step)
            raise refusal(
                "physics.step",
                f"should divide the {period:.4g} s control step of a control.rate of "
                f"{self.control.rate:g} Hz. Set it to {fitting:.8g}, or change the rate.",
            )
        return self

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if self.sky and not self.terrain.dem and (key := self.sky.lacking()):
            raise refusal(f"sky.{key}", "is missing. Add it, or use a georeferenced terrain.dem.")
        return self

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if excess := self.terrain.adjusted(self.difficulty).excess():
            raise refusal(f"terrain.{excess[0]}", f"at difficulty {self.difficulty:g}, {excess[1]}")
        if sum(round(group.count) for group in self.props.values() if group) > MAX_PROPS:
            raise refusal("props", f"are over {MAX_PROPS} in all. Lower a count.")
        return self


def _leaves(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value

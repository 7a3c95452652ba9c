"""Lamps, such as headlights, which one switch turns on and off."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field

from moonyard.config import Config
from moonyard.robots.description.report import Report
from moonyard.robots.model import Model
from moonyard.robots.parts.part import Control, Part, symmetric
from moonyard.robots.sensors import Placement

MAX_LIGHTS = 8


class Light(Placement):
    link: str | None = None
    """The link that the light is attached to. The default is the base link."""
    power: Annotated[float, Field(gt=0, le=1e5)] = 5.0
    """The visible light that it radiates, in W. A white LED gives about 1 W for 300 lumens."""
    fov: Annotated[float, Field(ge=1, le=150)] = 100.0
    """The full angle of its cone, in degrees. It fades towards the edge."""


class LightsSettings(Config):
    lights: dict[str, Light] = Field(min_length=1, max_length=MAX_LIGHTS)
    """The robot's lights, by name. Each shines along its x axis."""


@dataclass(frozen=True, eq=False)
class Lights(Part):
    """Lights that start switched on. A positive control turns them on, and a negative one off."""

    settings: LightsSettings

    Settings = LightsSettings
    name, section, noun = "lights", "lights", "lights"
    topic, message = "lights", "Bool"

    @classmethod
    def check_names(cls, settings: LightsSettings, model: Model, report: Report) -> None:
        for name, light in settings.lights.items():
            links = [link.name for link in model.links]
            report.require(f"lights.{name}.link", filter(None, [light.link]), links)

    @classmethod
    def fit(cls, settings: LightsSettings, model: Model, report: Report) -> Self:
        return cls(settings)

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        return symmetric(["lights"], [1.0])

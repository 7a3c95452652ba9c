"""An antenna, which has a link to the Earth or to a lander while that is in its line of sight."""

import math
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field

from moonyard.config import Config
from moonyard.robots.description.report import Report
from moonyard.robots.model import Model
from moonyard.robots.parts.part import Part, require_metres


class Antenna(Config):
    link: str | None = None
    """The link that the antenna is attached to. The default is the base link."""
    position: tuple[float, float, float] = (0, 0, 0)
    """The position in the link's frame, in m."""
    range: Annotated[float, Field(gt=0, le=1e6)] = 10_000.0
    """The greatest distance at which it reaches a lander, in m."""


class RadioSettings(Config):
    radio: Antenna
    """An antenna that works in every direction."""


@dataclass(frozen=True, eq=False)
class Radio(Part):
    settings: RadioSettings

    Settings = RadioSettings
    name, section, noun = "radio", "radio", "a radio"

    @classmethod
    def check_names(cls, settings: RadioSettings, model: Model, report: Report) -> None:
        links = [link.name for link in model.links]
        report.require("radio.link", filter(None, [settings.radio.link]), links)

    @classmethod
    def fit(cls, settings: RadioSettings, model: Model, report: Report) -> Self:
        require_metres("radio.position", math.hypot(*settings.radio.position), model, report)
        return cls(settings)

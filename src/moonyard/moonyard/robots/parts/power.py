"""A battery, the loads that drain it, and the solar panels that charge it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, field_validator

from moonyard.config import Config, Share
from moonyard.pose import Pose
from moonyard.robots.description.report import Report
from moonyard.robots.model import Model, Shape
from moonyard.robots.parts.part import Part
from moonyard.robots.sensors import Placement
from moonyard.state import BodyState

MAX_PANELS = 16
MAX_SPAN = 10
"""The greatest width of a panel, and its greatest distance from its link, in robot lengths."""
THICKNESS, CELL_COLOUR = 0.006, (0.06, 0.12, 0.35, 1.0)

Watts = Annotated[float, Field(ge=0, le=1e6)]
Efficiency = Annotated[float, Field(ge=0.01, le=1)]


class Panel(Placement):
    """A flat solar panel that faces along its x axis. A pitch of -90 turns it upwards."""

    link: str | None = None
    """The link that the panel is attached to. The default is the base link."""
    area: Annotated[float, Field(gt=0, le=1000)]
    """The area of its cells, in m²."""
    efficiency: Efficiency = 0.28
    """The share of the light on its cells that reaches the battery."""
    visible: bool = False
    """Whether to show it as a square, for a description that has no visual of it."""

    @property
    def gain(self) -> float:
        """The power in W that it gives for each W/m² of light."""
        return self.area * self.efficiency


class PowerSystem(Config):
    capacity: Annotated[float, Field(gt=0, le=1e7)]
    """The energy in a full battery, in Wh."""
    charge: Share = 1.0
    """The share of the capacity with which an episode starts."""
    restart: Annotated[float, Field(gt=0, le=1)] = 0.05
    """The share of the capacity at which a robot whose battery ran empty works again."""
    voltage: Annotated[float, Field(gt=0, le=1e4)] = 24.0
    """The nominal voltage, in V. It only converts to the ROS message's amperes."""
    efficiency: Efficiency = 0.6
    """The motors' mechanical power over the electrical power that they draw."""
    base_load: Watts = 0.0
    """What is always drawn, such as by the computer, heaters and radio, in W."""
    camera_load: Watts = 3.0
    """What each camera draws, in W. A stereo pair counts twice."""
    light_efficiency: Efficiency = 0.35
    """The lights' `power` over the electrical power that they draw."""
    panels: dict[str, Panel] = Field(default_factory=dict, max_length=MAX_PANELS)
    """The solar panels, by name. Null removes one of the robot that this one extends."""

    @field_validator("panels", mode="before")
    @classmethod
    def _drop_removed(cls, panels: Any) -> Any:
        is_mapping = isinstance(panels, dict)
        return {k: one for k, one in panels.items() if one is not None} if is_mapping else panels


class PowerSettings(Config):
    power: PowerSystem
    """A battery and solar panels. The robot stops when the battery is empty."""


@dataclass(frozen=True, eq=False)
class Power(Part):
    settings: PowerSettings

    Settings = PowerSettings
    name, section, noun = "power", "power", "a battery"

    @classmethod
    def check_names(cls, settings: PowerSettings, model: Model, report: Report) -> None:
        links = [link.name for link in model.links]
        for name, panel in settings.power.panels.items():
            report.require(f"power.panels.{name}.link", filter(None, [panel.link]), links)

    @classmethod
    def prepare(cls, settings: PowerSettings, model: Model, report: Report) -> Model:
        shapes: dict[str, list[Shape]] = {link.name: [] for link in model.links}
        for panel in (one for one in settings.power.panels.values() if one.visible):
            size = THICKNESS, math.sqrt(panel.area), math.sqrt(panel.area)
            box = Shape("box", size, panel.pose, CELL_COLOUR)
            shapes[panel.link or model.links[0].name].append(box)
        return model.with_links(
            replace(link, visuals=(*link.visuals, *shapes[link.name])) for link in model.links
        )

    @classmethod
    def fit(cls, settings: PowerSettings, model: Model, report: Report) -> Self:
        size = np.ptp(model.outline(one.name for one in model.links), axis=0).max()
        for name, panel in settings.power.panels.items():
            for key, length in (
                ("area", math.sqrt(panel.area)),
                ("position", math.hypot(*panel.position)),
            ):
                if length > 1 + MAX_SPAN * size:
                    reason = f"should be in metres, or m². The robot is {size:.2g} m long."
                    report.refuse(f"power.panels.{name}.{key}", reason)
        return cls(settings)

    @cached_property
    def system(self) -> PowerSystem:
        return self.settings.power

    def panel_poses(self, model: Model, body: BodyState) -> dict[str, Pose]:
        """Return each panel's pose in the world frame, by name."""
        base, posture = model.links[0].name, (body.pose, body.joint_positions)
        panels = self.system.panels.items()
        return {k: model.link_pose(one.link or base, *posture) @ one.pose for k, one in panels}

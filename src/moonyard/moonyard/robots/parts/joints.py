"""Joints that are commanded one by one, such as those of a pan-tilt mast."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field

from moonyard.config import Config
from moonyard.robots.description.report import Report
from moonyard.robots.model import SERVO_SPEED, Joint, Model
from moonyard.robots.parts.part import Control, Part
from moonyard.state import Mode

Limit = Annotated[float, Field(gt=0, le=1e6)]


class JointSettings(Config):
    control: Mode | None = None
    """What the joint's element of the action sets. Without it, the joint has no such element."""
    home: float | None = None
    """The initial position, in rad or m. An action of 0 also commands this position."""
    velocity: Limit | None = None
    """Replaces the description's velocity limit, in rad/s or m/s."""
    effort: Limit | None = None
    """Replaces the description's effort limit, in N·m or N."""


class JointsSettings(Config):
    joints: dict[str, JointSettings]
    """Joints to command directly, or whose limits or initial position to set, by name."""


@dataclass(frozen=True, eq=False)
class Joints(Part):
    settings: JointsSettings
    commanded: tuple[Joint, ...]

    Settings = JointsSettings
    name, section, noun = "joints", "joints", "joints of its own"
    topic, message = "joint_commands", "JointState"

    @classmethod
    def joints_by_key(cls, settings: JointsSettings) -> dict[str, Sequence[str]]:
        return {"joints": [name for name, joint in settings.joints.items() if joint.control]}

    @classmethod
    def check_names(cls, settings: JointsSettings, model: Model, report: Report) -> None:
        known = {joint.name: joint for joint in model.joints}
        for name, own in settings.joints.items():
            if name not in known:
                report.require("joints", [name], list(known))
            elif own.home is not None:
                low, high = limits = known[name].limits
                if not low <= own.home <= high:
                    report.refuse(
                        f"joints.{name}.home", f"is outside the joint's limits, {limits}."
                    )

    @classmethod
    def with_limits(cls, settings: JointsSettings, model: Model) -> Model:
        """Return the model with the velocity and effort limits that the settings replace."""
        pairs = ((model.joint(name), own) for name, own in settings.joints.items())
        return model.with_joints(
            replace(
                joint, velocity=own.velocity or joint.velocity, effort=own.effort or joint.effort
            )
            for joint, own in pairs
        )

    @classmethod
    def fit(cls, settings: JointsSettings, model: Model, report: Report) -> Self:
        commanded = tuple(model.joint(name) for name, own in settings.joints.items() if own.control)
        for joint in commanded:
            if settings.joints[joint.name].control == "effort" and math.isinf(joint.effort):
                reason = "needs an effort limit, which an action of 1 stands for. Set `effort`."
                report.refuse(f"joints.{joint.name}", reason)
        return cls(settings, commanded)

    @cached_property
    def motors(self) -> dict[str, Mode]:
        return {name: own.control for name, own in self.settings.joints.items() if own.control}

    @property
    def home(self) -> dict[str, float]:
        return {
            name: own.home for name, own in self.settings.joints.items() if own.home is not None
        }

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        return tuple(map(self._control, self.commanded))

    def _control(self, joint: Joint) -> Control:
        mode = self.motors[joint.name]
        name, (low, high) = f"{joint.name}.{mode}", joint.limits
        if mode == "position":
            home = self.home.get(joint.name, min(max(0.0, low), high))
            low = low if math.isfinite(low) else home - math.pi
            return Control(name, low, high if math.isfinite(high) else home + math.pi, home)
        speed = joint.velocity if math.isfinite(joint.velocity) else SERVO_SPEED
        most = joint.effort if mode == "effort" else speed
        return Control(name, -most, most)

"""A manipulator arm, commanded by a twist of its tool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from moonyard.config import Config, Length
from moonyard.config.model import refusal
from moonyard.pose import Pose
from moonyard.robots.description.report import Report
from moonyard.robots.kinematics import Chain
from moonyard.robots.model import Body, Model
from moonyard.robots.parts.part import (
    TWIST,
    Control,
    Part,
    Rate,
    Strength,
    combined_limits,
    symmetric,
)
from moonyard.robots.sensors import Placement
from moonyard.state import BodyState, Mode


class LatchSettings(Config):
    reach: Length = 0.04
    """The distance from the tool frame within which the latch catches a prop, in m."""
    force: Strength = 200.0
    """The maximum holding force, in N. Keep it below what the joints can hold."""
    torque: Strength = 100.0
    """The maximum holding torque, in N·m. Keep it below what the joints can hold."""


class ArmLimits(Config):
    speed: Rate = 0.25
    """The tool's speed along each axis at full command, in m/s."""
    turn_rate: Rate = 1.0
    joint_speed: Rate = 1.5
    """The joint speed limit, in rad/s. The whole motion is slowed to keep every joint under it."""


class ArmLayout(Config):
    joints: tuple[str, ...] = Field(min_length=3, max_length=12)
    """The arm's joints, in order from the base to the tool."""
    home: tuple[float, ...]
    """The joints' initial positions. Redundant joints also move back towards them."""
    tool: str
    """The link whose frame is between the fingertips, with z out of the hand and y along them."""
    tool_offset: Placement = Placement()
    """The tool's frame in that link's, if the two differ."""
    fingers: tuple[str, str] | None = None
    """The joints of two opposed fingers, which slide or turn."""
    grip_force: Strength | None = None
    """The force of each finger, in N. By default it follows from the first one's effort limit."""
    latch: LatchSettings | None = None
    """A latch to use instead of fingers."""
    anchored: bool = True
    """Whether the base is fixed. If false, it floats and recoils as the arm moves."""
    limits: ArmLimits | None = None
    """The arm's limits, on a robot whose top-level `limits` are those of its wheels or rotor."""

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if len(self.home) != len(self.joints):
            raise refusal("home", f"should have {len(self.joints)} numbers, one for each joint.")
        if self.fingers and len({*self.fingers, *self.joints}) < len(self.joints) + 2:
            raise refusal("fingers", "should be two joints that are not listed elsewhere.")
        if (self.fingers is None) == (self.latch is None):
            raise refusal("fingers", "give either these or a `latch`.")
        return self


class ArmSettings(Config):
    arm: ArmLayout
    """The arm's joints and end effector."""
    limits: ArmLimits = ArmLimits()


@dataclass(frozen=True, eq=False)
class Arm(Part):
    """A serial chain of joints. Its tool's twist is along the axes of the robot's base."""

    settings: ArmSettings
    chain: Chain
    rows: np.ndarray
    """The indices of the arm's joints in a `BodyState`'s arrays."""

    Settings = ArmSettings
    name, section, noun = "arm", "arm", "an arm"
    topic, message = "ee_twist", "Twist"

    @classmethod
    def joints_by_key(cls, settings: ArmSettings) -> dict[str, Sequence[str]]:
        return {"arm.joints": settings.arm.joints}

    @classmethod
    def check_names(cls, settings: ArmSettings, model: Model, report: Report) -> None:
        report.require("arm.tool", [settings.arm.tool], [link.name for link in model.links])

    @classmethod
    def fit(cls, settings: ArmSettings, model: Model, report: Report) -> Self:
        layout = settings.arm
        chain = Chain.of(model, layout.tool, layout.tool_offset.pose)
        if (found := tuple(joint.name for joint in chain.joints)) != layout.joints:
            report.refuse("arm.joints", f"should list the joints from base to tool: {found}.")
        for joint, position in zip(map(model.joint, layout.joints), layout.home, strict=True):
            if not joint.limits[0] <= position <= joint.limits[1]:
                report.refuse("arm.home", f"'{joint.name}' is outside its limits, {joint.limits}.")
        return cls(settings, chain, np.array(model.rows(layout.joints)))

    @cached_property
    def limits(self) -> ArmLimits:
        return combined_limits(self.settings.limits, self.settings.arm.limits)

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        return symmetric(TWIST, [self.limits.speed] * 3 + [self.limits.turn_rate] * 3)

    @property
    def motors(self) -> dict[str, Mode]:
        return dict.fromkeys(self.settings.arm.joints, "velocity")

    @property
    def home(self) -> dict[str, float]:
        return dict(zip(self.settings.arm.joints, self.settings.arm.home, strict=True))

    @property
    def anchored(self) -> bool:
        return self.settings.arm.anchored

    @cached_property
    def rest(self) -> Pose:
        """The tool's pose in the base frame when the joints are at `home`."""
        return self.chain.tool(self.settings.arm.home)

    def angles(self, body: BodyState) -> np.ndarray:
        """Return the positions of the arm's joints."""
        return body.joint_positions[self.rows]

    def tool(self, body: BodyState) -> Pose:
        """Return the tool's pose in the world frame."""
        return body.pose @ self.chain.tool(self.angles(body))

    def tool_twist(self, body: BodyState) -> np.ndarray:
        """Return the tool's linear and angular velocity along the world's axes, with shape (6,)."""
        rates = body.joint_velocities[self.rows]
        own = (self.chain.jacobian(self.angles(body)) @ rates).reshape(2, 3) @ body.pose.rotation.T
        carried = body.velocity_at(self.tool(body).position), body.angular_velocity
        return (own + carried).ravel()

    def configure(self, body: Body) -> Body:
        own = map(body.model.link, body.model.subtree(self.chain.joints[0].child))
        links = (
            replace(link, collisions=tuple(replace(one, precise=True) for one in link.collisions))
            for link in own
        )
        return replace(body, model=body.model.with_links(links), anchored=self.anchored)

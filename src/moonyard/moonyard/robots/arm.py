"""A manipulator arm, with a two-finger gripper or a latch as its end effector."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

import numpy as np
from pydantic import Field, model_validator

from moonyard.config import Config, Length
from moonyard.config.model import refusal
from moonyard.robots.kinematics import Chain
from moonyard.robots.model import Body, Joint, Model
from moonyard.robots.robot import TWIST, ModelPreprocessor, Rate, Robot, RobotSettings, Strength
from moonyard.state import BodyState, Latch, Pose

FOLLOWER = 6.0
"""The ratio of the second finger's force limit to the first's.

No engine couples two fingers mechanically, so the second is driven to mirror the first.
"""


class LatchSettings(Config):
    reach: Length = 0.04
    """The distance from the tool frame within which the latch catches a prop, in m."""
    force: Strength = 200.0
    """The maximum holding force, in N. Keep it below what the joints can hold."""
    torque: Strength = 100.0
    """The maximum holding torque, in N·m. Keep it below what the joints can hold."""


class ArmParts(Config):
    joints: tuple[str, ...] = Field(min_length=6, max_length=12)
    """The arm's joints, in order from the base to the tool."""
    home: tuple[float, ...]
    """The joints' initial positions. Redundant joints also move back towards them."""
    tool: str
    """The link whose frame is between the fingertips, with z out of the hand and y along them."""
    fingers: tuple[str, str] | None = None
    """Two prismatic joints, which are closed at 0."""
    latch: LatchSettings | None = None
    """A latch to use instead of fingers."""
    anchored: bool = True
    """Whether the base is fixed. If false, it floats and recoils as the arm moves."""

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if len(self.home) != len(self.joints):
            raise refusal("home", f"should have {len(self.joints)} numbers, one for each joint.")
        if self.fingers and len({*self.fingers, *self.joints}) < len(self.joints) + 2:
            raise refusal("fingers", "should be two joints that are not listed elsewhere.")
        if (self.fingers is None) == (self.latch is None):
            raise refusal("fingers", "give either these or a `latch`.")
        return self


class ArmLimits(Config):
    speed: Rate = 0.25
    """The tool's speed along each axis at full command, in m/s."""
    turn_rate: Rate = 1.0
    joint_speed: Rate = 1.5
    """The joint speed limit, in rad/s. The whole motion is slowed to keep every joint under it."""


class ArmSettings(RobotSettings):
    arm: ArmParts
    """The arm's joints and end effector. This section makes the robot an arm."""
    limits: ArmLimits = ArmLimits()


@dataclass(frozen=True, eq=False)
class Arm(Robot):
    """A manipulator, commanded by a tool twist in the base frame and a grip."""

    settings: ArmSettings

    Settings = ArmSettings
    section, noun = "arm", "an arm"
    controls = (*TWIST, "grip")

    @classmethod
    def fit(cls, source: str, model: Model, preprocessor: ModelPreprocessor) -> Self:
        settings, error = cast(ArmSettings, preprocessor.settings), preprocessor.document.error
        parts = settings.arm
        preprocessor.require_movable("arm.joints", parts.joints, model)
        preprocessor.require_movable("arm.fingers", parts.fingers or (), model)
        preprocessor.require("arm.tool", [parts.tool], [link.name for link in model.links])
        model = preprocessor.finished(model)
        chain = Chain.of(model, parts.tool)
        if (found := tuple(joint.name for joint in chain.joints)) != parts.joints:
            raise error("arm.joints", f"should list the joints from base to tool: {found}.")
        for joint, position in zip(chain.joints, parts.home, strict=True):
            if not joint.limits[0] <= position <= joint.limits[1]:
                raise error("arm.home", f"'{joint.name}' is outside its limits, {joint.limits}.")
        solid = {link.name for link in model.links if link.collisions}
        for joint in (joint for joint in model.joints if joint.name in (parts.fingers or ())):
            opens = joint.limits[0] == 0 < joint.limits[1] < np.inf and joint.effort < np.inf
            if not (joint.kind == "prismatic" and opens and joint.child in solid):
                reason = "should slide from 0 to an upper limit, with an effort and a collider."
                raise error("arm.fingers", f"'{joint.name}' {reason}")
        return cls(source, settings, model)

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        limits = self.settings.limits
        return [(-limit, limit) for limit in (*[limits.speed] * 3, *[limits.turn_rate] * 3, 1.0)]

    @cached_property
    def chain(self) -> Chain:
        return Chain.of(self.model, self.settings.arm.tool)

    @cached_property
    def fingers(self) -> tuple[Joint, ...]:
        return tuple(map(self.model.joint, self.settings.arm.fingers or ()))

    @property
    def opening(self) -> float:
        """The widest gap between the fingers, in m."""
        return sum(finger.limits[1] for finger in self.fingers)

    @cached_property
    def joint_rows(self) -> list[int]:
        """The indices of the arm's joints, without the fingers, in a `BodyState`'s arrays."""
        return self.model.rows(self.settings.arm.joints)

    @cached_property
    def finger_rows(self) -> list[int]:
        return self.model.rows(self.settings.arm.fingers or ())

    @cached_property
    def rest(self) -> Pose:
        """The tool's pose in the base frame when the joints are at `home`."""
        return self.chain.tool(self.settings.arm.home)

    def angles(self, body: BodyState) -> np.ndarray:
        """Return the positions of the arm's joints, without the fingers."""
        return body.joint_positions[self.joint_rows]

    def gap(self, body: BodyState) -> float:
        """Return the distance between the fingers, in m."""
        return float(body.joint_positions[self.finger_rows].sum())

    def tool(self, body: BodyState) -> Pose:
        """Return the tool's pose in the world frame."""
        return body.pose @ self.chain.tool(self.angles(body))

    def tool_twist(self, body: BodyState) -> np.ndarray:
        """Return the tool's linear and angular velocity along the world's axes, with shape (6,)."""
        rates = body.joint_velocities[self.joint_rows]
        own = (self.chain.jacobian(self.angles(body)) @ rates).reshape(2, 3) @ body.pose.rotation.T
        carried = body.velocity_at(self.tool(body).position), body.angular_velocity
        return (own + carried).ravel()

    def body(self, name: str, pose: Pose) -> Body:
        parts, hand, model = self.settings.arm, self.chain.joints[-1].child, self.model
        positions = np.zeros(len(model.movable))
        positions[self.joint_rows] = parts.home
        positions[self.finger_rows] = [finger.limits[1] for finger in self.fingers]
        latch = Latch(hand, parts.latch.force, parts.latch.torque) if parts.latch else None
        if self.fingers:
            first, second = self.fingers
            mirror = replace(second, effort=FOLLOWER * first.effort)
            model = replace(model, joints=tuple(mirror if j is second else j for j in model.joints))
        return Body(
            name,
            model,
            pose,
            motors=(*parts.joints, *(parts.fingers or ())),
            latch=latch,
            dexterous=True,
            anchored=parts.anchored,
            positions=tuple(positions.tolist()),
        )

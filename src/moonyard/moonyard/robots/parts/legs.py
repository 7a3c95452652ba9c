"""Legs, whose joints follow a PD law. They are commanded joint by joint, or by a walking policy."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, model_validator

from moonyard import storage
from moonyard.config import Config
from moonyard.config.model import refusal
from moonyard.robots.description import preprocess
from moonyard.robots.description.report import Report
from moonyard.robots.dynamics import mass_matrix
from moonyard.robots.kinematics import Chain, Chains
from moonyard.robots.mechanics import Foot, Gains
from moonyard.robots.model import Body, Model
from moonyard.robots.parts.feet import find_foot, foot_mass, with_spherical_feet
from moonyard.robots.parts.locomotion import DriveLimits, Locomotion, Names
from moonyard.robots.parts.part import Control, Strength, symmetric
from moonyard.robots.self_collision import overlapping_links
from moonyard.state import Mode

POLICY_FILE, MAX_POLICY_BYTES = "policy.onnx", 20_000_000
LONGEST_STEP, SHORTEST_STEP = 0.005, 0.0005
"""The range of physics steps for legs, in seconds."""
STABLE = 1.2
"""The largest product of the physics step and the fastest mode of the PD law. It diverges at 2."""
SIDE_SPEED = 0.5
"""The speed sideways at full command, as a share of that forwards."""
LEVEL = 0.1
"""How much the feet's heights may differ at home, as a share of the robot's height."""


class Limb(Config):
    joints: Annotated[Names, Field(max_length=8)]
    """The leg's joints, from the body to the foot."""
    home: tuple[float, ...]
    """Their positions while the robot stands, in rad or m."""

    @model_validator(mode="after")
    def _check_home(self) -> Self:
        if len(self.home) != len(self.joints):
            raise refusal("home", f"should have {len(self.joints)} values, one for each joint.")
        return self


class LegsLayout(Config):
    limbs: Annotated[dict[str, Limb], Field(min_length=2, max_length=8)]
    """Each leg, by a name of your choice."""
    stiffness: Strength
    """The proportional gain of every joint, in N·m/rad."""
    damping: Annotated[float, Field(ge=0, le=1e4)]
    """The derivative gain of every joint, in N·m per rad/s."""
    range: Annotated[float, Field(gt=0, le=3.2)] = 0.8
    """How far an action of 1 moves a joint's target from its home, in rad."""
    stride_rate: Annotated[float, Field(ge=0.2, le=8)] = 2.0
    """The strides that each leg takes in a second."""
    policy: str | None = None
    """The ONNX file or the run's folder of a policy for Walk-v0, relative to this file. With one,
    the robot is commanded by a speed and a turn rate."""
    gravity: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    """The least and the most gravity that the policy was trained for, in m/s²."""
    sideways: bool = False
    """Whether a robot with a policy also takes a speed to the left, as its third control."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        joints = [name for limb in self.limbs.values() for name in limb.joints]
        if len(set(joints)) < len(joints):
            raise refusal("limbs", "a joint is listed twice. Keep one.")
        if self.sideways and self.policy is None:
            raise refusal("sideways", "has no effect without legs.policy. Remove it.")
        if self.gravity and self.gravity[0] > self.gravity[1]:
            raise refusal("gravity", "should give the least gravity first.")
        return self

    @property
    def home(self) -> dict[str, float]:
        limbs = self.limbs.values()
        return {k: at for limb in limbs for k, at in zip(limb.joints, limb.home, strict=True)}


class LegsSettings(Config):
    legs: LegsLayout
    """The legs, the gains of their joints, and the policy that walks on them."""
    limits: DriveLimits = DriveLimits()


@dataclass(frozen=True, eq=False)
class Legs(Locomotion):
    """Legs that are commanded by a target position for each joint."""

    settings: LegsSettings
    feet: tuple[Foot, ...]
    chains: Chains
    """The joints from the base to the centre of each foot."""
    overlapping: frozenset[frozenset[str]]
    """The pairs of the robot's links that overlap while it stands, and so never collide."""
    stable_step: float

    Settings = LegsSettings
    name, section, noun = "legs", "legs", "legs"
    topic, message = "joint_commands", "JointState"

    @classmethod
    def joints_by_key(cls, settings: LegsSettings) -> dict[str, Sequence[str]]:
        return {f"legs.limbs.{k}.joints": limb.joints for k, limb in settings.legs.limbs.items()}

    @classmethod
    def prepare(cls, settings: LegsSettings, model: Model, report: Report) -> Model:
        for name, limb in settings.legs.limbs.items():
            key, joints = f"legs.limbs.{name}", list(map(model.joint, limb.joints))
            chain = [joint.name for joint in Chain.of(model, joints[-1].child).joints]
            if chain != list(limb.joints):
                reason = f"should be every joint from the base to the foot: {', '.join(chain)}."
                report.refuse(f"{key}.joints", reason)
            for joint, at in zip(joints, limb.home, strict=True):
                if not joint.limits[0] <= at <= joint.limits[1]:
                    reason = f"is outside the limits of '{joint.name}', {joint.limits}."
                    report.refuse(f"{key}.home", reason)
        home = model.positions(settings.legs.home)
        model = with_spherical_feet(model, _last_links(settings.legs, model), home, report)
        report.change(
            "these legs' joints have no effort limit, and can exert any torque",
            (name for name in settings.legs.home if math.isinf(model.joint(name).effort)),
        )
        return preprocess.with_base_frame(model, np.zeros(3))

    @classmethod
    def fit(cls, settings: LegsSettings, model: Model, report: Report) -> "Legs":
        layout, home = settings.legs, model.positions(settings.legs.home)
        mobility = np.linalg.inv(mass_matrix(model, home) + 1e-9 * np.eye(6 + len(home)))
        spheres = [find_foot(model, link, home) for link in _last_links(layout, model)]
        chains = Chains.of(model, [(link, shape.pose) for link, shape in spheres])
        feet = tuple(
            Foot(link, shape.pose.position, shape.size[0], foot_mass(chain, rows, home, mobility))
            for (link, shape), chain, rows in zip(spheres, chains.each, chains.rows, strict=True)
        )
        step = _stable_step(
            layout, mobility[np.ix_(*[6 + np.concatenate(chains.rows)] * 2)], report
        )
        fields = settings, feet, chains, overlapping_links(model, home), step
        legs = Legs(*fields)
        if legs.ride_height <= 0 or np.ptp(legs.centres[:, 2]) > LEVEL * legs.ride_height:
            heights = ", ".join(f"{z:.3f}" for z in legs.centres[:, 2])
            report.refuse(
                "legs.limbs",
                f"the feet should be level and under the base at `home`, but their heights are "
                f"{heights} m. Check `home`, and `base.up`.",
            )
        if layout.policy is None:
            return legs
        return WalkingLegs(*fields, _read_policy(layout.policy, report))

    def without_policy(self) -> "Legs":
        """Return the same legs, commanded joint by joint."""
        layout = self.settings.legs.model_copy(
            update={"policy": None, "gravity": None, "sideways": False}
        )
        settings = self.settings.model_copy(update={"legs": layout})
        return Legs(settings, self.feet, self.chains, self.overlapping, self.stable_step)

    @property
    def policy_keys(self) -> dict[str, Any]:
        """The settings that give a walking policy's observations and actions their meaning."""
        keys = self.layout.model_dump(include={"stiffness", "damping", "range", "stride_rate"})
        return keys | {"limbs": self.stance.tolist()}

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        return self.joint_controls

    @cached_property
    def joint_controls(self) -> tuple[Control, ...]:
        """The range of each joint's target, which lies within the joint's limits."""
        joints, reach = (j for chain in self.chains.each for j in chain.joints), self.layout.range
        return tuple(
            Control(
                f"{j.name}.position", max(at - reach, j.limits[0]), min(at + reach, j.limits[1]), at
            )
            for j, at in zip(joints, self.home.values(), strict=True)
        )

    @property
    def max_physics_step(self) -> float:
        return self.stable_step

    @property
    def layout(self) -> LegsLayout:
        return self.settings.legs

    @cached_property
    def motors(self) -> dict[str, Mode]:
        return dict.fromkeys(self.home, "position")

    @cached_property
    def home(self) -> Mapping[str, float]:
        return self.layout.home

    @cached_property
    def stance(self) -> np.ndarray:
        """The values of `home`, in the order of `motors`."""
        return np.array(list(self.home.values()))

    @cached_property
    def rows(self) -> np.ndarray:
        """The index of each of `motors` in a `BodyState`'s joint arrays."""
        return np.concatenate(self.chains.rows)

    @cached_property
    def centres(self) -> np.ndarray:
        pairs = zip(self.chains.each, self.layout.limbs.values(), strict=True)
        return np.array([chain.tool(limb.home).position for chain, limb in pairs])

    @cached_property
    def contact_radius(self) -> float:
        return max(foot.radius for foot in self.feet)

    @cached_property
    def max_step(self) -> float:
        return self.limits.step or self.ride_height / 5

    @cached_property
    def phases(self) -> np.ndarray:
        """Each leg's lag in a stride, which is 0 or 0.5. Neighbours alternate, so four legs trot."""
        x, is_left = self.centres[:, 0], self.centres[:, 1] > self.centres[:, 1].mean()
        ahead = ((x > x[:, None]) & (is_left == is_left[:, None])).sum(axis=1)
        return (ahead + ~is_left) % 2 / 2

    def configure(self, body: Body) -> Body:
        gains = dict.fromkeys(self.motors, Gains(self.layout.stiffness, self.layout.damping))
        return replace(body, gains=gains, feet=self.feet, overlapping=self.overlapping)


@dataclass(frozen=True, eq=False)
class WalkingLegs(Legs):
    """Legs with a policy underneath, which are commanded as wheels are."""

    policy: bytes
    """The content of the ONNX file."""

    topic, message = "cmd_vel", "Twist"

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        limits = self.limits.speed, self.limits.turn_rate, SIDE_SPEED * self.limits.speed
        return symmetric(("linear.x", "angular.z", "linear.y"), limits)[: 2 + self.layout.sideways]

    def digest_fields(self) -> dict[str, Any]:
        keys = super().digest_fields()
        keys["legs"]["policy"] = storage.digest(self.policy.hex())
        return keys


def _last_links(layout: LegsLayout, model: Model) -> list[str]:
    return [model.joint(limb.joints[-1]).child for limb in layout.limbs.values()]


def _stable_step(layout: LegsLayout, mobility: np.ndarray, report: Report) -> float:
    """Return the longest physics step at which the PD law is stable, given the joints' mobility."""
    lightest = np.linalg.eigvalsh(mobility)[-1]
    fastest = max(layout.damping * lightest, math.sqrt(layout.stiffness * lightest))
    step = min(2 * LONGEST_STEP / math.ceil(2 * LONGEST_STEP * fastest / STABLE), LONGEST_STEP)
    if step < SHORTEST_STEP:
        report.refuse(
            "legs.damping",
            f"this and legs.stiffness are too high for such light legs, and would need a physics "
            f"step of {1000 * step:.2g} ms. Lower them, or check the links' inertias.",
        )
    return step


def _read_policy(name: str, report: Report) -> bytes:
    path = (Path(report.document.source).parent / os.path.expanduser(name)).resolve()
    path = path / POLICY_FILE if os.path.isdir(path) else path
    try:
        return storage.read_file(path.parent, path.name, MAX_POLICY_BYTES)
    except storage.DAMAGE as error:
        report.refuse(
            "legs.policy",
            f"{path} cannot be read ({error}). Give its path from the robot file's folder, or "
            "leave this key out until `moonyard train Walk-v0` has written a policy for the robot.",
        )
        return b""

"""A robot's wheels and steering."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from moonyard.config import Config, Length
from moonyard.config.model import refusal
from moonyard.robots.description import preprocess
from moonyard.robots.description.report import Report
from moonyard.robots.mechanics import Differential
from moonyard.robots.model import Body, Joint, Model, SoilWheel
from moonyard.robots.parts.drive_kinematics import Kinematics, Wheel, fit_kinematics
from moonyard.robots.parts.locomotion import DriveLimits, Locomotion, Names
from moonyard.robots.parts.part import Control, symmetric
from moonyard.robots.parts.wheels import find_wheels, simulated, tread
from moonyard.state import Mode


class Grousers(Config):
    """The ribs across each driven wheel's tread, which add thrust in loose soil."""

    height: Annotated[float, Field(gt=0, le=1)]
    """Their height, in m. The wheel's radius includes it."""
    count: Annotated[int, Field(ge=1, le=200)]
    """The number on each wheel."""


class DriveLayout(Config):
    type: Literal["differential", "skid", "ackermann", "corner"]
    """The kind of drive. Only ackermann and corner drives have steering joints."""
    left: Names
    """The joints of the driven wheels on the left."""
    right: Names
    """The joints of the driven wheels on the right."""
    steering: tuple[str, ...] = ()
    """The steering joints. A corner drive also uses them to turn on the spot."""
    wheel_radius: Length | None = None
    """The wheel radius, in m. By default it is measured from the wheels' colliders."""
    wheel_width: Length | None = None
    """The wheel width, in m. By default it is measured from the wheels' colliders."""
    grousers: Grousers | None = None

    @model_validator(mode="after")
    def _check_joints(self) -> Self:
        if bool(self.steering) != (self.type in ("ackermann", "corner")):
            raise refusal("steering", "is needed by an ackermann or corner drive, and by no other.")
        joints = self.left + self.right + self.steering
        if len(set(joints)) < len(joints):
            raise refusal("right", "a joint is listed twice. Keep one.")
        return self


class Rockers(Config):
    """Two rocker joints that a differential keeps at opposite angles, to average their pitch."""

    joints: tuple[str, str]
    stiffness: Annotated[float, Field(gt=0, le=1e7)]
    """The differential's stiffness, in N·m per radian of the sum of the two angles."""
    damping: Annotated[float, Field(ge=0, le=1e6)] = 0.0
    """The differential's damping, in N·m per rad/s."""


class DriveSettings(Config):
    drive: DriveLayout
    """The wheels and steering."""
    rockers: Rockers | None = None
    casters: tuple[str, ...] = ()
    """Links that slide without friction."""
    limits: DriveLimits = DriveLimits()


@dataclass(frozen=True, eq=False)
class Drive(Locomotion):
    """Wheels, commanded by a forward speed and a turn rate."""

    settings: DriveSettings
    kinematics: Kinematics
    sizes: Mapping[str, Wheel]
    """Every wheel, driven or not, by the name of its joint."""
    top_speeds: tuple[float, ...]
    """The velocity limit of each driven wheel, in rad/s."""

    Settings = DriveSettings
    name, section, noun = "drive", "drive", "wheels"
    topic, message = "cmd_vel", "Twist"

    @classmethod
    def joints_by_key(cls, settings: DriveSettings) -> dict[str, Sequence[str]]:
        keys = {
            f"drive.{key}": getattr(settings.drive, key) for key in ("left", "right", "steering")
        }
        return keys | {"rockers.joints": settings.rockers.joints if settings.rockers else ()}

    @classmethod
    def check_names(cls, settings: DriveSettings, model: Model, report: Report) -> None:
        report.require("casters", settings.casters, [link.name for link in model.links])
        rockers = settings.rockers.joints if settings.rockers else ()
        if len(set(rockers)) == 1 or any(
            joint.kind != "revolute" for joint in model.joints if joint.name in rockers
        ):
            report.refuse("rockers.joints", "should be two revolute joints.")

    @classmethod
    def prepare(cls, settings: DriveSettings, model: Model, report: Report) -> Model:
        layout = settings.drive
        driven = layout.left + layout.right
        model = preprocess.with_casters(model, settings.casters)
        wound = [
            replace(joint, kind="continuous", limits=Joint.limits)
            for joint in map(model.joint, driven)
            if joint.kind == "revolute" and np.ptp(joint.limits) > math.tau - 0.01
        ]
        report.change(
            "these wheels turn without end, in spite of their limits", (j.name for j in wound)
        )
        model = model.with_joints(wound)
        sizes, links, reshaped = find_wheels(model, driven, layout.wheel_radius), [], []
        for name, wheel in sizes.items():
            link = model.link((axle := model.joint(name)).child)
            slippery = name not in driven and all(shape.slippery for shape in link.collisions)
            links.append(replace(link, collisions=(tread(wheel, axle, slippery),)))
            if [shape.kind for shape in link.collisions] not in (["sphere"], ["cylinder"], []):
                reshaped.append(link.name)
        report.change("the colliders of these wheels became one cylinder", reshaped)
        model = model.with_links(links)
        return preprocess.with_base_frame(model, _kinematics(layout, model, sizes).pivot)

    @classmethod
    def fit(cls, settings: DriveSettings, model: Model, report: Report) -> Self:
        layout = settings.drive
        driven = layout.left + layout.right
        sizes = find_wheels(model, driven, layout.wheel_radius)
        sizes |= {k: sizes[k]._replace(width=layout.wheel_width or sizes[k].width) for k in driven}
        speeds = tuple(model.joint(name).velocity for name in driven)
        drive = cls(settings, _kinematics(layout, model, sizes), sizes, speeds)
        if layout.grousers and layout.grousers.height > drive.wheel_radius / 2:
            reason = f"should be in metres, and under half the radius of {drive.wheel_radius:g} m."
            report.refuse("drive.grousers.height", reason)
        if drive.top_speed < 0.99 * settings.limits.speed:
            report.change(
                f"the wheels' velocity limits allow {drive.top_speed:.3g} m/s, which is under the "
                f"limits.speed of {settings.limits.speed:g}"
            )
        return drive

    def check_clearance(self, model: Model, positions: np.ndarray, report: Report) -> None:
        """Record a problem for each collider, but a wheel or a caster, that reaches the ground."""
        poses = model.link_poses(positions=positions)
        spinning = {joint.child for joint in model.joints if joint.name in self.sizes}
        for link in (link for link in model.links if link.name not in spinning):
            for shape in (shape for shape in link.collisions if not shape.slippery):
                if (
                    poses[link.name].transform(shape.outline())[:, 2].min()
                    < 0.002 - self.ride_height
                ):
                    report.fault(
                        f"the {shape.kind} of '{link.name}' reaches the ground and would drag. If it "
                        "is a caster, list it under `casters`. If it is a hollow mesh, list it "
                        "under `decompose`."
                    )

    @cached_property
    def controls(self) -> tuple[Control, ...]:
        return symmetric(("linear.x", "angular.z"), (self.limits.speed, self.limits.turn_rate))

    @cached_property
    def motors(self) -> dict[str, Mode]:
        steering = self.kinematics.steering
        return {k: "position" if k in steering else "velocity" for k in self.kinematics.motors}

    @property
    def wheels(self) -> tuple[str, ...]:
        """The joints of the driven wheels, with those on the left first."""
        return self.kinematics.wheels

    @property
    def centres(self) -> np.ndarray:
        return self.kinematics.centres

    @cached_property
    def wheel_radius(self) -> float:
        return self.kinematics.wheel_radius

    @property
    def contact_radius(self) -> float:
        return self.wheel_radius

    @property
    def min_radius(self) -> float:
        return self.kinematics.min_radius

    def soil_wheel(self, joint: str) -> SoilWheel:
        """Return a wheel as soil acts on it. A sphere counts as 2/3 of its radius wide."""
        (radius, width, centre), grousers = self.sizes[joint], self.settings.drive.grousers
        ribs = (grousers.height, grousers.count) if grousers and joint in self.wheels else (0.0, 0)
        return SoilWheel(joint, centre, radius, width or radius * 2 / 3, *ribs)

    def turn_gain(self, in_soil: bool) -> float:
        """Return the factor on a commanded turn rate that makes up for a skid-steer's scrubbing.

        It is what ROS's drive controllers call the wheel separation multiplier. On rigid ground,
        the engines need none.
        """
        skid = self.kinematics.skid() if in_soil else None
        return skid.loss if skid else 1.0

    @cached_property
    def top_speed(self) -> float:
        """The forward speed at which the first wheel reaches its velocity limit, in m/s."""
        return float((abs(self.kinematics.rolling) * self.top_speeds).min())

    @cached_property
    def max_step(self) -> float:
        return self.limits.step or self.wheel_radius / 2

    def motor_targets(self, speed: float, turn_rate: float) -> list[float]:
        """Return the motor targets for a speed in m/s and a turn rate in rad/s.

        If a wheel would exceed its velocity limit, all are slowed alike, which keeps the curve.
        """
        targets, count = list(self.kinematics.motor_targets(speed, turn_rate)), len(self.top_speeds)
        excess = max(map(operator.truediv, map(abs, targets), self.top_speeds))
        if excess > 1:
            targets[:count] = (target / excess for target in targets[:count])
        return targets

    def configure(self, body: Body) -> Body:
        model, rockers = body.model, self.settings.rockers
        axles = [(model.joint(name), wheel) for name, wheel in self.sizes.items()]
        links = (simulated(model.link(axle.child), wheel, axle) for axle, wheel in axles)
        bar = Differential(rockers.joints, rockers.stiffness, rockers.damping) if rockers else None
        rolling = [
            name
            for name in dict.fromkeys((*self.wheels, *self.sizes))
            if not model.link(model.joint(name).child).collisions[0].slippery
        ]
        return replace(
            body,
            model=model.with_links(links),
            wheels=tuple(map(self.soil_wheel, rolling)),
            skid=self.kinematics.skid(),
            side_grip=self.kinematics.side_grip(model.inertial.centre),
            differential=bar,
        )


def _kinematics(layout: DriveLayout, model: Model, sizes: Mapping[str, Wheel]) -> Kinematics:
    sides = layout.left, layout.right
    return fit_kinematics(model, sizes, sides, layout.steering, layout.type == "ackermann")

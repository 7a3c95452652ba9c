"""A wheeled robot, with its drive and the limits of the terrain that it can cross."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self, cast

from pydantic import Field

from moonyard.config import Config, Length
from moonyard.robots.description import preprocess
from moonyard.robots.description.checks import check_clearance
from moonyard.robots.drive import Drive, DriveSettings, fit_drive
from moonyard.robots.model import Body, Model
from moonyard.robots.robot import ModelPreprocessor, Rate, Robot, RobotSettings
from moonyard.state import Command, Differential, Pose


class RoverLimits(Config):
    speed: Rate = 0.5
    """The speed at full command, in m/s."""
    turn_rate: Rate = 1.0
    """The turn rate at full command, in rad/s."""
    slope: Annotated[float, Field(gt=0, lt=90)] = 20.0
    """The steepest slope that the rover should be sent over, in degrees."""
    step: Length | None = None
    """The tallest rock that it can drive over, in m. The default is half the wheel radius."""


class Rockers(Config):
    """Two rocker joints that a differential keeps at opposite angles, to average their pitch."""

    joints: tuple[str, str]
    stiffness: Annotated[float, Field(gt=0, le=1e7)]
    """The differential's stiffness, in N·m per radian of the sum of the two angles."""
    damping: Annotated[float, Field(ge=0, le=1e6)] = 0.0
    """The differential's damping, in N·m per rad/s."""


class RoverSettings(RobotSettings):
    drive: DriveSettings
    """The wheels and steering. This section makes the robot a rover."""
    rockers: Rockers | None = None
    casters: tuple[str, ...] = ()
    """Links that slide without friction."""
    limits: RoverLimits = RoverLimits()


@dataclass(frozen=True, eq=False)
class Rover(Robot):
    settings: RoverSettings
    drive: Drive

    Settings = RoverSettings
    section, noun = "drive", "a robot on wheels"
    controls = ("linear.x", "angular.z")

    @classmethod
    def fit(cls, source: str, model: Model, preprocessor: ModelPreprocessor) -> Self:
        settings = cast(RoverSettings, preprocessor.settings)
        drive = settings.drive
        for side in ("left", "right", "steering"):
            preprocessor.require_movable(f"drive.{side}", getattr(drive, side), model)
        if rockers := settings.rockers:
            preprocessor.require_movable("rockers.joints", rockers.joints, model)
            if [j.kind for j in model.joints if j.name in rockers.joints] != ["revolute"] * 2:
                raise preprocessor.document.error(
                    "rockers.joints", "should be two revolute joints."
                )
        preprocessor.require("casters", settings.casters, [link.name for link in model.links])

        model = preprocess.with_fixed_parts(model, settings.casters, settings.locked)
        wheels = drive.left + drive.right
        model = preprocess.with_safe_colliders(
            model, preprocessor.notes, wheels, drive.wheel_radius
        )
        model = preprocessor.with_sensors(
            preprocess.with_base_frame(model, fit_drive(drive, model).pivot)
        )
        fitted = fit_drive(drive, model)
        check_clearance(model, fitted.centres[:, 2].min() - fitted.wheel_radius)
        return cls(source, settings, model, fitted)

    @property
    def limits(self) -> RoverLimits:
        return self.settings.limits

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        return [(-limit, limit) for limit in (self.limits.speed, self.limits.turn_rate)]

    @property
    def max_step(self) -> float:
        return self.limits.step or self.drive.wheel_radius / 2

    @cached_property
    def ride_height(self) -> float:
        """The height of the base frame above level ground, in m."""
        return float(self.drive.wheel_radius - self.drive.centres[:, 2].min())

    def _command(self, controls: list[float]) -> Command:
        return Command(self.drive.motor_targets(*controls))

    def body(self, name: str, pose: Pose) -> Body:
        drive, rockers = self.drive, self.settings.rockers
        bar = Differential(rockers.joints, rockers.stiffness, rockers.damping) if rockers else None
        return Body(name, self.model, pose, drive.motors, drive.servos, drive.skid(), bar)

"""What every robot has: a model, sensors, and controls with their limits."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field
from scipy.spatial import ConvexHull

from moonyard import storage
from moonyard.config import Config, Document
from moonyard.config.values import DECIMAL_COMMA
from moonyard.errors import suggest
from moonyard.robots.description import preprocess
from moonyard.robots.description.checks import checked
from moonyard.robots.model import Body, Model
from moonyard.robots.sensors import Sensors
from moonyard.state import Command, Pose
from moonyard.storage.folders import file_digest

FOOTPRINT_STEP = 0.03
TWIST = ("linear.x", "linear.y", "linear.z", "angular.x", "angular.y", "angular.z")

Rate = Annotated[float, Field(gt=0, le=20)]
Strength = Annotated[float, Field(gt=0, le=1e5)]


def _check_argument(text: str) -> str:
    if DECIMAL_COMMA.fullmatch(text):
        raise ValueError(f"is {text:.60}. Write decimals with a point, or a list with spaces.")
    return text


class RobotSettings(Config):
    version: Literal[1] = 1
    """Of the format of robots' files."""
    description: str = ""
    """One line about the robot."""
    model: str
    """A URDF, xacro or SDF file: a path from this file, or a package:// or model:// URI."""
    packages: dict[str, str] = Field(default_factory=dict)
    """The folders of packages and models that are neither near the description nor installed."""
    xacro: dict[str, Annotated[str, AfterValidator(_check_argument)]] = Field(default_factory=dict)
    """Arguments for xacro."""
    locked: tuple[str, ...] = ()
    """Joints to hold still. Others that are not driven move freely."""
    sensors: Sensors = Sensors()
    """One that is left out or null is off."""


@dataclass(frozen=True)
class ModelPreprocessor:
    """Checks a robot's file against its model, and keeps notes of what had to be changed."""

    document: Document
    settings: RobotSettings
    notes: list[str] = field(default_factory=list)

    def require(self, key: str, names: Iterable[str], known: Sequence[str]) -> None:
        for name in set(names) - set(known):
            raise self.document.error(key, f"the model has no '{name}'. {suggest(name, known)}")

    def require_movable(self, key: str, names: Sequence[str], model: Model) -> None:
        self.require(key, names, [joint.name for joint in model.joints])
        for name in set(names) & set(self.settings.locked):
            raise self.document.error("locked", f"'{name}' is also in {key}. Keep one.")
        for joint in (joint for joint in model.joints if joint.name in names and joint.is_seized):
            reason = f"'{joint.name}' has equal limits, and cannot move. Widen them in the model."
            raise self.document.error(key, reason)

    def with_sensors(self, model: Model) -> Model:
        links = [link.name for link in model.links]
        for name, sensor in self.settings.sensors.mounted().items():
            self.require(f"sensors.{name}.link", filter(None, [sensor.link]), links)
        return checked(self.settings.sensors.mount(model))

    def finished(self, model: Model) -> Model:
        """All that a model with no wheels needs."""
        model = preprocess.with_fixed_parts(model, (), self.settings.locked)
        if not any(link.collisions for link in model.links):
            raise ValueError("has no collider, and would pass through everything. Add one.")
        return self.with_sensors(preprocess.with_safe_colliders(model, self.notes))


@dataclass(frozen=True, eq=False)
class Robot(ABC):
    source: str
    """A built-in robot's name, or the absolute path of a file."""
    settings: RobotSettings
    model: Model

    Settings: ClassVar[type[RobotSettings]]
    section: ClassVar[str]
    """The key of a robot's file that makes it one of this kind."""
    noun: ClassVar[str]
    controls: ClassVar[tuple[str, ...]]
    """What the numbers of an action stand for, named as ROS messages name them."""

    @classmethod
    @abstractmethod
    def fit(cls, source: str, model: Model, preprocessor: ModelPreprocessor) -> Self:
        """From a model as it was read. Raises ValueError for what is wrong with that."""

    @property
    def joint_names(self) -> list[str]:
        """Of the movable joints, in the order in which a state has them."""
        return [joint.name for joint in self.model.movable]

    @property
    @abstractmethod
    def ranges(self) -> Sequence[tuple[float, float]]:
        """Each control's values at actions of -1 and 1, in SI units."""

    def command(self, *controls: float) -> Command:
        """For a value of each control, which is cut to its range."""
        pairs = zip(controls, self.ranges, strict=True)
        return self._command([min(max(value, low), high) for value, (low, high) in pairs])

    def act(self, action: Sequence[float]) -> Command:
        return self._command(self.scaled(action))

    def scaled(self, action: Sequence[float]) -> list[float]:
        """Each control's value, from a share of its range."""
        return [
            min(share, 1) * high if share > 0 else min(-share, 1) * low
            for share, (low, high) in zip(action, self.ranges, strict=True)
        ]

    def action(self, controls: Iterable[float]) -> np.ndarray:
        """The action that comes nearest to a value of each control."""
        pairs = zip(controls, self.ranges, strict=True)
        shares = [value / ((high if value > 0 else -low) or np.inf) for value, (low, high) in pairs]
        return np.clip(shares, -1, 1).astype(np.float32)

    def _command(self, controls: list[float]) -> Command:
        return Command(controls=controls)

    def body(self, name: str, pose: Pose) -> Body:
        return Body(name, self.model, pose)

    def digest(self) -> str:
        """Changes with the robot, and not with where or how it is written."""
        written = {"description", "model", "packages", "xacro"}
        settings = self.settings.model_dump(exclude=written, exclude_defaults=True)
        return storage.digest(
            [settings, self.model.relocated(lambda name: file_digest(Path(name)))]
        )

    @cached_property
    def hull(self) -> np.ndarray:
        """Points (k, 3) on the colliders as they start, in the base frame."""
        poses = self.model.link_poses(positions=self.body("", Pose()).positions)
        links = self.model.links
        return np.concatenate(
            [poses[k.name].transform(s.outline()) for k in links for s in k.collisions]
        )

    @cached_property
    def outline(self) -> ConvexHull:
        """Of the colliders seen from above, in the base frame."""
        return ConvexHull(self.hull[:, :2])

    @cached_property
    def footprint(self) -> np.ndarray:
        """Closely spaced points (k, 2) along the outline."""
        corners = self.outline.points[self.outline.vertices]
        return np.concatenate(
            [
                np.linspace(a, b, 1 + int(np.hypot(*(b - a)) / FOOTPRINT_STEP), endpoint=False)
                for a, b in zip(corners, np.roll(corners, -1, axis=0), strict=True)
            ]
        )

    @cached_property
    def radius(self) -> float:
        """Of the circle that it sweeps when it turns on the spot, in m."""
        return float(np.hypot(*self.footprint.T).max())

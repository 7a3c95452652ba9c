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
    """The version of the robot file format."""
    description: str = ""
    """One line about the robot."""
    model: str
    """A URDF, xacro or SDF file: a path relative to this file, or a package:// or model:// URI."""
    packages: dict[str, str] = Field(default_factory=dict)
    """The folders of packages and models that are neither near the description nor installed."""
    xacro: dict[str, Annotated[str, AfterValidator(_check_argument)]] = Field(default_factory=dict)
    """Arguments for xacro."""
    locked: tuple[str, ...] = ()
    """The joints to fix in place. Other joints that are not driven move freely."""
    sensors: Sensors = Sensors()
    """The robot's sensors. A sensor that is omitted or null is disabled."""


@dataclass(frozen=True)
class ModelPreprocessor:
    """Validates a robot file against its model, and records each change to the model in `notes`."""

    document: Document
    settings: RobotSettings
    notes: list[str] = field(default_factory=list)

    def require(self, key: str, names: Iterable[str], known: Sequence[str]) -> None:
        """Raise MoonyardError, naming `key`, if any of `names` is not in `known`."""
        for name in set(names) - set(known):
            raise self.document.error(key, f"the model has no '{name}'. {suggest(name, known)}")

    def require_movable(self, key: str, names: Sequence[str], model: Model) -> None:
        """Raise MoonyardError if a named joint is missing, is locked or has equal limits."""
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
        """Preprocess a model without wheels: lock joints, simplify colliders and add sensors."""
        model = preprocess.with_fixed_parts(model, (), self.settings.locked)
        if not any(link.collisions for link in model.links):
            raise ValueError("has no collider, and would pass through everything. Add one.")
        return self.with_sensors(preprocess.with_safe_colliders(model, self.notes))


@dataclass(frozen=True, eq=False)
class Robot(ABC):
    """The base class of robots: a nominal model, its sensors, and its controls.

    An action holds one number from -1 to 1 for each control. A control's value is in SI units.
    """

    source: str
    """A built-in robot's name, or the absolute path of a file."""
    settings: RobotSettings
    model: Model

    Settings: ClassVar[type[RobotSettings]]
    """The class that validates a robot file of this kind."""
    section: ClassVar[str]
    """The top-level key that identifies a robot file as this kind of robot."""
    noun: ClassVar[str]
    """The name of this kind of robot in messages, such as "an arm"."""
    controls: ClassVar[tuple[str, ...]]
    """The name of each element of an action, as in ROS messages, such as "linear.x"."""

    @classmethod
    @abstractmethod
    def fit(cls, source: str, model: Model, preprocessor: ModelPreprocessor) -> Self:
        """Validate and preprocess a model, and build the robot. `load_robot` calls it once.

        Args:
            source: A built-in robot's name, or the absolute path of the robot file.
            model: The model as read from its description, with mesh paths resolved.
            preprocessor: Holds the robot file and its settings, and collects warnings.

        Returns:
            The robot, with a model that the engines can simulate.

        Raises:
            ValueError: If the model is invalid. The caller adds the description's path.
            MoonyardError: If the robot file does not match the model.
        """

    @property
    def joint_names(self) -> list[str]:
        """The names of the movable joints, in the order of a `BodyState`'s joint arrays."""
        return [joint.name for joint in self.model.movable]

    @property
    @abstractmethod
    def ranges(self) -> Sequence[tuple[float, float]]:
        """The (low, high) values of each control at actions of -1 and 1, in SI units.

        The order is that of `controls`. An action of 0 always gives a value of 0.
        """

    def command(self, *controls: float) -> Command:
        """Return the command for one value of each control, each clipped to its range."""
        pairs = zip(controls, self.ranges, strict=True)
        return self._command([min(max(value, low), high) for value, (low, high) in pairs])

    def act(self, action: Sequence[float]) -> Command:
        """Return the command for an action, which is clipped to [-1, 1]."""
        return self._command(self.scaled(action))

    def scaled(self, action: Sequence[float]) -> list[float]:
        """Convert an action to control values in SI units, clipping it to [-1, 1] first."""
        return [
            min(share, 1) * high if share > 0 else min(-share, 1) * low
            for share, (low, high) in zip(action, self.ranges, strict=True)
        ]

    def action(self, controls: Iterable[float]) -> np.ndarray:
        """Convert control values to the nearest action, as float32 in [-1, 1]."""
        pairs = zip(controls, self.ranges, strict=True)
        shares = [value / ((high if value > 0 else -low) or np.inf) for value, (low, high) in pairs]
        return np.clip(shares, -1, 1).astype(np.float32)

    def _command(self, controls: list[float]) -> Command:
        """Build the command for control values that are already within their ranges.

        `command` and `act` call it. A subclass may override it to compute motor targets directly.

        Args:
            controls: One value for each control, in SI units.

        Returns:
            The command. By default it passes the values on to the robot's controller.
        """
        return Command(controls=controls)

    def body(self, name: str, pose: Pose) -> Body:
        """Build the nominal body for an engine to simulate.

        It is called for each robot at the start of an episode, before randomization, and also to
        measure `hull`. A subclass overrides it to add motors and initial joint positions.

        Args:
            name: The body's name in the world.
            pose: The initial pose of the base link, in the world frame.

        Returns:
            The body. By default it has no motors.
        """
        return Body(name, self.model, pose)

    def digest(self) -> str:
        """Return a hash of the settings and the model that ignores file paths and formatting."""
        written = {"description", "model", "packages", "xacro"}
        settings = self.settings.model_dump(exclude=written, exclude_defaults=True)
        return storage.digest(
            [settings, self.model.relocated(lambda name: file_digest(Path(name)))]
        )

    @cached_property
    def hull(self) -> np.ndarray:
        """Points (k, 3) on the colliders at the initial joint positions, in the base frame."""
        poses = self.model.link_poses(positions=self.body("", Pose()).positions)
        links = self.model.links
        return np.concatenate(
            [poses[k.name].transform(s.outline()) for k in links for s in k.collisions]
        )

    @cached_property
    def outline(self) -> ConvexHull:
        """The 2D convex hull of the colliders seen from above, in the base frame."""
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
        """The radius of the circle that the robot sweeps when it turns on the spot, in m."""
        return float(np.hypot(*self.footprint.T).max())

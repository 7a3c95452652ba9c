"""The base class of a robot's parts."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import Field

from moonyard.config import Config
from moonyard.robots.description.report import Report
from moonyard.robots.model import Body, Model
from moonyard.state import Mode

TWIST = ("linear.x", "linear.y", "linear.z", "angular.x", "angular.y", "angular.z")

Limits = TypeVar("Limits", bound=Config)
Rate = Annotated[float, Field(gt=0, le=20)]
Strength = Annotated[float, Field(gt=0, le=1e5)]


class Control(NamedTuple):
    """One element of an action, with its values in SI units at actions of -1, 1 and 0."""

    name: str
    low: float
    high: float
    neutral: float = 0.0


def symmetric(names: Sequence[str], limits: Sequence[float]) -> tuple[Control, ...]:
    """Return controls that range from minus to plus their limits."""
    return tuple(Control(name, -most, most) for name, most in zip(names, limits, strict=True))


def combined_limits(shared: Limits, own: Limits | None) -> Limits:
    """Return a part's top-level `limits`, updated with those that its own section sets."""
    return shared.model_copy(update=own.model_dump(exclude_unset=True)) if own else shared


class Part(ABC):
    """A subsystem of a robot, such as its wheels or an arm.

    `load_robot` calls `check_names`, `prepare` and `fit`, each for all parts before the next. The
    part's controller is in `moonyard.control`.
    """

    name: ClassVar[str]
    """The name by which tasks ask for the part."""
    section: ClassVar[str]
    """The top-level key of a robot file that gives a robot this part."""
    noun: ClassVar[str]
    """The part in messages, such as "an arm"."""
    Settings: ClassVar[type[Config]]
    """The class that validates the part's top-level keys."""
    topic: ClassVar[str] = ""
    """The ROS topic on which it is commanded, if it has controls."""
    message: ClassVar[str] = ""
    """The type of that topic: "Twist", "Wrench", "Bool" or "JointState"."""

    settings: Any

    @classmethod
    def joints_by_key(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        """Return the joints that the part moves, by the dotted key that lists them."""
        return {}

    @classmethod
    def check_names(cls, settings: Any, model: Model, report: Report) -> None:
        """Record a problem for each other name in the settings that the model lacks."""
        return

    @classmethod
    def prepare(cls, settings: Any, model: Model, report: Report) -> Model:
        """Return the model with the changes that the part needs. The default makes none.

        Raises:
            ValueError: If the model does not suit the part. The caller adds the file's name.
        """
        return model

    @classmethod
    @abstractmethod
    def fit(cls, settings: Any, model: Model, report: Report) -> Self:
        """Measure the final model, and build the part.

        Args:
            settings: An instance of `Settings`.
            model: The model that will be simulated.
            report: Takes the problems with the robot file, and any changes to warn about.

        Raises:
            ValueError: If the model does not suit the part. The caller adds the file's name.
        """

    @property
    def controls(self) -> tuple[Control, ...]:
        """The part's share of the action. By default it has none."""
        return ()

    @property
    def motors(self) -> Mapping[str, Mode]:
        """The joints that the part drives, each with the mode of its targets."""
        return {}

    @property
    def home(self) -> Mapping[str, float]:
        """The initial positions of any joints that do not start at 0."""
        return {}

    @property
    def max_physics_step(self) -> float:
        """The longest physics step at which the part can be simulated, in seconds."""
        return math.inf

    def digest_fields(self) -> dict[str, Any]:
        """Return the settings as the robot's digest sees them, with a file's content for its path."""
        return self.settings.model_dump(exclude_defaults=True)

    def configure(self, body: Body) -> Body:
        """Return the body with whatever else an engine needs for this part, such as its `forces`."""
        return body


def require_metres(key: str, length: float, model: Model, report: Report) -> None:
    """Refuse a length that is so large for the robot that it must be in another unit."""
    size = np.ptp(model.outline(one.name for one in model.links), axis=0).max()
    if length > 1 + 2 * size:
        report.refuse(key, f"should be in metres. The robot is {size:.2g} m long.")

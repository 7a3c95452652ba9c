"""The keys of a robot file that belong to no part."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from moonyard.config import Config
from moonyard.config.model import refusal
from moonyard.config.values import DECIMAL_COMMA
from moonyard.robots.sensors import Sensors

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]


def _check_argument(text: str) -> str:
    if DECIMAL_COMMA.fullmatch(text):
        raise ValueError(f"is {text:.60}. Write decimals with a point, or a list with spaces.")
    return text


class BaseAxes(Config):
    """How the description's first link is oriented, if not with x forward and z up."""

    forward: Axis = "x"
    up: Axis = "z"

    @model_validator(mode="after")
    def _check_square(self) -> Self:
        if self.forward[-1] == self.up[-1]:
            raise refusal("forward", f"cannot be along the same axis as `up`, which is {self.up}.")
        return self

    def vectors(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the forward and the upward unit vector."""
        return _vector(self.forward), _vector(self.up)


def _vector(axis: str) -> np.ndarray:
    return np.eye(3)["xyz".index(axis[-1])] * (-1 if axis[0] == "-" else 1)


class RobotSettings(Config):
    version: Literal[1] = 1
    """The version of the robot file format."""
    description: str = ""
    """One line about the robot."""
    model: str
    """A URDF, xacro, SDF or MJCF file: a path relative to this file, or a package:// URI."""
    packages: dict[str, str] = Field(default_factory=dict)
    """The folders of packages and models that are neither near the description nor installed."""
    xacro: dict[str, Annotated[str, AfterValidator(_check_argument)]] = Field(default_factory=dict)
    """Arguments for xacro."""
    base: BaseAxes = BaseAxes()
    locked: tuple[str, ...] = ()
    """The joints to fix in place. Other joints that are not driven move freely."""
    decompose: tuple[str, ...] = ()
    """The links whose mesh colliders are split into convex pieces, instead of becoming one hull."""
    sensors: Sensors = Sensors()
    """The robot's sensors, by name. A sensor that is omitted or null is disabled."""

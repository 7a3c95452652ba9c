"""The description of a robot or movable prop that is sent to the Gazebo child process."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from moonyard.robots.mechanics import Inertial, Latch
from moonyard.robots.model import Joint
from moonyard.soil.ground import DeformableGround
from moonyard.soil.model import SoilModel


class Coupling(NamedTuple):
    """A stiff spring that keeps a weighted sum of undriven joints' positions at an offset."""

    weights: Mapping[str, float]
    offset: float
    stiffness: float
    damping: float
    integral: float = 0.0
    """The gain on the accumulated error, which removes what the spring would yield at rest."""


class MotorInfo(NamedTuple):
    joint: str
    beside: Sequence[str]
    """The joints that mimic it, and are not carried by it or by each other."""
    carried: Sequence[str]
    """The other joints that mimic it."""


class BodyInfo(NamedTuple):
    """A robot or movable prop. Its model, links and joints are given by their names in Gazebo."""

    model: str
    base: str
    inertial: Inertial
    initial_wrenches: Mapping[str, Sequence[float]]
    """The wrench on each link that gives it its initial velocity in the first physics update.

    SDF cannot specify an initial velocity, and Harmonic would hold a commanded one forever.
    """
    joints: Sequence[Joint] = ()
    """The movable joints."""
    positions: Sequence[float] = ()
    motors: Sequence[MotorInfo] = ()
    pd_joints: Sequence[str] = ()
    couplings: Sequence[Coupling] = ()
    latch: Latch | None = None


class SoilInfo(NamedTuple):
    model: SoilModel
    ground: DeformableGround
    links: Sequence[tuple[int, str]]
    """For each of the model's links, the index of its `BodyInfo` and its name in Gazebo."""


Memory = list[float]
"""The error that each of a body's couplings has accumulated."""

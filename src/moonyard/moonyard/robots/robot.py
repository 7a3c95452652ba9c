"""A robot: a model, its sensors, and the parts that move it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy.spatial import ConvexHull

from moonyard.errors import MoonyardError, suggest
from moonyard.pose import Pose
from moonyard.robots.digest import robot_digest
from moonyard.robots.mechanics import Inertial
from moonyard.robots.model import Body, Model
from moonyard.robots.parts import (
    Arm,
    Drive,
    Gripper,
    Joints,
    Legs,
    Locomotion,
    Part,
    Rotor,
    Thrusters,
    WalkingLegs,
)
from moonyard.robots.parts.part import Control
from moonyard.robots.settings import RobotSettings
from moonyard.state import BodyState, Command, Mode
from moonyard.storage.digests import Digest

FOOTPRINT_STEP = 0.03

Kind = TypeVar("Kind", bound=Part)


@dataclass(frozen=True, eq=False)
class Robot:
    """A nominal model, with its sensors and its parts.

    An action holds one number from -1 to 1 for each control. A control's value is in SI units.
    """

    source: str
    """A built-in robot's name, or the absolute path of a file."""
    settings: RobotSettings
    model: Model
    parts: tuple[Part, ...]
    changes: tuple[str, ...] = ()
    """What is simulated differently from the description. Each was issued as a warning."""

    def has(self, part: str) -> bool:
        """Return whether the robot has a part, such as "drive" or "arm"."""
        return part in self._part_names

    @cached_property
    def _part_names(self) -> frozenset[str]:
        return frozenset(part.name for part in self.parts)

    def part(self, kind: type[Kind]) -> Kind:
        """Return one of the robot's parts, or raise MoonyardError if it has none of that kind."""
        found = next((part for part in self.parts if isinstance(part, kind)), None)
        if found is None:
            raise MoonyardError(f"robot: this needs {kind.noun}, and {self.summary}.")
        return found

    @property
    def summary(self) -> str:
        """A clause for messages, such as "rover has wheels"."""
        return f"{self.source} has {' and '.join(part.noun for part in self.parts)}"

    @cached_property
    def is_mobile(self) -> bool:
        """Whether the robot has wheels or legs."""
        return any(isinstance(part, Locomotion) for part in self.parts)

    @cached_property
    def is_driven(self) -> bool:
        """Whether it has wheels or a walking policy, which take a speed and a turn rate."""
        return any(isinstance(part, Drive | WalkingLegs) for part in self.parts)

    @cached_property
    def locomotion(self) -> Locomotion:
        return self.part(Locomotion)  # type: ignore[type-abstract]

    @cached_property
    def legs(self) -> Legs:
        return self.part(Legs)

    @cached_property
    def drive(self) -> Drive:
        return self.part(Drive)

    @cached_property
    def rotor(self) -> Rotor:
        return self.part(Rotor)

    @cached_property
    def thrusters(self) -> Thrusters:
        return self.part(Thrusters)

    @cached_property
    def arm(self) -> Arm:
        return self.part(Arm)

    @cached_property
    def gripper(self) -> Gripper:
        return self.part(Gripper)

    @property
    def joint_names(self) -> list[str]:
        """The names of the movable joints, in the order of a `BodyState`'s joint arrays."""
        return [joint.name for joint in self.model.movable]

    def link_pose(self, link: str, body: BodyState) -> Pose:
        """Return the pose of a link in the world frame, for the robot in the state `body`.

        Raises:
            MoonyardError: If the robot has no such link.
        """
        if link not in (known := [one.name for one in self.model.links]):
            raise MoonyardError(f"{self.source} has no link '{link}'. {suggest(link, known)}")
        return self.model.link_pose(link, body.pose, body.joint_positions)

    @cached_property
    def motors(self) -> dict[str, Mode]:
        """The driven joints in the order of `Command.motors`, each with the mode of its targets."""
        return {name: mode for part in self.parts for name, mode in part.motors.items()}

    @cached_property
    def spans(self) -> dict[Part, slice]:
        """The share of the action of each part that has one.

        A part has none if the `joints` section commands its joints instead.
        """
        direct = self.part(Joints).motors if self.has("joints") else {}
        spans, start = {}, 0
        for part in self.parts:
            if part.controls and (part.motors is direct or not direct.keys() & part.motors):
                spans[part] = slice(start, start := start + len(part.controls))
        return spans

    @cached_property
    def ranges(self) -> tuple[Control, ...]:
        """Every control with its range. A part whose names are taken prefixes them with its own."""
        controls: list[Control] = []
        for part in self.spans:
            is_taken = {one.name for one in controls} & {one.name for one in part.controls}
            prefix = f"{part.name}." if is_taken else ""
            controls += (one._replace(name=prefix + one.name) for one in part.controls)
        return tuple(controls)

    @cached_property
    def controls(self) -> tuple[str, ...]:
        """The name of each element of an action, as in ROS messages, such as "linear.x"."""
        return tuple(control.name for control in self.ranges)

    def command(self, *controls: float) -> Command:
        """Return the command for one value of each control, each clipped to its range."""
        pairs = zip(controls, self.ranges, strict=True)
        return Command(controls=[min(max(value, one.low), one.high) for value, one in pairs])

    def act(self, action: Sequence[float]) -> Command:
        """Return the command for an action, which is clipped to [-1, 1]."""
        return Command(controls=self.scaled(action))

    def scaled(self, action: Sequence[float]) -> list[float]:
        """Convert an action to control values in SI units, clipping it to [-1, 1] first."""
        return [
            neutral + min(abs(share), 1) * ((high if share > 0 else low) - neutral)
            for share, (_, low, high, neutral) in zip(action, self.ranges, strict=True)
        ]

    def action(self, controls: Iterable[float]) -> np.ndarray:
        """Convert a value of every control to the nearest action, as float32 in [-1, 1]."""
        shares = [
            (value - neutral) / (abs((high if value > neutral else low) - neutral) or np.inf)
            for value, (_, low, high, neutral) in zip(controls, self.ranges, strict=True)
        ]
        return np.clip(shares, -1, 1).astype(np.float32)

    def values(self, **parts: Iterable[float]) -> list[float]:
        """Return a value of every control, given those of some parts by name. The rest are neutral."""
        values = [control.neutral for control in self.ranges]
        for name, given in parts.items():
            values[self.span(name)] = given
        return values

    def span(self, name: str) -> slice:
        """Return a part's share of the action, or raise MoonyardError if it has none."""
        for part, span in self.spans.items():
            if part.name == name:
                return span
        controls = ", ".join(self.controls)
        raise MoonyardError(
            f"the agent needs the controls of a {name}, but {self.source} takes {controls}. Remove "
            "the `control` keys of that part's joints, or choose another agent."
        )

    @cached_property
    def drive_span(self) -> slice:
        """Where the speed and the turn rate are in an action. Raises MoonyardError if it has none."""
        start = self.span(self.locomotion.name if self.is_driven else "drive").start
        return slice(start, start + 2)

    def with_direct_legs(self) -> "Robot":
        """Return the robot without its walking policy, so that any legs take joint targets."""
        if not (self.has("legs") and self.is_driven):
            return self
        direct = self.legs.without_policy()
        return replace(self, parts=tuple(direct if p is self.legs else p for p in self.parts))

    @cached_property
    def max_physics_step(self) -> float:
        """The longest physics step at which the robot can be simulated, in seconds."""
        return min(part.max_physics_step for part in self.parts)

    def body(self, name: str, pose: Pose) -> Body:
        """Return the nominal body for an engine to simulate, before any randomization.

        Args:
            name: The body's name in the world.
            pose: The initial pose of the base link, in the world frame.
        """
        return replace(self._body, name=name, pose=pose)

    @cached_property
    def _body(self) -> Body:
        modes = {name: mode for name, mode in self.motors.items() if mode != "velocity"}
        body = Body("", self.model, Pose(), tuple(self.motors), modes)
        for part in self.parts:
            body = part.configure(body)
        positions = body.model.positions(
            {k: v for part in self.parts for k, v in part.home.items()}
        )
        return replace(body, positions=tuple(positions.tolist()) if positions.any() else ())

    @property
    def home(self) -> tuple[float, ...]:
        """The initial positions of the movable joints. Empty means all zeros."""
        return self._body.positions

    @property
    def inertial(self) -> Inertial:
        """The mass properties at the initial joint positions."""
        return self._body.inertial

    def digest(self) -> Digest:
        """Return a hash of the settings and the model that ignores file paths and formatting."""
        return robot_digest(self.settings, self.model, self.parts)

    @cached_property
    def hull(self) -> np.ndarray:
        """Points (k, 3) on the colliders at the initial joint positions, in the base frame."""
        return self.model.outline((link.name for link in self.model.links), self.home)

    @cached_property
    def extent(self) -> float:
        """The radius of a sphere about the base frame that holds the `hull`, in m."""
        return float(np.linalg.norm(self.hull, axis=1).max())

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

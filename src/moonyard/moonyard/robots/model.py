"""An articulated body as a tree of links and joints."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from moonyard.robots.meshes import mesh_vertices
from moonyard.state import Differential, Inertial, Latch, Pose, Vector

IDENTITY = Pose()


@dataclass(frozen=True)
class Shape:
    kind: Literal["box", "sphere", "cylinder", "mesh"]
    size: tuple[float, ...]
    """A box's sides, a sphere's radius, a cylinder's radius and length along z, a mesh's scales."""
    pose: Pose = IDENTITY
    colour: tuple[float, ...] | None = None
    file: str = ""
    """A mesh's: as written when just read, and its absolute path in a finished model."""
    slippery: bool = False
    """Slides without friction, as a caster rolls."""

    def outline(self) -> np.ndarray:
        """Points (k, 3) in the link's frame whose convex hull is close to the shape."""
        if self.kind == "mesh":
            points = mesh_vertices(self.file) * self.size
        elif self.kind == "box":
            points = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * self.size
        elif self.kind == "sphere":
            latitudes = np.linspace(-np.pi / 2, np.pi / 2, 9)
            points = self.size[0] * _rings(np.cos(latitudes), np.sin(latitudes))
        else:
            points = _rings(np.full(2, self.size[0]), self.size[1] * np.array([-0.5, 0.5]))
        return self.pose.transform(points)


def _rings(radii: np.ndarray, heights: np.ndarray) -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    x, y = np.outer(radii, np.cos(turn)), np.outer(radii, np.sin(turn))
    return np.column_stack([x.ravel(), y.ravel(), np.repeat(heights, len(turn))])


@dataclass(frozen=True)
class Link:
    name: str
    mass: float = 0.0
    centre: Pose = IDENTITY
    """The centre of mass, and the axes that `inertia` is given along."""
    inertia: tuple[float, ...] = (0.0,) * 6
    """ixx, ixy, ixz, iyy, iyz, izz in kg·m²."""
    collisions: tuple[Shape, ...] = ()
    visuals: tuple[Shape, ...] = ()

    @property
    def tensor(self) -> np.ndarray:
        """The inertia as a 3×3 matrix."""
        return np.array(self.inertia)[[[0, 1, 2], [1, 3, 4], [2, 4, 5]]]


@dataclass(frozen=True)
class Joint:
    name: str
    kind: Literal["fixed", "continuous", "revolute", "prismatic", "ball"]
    """A finished model has no ball joints."""
    parent: str
    child: str
    origin: Pose = IDENTITY
    """The child link's frame in the parent's, at position 0."""
    axis: tuple[float, ...] = (1.0, 0.0, 0.0)
    """A unit vector in the child link's frame."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    effort: float = math.inf
    damping: float = 0.0

    @property
    def is_seized(self) -> bool:
        """Whether its limits leave it no room to move."""
        return self.kind in ("revolute", "prismatic") and self.limits[0] == self.limits[1]

    def pose(self, position: float) -> Pose:
        """The child link's frame in the parent's."""
        if not position:
            return self.origin
        if self.kind == "prismatic":
            return self.origin @ Pose(np.multiply(self.axis, position))
        turn = (*np.multiply(self.axis, math.sin(position / 2)), math.cos(position / 2))
        return self.origin @ Pose(orientation=turn)


@dataclass(frozen=True, eq=False)
class Model:
    links: tuple[Link, ...]
    """The base link first."""
    joints: tuple[Joint, ...] = ()

    @property
    def mass(self) -> float:
        return sum(link.mass for link in self.links)

    @cached_property
    def inertial(self) -> Inertial:
        """With every joint at 0."""
        poses = self.link_poses()
        placed = [(link, poses[link.name] @ link.centre) for link in self.links]
        centre = sum(link.mass * np.array(pose.position) for link, pose in placed) / self.mass
        inertia = np.zeros((3, 3))
        for link, pose in placed:
            arm = pose.position - centre
            inertia += pose.rotation @ link.tensor @ pose.rotation.T
            inertia += link.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        return Inertial(self.mass, np.array(centre), inertia)

    @cached_property
    def movable(self) -> tuple[Joint, ...]:
        """The joints that a state reports, in its order."""
        return tuple(joint for joint in self.joints if joint.kind != "fixed")

    @cached_property
    def bare_frames(self) -> frozenset[str]:
        """The links that only name a place, as a sensor's does. They would just slow an engine."""
        needed = {self.links[0].name, *(joint.parent for joint in self.joints)}
        needed |= {joint.child for joint in self.movable}
        return frozenset(k.name for k in self.links if not (k.mass or k.collisions)) - needed

    def link(self, name: str) -> Link:
        return {link.name: link for link in self.links}[name]

    def joint(self, name: str) -> Joint:
        return {joint.name: joint for joint in self.joints}[name]

    def rows(self, joints: Iterable[str]) -> list[int]:
        """Where a state has these joints."""
        return list(map([joint.name for joint in self.movable].index, joints))

    @property
    def files(self) -> set[str]:
        return {shape.file for link in self.links for shape in link.visuals if shape.file}

    def relocated(self, move: Callable[[str], str]) -> "Model":
        """The same model, with the path of each visual mesh changed."""

        def moved(link: Link) -> Link:
            visuals = (
                replace(shape, file=shape.file and move(shape.file)) for shape in link.visuals
            )
            return replace(link, visuals=tuple(visuals))

        return Model(tuple(map(moved, self.links)), self.joints)

    def descent(self, link: str) -> Iterator[Joint]:
        """The joints below a link, parents first."""
        for joint in self.joints:
            if joint.parent == link:
                yield joint
                yield from self.descent(joint.child)

    def link_pose(self, link: str, base: Pose, positions: Vector) -> Pose:
        """One link's pose, for less than `link_poses` costs."""
        for joint in self.joints:
            if joint.child == link:
                moved = (
                    p for other, p in zip(self.movable, positions, strict=False) if other is joint
                )
                return self.link_pose(joint.parent, base, positions) @ joint.pose(next(moved, 0.0))
        return base

    def link_poses(self, base: Pose = IDENTITY, positions: Vector = ()) -> dict[str, Pose]:
        """Every link's pose, for the given positions of the movable joints (0 if left out)."""
        moved = dict(zip((joint.name for joint in self.movable), positions, strict=False))
        poses = {self.links[0].name: base}
        for joint in self.descent(self.links[0].name):
            poses[joint.child] = poses[joint.parent] @ joint.pose(moved.get(joint.name, 0.0))
        return poses


class Skid(NamedTuple):
    """How a body whose wheels must slide sideways turns."""

    pattern: np.ndarray
    """The unit vector of motor targets that turns it on the spot."""
    loss: float
    """With friction the same in every direction, its turn rate is the kinematic one over this."""


@dataclass(frozen=True)
class Body:
    """A model placed in a world."""

    name: str
    model: Model
    pose: Pose
    motors: tuple[str, ...] = ()
    """The joints that commands drive, in their order. The others turn freely."""
    servos: frozenset[str] = frozenset()
    """The motors whose target is a position."""
    skid: Skid | None = None
    differential: Differential | None = None
    latch: Latch | None = None
    dexterous: bool = False
    """It handles things, so its joints and contacts must be true to a fraction of a millimetre."""
    anchored: bool = False
    """Nothing can move its base."""
    positions: tuple[float, ...] = ()
    """Of its movable joints at the start. Left empty, all are 0."""
    velocity: tuple[float, ...] = (0.0,) * 6
    """Of its base at the start: linear, then angular, along the world's axes."""

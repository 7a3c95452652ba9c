"""An articulated body as a tree of links and joints."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from moonyard.pose import Pose, Vector
from moonyard.robots.mechanics import Differential, Foot, Gains, Inertial, Latch
from moonyard.robots.meshes import mesh_vertices
from moonyard.state import BodyState, Mode

IDENTITY = Pose()
SERVO_SPEED = 3.0
"""The speed at which a joint without a velocity limit moves to a position, in rad/s or m/s."""


@dataclass(frozen=True)
class Shape:
    kind: Literal["box", "sphere", "cylinder", "mesh", "hull"]
    size: tuple[float, ...]
    """A box's sides, a sphere's radius, a cylinder's radius and z length, or a mesh's scales.

    A hull has no size.
    """
    pose: Pose = IDENTITY
    colour: tuple[float, ...] | None = None
    file: str = ""
    """A mesh's file: as written in the description at first, and later an absolute path."""
    slippery: bool = False
    """Whether the shape slides without friction, which is how a rolling caster is modelled."""
    points: tuple[tuple[float, ...], ...] = ()
    """The vertices of a convex hull."""
    source: "Shape | None" = None
    """The mesh that a hull was made from, if any."""
    touches: Literal["all", "ground", "objects"] = "all"
    """What the shape collides with. The objects are rocks, props and other robots."""
    precise: bool = False
    """Whether it manipulates objects, and so needs contacts accurate to a fraction of a mm."""

    def outline(self) -> np.ndarray:
        """Return points (k, 3) in the link's frame whose convex hull approximates the shape."""
        if self.kind == "mesh":
            points = mesh_vertices(self.file) * self.size
        elif self.kind == "hull":
            points = np.array(self.points)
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


class Mimic(NamedTuple):
    """A coupling that keeps a joint at `multiplier` × the position of `joint` + `offset`."""

    joint: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Joint:
    name: str
    kind: Literal["fixed", "continuous", "revolute", "prismatic", "ball"]
    """The joint's type. Preprocessing replaces ball joints with fixed ones."""
    parent: str
    child: str
    origin: Pose = IDENTITY
    """The child link's frame in the parent's, at position 0."""
    axis: tuple[float, ...] = (1.0, 0.0, 0.0)
    """A unit vector in the child link's frame."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    effort: float = math.inf
    damping: float = 0.0
    velocity: float = math.inf
    """The top speed of the joint's motor, in rad/s or m/s."""
    friction: float = 0.0
    """The Coulomb friction, in N·m or N."""
    stiffness: float = 0.0
    """The stiffness of a spring, in N·m/rad or N/m."""
    rest: float = 0.0
    """The position at which the spring is relaxed."""
    mimic: Mimic | None = None

    @property
    def is_seized(self) -> bool:
        """Whether the lower and upper limits are equal, so that the joint cannot move."""
        return self.kind in ("revolute", "prismatic") and self.limits[0] == self.limits[1]

    def pose(self, position: float) -> Pose:
        """Return the child link's pose in the parent link's frame, at a joint position."""
        if not position:
            return self.origin
        if self.kind == "prismatic":
            return self.origin @ Pose(np.multiply(self.axis, position))
        turn = (*np.multiply(self.axis, math.sin(position / 2)), math.cos(position / 2))
        return self.origin @ Pose(orientation=turn)


@dataclass(frozen=True, eq=False)
class Model:
    links: tuple[Link, ...]
    """The links, with the base link first."""
    joints: tuple[Joint, ...] = ()

    @property
    def mass(self) -> float:
        return sum(link.mass for link in self.links)

    @cached_property
    def inertial(self) -> Inertial:
        """The mass properties of the whole model, with every joint at position 0."""
        return self.inertial_at(())

    def inertial_at(self, positions: Vector) -> Inertial:
        """Return the mass properties of the whole model, given the movable joints' positions."""
        poses = self.link_poses(positions=positions)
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
        """The joints that are not fixed, in the order in which a `BodyState` reports them."""
        return tuple(joint for joint in self.joints if joint.kind != "fixed")

    @cached_property
    def bare_frames(self) -> frozenset[str]:
        """The names of links that only mark a frame, such as a sensor's.

        They have no mass or colliders, so simulating them would only slow an engine down.
        """
        needed = {self.links[0].name, *(joint.parent for joint in self.joints)}
        needed |= {joint.child for joint in self.movable}
        return frozenset(k.name for k in self.links if not (k.mass or k.collisions)) - needed

    def link(self, name: str) -> Link:
        return {link.name: link for link in self.links}[name]

    def joint(self, name: str) -> Joint:
        return {joint.name: joint for joint in self.joints}[name]

    def followers(self, leader: str) -> list[tuple[Joint, Mimic]]:
        """Return each joint that mimics the named one, with its coupling."""
        return [(j, j.mimic) for j in self.movable if j.mimic and j.mimic.joint == leader]

    def positions(self, given: Mapping[str, float]) -> np.ndarray:
        """Return the position of every movable joint, given some of them by name.

        A mimic joint follows its leader, and any other is as near to 0 as its limits allow.
        """
        own = {
            j.name: given.get(j.name, min(max(0.0, j.limits[0]), j.limits[1])) for j in self.movable
        }
        mimics = ((joint.name, joint.mimic) for joint in self.movable if joint.mimic)
        own |= {name: one.multiplier * own[one.joint] + one.offset for name, one in mimics}
        return np.array(list(own.values()), float)

    def with_joints(self, joints: Iterable[Joint]) -> "Model":
        """Return a copy in which the given joints replace those of the same names."""
        new = {joint.name: joint for joint in joints}
        return Model(self.links, tuple(new.get(joint.name, joint) for joint in self.joints))

    def with_links(self, links: Iterable[Link]) -> "Model":
        """Return a copy in which the given links replace those of the same names."""
        new = {link.name: link for link in links}
        return Model(tuple(new.get(link.name, link) for link in self.links), self.joints)

    def subtree(self, link: str) -> list[str]:
        """Return the names of a link and of every link below it."""
        return [link, *(joint.child for joint in self.descent(link))]

    def ancestry(self, link: str) -> list[Joint]:
        """Return the joints that lead from the base to a link."""
        parents, joints = {joint.child: joint for joint in self.joints}, []
        while joint := parents.get(link):
            joints.append(joint)
            link = joint.parent
        return joints[::-1]

    def outline(self, links: Iterable[str], positions: Vector = ()) -> np.ndarray:
        """Return points (k, 3) on the colliders of the named links, in the base frame."""
        poses = self.link_poses(positions=positions)
        points = (
            poses[k].transform(one.outline()) for k in links for one in self.link(k).collisions
        )
        return np.concatenate([np.zeros((0, 3)), *points])

    def rows(self, joints: Iterable[str]) -> list[int]:
        """Return the indices of the named joints in a `BodyState`'s joint arrays."""
        return list(map([joint.name for joint in self.movable].index, joints))

    @property
    def files(self) -> set[str]:
        return {shape.file for link in self.links for shape in link.visuals if shape.file}

    def relocated(self, move: Callable[[str], str]) -> "Model":
        """Return a copy of the model with `move` applied to the path of each visual mesh."""

        def moved(link: Link) -> Link:
            visuals = (
                replace(shape, file=shape.file and move(shape.file)) for shape in link.visuals
            )
            return replace(link, visuals=tuple(visuals))

        return Model(tuple(map(moved, self.links)), self.joints)

    def descent(self, link: str) -> Iterator[Joint]:
        """Yield every joint in the subtree below a link, parents first."""
        for joint in self.joints:
            if joint.parent == link:
                yield joint
                yield from self.descent(joint.child)

    def link_pose(self, link: str, base: Pose, positions: Vector) -> Pose:
        """Return one link's pose. This is faster than computing all of them with `link_poses`."""
        for joint in self.joints:
            if joint.child == link:
                moved = (
                    p for other, p in zip(self.movable, positions, strict=False) if other is joint
                )
                return self.link_pose(joint.parent, base, positions) @ joint.pose(next(moved, 0.0))
        return base

    def link_poses(self, base: Pose = IDENTITY, positions: Vector = ()) -> dict[str, Pose]:
        """Return every link's pose, given the movable joints' positions (0 where omitted)."""
        moved = dict(zip((joint.name for joint in self.movable), positions, strict=False))
        poses = {self.links[0].name: base}
        for joint in self.descent(self.links[0].name):
            poses[joint.child] = poses[joint.parent] @ joint.pose(moved.get(joint.name, 0.0))
        return poses


class Skid(NamedTuple):
    """The turning behaviour of a skid-steered body, whose wheels slide sideways in a turn."""

    pattern: np.ndarray
    """The unit vector of wheel speeds that turns it on the spot. Wheels are the first motors."""
    loss: float
    """The ratio of the kinematic turn rate to the actual one, with isotropic friction."""


class SoilWheel(NamedTuple):
    """A wheel, as loose soil acts on it. Lengths are in m."""

    joint: str
    centre: np.ndarray
    """The centre, in the frame of the joint's child link."""
    radius: float
    """The radius to the tips of any grousers."""
    width: float
    grouser_height: float = 0.0
    grouser_count: int = 0


class SoilTool(NamedTuple):
    """A bucket or a blade. Lengths are in m, and angles in radians."""

    link: str
    pose: Pose
    """The middle of the cutting edge, with x out of the plate and z out of its working face."""
    width: float
    height: float
    capacity: float
    """The volume that it holds, in m³."""
    friction_angle: float
    dump_angle: float


@dataclass(frozen=True)
class Body:
    """A model placed in a world."""

    name: str
    model: Model
    pose: Pose
    motors: tuple[str, ...] = ()
    """The driven joints, in the order of `Command.motors`. The other joints move freely."""
    modes: Mapping[str, Mode] = field(default_factory=dict)
    """The mode of each motor whose target is not a velocity."""
    skid: Skid | None = None
    side_grip: float = 1.0
    """The wheels' friction along their axles as a fraction of the usual, on engines that treat the
    two directions separately."""
    differential: Differential | None = None
    latch: Latch | None = None
    wheels: tuple[SoilWheel, ...] = ()
    tool: SoilTool | None = None
    anchored: bool = False
    """Whether the base is fixed to the world."""
    positions: tuple[float, ...] = ()
    """The initial positions of the movable joints. Empty means all zeros."""
    velocity: tuple[float, ...] = (0.0,) * 6
    """The initial velocity of the base: linear, then angular, along the world's axes."""
    joint_velocities: tuple[float, ...] = ()
    """The initial velocities of the movable joints. Empty means all zeros."""
    gains: Mapping[str, Gains] = field(default_factory=dict)
    """The gains of each motor that follows a PD law, in the order of `motors`."""
    feet: tuple[Foot, ...] = ()
    overlapping: frozenset[frozenset[str]] | None = None
    """With None, the body's links pass through each other. Otherwise they collide, except for these
    pairs, and the two links of each joint."""

    @cached_property
    def servos(self) -> tuple[str, ...]:
        """The motors that are ideal servos, and so have no `gains`."""
        return tuple(name for name in self.motors if name not in self.gains)

    @cached_property
    def inertial(self) -> Inertial:
        """The mass properties at the initial joint positions."""
        return self.model.inertial_at(self.positions)

    @property
    def start(self) -> BodyState:
        """The initial state."""
        pose, still = self.pose, np.zeros(len(self.model.movable))
        joints = self.positions or still, self.joint_velocities or still
        values = np.concatenate([pose.position, pose.orientation, self.velocity, *joints])
        return BodyState.from_fields(values, joint_efforts=still)

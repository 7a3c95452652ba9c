"""Builds an episode's `SoilModel` from its robots and props."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from moonyard.pose import Pose
from moonyard.robots.mechanics import Inertial
from moonyard.robots.model import Body, Link, Model, SoilTool, SoilWheel
from moonyard.soil.bearing import LINK, POINT
from moonyard.soil.colliders import Collider, OwnedCollider, with_tool
from moonyard.soil.digging import TOOL
from moonyard.soil.imprints import SHAPE
from moonyard.soil.inertia import (
    foot_shares,
    inverse_inertia,
    least_masses,
    rigid_groups,
    supported,
    with_spin_inertia,
)
from moonyard.soil.model import Arrays, RobotSlice, SoilModel
from moonyard.soil.properties import Properties
from moonyard.soil.wheels import WHEEL
from moonyard.world import World

SETTLING = 20
"""The fewest physics steps in which a link learns the load that the rest of its robot lays on it."""


def on_soil(world: World, bodies: Sequence[Body]) -> tuple[list[Body], SoilModel | None]:
    """Return the bodies as an engine should simulate them, and the soil's model if there is soil."""
    soil, physics = world.settings.soil, world.settings.physics
    if soil is None or not world.settings.has_soil:
        return list(bodies), None
    builder = _Builder(physics.gravity)
    simulated = [builder.add_robot(body, physics.mass_scale, physics.friction) for body in bodies]
    for index, prop in enumerate((prop for prop in world.props if not prop.fixed), len(bodies)):
        solid = prop.solid
        colliders = [(Collider.of_hull(piece), solid.friction, -1) for piece in solid.hulls]
        inertial = Inertial(solid.mass, solid.centre, solid.inertia)
        builder.add_link((index, ""), inertial, colliders, solid.mass)
    repose = math.tan(math.radians(soil.repose_angle or soil.friction_angle))
    constants = np.array([*Properties.of(soil, physics.gravity), repose, physics.step])
    return simulated, builder.model(constants)


def wheel_record(wheel: SoilWheel, mass: float, gravity: float) -> np.ndarray:
    """Return a wheel that carries `mass`, as an array of one WHEEL record."""
    sizes = {k: getattr(wheel, k) for k in ("radius", "width", "grouser_height", "grouser_count")}
    load = max(mass * gravity, 1e-6)
    return _records(WHEEL, centre=wheel.centre, mass=mass, load=load, normal=(0, 0, 1), **sizes)


def _records(kind: np.dtype[Any], count: int = 1, **fields: Any) -> np.ndarray:
    records = np.zeros(count, kind)
    for name, value in fields.items():
        records[name] = value
    return records


class _Builder:
    def __init__(self, gravity: float) -> None:
        self._gravity = gravity
        self._names: list[tuple[int, str]] = []
        self._owners: list[tuple[int, str]] = []
        self._members: list[RobotSlice] = []
        self._rows: dict[Any, list[np.ndarray]] = {k: [] for k in (LINK, WHEEL, TOOL, POINT, SHAPE)}
        self._planes = [np.zeros((0, 4))]
        self._point_count = self._plane_count = 0

    def model(self, constants: np.ndarray) -> SoilModel:
        # Joined as bytes, since NumPy compares every field of records that it concatenates.
        tables = (
            np.frombuffer(bytearray(b"".join(one.tobytes() for one in rows)), kind)
            for kind, rows in self._rows.items()
        )
        links, wheels, tools, points, shapes = tables
        motions, wrenches = np.zeros((len(links), 13)), np.zeros((len(links), 6))
        planes = np.concatenate(self._planes)
        arrays = Arrays(motions, wrenches, links, wheels, tools, points, shapes, planes, constants)
        return SoilModel(arrays, self._names, self._owners, self._members)

    def add_robot(self, body: Body, scale: float, friction: float) -> Body:
        """Add a robot, whose masses are multiplied by `scale`. Return it as it is simulated."""
        index, model, first, tool = len(self._members), body.model, len(self._rows[WHEEL]), None
        rolling = {model.joint(wheel.joint).child for wheel in body.wheels}
        feet = foot_shares(body)
        for anchor, (inertial, links) in rigid_groups(model, rolling).items():
            if body.anchored and anchor == model.links[0].name:
                continue
            colliders = [
                (Collider.of_shape(shape, offset), 0 if shape.slippery else friction, owner)
                for link, offset in links
                for owner in [self._owner(index, link.name)]
                for shape in link.collisions
                if shape.touches != "objects"
            ]
            offsets = {link.name: offset for link, offset in links}
            if foot := next((one for one in body.feet if one.link in offsets), None):
                centre = offsets[foot.link].transform(np.array(foot.centre, float))
                inertial, borne = Inertial(foot.mass, centre, inertial.inertia), 0.0
            else:
                inertial, borne = supported(body, anchor, inertial, feet.get(anchor))
            inertial = Inertial(scale * inertial.mass, inertial.centre, scale * inertial.inertia)
            if digs := body.tool if body.tool and body.tool.link in offsets else None:
                tool, edge = len(self._rows[TOOL]), offsets[digs.link] @ digs.pose
                owner = self._owner(index, digs.link)
                self._add_tool(owner, digs, edge, inertial)
                colliders = with_tool(colliders, digs, edge, owner)
            if colliders:
                masses = scale * model.mass, scale * borne
                kinds = {"is_tool": bool(digs), "is_foot": bool(foot)}
                self.add_link((index, anchor), inertial, colliders, *masses, **kinds)
        model = self._add_wheels(index, body, scale) if body.wheels else model
        names = tuple(wheel.joint for wheel in body.wheels)
        self._members.append(RobotSlice(names, slice(first, first + len(names)), tool))
        return replace(
            body, model=model.with_links(map(_without_ground_spheres, model.links)), skid=None
        )

    def add_link(
        self,
        name: tuple[int, str],
        inertial: Inertial,
        colliders: Sequence[OwnedCollider],
        body_mass: float,
        borne: float = 0.0,
        is_tool: bool = False,
        is_foot: bool = False,
    ) -> None:
        """Add a link. `borne` is the mass that it is expected to carry besides its own.

        The load on a leg's foot changes with every step, and so is not estimated.
        """
        points, shapes, reach = self._point_count, len(self._rows[SHAPE]), 0.0
        for (centres, areas, planes, radius, cuts), friction, owner in colliders:
            own = {"centre": centres, "areas": areas, "radius": radius, "friction": friction}
            self._rows[POINT].append(
                _records(POINT, len(centres), owner=owner, is_tool=cuts, **own)
            )
            self._point_count += len(centres)
            reach = max(reach, np.linalg.norm(centres, axis=1).max() + radius)
            if radius or len(planes):
                middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
                size = np.linalg.norm(centres - middle, axis=1).max() + radius
                span = self._plane_count, self._plane_count + len(planes)
                rows = self._point_count - len(centres), self._point_count
                record = _records(SHAPE, centre=middle, reach=size, points=rows, planes=span)
                self._rows[SHAPE].append(record)
                self._planes.append(planes)
                self._plane_count += len(planes)
        mass = max(inertial.mass, 1e-6)
        # An estimate that changed faster than this would make the whole robot oscillate.
        steps = 5 * (mass + borne if borne else body_mass) / mass
        learning = 1 / max(SETTLING, steps) if body_mass > 1.001 * mass and not is_foot else 0.0
        record = _records(
            LINK,
            points=(points, self._point_count),
            shapes=(shapes, len(self._rows[SHAPE])),
            reach=reach,
            mass=mass,
            centre=inertial.centre,
            inverse_inertia=inverse_inertia(inertial),
            body_mass=body_mass,
            is_tool=is_tool,
            is_foot=is_foot,
            learning=learning,
            carried=((0, 0, -borne * self._gravity), (0, 0, 0)),
        )
        self._rows[LINK].append(record)
        self._names.append(name)

    def _owner(self, robot: int, link: str) -> int:
        self._owners.append((robot, link))
        return len(self._owners) - 1

    def _add_wheels(self, index: int, body: Body, scale: float) -> Model:
        model = body.model
        for wheel, least in zip(body.wheels, least_masses(body), strict=True):
            axle = model.joint(wheel.joint)
            link, spin = with_spin_inertia(
                model.link(axle.child), axle, least * wheel.radius**2 / 2
            )
            model = model.with_links([link])
            record = wheel_record(wheel, scale * model.mass / len(body.wheels), self._gravity)
            record["link"], record["owner"] = len(self._names), self._owner(index, link.name)
            record["axis"], record["least_mass"] = axle.axis, scale * least
            record["rim_mass"] = scale / (1 / least + wheel.radius**2 / spin)
            self._rows[WHEEL].append(record)
            self._rows[LINK].append(np.zeros(1, LINK))
            self._names.append((index, link.name))
        return model

    def _add_tool(self, owner: int, tool: SoilTool, edge: Pose, inertial: Inertial) -> None:
        length = math.sqrt(tool.capacity / tool.width)
        hold = edge.transform(length * np.array([-0.7, 0, 0.4]))
        arm = max(math.dist(point, inertial.centre) for point in (hold, edge.position))
        turning = np.linalg.eigvalsh(inverse_inertia(inertial))[-1]
        record = _records(
            TOOL,
            link=len(self._names),
            owner=owner,
            edge=edge.position,
            axes=edge.rotation.T,
            hold=hold,
            friction=tool.friction_angle,
            least_mass=round(1 / (1 / max(inertial.mass, 1e-6) + arm**2 * turning), 9),
            **{name: getattr(tool, name) for name in ("width", "height", "capacity", "dump_angle")},
        )
        self._rows[TOOL].append(record)


def _without_ground_spheres(link: Link) -> Link:
    shapes = tuple(shape for shape in link.collisions if shape.touches != "ground")
    return link if len(shapes) == len(link.collisions) else replace(link, collisions=shapes)

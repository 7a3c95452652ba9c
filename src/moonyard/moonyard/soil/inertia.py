"""The masses that the soil's forces meet, which bound how stiff those forces can be."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from moonyard.pose import Pose
from moonyard.robots.mechanics import Inertial
from moonyard.robots.model import Body, Joint, Link, Model

SOLE = 0.02
"""A link is a foot if it comes within this many metres of the robot's lowest point."""

Group = tuple[Inertial, list[tuple[Link, Pose]]]
"""Links that are fixed to each other: their mass properties, and each with its pose in the first."""


def rigid_groups(model: Model, left_out: Collection[str]) -> dict[str, Group]:
    """Return the model's rigid groups of links, by the name of the one that a joint moves."""
    base = model.links[0].name
    members, anchors = {base: [(model.links[0], Pose())]}, {base: (base, Pose())}
    for joint in model.descent(base):
        anchor, pose = anchors[joint.parent]
        is_fixed = joint.kind == "fixed"
        anchor, pose = (anchor, pose @ joint.origin) if is_fixed else (joint.child, Pose())
        anchors[joint.child] = anchor, pose
        members.setdefault(anchor, []).append((model.link(joint.child), pose))
    return {k: (_combined(links), links) for k, links in members.items() if k not in left_out}


def _combined(links: list[tuple[Link, Pose]]) -> Inertial:
    placed = [(link, pose @ link.centre) for link, pose in links if link.mass]
    mass = sum(link.mass for link, _ in placed)
    centre = sum((link.mass / mass * np.array(at.position) for link, at in placed), np.zeros(3))
    inertia = np.zeros((3, 3))
    for link, pose in placed:
        arm = pose.position - centre
        inertia += pose.rotation @ link.tensor @ pose.rotation.T
        inertia += link.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    return Inertial(mass, centre, inertia)


def inverse_inertia(inertial: Inertial) -> np.ndarray:
    """Return the inverse in single precision, so that it is the same whichever BLAS kernel ran."""
    least = max(1e-6 * np.trace(inertial.inertia), 1e-12)
    return np.linalg.inv(inertial.inertia + least * np.eye(3)).astype(np.float32)


def least_masses(body: Body) -> list[float]:
    """Return, for each wheel, the least mass that it meets if all the wheels push at once."""
    poses = body.model.link_poses(positions=body.positions)
    axles = [body.model.joint(wheel.joint) for wheel in body.wheels]
    pairs = zip(body.wheels, axles, strict=True)
    soles = [poses[axle.child].transform(one.centre) - (0, 0, one.radius) for one, axle in pairs]
    rigid = _least_mass(body.model, poses, soles)
    return [min(rigid, _unsprung_mass(body, axle, axles)) for axle in axles]


def foot_shares(body: Body) -> dict[str, tuple[float, float]]:
    """Return the jointed links that a robot without wheels stands on, by their groups' names.

    Each has its share of the robot's mass, and the least mass that it meets if no joint yields.
    """
    model = body.model
    if body.anchored or body.wheels or not model.movable:
        return {}
    soles = {
        anchor: points[points[:, 2].argmin()]
        for anchor, (_, links) in rigid_groups(model, ()).items()
        if len(points := model.outline((link.name for link, _ in links), body.positions))
    }
    lowest = min((sole[2] for sole in soles.values()), default=0)
    soles = {anchor: sole for anchor, sole in soles.items() if sole[2] < lowest + SOLE}
    if not soles or model.links[0].name in soles:
        return {}
    least = _least_mass(model, model.link_poses(positions=body.positions), list(soles.values()))
    return dict.fromkeys(soles, (model.mass / len(soles), least))


def supported(
    body: Body, anchor: str, own: Inertial, shares: tuple[float, float] | None
) -> tuple[Inertial, float]:
    """Return the mass properties that the soil should take a link to have, and the mass it carries.

    Through servos that hold their joints, a foot meets the whole robot's inertia. On a spring or a
    hinge it has only its own.
    """
    if shares is None:
        return own, 0.0
    share, least = shares
    if not _free_joints(body, anchor) and least > own.mass:
        # It can turn only with the whole robot.
        own = Inertial(least, own.centre, body.inertial.inertia)
    return own, max(share - own.mass, 0.0)


def _free_joints(body: Body, link: str) -> list[Joint]:
    """Return the joints between the base and a link that no servo holds."""
    return [
        joint
        for joint in body.model.ancestry(link)
        if joint.kind != "fixed"
        and (joint.name not in body.servos or body.modes.get(joint.name) == "effort")
    ]


def _least_mass(model: Model, poses: Mapping[str, Pose], points: list[np.ndarray]) -> float:
    """Return the least mass that each of some points meets, if they all push a rigid robot."""
    inertial = _combined([(link, poses[link.name]) for link in model.links])
    coupling = np.zeros((6, 6))
    for x, y, z in points - inertial.centre:
        jacobian = np.array([[1, 0, 0, 0, z, -y], [0, 1, 0, -z, 0, x], [0, 0, 1, y, -x, 0]])
        coupling += jacobian.T @ jacobian
    mobility = np.eye(6) / inertial.mass
    mobility[3:, 3:] = inverse_inertia(inertial)
    return float(np.float32(1 / np.linalg.eigvals(mobility @ coupling).real.max()))


def _unsprung_mass(body: Body, axle: Joint, axles: list[Joint]) -> float:
    """Return a wheel's share of what swings freely with it, such as a bogie, or infinity."""
    model, free = body.model, _free_joints(body, axle.parent)
    if not free:
        return np.inf
    links = model.subtree(free[-1].child)
    wheels = sum(one.child in links for one in axles)
    return max(0.6 * sum(model.link(name).mass for name in links) / wheels, 1e-6)


def with_spin_inertia(link: Link, axle: Joint, least: float) -> tuple[Link, float]:
    """Return a wheel's link with at least some inertia about its axle, and that inertia.

    Descriptions often leave out the motor's and the gearbox's inertia. Without it, the soil would
    make a wheel oscillate whenever its motor is at the limit.
    """
    axis = np.array(axle.axis) @ link.centre.rotation
    own = float(axis @ link.tensor @ axis)
    if own >= least:
        return link, own
    tensor = link.tensor + (least - own) * (np.eye(3) + np.outer(axis, axis)) / 2
    return replace(link, inertia=tuple(tensor[np.triu_indices(3)].tolist())), least

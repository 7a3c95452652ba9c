"""The masses that the soil's forces meet, which bound how stiff those forces can be."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from moonyard.robots.model import Body, Joint, Link, Model
from moonyard.state import Inertial, Pose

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
    model = body.model
    poses = model.link_poses(positions=body.positions)
    inertial = _combined([(link, poses[link.name]) for link in model.links])
    axles = [model.joint(wheel.joint) for wheel in body.wheels]
    coupling = np.zeros((6, 6))
    for wheel, axle in zip(body.wheels, axles, strict=True):
        x, y, z = poses[axle.child].transform(wheel.centre) - (0, 0, wheel.radius) - inertial.centre
        jacobian = np.array([[1, 0, 0, 0, z, -y], [0, 1, 0, -z, 0, x], [0, 0, 1, y, -x, 0]])
        coupling += jacobian.T @ jacobian
    mobility = np.eye(6) / inertial.mass
    mobility[3:, 3:] = inverse_inertia(inertial)
    rigid = float(np.float32(1 / np.linalg.eigvals(mobility @ coupling).real.max()))
    return [min(rigid, _unsprung_mass(body, axle, axles)) for axle in axles]


def _unsprung_mass(body: Body, axle: Joint, axles: list[Joint]) -> float:
    """Return a wheel's share of what swings freely with it, such as a bogie, or infinity."""
    model = body.model
    free = [
        joint
        for joint in model.ancestry(axle.parent)
        if joint.kind != "fixed"
        and (joint.name not in body.motors or body.modes.get(joint.name) == "effort")
    ]
    if not free:
        return np.inf
    links = model.subtree(free[-1].child)
    wheels = sum(one.child in links for one in axles)
    return max(0.6 * sum(model.link(name).mass for name in links) / wheels, 1e-6)


def with_spin_inertia(link: Link, axle: Joint, least: float) -> tuple[Link, float]:
    """Return a wheel's link with at least some inertia about its axle, and that inertia.

    Descriptions often leave out the motor's and the gearbox's inertia. Without it, the soil would
    fling a wheel to and fro whenever its motor is at the limit.
    """
    axis = np.array(axle.axis) @ link.centre.rotation
    own = float(axis @ link.tensor @ axis)
    if own >= least:
        return link, own
    tensor = link.tensor + (least - own) * (np.eye(3) + np.outer(axis, axis)) / 2
    return replace(link, inertia=tuple(tensor[np.triu_indices(3)].tolist())), least

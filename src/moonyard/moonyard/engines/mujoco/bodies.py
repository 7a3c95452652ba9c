"""Adds robots to a MuJoCo model.

Each servo is modelled as two joints on the same axis. One, the flywheel, has a huge inertia and is
set to the target speed. The other slips once the torque exceeds the motor's limit. This matches
Gazebo's servo exactly, whereas a velocity actuator would either creep or chatter. A fixed tendon
over the two joints measures their sum, and so carries the motor's end stops, spring and friction. A
PD motor is one of MuJoCo's own actuators.
"""

import itertools
import math
from typing import Any

import mujoco
import numpy as np

from moonyard.pose import Pose
from moonyard.robots.model import Body, Joint, Link, Model, Shape
from moonyard.world.settings import Physics

GEOMS = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "sphere": mujoco.mjtGeom.mjGEOM_SPHERE,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
}
FLYWHEEL = 1e7
"""The armature (added inertia) of a motor's flywheel joint."""
MAX_TORQUE = 1e4
"""The torque limit of a motor that has none of its own, in N·m."""
FIRM = (0.99, 0.999, 0.001, 0.5, 2)
"""MuJoCo's impedance (`solimp`) for constraints that should be almost rigid."""
CONTACT = {"margin": 0.002, "solimp": (0.01, 0.99, 0.003, 0.5, 2), "solref": (0.03, 1)}
"""The default contact parameters.

Sliding pushes MuJoCo's contacts apart, so a hard contact would make a turning rover hop. A contact
whose impedance rises over 3 mm stays closed. A body at rest still lies within 1 mm of the surface.
"""
PRECISE_CONTACT = {"margin": 0.0, "solimp": FIRM, "solref": (0.02, 1)}
"""Contact parameters for grippers and machined parts, which must fit to a fraction of a mm."""
ANCHOR = 1e11
"""The mass and inertia that are added to a base which must not move."""
GROUND_BIT, OBJECT_BIT = 0b01, 0b10
MASKS = {
    "ground itself": {"contype": 0, "conaffinity": GROUND_BIT},
    "all": {"contype": GROUND_BIT | OBJECT_BIT, "conaffinity": OBJECT_BIT},
    "ground": {"contype": GROUND_BIT, "conaffinity": 0},
    "objects": {"contype": OBJECT_BIT, "conaffinity": OBJECT_BIT},
}
"""The collision masks of the terrain, and of a shape by what it touches."""
WHEEL_COMPLIANCE = 100.0
"""How much softer than other motors a wheel's may be on rigid ground. It then lags by 0.01 rad/s at
full torque."""
LIGHT = 10.0
"""The mass in kg below which a robot needs the solver's tighter tolerance."""
PAD = 0.008
"""A finger has the torsional friction of a pad with this radius, in metres."""


def add_body(spec: Any, name: str, body: Body, physics: Physics) -> None:
    model, base = body.model, body.model.links[0].name
    numbers = link_names(name, model)
    parts = {base: spec.worldbody.add_body(name=numbers[base], **placed(body.pose))}
    parts[base].add_freejoint(name=name).armature = ANCHOR * body.anchored
    parts[base].sleep = mujoco.mjtSleepPolicy.mjSLEEP_NEVER
    for joint in model.descent(base):
        if joint.child not in model.bare_frames:
            part = parts[joint.parent].add_body(name=numbers[joint.child], **placed(joint.origin))
            parts[joint.child] = part
            if joint.kind != "fixed":
                _add_joint(spec, part, f"{name}/{joint.name}", joint, joint.name in body.servos)
    for link in model.links:
        if link.name in parts:
            _add_link(spec, parts[link.name], link, physics)
    for joint in model.movable:
        _add_mimic(spec, name, joint, body)
    if bar := body.differential:
        stiffness, damping = physics.mass_scale * bar.stiffness, physics.mass_scale * bar.damping
        tendon = spec.add_tendon(stiffness=stiffness, damping=damping)
        for rocker in bar.joints:
            _wrap(tendon, f"{name}/{rocker}", 1, rocker in body.servos)
    for motor in body.gains:
        _add_pd_motor(spec, f"{name}/{motor}")
    solid = [link.name for link in model.links if link.collisions]
    for first, second in itertools.combinations(solid, 2):
        if body.overlapping is None or {first, second} in body.overlapping:
            spec.add_exclude(bodyname1=numbers[first], bodyname2=numbers[second])


def link_names(name: str, model: Model) -> dict[str, str]:
    """Return the MuJoCo name of each link, for the robot whose MuJoCo name is `name`."""
    return {link.name: f"{name}/{index}" for index, link in enumerate(model.links)}


def stiffen(model: Any, name: str, body: Body, physics: Physics, in_soil: bool) -> None:
    """Tune a compiled model so that a robot's motors, couplings and stops hold firmly.

    MuJoCo derives a constraint's compliance from the inertia that it moves, so a light link would
    yield to a load that its joint can easily bear. The compliance is set from that load instead.
    """
    shapes = (shape for link in body.model.links for shape in link.collisions)
    is_precise = any(shape.precise for shape in shapes)
    is_held = any(joint.mimic or joint.friction for joint in body.model.movable)
    if in_soil or is_precise or is_held or body.anchored or body.modes or body.model.mass < LIGHT:
        # The solver's tolerance is relative to the inertia, which flywheels and anchors make huge.
        model.opt.tolerance = 1e-7 / max(model.dof_armature.sum(), 10)
    for joint in body.model.movable:
        own = f"{name}/{joint.name}"
        leader = body.model.joint(joint.mimic.joint) if joint.mimic else joint
        load = max(motor_limit(leader.effort * physics.motor_strength), joint.friction, 1e-6)
        load = min(load, MAX_TORQUE)
        (dof,) = model.joint(own).dofadr
        if joint.name in body.servos:
            is_wheel = joint.kind == "continuous" and not (is_precise or in_soil)
            compliance = (WHEEL_COMPLIANCE if is_wheel else 1) / load
            model.dof_invweight0[dof] = min(model.dof_invweight0[dof], compliance)
        elif joint.friction:
            model.dof_invweight0[dof] = min(model.dof_invweight0[dof], 1 / joint.friction)
        for label in own, f"{own}/mimic":
            if (tendon := mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_TENDON, label)) >= 0:
                model.tendon_invweight0[tendon] = min(model.tendon_invweight0[tendon], 1 / load)


def motor_limit(effort: float) -> float:
    """Return the friction of a motor's slipping joint, which must be finite and above 0."""
    return MAX_TORQUE if math.isinf(effort) else min(max(effort, 1e-9), 100 * MAX_TORQUE)


def _add_link(spec: Any, part: Any, link: Link, physics: Physics) -> None:
    moments, axes = np.linalg.eigh(link.tensor)
    axes[:, 2] *= np.sign(np.linalg.det(axes))
    mujoco.mju_mat2Quat(part.iquat, (link.centre.rotation @ axes).ravel())
    part.explicitinertial, part.ipos = True, link.centre.position
    part.mass, part.inertia = physics.mass_scale * link.mass, physics.mass_scale * moments
    for index, shape in enumerate(link.collisions):
        friction = 0 if shape.slippery else physics.friction
        if shape.kind == "hull":
            mesh = spec.add_mesh(
                name=f"{part.name}/{index}", uservert=np.ravel(shape.points).tolist()
            )
            geometry = {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": mesh.name}
        else:
            geometry = {"type": GEOMS[shape.kind], "size": _halves(shape)}
        part.add_geom(
            priority=2,  # The link's friction overrides that of the ground or a prop.
            condim=(4 if shape.precise else 3) if friction else 1,
            friction=(friction, PAD * friction, 0),
            **geometry,
            **MASKS[shape.touches],
            **(PRECISE_CONTACT if shape.precise else CONTACT),
            **placed(shape.pose),
        )


def _add_joint(spec: Any, part: Any, name: str, joint: Joint, driven: bool) -> None:
    kind = mujoco.mjtJoint.mjJNT_SLIDE if joint.kind == "prismatic" else mujoco.mjtJoint.mjJNT_HINGE
    carrier = part.add_joint(name=name, type=kind, axis=joint.axis, damping=joint.damping)
    is_limited = np.isfinite(joint.limits).any() and not joint.mimic  # its leader has its limits
    if driven:
        carrier.frictionloss, carrier.solimp_friction = MAX_TORQUE, FIRM
        part.add_joint(name=f"{name}/flywheel", type=kind, axis=joint.axis, armature=FLYWHEEL)
        if not (is_limited or joint.friction or joint.stiffness):
            return
        carrier = spec.add_tendon(name=name, springlength=(joint.rest, joint.rest))
        carrier.solimp_limit = FIRM
        _wrap(carrier, name, 1, driven)
    else:
        carrier.springref = joint.rest
    carrier.frictionloss, carrier.solimp_friction = joint.friction, FIRM
    carrier.stiffness = [joint.stiffness, 0, 0]
    if is_limited:
        carrier.range = np.clip(joint.limits, -1e9, 1e9)


def _add_pd_motor(spec: Any, joint: str) -> None:
    """Add an actuator that exerts its control plus a bias. Each command sets the bias and range."""
    actuator = spec.add_actuator(name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    actuator.biastype, actuator.forcerange = mujoco.mjtBias.mjBIAS_AFFINE, (-MAX_TORQUE, MAX_TORQUE)
    spec.joint(joint).solimp_limit = FIRM


def _add_mimic(spec: Any, name: str, joint: Joint, body: Body) -> None:
    """Make a mimic joint follow its leader, by fixing the length of a tendon over both."""
    if joint.mimic:
        leader, multiplier, offset = joint.mimic
        tendon = spec.add_tendon(name=f"{name}/{joint.name}/mimic")
        _wrap(tendon, f"{name}/{joint.name}", 1, False)
        _wrap(tendon, f"{name}/{leader}", -multiplier, leader in body.servos)
        equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_TENDON, name1=tendon.name, solimp=FIRM)
        equality.data[:5] = offset, 0, 0, 0, 0


def _wrap(tendon: Any, joint: str, factor: float, driven: bool) -> None:
    """Add a multiple of a joint's position to a tendon's length."""
    for name in (joint, f"{joint}/flywheel") if driven else (joint,):
        tendon.wrap_joint(name, factor)


def _halves(shape: Shape) -> tuple[float, ...]:
    """Return a shape's size in MuJoCo's convention, which uses radii and half-lengths."""
    if shape.kind == "box":
        return tuple(side / 2 for side in shape.size)
    return shape.size[0], shape.size[1] / 2 if shape.kind == "cylinder" else 0, 0


def placed(pose: Pose) -> dict[str, Any]:
    """Return a pose as MuJoCo's `pos` and `quat` keyword arguments."""
    x, y, z, w = pose.orientation
    return {"pos": pose.position, "quat": (w, x, y, z)}

"""Adds robots to a MuJoCo model.

Each motor is modelled as two joints on the same axis. One, the flywheel, has a huge inertia and is
set to the target speed. The other slips once the torque exceeds the motor's limit. This matches
Gazebo's servo exactly, whereas a velocity actuator would either creep or chatter.
"""

import itertools
import math
from typing import Any

import mujoco
import numpy as np

from moonyard.robots.model import Body, Joint, Link, Model, Shape
from moonyard.state import Pose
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
            _add_joint(part, f"{name}/{joint.name}", joint, joint.name in body.motors, physics)
    for link in model.links:
        if link.name in parts:
            _add_link(parts[link.name], link, physics, body.dexterous)
    if bar := body.differential:
        stiffness, damping = physics.mass_scale * bar.stiffness, physics.mass_scale * bar.damping
        tendon = spec.add_tendon(stiffness=stiffness, damping=damping)
        for rocker in bar.joints:
            tendon.wrap_joint(f"{name}/{rocker}", 1)
    solid = [numbers[link.name] for link in model.links if link.collisions]
    for first, second in itertools.combinations(solid, 2):
        spec.add_exclude(bodyname1=first, bodyname2=second)


def link_names(name: str, model: Model) -> dict[str, str]:
    """Return the MuJoCo name of each link, for the robot whose MuJoCo name is `name`."""
    return {link.name: f"{name}/{index}" for index, link in enumerate(model.links)}


def stiffen(model: Any, name: str, arm: Body) -> None:
    """Tune a compiled model's solver so that an arm holds its joint positions precisely."""
    # The solver's tolerance is relative to the inertia, which flywheels and anchors make huge.
    model.opt.tolerance = 1e-7 / model.dof_armature.sum()
    for motor in arm.motors:
        # MuJoCo derives a joint's compliance from its inertia with the arm stretched out. That
        # inertia is almost zero, so the joint would be too soft.
        (dof,) = model.joint(f"{name}/{motor}").dofadr
        model.dof_invweight0[dof] = 1 / max(model.dof_frictionloss[dof], 1e-6)


def reach(body: Body) -> float:
    """Return the radius of a sphere about the base frame that bounds the body in any posture."""
    distances = {body.model.links[0].name: 0.0}
    for joint in body.model.descent(body.model.links[0].name):
        slide = max(map(abs, joint.limits)) if joint.kind == "prismatic" else 0
        distances[joint.child] = (
            distances[joint.parent] + math.hypot(*joint.origin.position) + slide
        )
    shapes = ((link.name, shape) for link in body.model.links for shape in link.collisions)
    return max(
        (
            distances[link] + math.hypot(*shape.pose.position) + math.hypot(*_halves(shape))
            for link, shape in shapes
        ),
        default=0,
    )


def _add_link(part: Any, link: Link, physics: Physics, dexterous: bool) -> None:
    moments, axes = np.linalg.eigh(link.tensor)
    axes[:, 2] *= np.sign(np.linalg.det(axes))
    mujoco.mju_mat2Quat(part.iquat, (link.centre.rotation @ axes).ravel())
    part.explicitinertial, part.ipos = True, link.centre.position
    part.mass, part.inertia = physics.mass_scale * link.mass, physics.mass_scale * moments
    for shape in link.collisions:
        friction = 0 if shape.slippery else physics.friction
        part.add_geom(
            type=GEOMS[shape.kind],
            size=_halves(shape),
            priority=2,  # The link's friction overrides that of the ground or a prop.
            condim=(4 if dexterous else 3) if friction else 1,
            friction=(friction, PAD * friction, 0),
            **(PRECISE_CONTACT if dexterous else CONTACT),
            **placed(shape.pose),
        )


def _add_joint(part: Any, name: str, joint: Joint, driven: bool, physics: Physics) -> None:
    if joint.kind == "fixed":
        return
    kind = mujoco.mjtJoint.mjJNT_SLIDE if joint.kind == "prismatic" else mujoco.mjtJoint.mjJNT_HINGE
    added = part.add_joint(name=name, type=kind, axis=joint.axis, damping=joint.damping)
    if driven:
        added.frictionloss = min(joint.effort * physics.motor_strength, MAX_TORQUE)
        added.solimp_friction = FIRM
        part.add_joint(type=kind, axis=joint.axis, armature=FLYWHEEL)
    elif np.isfinite(joint.limits).all() and joint.limits[0] < joint.limits[1]:
        added.range = joint.limits


def _halves(shape: Shape) -> tuple[float, ...]:
    """Return a shape's size in MuJoCo's convention, which uses radii and half-lengths."""
    if shape.kind == "box":
        return tuple(side / 2 for side in shape.size)
    return shape.size[0], shape.size[1] / 2 if shape.kind == "cylinder" else 0, 0


def placed(pose: Pose) -> dict[str, Any]:
    """Return a pose as MuJoCo's `pos` and `quat` keyword arguments."""
    x, y, z, w = pose.orientation
    return {"pos": pose.position, "quat": (w, x, y, z)}

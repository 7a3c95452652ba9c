"""Bodies in MuJoCo.

A motor is two joints in a row. The first has a huge inertia and is set to the target speed; the
second slips once the torque passes the motor's limit. That is Gazebo's servo exactly, where a
velocity actuator would either creep or chatter.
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
STRONGEST = 1e4
"""N·m, for a motor with no limit."""
FIRM = (0.99, 0.999, 0.001, 0.5, 2)
"""MuJoCo's impedance for constraints that should all but hold."""
CONTACT = {"margin": 0.002, "solimp": (0.01, 0.99, 0.003, 0.5, 2), "solref": (0.03, 1)}
"""Sliding pushes MuJoCo's contacts apart. One that fades in over 3 mm stays closed, where a hard
one would make a turning rover hop. A body at rest still lies within 1 mm of the surface."""
PRECISE_CONTACT = {"margin": 0.0, "solimp": FIRM, "solref": (0.02, 1)}
"""For hands and machined parts, which must fit to a fraction of a millimetre."""
ANCHOR = 1e11
"""The mass and inertia that are added to a base which must not move."""
PAD = 0.008
"""Metres. A finger resists twisting as a pad of this radius would."""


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
    """What MuJoCo calls each link of the body that it knows by `name`."""
    return {link.name: f"{name}/{index}" for index, link in enumerate(model.links)}


def stiffen(model: Any, name: str, arm: Body) -> None:
    """Make a compiled arm precise."""
    # The solver's tolerance is relative to the inertia, which flywheels and anchors make huge.
    model.opt.tolerance = 1e-7 / model.dof_armature.sum()
    for motor in arm.motors:
        # A joint gives way by its inertia with the arm stretched out, which is next to none.
        (dof,) = model.joint(f"{name}/{motor}").dofadr
        model.dof_invweight0[dof] = 1 / max(model.dof_frictionloss[dof], 1e-6)


def reach(body: Body) -> float:
    """The radius of a sphere about the base frame that holds a body however its joints turn."""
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
            priority=2,  # so that its friction counts, and not the ground's or a prop's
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
        added.frictionloss = min(joint.effort * physics.motor_strength, STRONGEST)
        added.solimp_friction = FIRM
        part.add_joint(type=kind, axis=joint.axis, armature=FLYWHEEL)
    elif np.isfinite(joint.limits).all() and joint.limits[0] < joint.limits[1]:
        added.range = joint.limits


def _halves(shape: Shape) -> tuple[float, ...]:
    if shape.kind == "box":
        return tuple(side / 2 for side in shape.size)
    return shape.size[0], shape.size[1] / 2 if shape.kind == "cylinder" else 0, 0


def placed(pose: Pose) -> dict[str, Any]:
    x, y, z, w = pose.orientation
    return {"pos": pose.position, "quat": (w, x, y, z)}

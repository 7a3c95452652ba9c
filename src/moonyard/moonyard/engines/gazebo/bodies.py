"""Builds the `BodyInfo` of robots and props, for the Gazebo child process."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from moonyard.engines.gazebo.body_info import BodyInfo, Coupling, MotorInfo
from moonyard.engines.gazebo.sdf import joint_names
from moonyard.robots.dynamics import link_inertial, link_states, mass_matrix, momentum
from moonyard.robots.mechanics import Inertial
from moonyard.robots.model import Body, Joint, Model
from moonyard.state import BodyState
from moonyard.world.props import Prop
from moonyard.world.sdf.scene import PROP_LINK, prop_model
from moonyard.world.settings import Physics

STIFFNESS, DAMPING = 0.3, 0.6
"""A mimic's gains, in units of its least inertia and the physics step. Higher ones would diverge."""
SETTLING = 0.3
"""The shortest time in which a mimic removes the error that a steady load causes, in seconds."""


def robot_info(name: str, body: Body, links: Mapping[str, str], physics: Physics) -> BodyInfo:
    """Return a robot's `BodyInfo`, given the SDF names of its model and its links."""
    model, scale, joints = body.model, physics.mass_scale, joint_names(body.model)
    is_moving = any(body.velocity) or any(body.joint_velocities)
    states = link_states(model, body.start) if is_moving else {}
    wrenches = {
        links[link.name]: (
            scale * momentum(link_inertial(link), states[link.name]) / physics.step
        ).tolist()
        for link in model.links
        if is_moving and link.mass
    }

    def renamed(joint: Joint) -> Joint:
        mimic = joint.mimic and joint.mimic._replace(joint=joints[joint.mimic.joint])
        effort = joint.effort * physics.motor_strength
        return replace(joint, name=joints[joint.name], mimic=mimic, effort=effort)

    mass, centre, inertia = model.inertial
    return BodyInfo(
        name,
        links[model.links[0].name],
        Inertial(scale * mass, centre, scale * inertia),
        wrenches,
        joints=list(map(renamed, model.movable)),
        positions=body.start.joint_positions.tolist(),
        motors=[_motor(model, motor, joints) for motor in body.servos],
        pd_joints=[joints[name] for name in body.gains],
        couplings=[
            one._replace(weights={joints[k]: weight for k, weight in one.weights.items()})
            for one in _couplings(body, physics)
        ],
        latch=body.latch._replace(link=links[body.latch.link]) if body.latch else None,
    )


def without_motor_damping(body: Body) -> Body:
    """Return the body for the SDF file. The child process damps the servos itself."""
    damped = [joint for joint in map(body.model.joint, body.servos) if joint.damping]
    undamped = (replace(joint, damping=0.0) for joint in damped)
    return replace(body, model=body.model.with_joints(undamped)) if damped else body


def _motor(model: Model, name: str, joints: Mapping[str, str]) -> MotorInfo:
    followers = model.followers(name)
    group = {name, *(joint.name for joint, _ in followers)}
    beside = [
        joint.name
        for joint, mimic in followers
        if mimic.multiplier and not group & {one.name for one in model.ancestry(joint.parent)}
    ]
    carried = (joint.name for joint, _ in followers if joint.name not in beside)
    return MotorInfo(joints[name], [joints[k] for k in beside], [joints[k] for k in carried])


def _couplings(body: Body, physics: Physics) -> list[Coupling]:
    """Return the springs for a body's differential, and for each mimic of an undriven joint."""
    couplings, model, scale, step = [], body.model, physics.mass_scale, physics.step
    if bar := body.differential:
        weights = dict.fromkeys(bar.joints, 1.0)
        couplings.append(Coupling(weights, 0.0, scale * bar.stiffness, scale * bar.damping))
    mimics = [
        (j.name, j.mimic) for j in model.movable if j.mimic and j.mimic.joint not in body.servos
    ]
    if not mimics:
        return couplings
    masses = scale * mass_matrix(model, body.start.joint_positions)
    mobility = np.linalg.inv(masses + 1e-9 * np.eye(len(masses)))
    for follower, (leader, multiplier, offset) in mimics:
        rows, weights = (
            np.add(model.rows([follower, leader]), 6),
            {follower: 1.0, leader: -multiplier},
        )
        row = np.array(list(weights.values()))
        # The inertia is least in free flight. On the ground it can be that of the whole robot.
        least = 1 / (row @ mobility[np.ix_(rows, rows)] @ row) / len(model.followers(leader))
        whole = (
            masses[0, 0]
            if model.joint(leader).kind == "prismatic"
            else masses.diagonal()[3:6].max()
        )
        stiffness, damping = STIFFNESS * least / step**2, DAMPING * least / step
        integral = stiffness / max(SETTLING, whole / damping)
        couplings.append(Coupling(weights, offset, stiffness, damping, integral))
    return couplings


def prop_info(prop: Prop, physics: Physics) -> BodyInfo:
    """Return the `BodyInfo` of a movable prop."""
    inertial = Inertial(prop.solid.mass, prop.solid.centre, prop.solid.inertia)
    pose = prop.pose
    state = BodyState.from_array(
        np.array([*pose.position, *pose.orientation, *prop.velocity], float)
    )
    wrench = (momentum(inertial, state) / physics.step).tolist()
    return BodyInfo(prop_model(prop.name), PROP_LINK, inertial, {PROP_LINK: wrench})

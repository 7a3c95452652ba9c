"""The velocities, momenta and joint-space inertia of a model's links."""

from dataclasses import replace

import numpy as np

from moonyard.pose import cross
from moonyard.robots.mechanics import Inertial
from moonyard.robots.model import Link, Model
from moonyard.state import NO_VALUES, BodyState


def link_states(model: Model, body: BodyState) -> dict[str, BodyState]:
    """Return the pose and the velocities of every link in the world frame."""
    poses, base = model.link_poses(body.pose, body.joint_positions), model.links[0].name
    rates = dict(zip((joint.name for joint in model.movable), body.joint_velocities, strict=True))
    states = {base: replace(body, joint_positions=NO_VALUES, joint_velocities=NO_VALUES)}
    for joint in model.descent(base):
        parent, pose = states[joint.parent], poses[joint.child]
        linear, angular = parent.velocity_at(pose.position), parent.angular_velocity
        own = rates.get(joint.name, 0.0) * (pose.rotation @ joint.axis)
        if joint.kind == "prismatic":
            linear = linear + own
        else:
            angular = angular + own
        states[joint.child] = BodyState(pose, linear, angular, NO_VALUES, NO_VALUES)
    return states


def link_inertial(link: Link) -> Inertial:
    """Return a link's mass properties in its own frame."""
    axes = link.centre.rotation
    return Inertial(link.mass, np.array(link.centre.position), axes @ link.tensor @ axes.T)


def momentum(inertial: Inertial, state: BodyState) -> np.ndarray:
    """Return a rigid body's momentum and its angular momentum about its origin, in world axes."""
    axes, spin = state.pose.rotation, state.angular_velocity
    arm = axes @ inertial.centre
    linear = inertial.mass * (state.linear_velocity + cross(spin, arm))
    return np.append(linear, axes @ inertial.inertia @ (spin @ axes) + cross(arm, linear))


def mass_matrix(model: Model, positions: np.ndarray) -> np.ndarray:
    """Return the inertia matrix of a floating model: the base's six rows, then each joint's."""
    twists, momenta = [], []
    for rates in np.eye(6 + len(positions)):
        values = np.concatenate([(0, 0, 0, 0, 0, 0, 1), rates[:6], positions, rates[6:]])
        states = link_states(model, BodyState.from_array(values))
        pairs = [(link_inertial(link), states[link.name]) for link in model.links]
        twists.append(np.concatenate([state.to_array()[7:] for _, state in pairs]))
        momenta.append(np.concatenate([momentum(*pair) for pair in pairs]))
    return np.array(twists) @ np.transpose(momenta)

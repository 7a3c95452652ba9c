"""A robot's body with the episode's wheel size, centre of mass and wheel fault."""

import math
from dataclasses import replace

import numpy as np

from moonyard.control.feet import with_feet
from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Body, Model, Robot
from moonyard.robots.model import Joint, Link, Shape
from moonyard.world.conditions import Fault, Offset
from moonyard.world.settings import Settings

JAMMED = 100.0
"""The holding torque of a stuck wheel, as a multiple of its motor's torque limit."""


def build_body(robot: Robot, name: str, pose: Pose, settings: Settings) -> Body:
    body = robot.body(name, pose)
    is_steady = body.anchored or body.feet or settings.has_soil
    model = body.model if is_steady else with_feet(body.model)
    body = replace(body, model=_shifted(model, settings.physics.centre_of_mass))
    return _with_randomized_wheels(robot, body, settings) if robot.has("drive") else body


def _with_randomized_wheels(robot: Robot, body: Body, settings: Settings) -> Body:
    """Return the body with the episode's wheel size and wheel fault applied."""
    model, drive, fault = body.model, robot.drive, settings.fault
    if (scale := settings.physics.wheel_scale) != 1:
        wheels = {joint.child for joint in model.joints if joint.name in drive.wheels}
        links = (_resized(link, scale) if link.name in wheels else link for link in model.links)
        model = replace(model, links=tuple(links))
        grown = (
            one._replace(radius=scale * one.radius) if one.joint in drive.wheels else one
            for one in body.wheels
        )
        body = replace(body, wheels=tuple(grown))
    if fault.kind != "none":
        faulty = drive.wheels[_faulty_wheel(robot, fault)]
        joints = (_impaired(j, fault) if j.name == faulty else j for j in model.joints)
        model = replace(model, joints=tuple(joints))
    skid = drive.kinematics.skid(stuck_wheel(robot, fault))
    return replace(body, model=model, skid=skid)


def stuck_wheel(robot: Robot, fault: Fault) -> int | None:
    return _faulty_wheel(robot, fault) if fault.kind == "stuck" else None


def raised_start(robot: Robot, pose: Pose, settings: Settings) -> Pose:
    """Raise a start pose chosen for the nominal wheels, so that larger ones clear the ground."""
    if not robot.has("drive"):
        return pose
    growth = max(settings.physics.wheel_scale - 1, 0) * robot.drive.wheel_radius
    x, y, z = pose.position
    return Pose((x, y, z + round(growth / math.cos(pose.tilt), 6)), pose.orientation)


def _faulty_wheel(robot: Robot, fault: Fault) -> int:
    return fault.wheel % len(robot.drive.wheels)


def _shifted(model: Model, offset: Offset) -> Model:
    """Shift the model's centre of mass by `offset`, by moving that of its heaviest link."""
    if offset == Offset():
        return model
    heaviest = max(model.links, key=lambda link: link.mass)
    shift = np.array([offset.x, offset.y, offset.z]) * model.mass / heaviest.mass
    shift = shift @ model.link_pose(heaviest.name, Pose(), ()).rotation
    centre = Pose(heaviest.centre.position + shift, heaviest.centre.orientation)
    links = (replace(link, centre=centre) if link is heaviest else link for link in model.links)
    return replace(model, links=tuple(links))


def _resized(wheel: Link, scale: float) -> Link:
    hub = np.array(wheel.collisions[0].pose.position)

    def grown(shape: Shape) -> Shape:
        pose = Pose(hub + scale * (shape.pose.position - hub), shape.pose.orientation)
        return replace(shape, size=tuple(scale * side for side in shape.size), pose=pose)

    return replace(
        wheel,
        collisions=tuple(map(grown, wheel.collisions)),
        visuals=tuple(map(grown, wheel.visuals)),
    )


def _impaired(joint: Joint, fault: Fault) -> Joint:
    """Return the wheel's joint with its torque limit changed to model the fault."""
    if fault.kind == "weak" and math.isinf(joint.effort):
        raise MoonyardError(
            f"fault.kind: joint '{joint.name}' has no torque limit to weaken. Give it an effort."
        )
    return replace(
        joint, effort=joint.effort * (fault.strength if fault.kind == "weak" else JAMMED)
    )

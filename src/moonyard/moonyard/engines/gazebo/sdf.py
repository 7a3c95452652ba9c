"""Writes robots and Gazebo system plugins as SDF."""

import math
import xml.etree.ElementTree as ET
from dataclasses import replace
from typing import Any

from moonyard.engines.gazebo.body_info import BodyInfo, initial_wrench
from moonyard.robots.description.elements import INERTIA, shape_sizes
from moonyard.robots.model import Body, Joint, Link, Shape
from moonyard.state import Differential, Inertial
from moonyard.storage import xmltree
from moonyard.storage.xmltree import add
from moonyard.world.props import Prop
from moonyard.world.sdf.scene import PROP_LINK, Scene, add_pose, prop_model
from moonyard.world.settings import Physics

SYSTEMS = {
    "Physics": "physics",
    "Sensors": "sensors",
    "SceneBroadcaster": "scene-broadcaster",
    "UserCommands": "user-commands",
}
GREY = (0.7, 0.7, 0.7, 1.0)
MIN_MASS = 1e-6
"""The mass and inertia given to a link that has none, because Gazebo rejects such links."""


def finish(scene: Scene, **systems: dict[str, Any]) -> dict[str, bytes]:
    """Add only the given systems to a scene, disable real-time pacing, and return its files."""
    scene.element.findall("physics/real_time_factor")[0].text = "0"
    policies = add(
        scene.element,
        "gz:policies",
        {"include_server_config_plugins": False, "include_gui_default_plugins": False},
    )
    policies.set("xmlns:gz", "http://gazebosim.org/schema")
    for name, options in systems.items():
        library = f"gz-sim-{SYSTEMS[name]}-system"
        add(scene.element, "plugin", options, filename=library, name=f"gz::sim::systems::{name}")
    return {**scene.files, "world.sdf": xmltree.serialize(scene.root)}


def add_body(scene: Scene, name: str, body: Body) -> BodyInfo:
    """Add a robot with the world's sampled physics parameters, and return its `BodyInfo`.

    Links and joints are numbered, because SDF forbids some names that URDF allows.
    """
    physics = scene.world.settings.physics
    model = add(scene.element, "model", name=name)
    add_pose(model, body.pose)
    poses = body.model.link_poses()
    axles = {joint.child: joint.axis for joint in body.model.movable}
    links: dict[str, str] = {}
    for link in body.model.links:
        if link.name in body.model.bare_frames:
            continue
        links[link.name] = f"link{len(links)}"
        element = add(model, "link", name=links[link.name])
        add_pose(element, poses[link.name])
        _add_inertial(element, link, physics.mass_scale)
        for index, shape in enumerate(link.collisions):
            # dartsim ignores the ground's friction setting and uses the lower coefficient of a
            # contact pair, so the friction is set on the robot.
            friction: dict[str, Any] = dict.fromkeys(
                ("mu", "mu2"), 0 if shape.slippery else physics.friction
            )
            if link.name in axles and shape.kind == "sphere":
                # Friction acts along two fixed axes. With the default, the world's axes, it would
                # depend on the robot's heading.
                friction["fdir1"] = shape.pose.rotation.T @ axles[link.name]
            collision = _add_shape(element, "collision", index, shape)
            add(collision, "surface", {"friction": {"ode": friction}})
    joints = {joint.name: f"joint{index}" for index, joint in enumerate(body.model.joints)}
    for joint in body.model.joints:
        if joint.child in links:
            ends = {"parent": links[joint.parent], "child": links[joint.child]}
            # In dartsim, a motor that reaches a joint limit can never leave it. Motors therefore
            # have no limits here, and the robot's controller enforces them.
            free = replace(joint, limits=Joint.limits) if joint.name in body.motors else joint
            _describe_joint(add(model, "joint", ends, name=joints[joint.name]), free, physics)
    if body.anchored:
        add(model, "joint", {"parent": "world", "child": "link0"}, name="anchor", type="fixed")
    return _parts(name, body, links, joints, physics)


def _parts(
    name: str, body: Body, links: dict[str, str], joints: dict[str, str], physics: Physics
) -> BodyInfo:
    """Return a robot's `BodyInfo`, given the SDF names of its links and joints."""
    scale, (mass, centre, inertia) = physics.mass_scale, body.model.inertial
    inertial, bar, latch = (
        Inertial(scale * mass, centre, scale * inertia),
        body.differential,
        body.latch,
    )
    if bar:
        left, right = bar.joints
        bar = Differential(
            (joints[left], joints[right]), scale * bar.stiffness, scale * bar.damping
        )
    return BodyInfo(
        name,
        "link0",
        inertial,
        initial_wrench(inertial, body.pose, body.velocity, physics.step),
        joints=[joints[joint.name] for joint in body.model.movable],
        positions=body.positions,
        motors=[(joints[motor], motor in body.servos) for motor in body.motors],
        differential=bar,
        latch=latch._replace(link=links[latch.link]) if latch else None,
    )


def prop_info(prop: Prop, physics: Physics) -> BodyInfo:
    """Return the `BodyInfo` of a movable prop."""
    inertial = Inertial(prop.solid.mass, prop.solid.centre, prop.solid.inertia)
    push = initial_wrench(inertial, prop.pose, prop.velocity, physics.step)
    return BodyInfo(prop_model(prop.name), PROP_LINK, inertial, push)


def add_visual_model(scene: Scene, name: str, link: Link) -> None:
    """Add the visuals of one link as a static model."""
    element = add(add(scene.element, "model", {"static": True}, name=name), "link", name="link")
    for index, shape in enumerate(link.visuals):
        visual = _add_shape(element, "visual", index, shape)
        has_own_colours = shape.kind == "mesh" and not shape.file.lower().endswith(".stl")
        if colour := shape.colour or (None if has_own_colours else GREY):
            add(
                visual,
                "material",
                {"ambient": colour, "diffuse": colour, "specular": (0.2, 0.2, 0.2, 1)},
            )


def _add_inertial(element: ET.Element, link: Link, scale: float) -> None:
    inertia = {name: scale * value for name, value in zip(INERTIA, link.inertia, strict=True)}
    if not (link.mass and link.inertia[0] and link.inertia[3] and link.inertia[5]):
        inertia |= {name: inertia[name] + MIN_MASS for name in ("ixx", "iyy", "izz")}
    mass = scale * link.mass or MIN_MASS
    add_pose(add(element, "inertial", {"mass": mass, "inertia": inertia}), link.centre)


def _add_shape(parent: ET.Element, tag: str, index: int, shape: Shape) -> ET.Element:
    sizes = {"uri": shape.file, "scale": shape.size} if shape.kind == "mesh" else shape_sizes(shape)
    element = add(parent, tag, {"geometry": {shape.kind: sizes}}, name=f"{tag}{index}")
    add_pose(element, shape.pose)
    return element


def _describe_joint(element: ET.Element, joint: Joint, physics: Physics) -> None:
    element.set("type", "revolute" if joint.kind == "continuous" else joint.kind)
    if joint.kind != "fixed":
        lower, upper = joint.limits
        limits = {"lower": lower, "upper": upper, "effort": joint.effort * physics.motor_strength}
        finite = {name: value for name, value in limits.items() if math.isfinite(value)}
        add(
            element,
            "axis",
            {"xyz": joint.axis, "limit": finite, "dynamics": {"damping": joint.damping}},
        )

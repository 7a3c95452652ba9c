"""Writes robots and Gazebo system plugins as SDF."""

import math
import xml.etree.ElementTree as ET
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from moonyard.assets.geometry.collision import hull
from moonyard.assets.io.sdf import stl
from moonyard.engines.gazebo.masks import shape_mask
from moonyard.robots.description.elements import INERTIA, shape_sizes
from moonyard.robots.model import Body, Joint, Link, Model, Shape
from moonyard.storage import xmltree
from moonyard.storage.xmltree import add
from moonyard.world.sdf.scene import Scene, add_pose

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


def joint_names(model: Model) -> dict[str, str]:
    """Return the SDF name of each joint."""
    return {joint.name: f"joint{index}" for index, joint in enumerate(model.joints)}


def add_body(scene: Scene, name: str, body: Body) -> dict[str, str]:
    """Add a robot with the world's sampled physics parameters, and return its links' SDF names.

    Links and joints are numbered, because SDF forbids some names that URDF allows.
    """
    physics = scene.world.settings.physics
    model = add(scene.element, "model", name=name)
    if body.overlapping is not None:
        add(model, "self_collide", True)
    add_pose(model, body.pose)
    poses = body.model.link_poses()
    axles = {joint.child: joint.axis for joint in body.model.movable}
    wheels = {joint.child for joint in body.model.movable if joint.kind == "continuous"}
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
            if link.name in axles and (shape.kind == "sphere" or shape.touches == "objects"):
                # Friction acts along two fixed axes. With the default, the world's axes, it would
                # depend on the robot's heading.
                friction["fdir1"] = shape.pose.rotation.T @ axles[link.name]
                friction["mu"] *= body.side_grip if link.name in wheels else 1
            collision = _add_shape(scene, element, "collision", index, shape)
            contact = {"collide_bitmask": shape_mask(body, link.name, shape)}
            add(collision, "surface", {"friction": {"ode": friction}, "contact": contact})
    joints = joint_names(body.model)
    for joint in body.model.joints:
        if joint.child in links:
            ends = {"parent": links[joint.parent], "child": links[joint.child]}
            # In dartsim, a motor that reaches a joint limit can never leave it. Motors and their
            # followers therefore have no limits here, and `joints.py` supplies their end stops.
            is_driven = (joint.mimic.joint if joint.mimic else joint.name) in body.servos
            free = replace(joint, limits=Joint.limits) if is_driven else joint
            _describe_joint(add(model, "joint", ends, name=joints[joint.name]), free)
    if body.anchored:
        add(model, "joint", {"parent": "world", "child": "link0"}, name="anchor", type="fixed")
    return links


def add_visual_model(scene: Scene, name: str, link: Link) -> None:
    """Add the visuals of one link as a static model."""
    element = add(add(scene.element, "model", {"static": True}, name=name), "link", name="link")
    for index, shape in enumerate(link.visuals):
        visual = _add_shape(scene, element, "visual", index, shape)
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


def _add_shape(scene: Scene, parent: ET.Element, tag: str, index: int, shape: Shape) -> ET.Element:
    geometry: dict[str, Any]
    if shape.kind == "hull":
        geometry = {"mesh": {"uri": scene.store("hull.stl", _hull_file(shape.points))}}
    elif shape.kind == "mesh":
        geometry = {"mesh": {"uri": shape.file, "scale": shape.size}}
    else:
        geometry = {shape.kind: shape_sizes(shape)}
    element = add(parent, tag, {"geometry": geometry}, name=f"{tag}{index}")
    add_pose(element, shape.pose)
    return element


@lru_cache(256)
def _hull_file(points: tuple[tuple[float, ...], ...]) -> bytes:
    return stl(hull(np.array(points)))


def _describe_joint(element: ET.Element, joint: Joint) -> None:
    element.set("type", "revolute" if joint.kind == "continuous" else joint.kind)
    if joint.kind != "fixed":
        limits = zip(("lower", "upper"), joint.limits, strict=True)
        finite = {name: value for name, value in limits if math.isfinite(value)}
        dynamics = {"damping": joint.damping, "friction": joint.friction}
        dynamics |= {"spring_stiffness": joint.stiffness, "spring_reference": joint.rest}
        add(element, "axis", {"xyz": joint.axis, "limit": finite, "dynamics": dynamics})

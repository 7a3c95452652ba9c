"""Reading and writing URDF."""

import xml.etree.ElementTree as ET
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from moonyard.pose import Pose
from moonyard.robots.description.colliders import bounding_box
from moonyard.robots.description.description import DescribedSensor, Description
from moonyard.robots.description.elements import (
    INERTIA,
    SIZES,
    SLIPPERY,
    UNLIMITED,
    each,
    note_ignored,
    numbers,
    placeholder_link,
    positive,
    quaternion,
    shape_sizes,
    unit,
)
from moonyard.robots.description.files import FileResolver
from moonyard.robots.description.report import Report
from moonyard.robots.model import Joint, Link, Mimic, Model, Shape
from moonyard.state import Mode
from moonyard.storage import xmltree
from moonyard.storage.xmltree import add


def read_urdf(root: ET.Element, _: FileResolver, report: Report) -> Description:
    colours = dict(each(root.iterfind(".//material[color]"), _colour, report))
    extensions = root.findall("gazebo[@reference]")
    settings: dict[str, dict[str, float]] = {}
    for name, values in each(extensions, _extension, report):
        settings.setdefault(name, {}).update(values)

    def link(element: ET.Element) -> Link:
        friction = settings.get(element.get("name", ""), {}).get("mu1", 1)
        return _link(element, colours, friction < SLIPPERY)

    def joint(element: ET.Element) -> Joint:
        own = settings.get(element.get("name", ""), {})
        spring = own.get("springStiffness", 0.0), own.get("springReference", 0.0)
        return replace(_joint(element), stiffness=spring[0], rest=spring[1])

    note_ignored(root, report)
    links = each(root.findall("link"), link, report, placeholder_link)
    model = Model(links, each(root.findall("joint"), joint, report, _placeholder_joint))
    sensors = each(extensions, _sensors, report)
    return Description(model, sum(sensors, ()), _modes(root))


def _colour(material: ET.Element) -> tuple[str, tuple[float, ...]]:
    return material.get("name", ""), _numbers(material.find("color"), "rgba", 0.7, 0.7, 0.7, 1)


def _extension(element: ET.Element) -> tuple[str, dict[str, float]]:
    """Return the link or joint that a <gazebo> element refers to, and the settings used here."""
    found = (one for one in element if one.tag in ("mu1", "springStiffness", "springReference"))
    values = {one.tag: numbers(one.get("value") or one.text, one.tag == "mu1")[0] for one in found}
    return element.attrib["reference"], values


def _sensors(element: ET.Element) -> tuple[DescribedSensor, ...]:
    found = ((one, numbers(one.findtext("pose"), *[0] * 6)) for one in element.findall("sensor"))
    link = element.attrib["reference"]
    return tuple(DescribedSensor(link, Pose.from_angles(p[:3], *p[3:]), one) for one, p in found)


def _modes(root: ET.Element) -> dict[str, Mode]:
    """Return the first command interface of each joint, from ros2_control or a transmission."""
    interfaces = [
        (joint, joint.findtext("hardwareInterface", "").lower())
        for joint in root.findall("transmission/joint")
    ] + [
        (joint, one.get("name", ""))
        for joint in root.findall("ros2_control/joint")
        for one in joint.findall("command_interface")[:1]
    ]
    modes = get_args(Mode)
    return {j.get("name", ""): mode for j, text in interfaces for mode in modes if mode in text}


def _link(element: ET.Element, colours: dict[str, tuple[float, ...]], slippery: bool) -> Link:
    if (mass := element.find("inertial/mass")) is not None and "value" not in mass.attrib:
        raise ValueError('its <mass> has no value. In URDF, write <mass value="1.5"/>.')
    return Link(
        element.get("name", ""),
        mass=_numbers(element.find("inertial/mass"), "value", 0)[0],
        centre=_origin(element.find("inertial/origin")),
        inertia=tuple(_numbers(element.find("inertial/inertia"), name, 0)[0] for name in INERTIA),
        collisions=tuple(_shape(part, colours, slippery) for part in element.findall("collision")),
        visuals=tuple(_shape(part, colours, False) for part in element.findall("visual")),
    )


def _shape(element: ET.Element, colours: dict[str, tuple[float, ...]], slippery: bool) -> Shape:
    geometry, material = element.find("geometry/*"), element.find("material")
    if geometry is None:
        raise ValueError(f"a <{element.tag}> has no geometry. Add one.")
    kind: Any = geometry.tag
    if kind == "mesh":
        size = _numbers(geometry, "scale", 1, 1, 1)
    elif kind == "box":
        size = _numbers(geometry, "size", 0, 0, 0)
    else:
        size = tuple(_numbers(geometry, name, 0)[0] for name in SIZES.get(kind, ()))
    colour = None
    if material is not None:
        named = colours.get(material.get("name", ""))
        colour = named and _numbers(material.find("color"), "rgba", *named)
    pose = _origin(element.find("origin"))
    return Shape(kind, size, pose, colour, geometry.get("filename", ""), slippery)


def _joint(element: ET.Element) -> Joint:
    kind: Any = element.get("type")
    limit = element.find("limit")
    if limit is None and kind in ("revolute", "prismatic"):
        raise ValueError(f"is {kind} and has no <limit>. Add one, or make it continuous or fixed.")
    lower, upper, effort, velocity = (
        numbers(None if limit is None else limit.get(name), 0, endless=True)[0]
        for name in ("lower", "upper", "effort", "velocity")
    )
    if kind == "revolute" and min(-lower, upper) > UNLIMITED:
        kind = "continuous"
    mimic = None
    if (leader := element.find("mimic")) is not None:
        factors = _numbers(leader, "multiplier", 1) + _numbers(leader, "offset", 0)
        mimic = Mimic(leader.get("joint", ""), *factors)
    return replace(
        _placeholder_joint(element),
        kind=kind,
        origin=_origin(element.find("origin")),
        axis=unit(_numbers(element.find("axis"), "xyz", 1, 0, 0)),
        limits=Joint.limits if kind == "continuous" else (lower, upper),
        effort=positive(effort),
        velocity=positive(velocity),
        damping=_numbers(element.find("dynamics"), "damping", 0)[0],
        friction=_numbers(element.find("dynamics"), "friction", 0)[0],
        mimic=mimic,
    )


def _placeholder_joint(element: ET.Element) -> Joint:
    """Return a joint that has only the element's name and links."""
    parent, child = (
        next((end.get("link", "") for end in element.iter(tag)), "") for tag in ("parent", "child")
    )
    return Joint(element.get("name", ""), "continuous", parent, child)


def _origin(element: ET.Element | None) -> Pose:
    position = _numbers(element, "xyz", 0, 0, 0)
    if element is None or "quat_xyzw" not in element.attrib:  # added in URDF 1.1
        return Pose.from_angles(position, *_numbers(element, "rpy", 0, 0, 0))
    if "rpy" in element.attrib:
        raise ValueError("an <origin> has both rpy and quat_xyzw. Keep one.")
    return Pose(position, quaternion(_numbers(element, "quat_xyzw", 0, 0, 0, 1)))


def _numbers(element: ET.Element | None, name: str, *default: float) -> tuple[float, ...]:
    return numbers(None if element is None else element.get(name), *default)


def write_urdf(model: Model, name: str) -> str:
    root = ET.Element("robot", name=name)
    for link in model.links:
        element = add(root, "link", name=link.name)
        if link.mass:
            inertial = add(element, "inertial")
            _add_origin(inertial, link.centre)
            _add(inertial, "mass", value=link.mass)
            _add(inertial, "inertia", **dict(zip(INERTIA, link.inertia, strict=True)))
        for tag, shapes in (("visual", link.visuals), ("collision", link.collisions)):
            for shape in {id(one.source or one): one.source or one for one in shapes}.values():
                _add_shape(add(element, tag), shape)
    for joint in model.joints:
        element = add(root, "joint", name=joint.name, type=joint.kind)
        add(element, "parent", link=joint.parent)
        add(element, "child", link=joint.child)
        _add_origin(element, joint.origin)
        if joint.kind != "fixed":
            _add_motion(element, joint)
        if joint.stiffness:
            spring = {"springStiffness": joint.stiffness, "springReference": joint.rest}
            add(root, "gazebo", spring, reference=joint.name)
    return xmltree.serialize(root).decode()


def _add_motion(element: ET.Element, joint: Joint) -> None:
    """Add a movable joint's axis, limits and dynamics. URDF has no way to write an infinite limit."""
    _add(element, "axis", xyz=joint.axis)
    limits = {"effort": joint.effort, "velocity": joint.velocity}
    if joint.kind != "continuous":
        limits["lower"], limits["upper"] = joint.limits
    if joint.kind != "continuous" or np.isfinite([joint.effort, joint.velocity]).any():
        _add(element, "limit", **{key: np.clip(one, -1e9, 1e9) for key, one in limits.items()})
    _add(element, "dynamics", damping=joint.damping, friction=joint.friction)
    if joint.mimic:
        _add(element, "mimic", **joint.mimic._asdict())


def _add_shape(element: ET.Element, shape: Shape) -> None:
    shape = bounding_box(shape) if shape.kind == "hull" else shape  # URDF has no such shape
    _add_origin(element, shape.pose)
    mesh = shape.kind == "mesh"
    sizes = (
        {"filename": Path(shape.file).as_uri(), "scale": shape.size} if mesh else shape_sizes(shape)
    )
    _add(add(element, "geometry"), shape.kind, **sizes)
    if shape.colour and element.tag == "visual":
        _add(add(element, "material", name=xmltree.text(shape.colour)), "color", rgba=shape.colour)


def _add_origin(element: ET.Element, pose: Pose) -> None:
    _add(element, "origin", xyz=pose.position, rpy=pose.angles)


def _add(parent: ET.Element, tag: str, **attributes: Any) -> None:
    add(parent, tag, **{name: xmltree.text(value) for name, value in attributes.items()})

"""Reading and writing URDF. Errors are raised as ValueError, and the caller adds the file name."""

import math
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

import numpy as np

from moonyard.robots.description.elements import (
    INERTIA,
    SIZES,
    SLIPPERY,
    UNLIMITED,
    each,
    numbers,
    quaternion,
    shape_sizes,
    unit,
)
from moonyard.robots.model import Joint, Link, Model, Shape
from moonyard.state import Pose
from moonyard.storage import xmltree
from moonyard.storage.xmltree import add


def read_urdf(root: ET.Element) -> Model:
    colours = {
        material.get("name", ""): _numbers(material.find("color"), "rgba", 0.7, 0.7, 0.7, 1)
        for material in root.iterfind(".//material[color]")
    }
    slippery = {
        extension.get("reference")
        for extension in root.findall("gazebo")
        for friction in extension.findall("mu1")
        if numbers(friction.get("value") or friction.text, 1)[0] < SLIPPERY
    }
    links = each(root.findall("link"), lambda one: _link(one, colours, one.get("name") in slippery))
    return Model(links, each(root.findall("joint"), _joint))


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
    lower, upper, effort = (
        numbers(None if limit is None else limit.get(name), 0, endless=True)[0]
        for name in ("lower", "upper", "effort")
    )
    if kind == "revolute" and min(-lower, upper) > UNLIMITED:
        kind = "continuous"
    parent, child = (
        next((end.get("link", "") for end in element.iter(tag)), "") for tag in ("parent", "child")
    )
    return Joint(
        element.get("name", ""),
        kind,
        parent,
        child,
        origin=_origin(element.find("origin")),
        axis=unit(_numbers(element.find("axis"), "xyz", 1, 0, 0)),
        limits=Joint.limits if kind == "continuous" else (lower, upper),
        effort=effort if effort > 0 else math.inf,  # CAD exporters write 0 for "unknown"
        damping=_numbers(element.find("dynamics"), "damping", 0)[0],
    )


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
            for shape in shapes:
                _add_shape(add(element, tag), shape)
    for joint in model.joints:
        element = add(root, "joint", name=joint.name, type=joint.kind)
        add(element, "parent", link=joint.parent)
        add(element, "child", link=joint.child)
        _add_origin(element, joint.origin)
        if joint.kind != "fixed":
            _add(element, "axis", xyz=joint.axis)
            ends = (
                {}
                if joint.kind == "continuous"
                else dict(zip(("lower", "upper"), np.clip(joint.limits, -1e9, 1e9), strict=True))
            )
            _add(element, "limit", effort=min(joint.effort, 1e9), velocity=1e9, **ends)
            _add(element, "dynamics", damping=joint.damping)
    return xmltree.serialize(root).decode()


def _add_shape(element: ET.Element, shape: Shape) -> None:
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

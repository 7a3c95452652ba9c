"""Reading an SDF model."""

import math
import xml.etree.ElementTree as ET
from typing import Any

import numpy as np

from moonyard.pose import Pose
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
    unit,
)
from moonyard.robots.description.files import FileResolver
from moonyard.robots.description.report import Report
from moonyard.robots.description.sdf_includes import MODEL, is_true, robot_model
from moonyard.robots.model import IDENTITY, Joint, Link, Mimic, Model, Shape

MAX_CHAIN = 300
"""The maximum length of a chain of frames that are each placed relative to the next."""


def read_sdf(root: ET.Element, resolver: FileResolver, report: Report) -> Description:
    """Read an SDF model, moving each link's frame to that of its joint, as URDF requires."""
    model = robot_model(root, resolver, report)
    note_ignored(model, report)
    frames = _Frames(model, root.get("version", ""))
    joints = [joint for joint in model.findall("joint") if not frames.is_anchor(joint)]
    homes = dict(each(joints, lambda j: (frames.link(_end(j, "child")), frames.of(j)), report))
    sensors = []

    def read_link(link: ET.Element) -> Link:
        # The base link keeps the model frame's axes, in which x points forward.
        name = link.get("name", "")
        home = homes.setdefault(name, Pose(frames.of(link).position))
        for sensor in link.findall("sensor"):
            sensors.append(DescribedSensor(name, home.inverse() @ frames.of(sensor, name), sensor))
        return _link(link, frames, home)

    def placeholder(joint: ET.Element) -> Joint:
        ends = (frames.link(_end(joint, end)) for end in ("parent", "child"))
        return Joint(joint.get("name", ""), "continuous", next(ends), next(ends))

    links = each(model.findall("link"), read_link, report, placeholder_link)
    read = each(joints, lambda joint: _joint(joint, frames, homes), report, placeholder)
    return Description(Model(links, read), tuple(sensors))


class _Frames:
    """Resolves SDF poses, which may be relative to any link, joint or frame."""

    def __init__(self, model: ET.Element, version: str) -> None:
        # Links come last and so take precedence: before SDF 1.7, a joint could share a link's name.
        kinds = ("frame", "joint", "link")
        self._named = {part.get("name"): part for kind in kinds for part in model.findall(kind)}
        self._poses = {MODEL: IDENTITY}
        links = (link.get("name", "") for link in model.findall("link"))
        self._canonical = model.get("canonical_link") or next(links, "")
        self.usual_axes = MODEL if version in ("1.0", "1.2", "1.3", "1.4") else None
        """The default frame of a joint's axis, or None if that is the joint's own frame."""

    def named(self, name: str, depth: int = 0) -> Pose:
        name = name.removesuffix(f"::{MODEL}")
        if name not in self._poses:
            if name not in self._named:
                raise ValueError(f"there is no frame '{name}'. Check the name.")
            if depth > MAX_CHAIN:
                reason = f"is placed relative to itself, or through over {MAX_CHAIN} frames"
                raise ValueError(f"frame '{name}' {reason}. Place it relative to a link.")
            self._poses[name] = self.of(self._named[name], depth=depth + 1)
        return self._poses[name]

    def of(self, element: ET.Element, default: str = MODEL, depth: int = 0) -> Pose:
        """Return an element's pose in the model's frame."""
        parent = _carrier(element) or default
        pose = element.find("pose")
        if pose is None:
            return self.named(parent, depth)
        if pose.get("rotation_format") == "quat_xyzw":
            values = numbers(pose.text, 0, 0, 0, 0, 0, 0, 1)
            own = Pose(values[:3], quaternion(values[3:]))
        else:
            values = numbers(pose.text, 0, 0, 0, 0, 0, 0)
            scale = math.pi / 180 if is_true(pose.get("degrees")) else 1
            own = Pose.from_angles(values[:3], *(scale * angle for angle in values[3:]))
        # Before SDF 1.7, relative_to was called frame.
        return self.named(pose.get("relative_to") or pose.get("frame") or parent, depth) @ own

    def link(self, name: str) -> str:
        """Return the link that a frame is attached to, since a joint may connect any frames."""
        for _ in range(MAX_CHAIN):
            part = self._named.get(name := self._canonical if name == MODEL else name)
            if part is None or part.tag == "link":
                break
            name = _carrier(part) or MODEL
        return name

    def is_anchor(self, joint: ET.Element) -> bool:
        """Return whether a joint only attaches the base to the world."""
        is_outer = _end(joint, "parent") == "world" and "world" not in self._named
        return is_outer and joint.get("type") == "fixed"


def _end(joint: ET.Element, end: str) -> str:
    return joint.findtext(end, "").strip()


def _carrier(element: ET.Element) -> str | None:
    """Return the name of what a joint or a frame is attached to, if anything."""
    return _end(element, "child") or element.get("attached_to")


def _link(element: ET.Element, frames: _Frames, home: Pose) -> Link:
    name = element.get("name", "")

    def placed(part: ET.Element) -> Pose:
        return home.inverse() @ frames.of(part, name)

    inertial = next(iter(element.findall("inertial")), ET.Element("inertial"))
    if is_true(inertial.get("auto")):
        raise ValueError(
            "has an automatic inertia. Write it out: gz sdf -p --expand-auto-inertials"
        )
    return Link(
        name,
        mass=numbers(inertial.findtext("mass"), 1)[0],
        centre=placed(inertial),
        inertia=tuple(
            numbers(inertial.findtext(f"inertia/{key}"), key[1] == key[2])[0] for key in INERTIA
        ),
        collisions=tuple(_shape(part, placed(part)) for part in element.findall("collision")),
        visuals=tuple(_shape(part, placed(part)) for part in element.findall("visual")),
    )


def _shape(element: ET.Element, pose: Pose) -> Shape:
    geometry = element.find("geometry/*")
    if geometry is None:
        raise ValueError(f"'{element.get('name')}' has no geometry. Add one.")
    kind: Any = geometry.tag if geometry.find("submesh") is None else "submesh"
    if kind in ("mesh", "box"):
        size = numbers(geometry.findtext("scale" if kind == "mesh" else "size"), 1, 1, 1)
    elif kind == "ellipsoid":
        size = numbers(geometry.findtext("radii"), 1, 1, 1)
    else:
        size = tuple(numbers(geometry.findtext(name), 1)[0] for name in SIZES.get(kind, ()))
    diffuse = element.findtext("material/diffuse", "").split()
    colour = numbers(" ".join([*diffuse, "1"][:4]), 0, 0, 0, 1) if diffuse else None
    slippery = numbers(element.findtext("surface/friction/ode/mu"), 1)[0] < SLIPPERY
    return Shape(kind, size, pose, colour, geometry.findtext("uri", "").strip(), slippery)


def _joint(element: ET.Element, frames: _Frames, homes: dict[str, Pose]) -> Joint:
    def number(path: str, default: float) -> float:
        return numbers(element.findtext(f"axis/{path}"), default, endless="limit" in path)[0]

    parent, child = (frames.link(_end(element, end)) for end in ("parent", "child"))
    home = homes.get(child, IDENTITY)
    axis, xyz = np.array(numbers(element.findtext("axis/xyz"), 0, 0, 1)), element.find("axis/xyz")
    frame = None if xyz is None else xyz.get("expressed_in", frames.usual_axes)
    if is_true(element.findtext("axis/use_parent_model_frame")):
        frame = MODEL
    if frame:
        axis = (home.inverse() @ frames.named(frame)).rotation @ axis
    limits = number("limit/lower", -math.inf), number("limit/upper", math.inf)
    kind: Any = element.get("type")
    if kind == "continuous" or (kind == "revolute" and min(map(abs, limits)) > UNLIMITED):
        kind, limits = "continuous", Joint.limits
    mimic = None
    if (leader := element.find("axis/mimic")) is not None:
        multiplier = number("mimic/multiplier", 1)
        offset = number("mimic/offset", 0) - multiplier * number("mimic/reference", 0)
        mimic = Mimic(leader.get("joint", ""), multiplier, offset)
    return Joint(
        element.get("name", ""),
        kind,
        parent,
        child,
        origin=homes.get(parent, IDENTITY).inverse() @ home,
        axis=unit(axis),
        limits=limits,
        effort=positive(number("limit/effort", -1)),
        damping=number("dynamics/damping", 0),
        velocity=positive(number("limit/velocity", -1)),
        friction=number("dynamics/friction", 0),
        stiffness=number("dynamics/spring_stiffness", 0),
        rest=number("dynamics/spring_reference", 0),
        mimic=mimic,
    )

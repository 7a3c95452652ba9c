"""Parsing shared by the URDF and SDF readers. Errors are raised as ValueError."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from moonyard.robots.description.report import Report
from moonyard.robots.model import Link, Shape

INERTIA = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
SIZES = {"box": ("size",), "sphere": ("radius",), "cylinder": ("radius", "length")}
SIZES |= {"capsule": SIZES["cylinder"], "cone": SIZES["cylinder"]}
UNUSED = {
    **dict.fromkeys(
        ("mu", "mu1", "mu2", "fdir1", "slip1", "slip2", "kp", "kd", "restitution_coefficient"),
        "the scenario's physics.friction and rigid contacts replace these surface settings",
    ),
    **dict.fromkeys(
        ("self_collide", "selfCollide"),
        "links collide with each other only with `legs`, in spite of",
    ),
    **dict.fromkeys(
        (
            *("gravity", "turnGravityOff", "static", "kinematic", "velocity_decay"),
            *("dampingFactor", "safety_controller", "collide_bitmask", "battery"),
        ),
        "these settings are ignored",
    ),
}
"""Elements that affect the physics in Gazebo but not here, each with the text of its warning."""
UNLIMITED = 1e6
"""A joint whose limits exceed this many radians is treated as unlimited."""
SLIPPERY = 0.1
"""A collider with a friction coefficient below this is treated as a caster."""

Part = TypeVar("Part")


def each(
    elements: Iterable[ET.Element],
    read: Callable[[ET.Element], Part],
    report: Report,
    instead: Callable[[ET.Element], Part] | None = None,
) -> tuple[Part, ...]:
    """Apply `read` to each element, and record any error under the element's name.

    `instead` then makes a placeholder for that element, so that the rest can still be checked.
    """
    parts = []
    for element in elements:
        try:
            parts.append(read(element))
        except ValueError as error:
            name = element.get("name") or element.get("reference", "")
            report.fault(f"{element.tag} '{name}': {error}")
            if instead:
                parts.append(instead(element))
    return tuple(parts)


def placeholder_link(element: ET.Element) -> Link:
    return Link(element.get("name", ""), 1.0, inertia=(1, 0, 0, 1, 0, 1))


def positive(limit: float) -> float:
    """Return an effort or velocity limit. CAD exporters write 0 for none, and SDF writes -1."""
    return limit if limit > 0 else math.inf


def note_ignored(root: ET.Element, report: Report) -> None:
    """Record the Gazebo settings in a URDF or SDF description that have no effect here."""
    plugins = (one.get("filename") or one.get("name") for one in root.iter("plugin"))
    report.change("Gazebo plugins are not run", filter(None, plugins))
    used = {one.tag for one in root.iter() if one.tag in UNUSED and _is_set(one)}
    for reason in dict.fromkeys(UNUSED.values()):
        report.change(reason, (f"<{tag}>" for tag in sorted(used) if UNUSED[tag] == reason))


def _is_set(element: ET.Element) -> bool:
    """Return whether an element has any effect in Gazebo, other than to mark a caster."""
    text = (element.get("value") or element.text or "").strip().lower()
    if element.tag == "gravity":
        return text in ("0", "false")
    if element.tag.startswith("mu") and text.replace(".", "", 1).isdigit():
        return float(text) >= SLIPPERY
    return text not in ("0", "false", "0.0")


def numbers(text: str | None, *default: float, endless: bool = False) -> tuple[float, ...]:
    """Parse as many numbers as there are defaults, or return the defaults for blank text.

    `endless` allows infinite values, which a joint limit may have.
    """
    try:
        values = tuple(map(float, text.split() if text and text.strip() else default))
    except ValueError:
        values = ()
    wrong = (math.isnan(value) or (abs(value) > 1e30 and not endless) for value in values)
    if len(values) != len(default) or any(wrong):
        count = "a finite number" if len(default) == 1 else f"{len(default)} finite numbers"
        raise ValueError(f"{text!r:.100} should be {count}, with decimal points.")
    return values


def quaternion(values: tuple[float, ...]) -> tuple[float, ...]:
    """Return the normalized xyzw quaternion, or the identity if all the values are 0."""
    return unit(values if np.linalg.norm(values) else (0, 0, 0, 1))


def unit(axis: tuple[float, ...] | np.ndarray) -> tuple[float, ...]:
    return tuple((np.array(axis) / (np.linalg.norm(axis) or 1)).tolist())


def shape_sizes(shape: Shape) -> dict[str, Any]:
    """Return a primitive shape's dimensions, keyed by their XML names."""
    sizes = [shape.size] if shape.kind == "box" else shape.size
    return dict(zip(SIZES[shape.kind], sizes, strict=True))

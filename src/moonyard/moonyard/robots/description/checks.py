"""Checks that reject a model which no engine can simulate."""

from collections import Counter
from dataclasses import replace

import numpy as np

from moonyard.errors import suggest
from moonyard.robots.description.report import Report
from moonyard.robots.model import Joint, Model, Shape

KINDS = ("fixed", "continuous", "revolute", "prismatic", "ball")
ROOT_KINDS = ("floating", "planar")
"""The kinds of joint that may only attach the base to a frame outside the robot."""
MAX_LINKS = 300
MAX_SHAPES = 3000


def checked_tree(model: Model, report: Report) -> Model:
    """Return the model with its base link first, after checking its joints and its shapes.

    Raises:
        MoonyardError: If the links do not form one tree. It names every problem found so far.
    """
    names, before = [link.name for link in model.links], len(report.problems)
    if not 0 < len(names) <= MAX_LINKS:
        report.fault(f"has {len(names)} links; a robot has 1 to {MAX_LINKS}.")
    if (shapes := sum(len(link.collisions + link.visuals) for link in model.links)) > MAX_SHAPES:
        report.fault(f"has {shapes:,} colliders and visuals; the limit is {MAX_SHAPES:,}.")
    if len(report.problems) > before:
        report.raise_problems()
    _check_names(model, report)
    children = {joint.child for joint in model.joints}
    model = replace(model, links=tuple(sorted(model.links, key=lambda link: link.name in children)))
    if len(report.problems) == before and (
        len(names) - len(children) != 1 or len(model.link_poses()) != len(names)
    ):
        roots = ", ".join(name for name in names if name not in children) or "none"
        report.fault(
            f"its links do not form one tree (without a parent: {roots:.200}). "
            "Give every link except the base a parent joint."
        )
    is_tree = len(report.problems) == before
    for joint in model.joints:
        if fault := _joint_fault(joint, model):
            report.fault(f"joint '{joint.name}' {fault}")
    for link in model.links:
        for shape in filter(is_unusable, link.collisions):
            size = f" of size {shape.size}" if shape.size else ""
            report.fault(
                f"link '{link.name}' collides as a {shape.kind}{size}. "
                "Use a box, sphere, cylinder, capsule or mesh of a finite size above 0."
            )
    if not is_tree:
        report.raise_problems()
    return model


def _check_names(model: Model, report: Report) -> None:
    names = [link.name for link in model.links]
    for tag, parts in (("link", model.links), ("joint", model.joints)):
        if not all(part.name for part in parts):
            report.fault(f"a <{tag}> has no name. Give it one.")
    for what, values in (
        ("links are named", names),
        ("joints are named", [joint.name for joint in model.joints]),
        ("joints close a loop at", [joint.child for joint in model.joints]),
    ):
        for value, count in Counter(values).items():
            if count > 1:
                report.fault(f"{count} {what} '{value}'. Keep one.")
    for joint in model.joints:
        if not (joint.parent and joint.child):
            report.fault(f"joint '{joint.name}' lacks a parent or a child link. Name both.")
        for end in {joint.parent, joint.child} - {"", *names}:
            report.fault(f"joint '{joint.name}' names no link '{end}'. {suggest(end, names)}")


def _joint_fault(joint: Joint, model: Model) -> str | None:
    """Return what is wrong with a joint, as the rest of a sentence that starts with its name."""
    if joint.kind in ROOT_KINDS:
        return None
    if joint.kind not in KINDS:
        fault = f"is {joint.kind}" if joint.kind else "has no type"
        return f"{fault}. {suggest(joint.kind, KINDS)}"
    if joint.kind != "fixed" and not any(joint.axis):
        return "has an axis of 0 0 0. Give it a direction."
    if joint.kind in ("revolute", "prismatic") and joint.limits[0] > joint.limits[1]:
        return "has a reversed range. Swap lower and upper."
    for name in ("damping", "friction", "stiffness"):
        if getattr(joint, name) < 0:
            return f"has a {name} below 0. Correct it."
    known = [one.name for one in model.joints]
    if joint.mimic and joint.kind != "fixed" and joint.mimic.joint not in known:
        return f"mimics no joint '{joint.mimic.joint}'. {suggest(joint.mimic.joint, known)}"
    return None


def is_unusable(shape: Shape) -> bool:
    if shape.kind == "hull":
        return False
    sizes = np.abs(shape.size) if shape.kind == "mesh" else np.array(shape.size)
    return not (len(sizes) and (sizes > 0).all() and np.isfinite(sizes).all())

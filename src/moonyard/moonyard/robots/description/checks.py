"""Checks that reject a model which no engine can simulate.

Errors are raised as ValueError, and the caller adds the file name.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from moonyard.errors import suggest
from moonyard.robots.model import Link, Model, Shape

KINDS = ("fixed", "continuous", "revolute", "prismatic", "ball")
MAX_LINKS = 300
MAX_SHAPES = 3000


def checked(model: Model) -> Model:
    """Validate the model's tree, masses and sizes, and return it with its base link first."""
    names = [link.name for link in model.links]
    if not 0 < len(names) <= MAX_LINKS:
        raise ValueError(f"has {len(names)} links; a robot has 1 to {MAX_LINKS}.")
    if (shapes := sum(len(link.collisions + link.visuals) for link in model.links)) > MAX_SHAPES:
        raise ValueError(f"has {shapes:,} colliders and visuals; the limit is {MAX_SHAPES:,}.")
    for tag, parts in (("link", model.links), ("joint", model.joints)):
        if not all(part.name for part in parts):
            raise ValueError(f"a <{tag}> has no name. Give it one.")
    for what, values in (
        ("links are named", names),
        ("joints are named", [joint.name for joint in model.joints]),
        ("joints close a loop at", [joint.child for joint in model.joints]),
    ):
        for value, count in Counter(values).items():
            if count > 1:
                raise ValueError(f"{count} {what} '{value}'. Keep one.")
    for joint in model.joints:
        if joint.kind not in KINDS:
            fault = f"is {joint.kind}" if joint.kind else "has no type"
            raise ValueError(f"joint '{joint.name}' {fault}. {suggest(joint.kind, KINDS)}")
        if not (joint.parent and joint.child):
            raise ValueError(f"joint '{joint.name}' lacks a parent or a child link. Name both.")
        if joint.kind != "fixed" and not any(joint.axis):
            raise ValueError(f"joint '{joint.name}' has an axis of 0 0 0. Give it a direction.")
        if joint.kind in ("revolute", "prismatic") and joint.limits[0] > joint.limits[1]:
            raise ValueError(f"joint '{joint.name}' has a reversed range. Swap lower and upper.")
        if joint.damping < 0:
            raise ValueError(f"joint '{joint.name}' has a damping below 0. Correct it.")
        for end in {joint.parent, joint.child} - set(names):
            raise ValueError(f"joint '{joint.name}' names no link '{end}'. {suggest(end, names)}")
    children = {joint.child for joint in model.joints}
    model = replace(model, links=tuple(sorted(model.links, key=lambda link: link.name in children)))
    if len(names) - len(children) != 1 or len(model.link_poses()) != len(names):
        roots = ", ".join(name for name in names if name not in children) or "none"
        raise ValueError(
            f"its links do not form one tree (without a parent: {roots:.200}). "
            "Give every link except the base a parent joint."
        )
    if model.mass <= 0:
        raise ValueError("has no mass. Give its links an <inertial>.")
    for link in model.links:
        _check_link(link)
    return model


def _check_link(link: Link) -> None:
    least, middle, most = np.linalg.eigvalsh(link.tensor)
    if link.mass < 0 or least < 0 or most > (least + middle) * (1 + 1e-9):
        raise ValueError(
            f"link '{link.name}' has a mass or inertia that no body can have. Correct it."
        )
    for shape in filter(is_unusable, link.collisions):
        size = f" of size {shape.size}" if shape.size else ""
        raise ValueError(
            f"link '{link.name}' collides as a {shape.kind}{size}. "
            "Use a box, sphere, cylinder or mesh of a finite size above 0."
        )


def is_unusable(shape: Shape) -> bool:
    sizes = np.abs(shape.size) if shape.kind == "mesh" else np.array(shape.size)
    return not (len(sizes) and (sizes > 0).all() and np.isfinite(sizes).all())


def check_clearance(model: Model, floor: float) -> None:
    """Reject a collider, other than a wheel or a caster, that reaches the ground at `floor`."""
    poses, spinning = model.link_poses(), {j.child for j in model.joints if j.kind == "continuous"}
    for link in (link for link in model.links if link.name not in spinning):
        for shape in link.collisions:
            if (
                not shape.slippery
                and poses[link.name].transform(shape.outline())[:, 2].min() < floor + 0.002
            ):
                raise ValueError(
                    f"the {shape.kind} of '{link.name}' reaches the ground and would drag. If it "
                    "is a caster, list it under `casters`. If it is a mesh's bounding box, give "
                    "the link simpler colliders."
                )

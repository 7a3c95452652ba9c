"""Steps that turn the model in a description into one that an engine can simulate."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from moonyard.pose import Pose
from moonyard.robots.description.checks import KINDS, ROOT_KINDS, is_unusable
from moonyard.robots.description.colliders import simple_shapes
from moonyard.robots.description.files import FileResolver
from moonyard.robots.description.report import Report
from moonyard.robots.meshes import check_mesh
from moonyard.robots.model import Joint, Link, Mimic, Model, Shape

OUTER_FRAMES = {"world", "map", "odom"}
BASES = {"base_link", "base_footprint"}


def without_outer_frames(model: Model, report: Report) -> Model:
    """Remove root links that only stand for the world, and reject links named like such frames."""
    while not model.links[0].mass:
        root = model.links[0].name
        below = [joint for joint in model.joints if joint.parent == root]
        if len(below) != 1 or not (root in OUTER_FRAMES or below[0].kind in ROOT_KINDS):
            break
        (joint,) = below
        if joint.kind not in ("fixed", "floating"):
            report.change(f"the {joint.kind} joint '{joint.name}' from '{root}' is left out")
        links = sorted(model.links[1:], key=lambda link: link.name != joint.child)
        model = Model(tuple(links), tuple(one for one in model.joints if one is not joint))
    for name in OUTER_FRAMES & {link.name for link in model.links}:
        report.fault(f"a link is called '{name}', like a frame outside the robot. Rename it.")
    for joint in (joint for joint in model.joints if joint.kind in ROOT_KINDS):
        report.fault(
            f"joint '{joint.name}' is {joint.kind}, which only the joint from the world to the base "
            f"may be. Choose from: {', '.join(KINDS)}."
        )
    return model


def with_files(model: Model, resolver: FileResolver, report: Report) -> Model:
    """Resolve every mesh. A link whose visual is missing is drawn as its colliders."""
    shapes = (shape for link in model.links for shape in (*link.collisions, *link.visuals))
    paths = {shape.file: resolver.resolve(shape.file) for shape in shapes if shape.kind == "mesh"}
    moved = {uri: resolver.relocate(uri) for uri, path in paths.items() if not path}
    report.change(
        "these meshes are not at their absolute paths, and were found elsewhere",
        (f"{uri} at {path}" for uri, path in moved.items() if path),
    )
    paths |= moved

    def found(shapes: tuple[Shape, ...]) -> tuple[Shape, ...]:
        kept = (one for one in shapes if not is_unusable(one) and paths.get(one.file, True))
        located = (replace(shape, file=str(paths.get(shape.file, ""))) for shape in kept)
        return tuple(part for shape in located for part in simple_shapes(shape))

    links = []
    for link in model.links:
        for uri in (one.file for one in link.collisions if not paths.get(one.file, True)):
            report.fault(
                f"link '{link.name}' would fall through the ground, since its collision mesh is "
                f"missing: {resolver.explain_missing(uri)}"
            )
        collisions, visuals = found(link.collisions), found(link.visuals)
        visuals = collisions if link.visuals and not visuals else visuals
        links.append(replace(link, collisions=collisions, visuals=visuals))
    for link in (link for link in model.links if any(map(is_unusable, link.visuals))):
        report.change(f"a visual of '{link.name}' has no size or an unknown shape, and is left out")
    missing = (uri for uri, path in paths.items() if not path)
    report.change("visual meshes are missing, so colliders are drawn", missing)
    model = replace(model, links=tuple(links))
    for path in sorted(model.files):
        with report.collecting():
            check_mesh(path)
    return model


def with_direct_mimics(model: Model, report: Report) -> Model:
    """Make each mimic joint follow one that mimics no other, within the limits of both."""
    joints = {joint.name: joint for joint in model.joints}
    for joint in [joint for joint in model.joints if joint.mimic]:
        mimic, seen = Mimic(joint.name), set()
        while (leader := joints[mimic.joint]).mimic and leader.kind != "fixed":
            if leader.name in seen:
                report.fault(
                    f"joint '{joint.name}' mimics itself, through a loop. Remove a <mimic>."
                )
                return model
            seen.add(leader.name)
            name, multiplier, offset = leader.mimic
            mimic = Mimic(
                name, mimic.multiplier * multiplier, mimic.multiplier * offset + mimic.offset
            )
        joints[joint.name] = replace(joint, mimic=mimic if seen else None)
        if seen and mimic.multiplier and not joint.is_seized:
            low, high = sorted((end - mimic.offset) / mimic.multiplier for end in joint.limits)
            limits = max(leader.limits[0], low), min(leader.limits[1], high)
            velocity = min(leader.velocity, joint.velocity / abs(mimic.multiplier))
            limits = limits if limits[0] < limits[1] else leader.limits
            joints[leader.name] = replace(leader, limits=limits, velocity=velocity)
        if seen and joint.is_seized:  # exporters write equal limits for a joint that only follows
            joints[joint.name] = replace(joints[joint.name], limits=Joint.limits)
    return model.with_joints(joints.values())


def with_fixed_joints(model: Model, locked: Mapping[str, float], report: Report) -> Model:
    """Fix the `locked` joints at the given positions, with their followers, and fix ball joints.

    A joint with equal limits is fixed too, because Gazebo would hold it but MuJoCo would let it
    spin. The link of a ball joint becomes a caster.
    """
    balls = [joint for joint in model.joints if joint.kind == "ball"]
    seized = {joint.name: joint.limits[0] for joint in model.joints if joint.is_seized}
    report.change("ball joints are fixed, and their links slide", (one.name for one in balls))
    report.change("joints with equal limits are fixed there", seized)
    held = {joint.name: 0.0 for joint in model.joints if joint.kind in ("fixed", "ball")}
    held |= {**locked, **seized}
    for joint in model.joints:
        if joint.mimic and joint.mimic.joint in held:
            position = joint.mimic.multiplier * held[joint.mimic.joint] + joint.mimic.offset
            held.setdefault(joint.name, position)
    fixed = (
        replace(joint, kind="fixed", origin=joint.pose(held[joint.name]), mimic=None)
        for joint in model.joints
        if joint.name in held
    )
    return with_casters(model.with_joints(fixed), [joint.child for joint in balls])


def with_casters(model: Model, casters: Collection[str]) -> Model:
    """Make the colliders of the named links frictionless."""
    return model.with_links(
        replace(link, collisions=tuple(replace(shape, slippery=True) for shape in link.collisions))
        for link in model.links
        if link.name in casters
    )


def with_base_axes(model: Model, forward: np.ndarray, up: np.ndarray) -> Model:
    """Add a base link whose x and z are along the given axes of the present one."""
    if forward[0] == up[2] == 1:
        return model
    name = "base_frame" if "base_link" in (link.name for link in model.links) else "base_link"
    return _with_root(model, name, Pose.from_rotation([forward, np.cross(up, forward), up]))


def with_base_frame(model: Model, pivot: np.ndarray) -> Model:
    """Add a `base_link` at the pivot, unless the model has a `base_link` or `base_footprint`."""
    if BASES & {link.name for link in model.links}:
        return model
    return _with_root(model, "base_link", Pose(-pivot))


def _with_root(model: Model, name: str, origin: Pose) -> Model:
    joint = Joint(f"{name}_joint", "fixed", name, model.links[0].name, origin)
    return Model((Link(name), *model.links), (joint, *model.joints))

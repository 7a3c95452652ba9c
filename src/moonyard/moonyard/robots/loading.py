"""Loading a robot by its name or from a YAML file."""

import os
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from moonyard.errors import MoonyardError, suggest
from moonyard.pose import Pose
from moonyard.robots.description import preprocess
from moonyard.robots.description.checks import checked_tree
from moonyard.robots.description.colliders import with_convex_colliders
from moonyard.robots.description.description import Description
from moonyard.robots.description.files import FileResolver
from moonyard.robots.description.inertia import with_masses
from moonyard.robots.description.reading import load_description
from moonyard.robots.description.report import Report
from moonyard.robots.model import Model
from moonyard.robots.parts import Bucket, Gripper, Joints, Locomotion, Part
from moonyard.robots.robot import Robot
from moonyard.robots.robot_file import (
    BUILT_IN,
    PartSettings,
    read_robot_file,
    robots,
    validate_keys,
)
from moonyard.robots.settings import RobotSettings

DESCRIPTIONS = (".urdf", ".xacro", ".sdf", ".world", ".xml", ".mjcf")


def load_robot(source: str | os.PathLike[str]) -> Robot:
    """Load a built-in robot by its name, or a robot from a YAML file.

    One warning is issued for each change that had to be made to the model.

    Raises:
        MoonyardError: If the robot file or its model is missing or invalid. The message names all
            the problems that can be found at once.
    """
    name = str(source)
    path = BUILT_IN / name / "robot.yaml" if name in robots() else _absolute(name)
    if not os.path.isfile(path):
        raise MoonyardError(
            f"robot: '{name}' is neither built in nor a file. {suggest(name, robots())}"
        )
    if path.suffix.lower() in DESCRIPTIONS:
        raise MoonyardError(
            f"robot: give a YAML file that names {name} and how it moves. "
            "`moonyard robot init` writes one."
        )
    report = Report(read_robot_file(path))
    settings, parts = validate_keys(report)
    description = load_description(_resolver(path, settings, report), settings.xacro, report)
    _check_names(settings, parts, description.model, report)
    report.raise_problems()
    _note_unused_sensors(settings, description, report)
    model = _prepared(settings, parts, description.model, report)
    robot = _assembled(name if name in robots() else str(path), settings, parts, model, report)
    for change in robot.changes:
        warnings.warn(f"{report.description.name}: {change}", stacklevel=2)
    return robot


def load_mobile_robot(source: str | os.PathLike[str]) -> Robot:
    """Load a robot as `load_robot` does, and raise MoonyardError unless it has wheels or legs."""
    robot = load_robot(source)
    robot.part(Locomotion)  # type: ignore[type-abstract]
    return robot


def _absolute(name: str) -> Path:
    path = os.path.expanduser(name)
    return Path(os.path.realpath(path) if os.path.isfile(path) else path)


def _resolver(path: Path, settings: RobotSettings, report: Report) -> FileResolver:
    """Return the resolver for the description that the robot file at `path` names."""
    packages = {
        key: path.parent / os.path.expanduser(value) for key, value in settings.packages.items()
    }
    resolver = FileResolver(path, packages)
    description = resolver.resolve(settings.model)
    if description is None:
        report.refuse("model", f"was not found: {resolver.explain_missing(settings.model)}")
        report.raise_problems()
    assert description
    return replace(resolver, description=description)


def _check_names(
    settings: RobotSettings, parts: PartSettings, model: Model, report: Report
) -> None:
    """Record a problem for each link or joint in the robot file that cannot be used as it says."""
    links, joints = [link.name for link in model.links], {one.name: one for one in model.joints}
    report.require("locked", settings.locked, list(joints))
    report.require("decompose", settings.decompose, links)
    for name, sensor in settings.sensors.mounted().items():
        report.require(f"sensors.{name}.link", filter(None, [sensor.link]), links)
    owners: dict[str, str] = {}
    for kind, own in parts.items():
        kind.check_names(own, model, report)
        for key, names in kind.joints_by_key(own).items():
            report.require(key, names, list(joints))
            for joint in (joints[name] for name in names if name in joints):
                name = joint.name
                if name in settings.locked:
                    report.refuse("locked", f"'{name}' is also in {key}. Keep one.")
                if joint.kind in ("fixed", "ball"):
                    report.refuse(key, f"'{name}' is a {joint.kind} joint, which cannot be driven.")
                elif joint.is_seized and not joint.mimic:
                    reason = f"'{name}' has equal limits, and cannot move. Widen them in the model."
                    report.refuse(key, reason)
                if owners.setdefault(name, key) != key and kind is not Joints:
                    report.refuse(key, f"'{name}' is also in {owners[name]}. Keep one.")


def _note_unused_sensors(settings: RobotSettings, description: Description, report: Report) -> None:
    base = description.model.links[0].name
    used = {sensor.link or base for sensor in settings.sensors.mounted().values()}
    report.change(
        "these sensors of the description are left out, since only those under `sensors` count",
        (one.element.get("name", "") for one in description.sensors if one.link not in used),
    )


def _prepared(settings: RobotSettings, parts: PartSettings, model: Model, report: Report) -> Model:
    """Return the model as it will be simulated."""
    direct = parts[Joints].joints if Joints in parts else {}
    model = Joints.with_limits(parts[Joints], model) if direct else model
    listed = {
        name
        for kind, own in parts.items()
        for key, names in kind.joints_by_key(own).items()
        for name in names
        if kind is not Gripper and key != "rockers.joints"
    }
    freed = [replace(j, mimic=None) for j in model.joints if j.mimic and j.name in listed]
    report.change("these joints are driven, so their mimic is ignored", (j.name for j in freed))
    model = preprocess.with_direct_mimics(model.with_joints(freed), report)
    report.raise_problems()
    homes = {name: own.home for name, own in direct.items() if own.home is not None}
    locked = {name: homes.get(name, 0.0) for name in settings.locked}
    model = preprocess.with_fixed_joints(model, locked, report)
    model = preprocess.with_base_axes(model, *settings.base.vectors())
    for kind, own in parts.items():
        with report.collecting():
            model = kind.prepare(own, model, report)
    model = with_convex_colliders(model, settings.decompose, report)
    report.raise_problems()
    if not any(link.collisions for link in model.links):
        report.fault("has no collider, and would pass through everything. Add one.")
    model = checked_tree(settings.sensors.mount(with_masses(model, report)), report)
    report.raise_problems()
    return model


def _assembled(
    source: str, settings: RobotSettings, parts: PartSettings, model: Model, report: Report
) -> Robot:
    fitted: list[Part] = []
    for kind, own in parts.items():
        with report.collecting():
            fitted.append(kind.fit(own, model, report))
    report.raise_problems()
    robot = Robot(source, settings, model, tuple(fitted))
    direct = robot.part(Joints).motors if robot.has("joints") else {}
    for part in (part for part in robot.parts if part.controls and part not in robot.spans):
        if others := [name for name in part.motors if name not in direct]:
            report.refuse(
                "joints",
                f"commands only some joints of the {part.name}. Give `control` to none of them, or "
                f"also to {', '.join(others)}.",
            )
    if not robot.controls:
        report.refuse("joints", "commands nothing. Give a joint a `control`, or add another part.")
    if robot.has("drive"):
        robot.drive.check_clearance(model, np.array(robot.home), report)
    if robot.has("bucket"):
        robot.part(Bucket).check_link(robot.body("", Pose()), report)
    report.raise_problems()
    return replace(robot, changes=tuple(report.changes))

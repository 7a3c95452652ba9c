"""The text of a new robot file."""

import math
import os
import warnings
from collections.abc import Mapping
from pathlib import Path

from moonyard.config import Document
from moonyard.robots.description import preprocess
from moonyard.robots.description.description import Description
from moonyard.robots.description.files import FileResolver
from moonyard.robots.description.inertia import with_masses
from moonyard.robots.description.reading import load_description
from moonyard.robots.description.report import Report
from moonyard.robots.detection.arm import find_arm
from moonyard.robots.detection.legs import find_legs
from moonyard.robots.detection.lines import Line, to_text
from moonyard.robots.detection.sensors import sensor_lines
from moonyard.robots.detection.wheels import find_drive
from moonyard.robots.model import Joint, Model
from moonyard.robots.settings import BaseAxes
from moonyard.state import Mode

HEADING = "# Written by `moonyard robot init`. Try it with `moonyard robot check`.\n"
NO_PARTS = """
# No wheels, legs, arm or other joints were found. Add a rotor or thrusters, such as these:
# rotor: {radius: 0.6, rpm: 2700, thrust_coefficient: 0.022, design_density: 0.017}
# propulsion:
#   fuel: 2
#   specific_impulse: 70
#   thrusters: [{position: [0, 0, 0], direction: [0, 0, 1], force: 4}]
"""
NO_SENSORS = """
# The description has no sensors that moonyard can simulate. Add some, such as these:
# sensors:
#   imu: {rate: 100}
#   points: {position: [0, 0, 0.5], rings: 16}
#   camera: {position: [0.2, 0, 0.4], pitch: 15}
"""


def draft_robot_file(
    path: Path, folder: Path, packages: Mapping[str, Path], arguments: Mapping[str, str]
) -> tuple[str, bool]:
    """Return the text of a robot file for a description, and whether it has any parts.

    Args:
        path: The description's file.
        folder: The folder that the robot file will be in, to which its paths are relative.
        packages: The folders of packages, by name.
        arguments: The arguments for xacro.

    Raises:
        MoonyardError: If the description cannot be read. The message names all its problems.
    """
    report = Report(Document(str(path)))
    description = load_description(FileResolver(path, packages), arguments, report)
    report.raise_problems()
    with report.collecting():
        model = preprocess.with_direct_mimics(description.model, report)
        report.raise_problems()
        model = with_masses(preprocess.with_fixed_joints(model, {}, report), report)
        report.raise_problems()
        parts = _part_lines(model, description)
        links = {"", *(link.name for link in model.links)}
        sensors, unknown = sensor_lines([one for one in description.sensors if one.link in links])
        unknown += [
            f"{one.element.get('name')} (there is no link {one.link})"
            for one in description.sensors
            if one.link not in links
        ]
    report.raise_problems()
    lines = [Line("version", 1), Line("model", _relative(path, folder))]
    named = {name: _relative(place, folder) for name, place in packages.items()}
    lines += [
        Line(key, dict(one)) for key, one in {"packages": named, "xacro": arguments}.items() if one
    ]
    if not any(line[0] in ("drive", "legs") for line in parts):
        _warn_of_wheels(path, model, parts)
    text = HEADING + to_text([*lines, *parts, *[Line("sensors", sensors)] * bool(sensors)])
    text += NO_PARTS * (not parts) + NO_SENSORS * (not sensors)
    left_out = " ".join(", ".join(unknown).split())
    return text + f"# These sensors were not converted: {left_out}\n" * bool(unknown), bool(parts)


def _warn_of_wheels(path: Path, model: Model, parts: list[Line]) -> None:
    """Warn if a robot without a drive has joints that might have been meant as wheels."""
    plain = [one[0] for line in parts if line[0] == "joints" for one in line[1]]
    if len(spinning := [name for name in plain if model.joint(name).kind == "continuous"]) > 1:
        warnings.warn(
            f"{path.name}: no drive was found, although these joints spin: {', '.join(spinning)}. A "
            "wheel needs a collider that is round about its joint's axis and reaches the ground. "
            "Check the colliders' origins and sizes, or write the `drive` section by hand.",
            stacklevel=1,
        )


def _relative(path: Path, folder: Path) -> str:
    """Return a path relative to a folder, unless the two are in unrelated places."""
    relative = os.path.relpath(path, folder)
    return str(path) if relative.count("..") > 3 else relative


def _part_lines(model: Model, description: Description) -> list[Line]:
    lines: list[Line] = []
    taken: set[str] = set()
    if drive := find_drive(model, description.modes):
        if drive.base != BaseAxes():
            comment = "The wheels do not roll along x. If it drives backwards, negate `forward`."
            lines.append(Line("base", drive.base.model_dump(), comment))
            model = preprocess.with_base_axes(model, *drive.base.vectors())
        if drive.locked:
            lines.append(Line("locked", drive.locked, "These would fold under the robot's weight."))
        lines, taken = lines + drive.lines, drive.joints
    elif legs := find_legs(model):
        lines, taken = legs.lines, legs.joints
    is_carried = bool(lines)
    if arm := find_arm(model, taken, is_carried):
        limits = Line("limits", arm.limits, "m/s and rad/s of the tool, and rad/s of the joints.")
        lines += (
            [Line("arm", [*arm.lines, limits])] if is_carried else [Line("arm", arm.lines), limits]
        )
        taken = taken | arm.joints
    others = [
        Line(joint.name, {"control": _mode(joint, description.modes)})
        for joint in model.movable
        if not (
            joint.name in taken
            or joint.mimic
            or (joint.stiffness and joint.name not in description.modes)
        )
    ]
    comment = "Each takes a position, velocity or effort. Remove one to let it move freely."
    return lines + [Line("joints", others, comment)] * bool(others)


def _mode(joint: Joint, modes: Mapping[str, Mode]) -> Mode:
    """Return the mode for a joint. One that is given efforts would go limp at an action of 0."""
    return (
        "velocity"
        if modes.get(joint.name) == "velocity" and math.isinf(joint.limits[1])
        else "position"
    )

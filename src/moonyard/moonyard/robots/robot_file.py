"""Reading a robot file, and validating the keys of the robot and of each of its parts."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from moonyard.config import Document, yamltext
from moonyard.config.model import key_remedy
from moonyard.errors import shown, suggest
from moonyard.robots.description.report import Report
from moonyard.robots.parts import PARTS, Arm, Gripper, Joints, Part
from moonyard.robots.settings import RobotSettings

BUILT_IN = Path(__file__).parent / "built_in"
SECTIONS = tuple(dict.fromkeys(kind.section for kind in PARTS))
CARRIERS = ("drive", "legs", "rotor", "propulsion")
"""The sections that move a robot's base, which an arm then cannot have anchored."""

PartSettings = dict[type[Part], Any]


def robots() -> list[str]:
    """Return the names of the built-in robots."""
    return sorted(path.parent.name for path in BUILT_IN.glob("*/robot.yaml"))


def read_robot_file(path: Path) -> Document:
    """Read a robot file, and merge it over the built-in robot that it `extends`, if any."""
    # Verbatim, so that a joint called 01 and an argument of 1.10 stay as they are written.
    document = Document.parse(yamltext.read(path), str(path), verbatim=True)
    tree = dict(document.tree)
    if "extends" not in tree:
        return document
    if (name := tree.pop("extends")) not in robots():
        reason = f"should be a built-in robot, not {shown(name)}. {suggest(name, robots())}"
        raise document.error("extends", reason)
    parent = read_robot_file(BUILT_IN / name / "robot.yaml")
    files = {
        "model": parent.tree["model"],
        "legs.policy": parent.tree.get("legs", {}).get("policy"),
    }
    parent = parent.overridden({k: BUILT_IN / name / file for k, file in files.items() if file})
    merged = parent.overlaid(replace(document, tree=tree))
    removed = {key for key in SECTIONS if key in tree and tree[key] is None}
    return replace(merged, tree={k: v for k, v in merged.tree.items() if k not in removed})


def validate_keys(report: Report) -> tuple[RobotSettings, PartSettings]:
    """Return the robot's own settings, and those of each of its parts that are usable.

    Raises:
        MoonyardError: If the robot's own settings are unusable. It names every problem found.
    """
    tree = report.document.tree
    settings = report.validate(RobotSettings, _among(tree, RobotSettings.model_fields))
    kinds = [kind for kind in PARTS if kind.section in tree]
    _check_known(tree, kinds, report)
    limits, validated = _share_limits(tree.get("limits"), kinds, report), {}
    for schema in dict.fromkeys(kind.Settings for kind in kinds):
        own = _among(tree, schema.model_fields)
        own |= {"limits": limits[schema]} if schema in limits else {}
        validated[schema] = report.validate(schema, own)
    parts = {kind: validated[kind.Settings] for kind in kinds if validated[kind.Settings]}
    if settings is None:
        report.raise_problems()
    assert settings
    return settings, _with_arms_home(_with_carried_arm(parts, report))


def _among(tree: Mapping[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in tree.items() if key in keys}


def _check_known(tree: Mapping[str, Any], kinds: list[type[Part]], report: Report) -> None:
    owners = {key: kind.section for kind in reversed(PARTS) for key in kind.Settings.model_fields}
    usable = {*RobotSettings.model_fields, *(key for k in kinds for key in k.Settings.model_fields)}
    unknown = [key for key in tree if key not in usable and key not in owners]
    for key in unknown:
        remedy = key_remedy(str(key), [*RobotSettings.model_fields, *owners])
        report.refuse(str(key), f"unknown key. {remedy}")
    if "drive" in tree and "legs" in tree:
        report.refuse("legs", "cannot be on a robot with `drive`. List its wheels under `joints`.")
    if not kinds and not unknown:
        report.refuse("drive", f"is missing. A robot needs at least one of: {', '.join(SECTIONS)}.")
    for key in (key for key in tree if kinds and key not in usable and key in owners):
        report.refuse(key, f"has no effect without `{owners[key]}`. Remove it.")


def _share_limits(limits: Any, kinds: list[type[Part]], report: Report) -> dict[type, Any]:
    """Give each key of the top-level `limits` to the first part that has such a limit."""
    if not isinstance(limits, Mapping):
        return {}
    shares, remaining, known = {}, dict(limits), []
    for schema in dict.fromkeys(kind.Settings for kind in kinds):
        if field := schema.model_fields.get("limits"):
            names = type(field.default).model_fields
            shares[schema] = {key: remaining.pop(key) for key in names if key in remaining}
            known += names
    for key in remaining if shares else ():
        report.refuse(f"limits.{key}", f"unknown key. {key_remedy(str(key), dict.fromkeys(known))}")
    return shares


def _with_carried_arm(parts: PartSettings, report: Report) -> PartSettings:
    """Free the base of an arm that another part carries."""
    carriers = [section for section in CARRIERS if section in report.document.tree]
    if not (carriers and Arm in parts):
        return parts
    layout = parts[Arm].arm
    if layout.anchored and "anchored" in layout.model_fields_set:
        report.refuse("arm.anchored", f"cannot be true on a robot with `{carriers[0]}`. Remove it.")
    freed = parts[Arm].model_copy(update={"arm": layout.model_copy(update={"anchored": False})})
    return parts | {Arm: freed, Gripper: freed}


def _with_arms_home(parts: PartSettings) -> PartSettings:
    """Give an arm's joints that are commanded one by one their home from `arm.home`."""
    if not (Arm in parts and Joints in parts):
        return parts
    homes = dict(zip(parts[Arm].arm.joints, parts[Arm].arm.home, strict=True))
    joints = {
        name: own.model_copy(update={"home": homes.get(name)}) if own.home is None else own
        for name, own in parts[Joints].joints.items()
    }
    return parts | {Joints: parts[Joints].model_copy(update={"joints": joints})}

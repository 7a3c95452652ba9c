"""Finding the robot in an SDF file, and flattening its included and nested models into one.

Errors are raised as ValueError, and the caller adds the file name.
"""

import os
import re
import xml.etree.ElementTree as ET
from dataclasses import replace
from pathlib import Path

from moonyard.robots.description.files import FileResolver
from moonyard.robots.description.report import Report
from moonyard.robots.description.xml_file import MAX_ELEMENTS, read_description, read_xml

MODEL = "__model__"
SCENERY = r"(?i)^https?://|\b(sun|ground.plane)$"
"""Matches the includes that most worlds have, which cannot be the robot."""
MAX_INCLUDES = 100
MAX_NESTING = 10
REFERENCES = ("relative_to", "attached_to", "expressed_in")
"""The attributes that name a frame."""


def is_true(text: str | None) -> bool:
    return (text or "").strip().lower() in ("true", "1")


def robot_model(root: ET.Element, resolver: FileResolver, report: Report) -> ET.Element:
    """Return the file's one robot, as a <model> that holds no other models."""
    flattener, world = _Flattener(), root.find("world")
    entries = _models(root if world is None else world)
    if world is None and len(entries) == 1:
        return flattener.flattened(entries[0], resolver)
    models, unread = [], []
    for entry in entries:
        try:
            models.append(flattener.flattened(entry, resolver))
        except ValueError as error:
            unread.append((entry.get("name") or entry.findtext("uri", "").strip(), error))
    movable = [model for model in models if not is_true(model.findtext("static"))]
    robots = [model for model in movable if model.find("joint") is not None] or movable
    missing = [error for name, error in unread if not re.search(SCENERY, name)]
    if missing and not any(model.find("joint") is not None for model in robots):
        raise missing[0]  # That is more likely the robot than a model without joints is.
    if len(robots) != 1:
        names = ", ".join(model.get("name", "") for model in robots) or "none"
        reasons = "".join(f" '{name}' was not read: {error}" for name, error in unread)
        raise ValueError(f"should hold one <model> that moves, and holds these: {names}.{reasons}")
    others = [model.get("name", "") for model in models if model is not robots[0]]
    report.change(
        f"only '{robots[0].get('name')}' is taken from the file, and not its other models",
        [*others, *(name for name, _ in unread)],
    )
    return robots[0]


def _models(parent: ET.Element) -> list[ET.Element]:
    return [child for child in parent if child.tag in ("model", "include")]


class _Flattener:
    def __init__(self) -> None:
        self._includes = self._elements = 0

    def flattened(self, entry: ET.Element, resolver: FileResolver, depth: int = 0) -> ET.Element:
        """Return a <model> or an <include> as a model that has the parts of its inner models."""
        if depth > MAX_NESTING:
            raise ValueError(f"nests models over {MAX_NESTING} deep, or includes itself.")
        model = entry
        if entry.tag == "include":
            model, resolver = self._included(entry, resolver)
        for inner in _models(model):
            model.remove(inner)
            model.extend(_merged(self.flattened(inner, resolver, depth + 1), inner.get("merge")))
        return model

    def _included(
        self, include: ET.Element, resolver: FileResolver
    ) -> tuple[ET.Element, FileResolver]:
        """Return the model that an <include> names, and the resolver for that model's files."""
        path = _model_file(include.findtext("uri", "").strip(), resolver)
        resolver = replace(resolver, description=path)
        try:
            model = read_description(resolver, {}).find("model")
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        if model is None:
            raise ValueError(f"includes {path}, which holds no SDF <model>. Include only SDF.")
        self._includes, self._elements = self._includes + 1, self._elements + len([*model.iter()])
        if self._includes > MAX_INCLUDES or self._elements > MAX_ELEMENTS:
            raise ValueError(f"includes over {MAX_INCLUDES} files or {MAX_ELEMENTS:,} elements.")
        if include.findtext("placement_frame") or model.get("placement_frame"):
            raise ValueError(f"places {path.name} by a placement_frame. Give the model's own pose.")
        for uri in model.iterfind(".//mesh/uri"):
            if "://" not in (name := (uri.text or "").strip()):
                uri.text = str(path.parent / name)
        model.set("name", include.findtext("name", model.get("name", "")).strip())
        for override in (one for one in include if one.tag in ("pose", "static")):
            for own in model.findall(override.tag):
                model.remove(own)
            model.append(override)
        model.extend(include.findall("plugin"))
        return model, resolver


def _model_file(uri: str, resolver: FileResolver) -> Path:
    """Return the SDF file that an include's URI names, directly or through its folder."""
    if uri.startswith(("http://", "https://")):
        raise ValueError(f"includes {uri}, and nothing is downloaded. Include a local copy.")
    folder = uri.rstrip("/")
    if config := resolver.resolve(f"{folder}/model.config"):
        names = [(one.text or "").strip() for one in read_xml(config).findall("sdf")]
        for name in filter(os.path.isfile, (config.parent / name for name in reversed(names))):
            return name
    if found := resolver.resolve(uri) or resolver.resolve(f"{folder}/model.sdf"):
        return found
    missing = uri if folder.endswith(".sdf") else f"{folder}/model.sdf"
    raise ValueError(f"an <include> was not found: {resolver.explain_missing(missing)}")


def _merged(model: ET.Element, merge: str | None) -> list[ET.Element]:
    """Return an inner model's parts as parts of its parent, and a frame that stands for the model.

    As in Gazebo, the names gain the prefix `model::`, unless the model is merged.
    """
    name = model.get("name", "")
    prefix, own = ("", f"_merged__{name}{MODEL}") if is_true(merge) else (f"{name}::", name)

    def renamed(frame: str) -> str:
        return {MODEL: own, "world": "world"}.get(frame, prefix + frame)

    parts = [part for part in model if part.tag in ("link", "joint", "frame")]
    first = model.get("canonical_link") or next((k.get("name") for k in model.iter("link")), "")
    for part in parts:
        part.set("name", prefix + part.get("name", ""))
        if part.tag == "link":
            pose = _pose(part)
            pose.set("relative_to", pose.get("relative_to") or MODEL)
        elif part.tag == "frame":
            part.set("attached_to", part.get("attached_to") or MODEL)
        for element in part.iter():
            for key in filter(element.get, REFERENCES):
                element.set(key, renamed(element.attrib[key]))
            if element.tag == "mimic":
                element.set("joint", prefix + element.get("joint", ""))
        for end in (*part.findall("parent"), *part.findall("child")):
            end.text = renamed((end.text or "").strip())
    frame, pose = ET.Element("frame", name=own, attached_to=f"{prefix}{first}"), _pose(model)
    pose.set("relative_to", pose.get("relative_to") or MODEL)
    frame.append(pose)
    return [*parts, frame, *model.findall("plugin")]


def _pose(element: ET.Element) -> ET.Element:
    """Return an element's <pose>, adding one if it has none."""
    pose = element.find("pose")
    return ET.SubElement(element, "pose") if pose is None else pose

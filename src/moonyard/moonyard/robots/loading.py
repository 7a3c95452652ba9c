"""Loading a robot by its name or from a YAML file."""

import os
import warnings
from dataclasses import replace
from pathlib import Path

from moonyard.config import Document, yamltext
from moonyard.errors import MoonyardError, shown, suggest
from moonyard.robots.arm import Arm
from moonyard.robots.description import preprocess
from moonyard.robots.description.checks import checked
from moonyard.robots.description.files import FileResolver
from moonyard.robots.description.sdf import read_sdf
from moonyard.robots.description.urdf import read_urdf
from moonyard.robots.description.xml_file import read_description
from moonyard.robots.model import Model
from moonyard.robots.robot import ModelPreprocessor, Robot
from moonyard.robots.rotorcraft import Rotorcraft
from moonyard.robots.rover import Rover
from moonyard.robots.spacecraft import Spacecraft

BUILT_IN = Path(__file__).parent / "built_in"
KINDS: tuple[type[Robot], ...] = (Rover, Arm, Rotorcraft, Spacecraft)
READERS = {"robot": read_urdf, "sdf": read_sdf}


def robots() -> list[str]:
    """Return the names of the built-in robots."""
    return sorted(path.parent.name for path in BUILT_IN.glob("*/robot.yaml"))


def load_robot(source: str | os.PathLike[str]) -> Robot:
    """Load a built-in robot by its name, or a robot from a YAML file.

    One warning is issued for each change that had to be made to the model.

    Raises:
        MoonyardError: If the robot file or its model is missing or invalid.
    """
    name = str(source)
    path = BUILT_IN / name / "robot.yaml" if name in robots() else _absolute(name)
    if not os.path.isfile(path):
        raise MoonyardError(
            f"robot: '{name}' is neither built in nor a file. {suggest(name, robots())}"
        )
    if path.suffix.lower() in (".urdf", ".xacro", ".sdf"):
        raise MoonyardError(
            f"robot: give a YAML file that names {name} and how it moves "
            "(docs/reference/robots.md)."
        )
    document = _read(path)
    kind = _kind(document)
    settings = document.validate(kind.Settings, document.tree)
    packages = {
        key: path.parent / os.path.expanduser(value) for key, value in settings.packages.items()
    }
    resolver = FileResolver(path, packages)
    description = resolver.resolve(settings.model)
    if description is None:
        raise document.error("model", f"was not found: {resolver.explain_missing(settings.model)}")
    preprocessor = ModelPreprocessor(document, settings)
    try:
        model = _read_model(replace(resolver, description=description), preprocessor)
        robot = kind.fit(name if name in robots() else str(path), model, preprocessor)
    except ValueError as error:
        raise MoonyardError(f"{description}: {error}") from None
    for note in preprocessor.notes:
        warnings.warn(f"{description.name}: {note}", stacklevel=2)
    return robot


def load_rover(source: str | os.PathLike[str]) -> Rover:
    """Load a robot as `load_robot` does, and raise MoonyardError unless it is a rover."""
    if not isinstance(robot := load_robot(source), Rover):
        raise MoonyardError(f"robot: this needs {Rover.noun}, and {source} is {robot.noun}.")
    return robot


def _absolute(name: str) -> Path:
    path = os.path.expanduser(name)
    return Path(os.path.realpath(path) if os.path.isfile(path) else path)


def _read(path: Path) -> Document:
    """Read a robot file, and merge it over the built-in robot that it `extends`, if any."""
    # Verbatim, so that a joint called 01 and an argument of 1.10 stay as they are written.
    document = Document.parse(yamltext.read(path), str(path), verbatim=True)
    tree = dict(document.tree)
    if "extends" not in tree:
        return document
    if (name := tree.pop("extends")) not in robots():
        reason = f"should be a built-in robot, not {shown(name)}. {suggest(name, robots())}"
        raise document.error("extends", reason)
    parent = _read(BUILT_IN / name / "robot.yaml")
    parent = parent.overridden({"model": BUILT_IN / name / parent.tree["model"]})
    return parent.overlaid(replace(document, tree=tree))


def _kind(document: Document) -> type[Robot]:
    """Return the robot class whose section the file contains.

    The default is Rover, so that validation reports a misspelt section as an unknown key.
    """
    kinds = [kind for kind in KINDS if kind.section in document.tree]
    if len(kinds) > 1:
        raise document.error(kinds[1].section, f"cannot go with `{kinds[0].section}`. Keep one.")
    return kinds[0] if kinds else Rover


def _read_model(resolver: FileResolver, preprocessor: ModelPreprocessor) -> Model:
    settings = preprocessor.settings
    root = read_description(resolver, settings.xacro)
    if root.tag not in READERS:
        raise ValueError(f"starts with <{root.tag}>, where URDF has <robot> and SDF has <sdf>.")
    model = preprocess.without_anchors(checked(READERS[root.tag](root)))
    preprocessor.require("locked", settings.locked, [joint.name for joint in model.joints])
    return preprocess.with_files(model, resolver, preprocessor.notes)

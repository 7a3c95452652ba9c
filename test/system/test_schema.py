import json

import pytest
import yaml
from jsonschema import Draft7Validator

from moonyard import MoonyardError
from moonyard.cli.schema import schema
from moonyard.robots import load_robot
from moonyard.world import Scenario
from moonyard_ros.stack.settings import StackSettings
from support.processes import ROOT

LOADERS = {"scenario": Scenario.load, "robot": load_robot}
WRITTEN = {kind: (ROOT / "schema" / f"{kind}.json").read_text() for kind in LOADERS}
VALIDATORS = {kind: Draft7Validator(json.loads(text)) for kind, text in WRITTEN.items()}
FOLDERS = ("worlds", "examples", "src/moonyard/moonyard/tasks", "src/moonyard/moonyard/robots")


@pytest.mark.parametrize("kind", LOADERS)
def test_the_published_schemas_are_current(kind, capsys):
    schema(kind)
    remedy = f"./run moonyard schema {kind} > schema/{kind}.json"
    is_current = capsys.readouterr().out == WRITTEN[kind]
    assert is_current, remedy
    Draft7Validator.check_schema(json.loads(WRITTEN[kind]))


def test_keys_carry_their_docstrings_and_defaults():
    gravity = VALIDATORS["scenario"].schema["definitions"]["physics"]["properties"]["gravity"]
    assert (gravity["description"], gravity["default"]) == ("m/s², downward.", 1.62)


def test_every_preset_robot_and_example_is_valid():
    files = [file for folder in FOLDERS for file in (ROOT / folder).rglob("*.yaml")]
    assert len(files) > 30
    for file in files:
        tree = yaml.safe_load(file.read_text())
        if "command" in tree:
            StackSettings.model_validate(tree)
        elif not any(key.startswith("/") for key in tree):  # These are ROS parameter files.
            VALIDATORS["robot" if file.stem == "robot" else "scenario"].validate(tree)


@pytest.mark.parametrize(
    ("kind", "text", "is_valid"),
    [
        ("scenario", "{extends: moon_mare, terrain: {rocks: null}, soil: null}", True),
        ("scenario", "{soil: grc1}", True),
        ("scenario", "{soil: {choice: [grc1, grc3]}}", True),
        ("scenario", "{soil: clay}", False),
        ("scenario", "terrain: {size: {normal: [30, 1]}, centre: [{uniform: [0, 9]}, '4']}", True),
        ("scenario", "terrain: {craters: {choice: [null, {law: viper}]}}", True),
        ("scenario", "{fault: {kind: {choice: [weak, none]}}, sun: {elevation: 1e-2}}", True),
        ("scenario", "props: {a: {base: debris, vary: {geometry: {scale: [1, 2, 1]}}}}", True),
        ("scenario", "props: {a: {base: debris, vary: {geometry: {scale: 2}}}, b: null}", True),
        ("scenario", "props: {a: {base: debris, vary: {colour: {base: [1, 0, 0]}}}}", True),
        ("scenario", "terrain: {sise: 3}", False),
        ("scenario", "terrain.size: 3", False),
        ("scenario", "terrain: {rocks: {law: trask}}", False),
        ("scenario", "terrain: {centre: [1, 2, 3]}", False),
        ("scenario", "physics:\n  gravity: 1,62", False),
        ("scenario", "physics: {gravity: [1, 2]}", False),
        ("scenario", "physics: {gravity: null}", False),
        ("scenario", "physics: {friction: {uniform: [0.5, 1.2]}}", False),
        ("scenario", "physics: {friction: {uniform: [0.5]}}", False),
        ("scenario", "physics: {friction: {gaussian: [0.5, 0.1]}}", False),
        ("scenario", "delay: {action: {uniform: [0, 1]}}", False),
        ("scenario", "props: {a: {base: boulder}}", False),
        ("scenario", "props: {a: {base: debris, vary: {color: {}}}}", False),
        ("scenario", "version: 2", False),
        ("robot", "{extends: rover, drive: {wheel_width: 0.1}, sensors: {points: null}}", True),
        ("robot", "{extends: helicopter, limits: {tilt: 10}, xacro: {a: 1, b: true}}", True),
        ("robot", "{extends: rover, limits: {speed: {uniform: [1, 2]}}}", False),
        ("robot", "{extends: rover, sensors: {scan: {beams: 100000}}}", False),
        ("robot", "{extends: rover, drive: {left: wheel}}", False),
        ("robot", "{extends: lander, propulsion: {thrusters: [{force: 1}]}}", False),
        ("robot", "extends: rovers", False),
        ("robot", "{model: a.urdf, drive: {type: skid}}", False),
        ("robot", "drive: {type: skid, left: [a], right: [b]}", False),
    ],
)
def test_the_schema_and_the_loader_agree(tmp_path, kind, text, is_valid):
    assert VALIDATORS[kind].is_valid(yaml.safe_load(text)) == is_valid
    (file := tmp_path / "file.yaml").write_text(text)
    if is_valid:
        LOADERS[kind](file)
    else:
        with pytest.raises(MoonyardError):
            LOADERS[kind](file)


@pytest.mark.parametrize(
    ("task", "is_valid"),
    [
        ({"goal_radius": {"uniform": [0.5, 1]}, "rewards": {"success": 5}}, True),
        ({"waypoints": 4}, True),
        ({"type": "mine:Task", "charge": 3}, True),
        ({"charge": 3}, False),
        ({"time_limit": 0}, False),
        ({"rewards": {"sucess": 5}}, False),
    ],
)
def test_a_task_takes_the_keys_of_any_built_in_one_or_of_its_own_class(task, is_valid):
    assert VALIDATORS["scenario"].is_valid({"task": task}) == is_valid

"""Scenario and robot files as people type and save them."""

import re

import numpy as np
import pytest
import trimesh

import moonyard
from moonyard import MoonyardError
from moonyard.cli.options import overrides
from moonyard.robots import load_robot
from moonyard.world import Scenario
from support.robot_fixtures import DRIVE

pytestmark = pytest.mark.filterwarnings("ignore:.*(colliders|meshes)")

SCENARIO = """\
version: 1
extends: flat
description: Été à 5°
terrain:
  size: {choice: [10, 12]}
  centre: [-4, 0.01]
  surface: true
  rocks: {density: {uniform: [0.01, 10]}}
props:
  stone:
    base: lunar_rock
    fixed: false
    vary: {texture: {size: 64}, material: {metallic: {choice: [0, 1]}}}
task:
  time_limit: {choice: [10, 1000]}
  rewards: {time: 0.01}
"""
ROBOT = """\
version: 1
extends: arm
description: Été à 5°
arm:
  anchored: false
limits: {speed: 0.01, turn_rate: 10}
sensors:
  camera: {position: [-4, 0.01, 0], width: 1000}
"""
NUMBER = r"(?<=[ \[])-?\d+(\.\d+)?(?=[,\]}\n])"
SAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE without BOM": lambda text: text.encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "1e-2": lambda text: text.replace("0.01", "1e-2").replace("1000", "1E3").encode(),
    "quoted": lambda text: re.sub(NUMBER, r'"\g<0>"', text).encode(),
    "quoted 1e-2": lambda text: text.replace("0.01", "'1e-2'").encode(),
    "010 is not octal": lambda text: re.sub(r"\b10\b", "010", text).encode(),
    "1_000 and +.01": lambda text: text.replace("1000", "1_000").replace("0.01", "+.01").encode(),
    "no and yes": lambda text: text.replace("false", "no").replace("true", "Yes").encode(),
    "no-break spaces": lambda text: re.sub("(?m)(?<=[ :,]) |^ ", "\xa0", text).encode(),
}


def write(folder, content, name="file.yaml"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def world_of(path, sets=None):
    world = moonyard.generate(path, 3, overrides(sets))
    props = [(prop.pose, prop.record) for prop in world.props]
    return world.settings, world.parameters, world.heights.tobytes(), world.rocks.tobytes(), props


@pytest.mark.parametrize("way", SAVED)
def test_a_scenario_gives_the_clean_world_however_it_is_saved(tmp_path, way):
    saved = write(tmp_path, SAVED[way](SCENARIO), "mon été/Site.YAML")
    assert saved.read_bytes() != SCENARIO.encode()
    assert world_of(saved) == world_of(write(tmp_path, SCENARIO))


@pytest.mark.parametrize("way", SAVED)
def test_a_robot_is_the_clean_one_however_it_is_saved(tmp_path, way):
    saved = write(tmp_path, SAVED[way](ROBOT), "mon été/Robot.YAML")
    assert saved.read_bytes() != ROBOT.encode()
    assert load_robot(saved).settings == load_robot(write(tmp_path, ROBOT)).settings


def test_quotes_and_exponents_change_nothing_in_an_override():
    clean = ["terrain.size={choice: [10, 12]}", "task.time_limit=0.01", "version=1"]
    quoted = ["terrain.size={choice: ['10', '12']}", "task.time_limit='1e-2'", 'version="1"']
    assert world_of("flat", quoted) == world_of("flat", clean)


@pytest.mark.parametrize("text", ["no", "2024-05-01", "1:30", "0x10", "007", "2024"])
def test_words_that_yaml_once_took_for_other_things_stay_words(tmp_path, text):
    written = f'"{text}"' if text == "007" else text
    scenario = Scenario.load(write(tmp_path, f"description: {written}"))
    assert scenario.resolve(0)[0].description == text
    robot = load_robot(write(tmp_path, f"extends: arm\ndescription: {text}"))
    assert robot.settings.description == text


def test_anchors_and_merge_keys_are_followed(tmp_path):
    text = "terrain:\n  dunes: &sand {height: 0.1, azimuth: 5}\n  ripples: {azimuth: 9, <<: *sand}"
    ripples = Scenario.load(write(tmp_path, text)).resolve(0)[0].terrain.ripples
    assert (ripples.height, ripples.azimuth) == (0.1, 9)


SLIPS = [
    ("{group}:\n  {key}: 0,5", "3: {group}.{key}: .*'0,5'. Write decimals with a point"),
    ("{group}: {{{key}: 0,5}}", "2: {group}.{key}: 0,5 may be one number or two"),
    ("{list}: [0,5, 1]}}", "2: .*0,5 may be one number or two. Write decimals with a point"),
    ("{list}: [0,5,0,9]}}", "2: .*at most . values.*Write decimals with a point"),
    ("{list}: ['0,5', 1, 1]}}", "2: .*Write decimals with a point"),
    ("{group}:\n\t{key}: 1", "3: .*not tabs"),
    ("{group}:\n  {key}:\t1", "3: .*not tabs"),
    ("{group}:\n  {key}: 1\n  {key}: 1", "4: {group}.{key}: is also set at .*file.yaml:3"),
    ("{group}:\n  {key}s: 1", "3: {group}.{key}s: unknown key. Did you mean '{key}'"),
    ("{group}.{key}: 1", "2: {group}.{key}: unknown key. Dotted keys are for overrides"),
    ("{group}: {{{key}:1}}", "2: .*Put a space after the colon"),
    ("{group}:\n  {key}: 1:30", "3: {group}.{key}: should be a valid number, not '1:30'"),
    ("{group}:\n  {key}: off", "3: {group}.{key}: should be a valid number, not 'off'"),
    ("{group}:\n  {key}: 1 m", "3: {group}.{key}: .*Give the number alone"),
    ("{group}:\n  {key}: −1", "3: {group}.{key}: .*plain hyphen"),
    ("{group}:\n  {key}: “1”", "3: {group}.{key}: is in curly quotes"),
    ("{group}:\n  {key}:", "3: {group}.{key}: is empty"),
    ("{group}: {{{key}: 1\nversion: 1", "3: is not valid YAML: .*began on line 2"),
]
KINDS = {
    "flat": (Scenario.load, {"group": "physics", "key": "gravity", "list": "appearance: {sky"}),
    "arm": (load_robot, {"group": "limits", "key": "speed", "list": "sensors:\n  imu: {position"}),
}


@pytest.mark.parametrize("parent", KINDS)
@pytest.mark.parametrize(("text", "message"), SLIPS)
def test_a_slip_is_named_with_its_line_and_cause(tmp_path, parent, text, message):
    load, names = KINDS[parent]
    if parent == "arm" and "{list}" in text:
        message = message.replace("2:", "3:")
    with pytest.raises(MoonyardError, match="file.yaml:" + message.format(**names)):
        load(write(tmp_path, f"extends: {parent}\n" + text.format(**names)))


@pytest.mark.parametrize(
    ("load", "text", "message"),
    [
        (Scenario.load, "sun:\n  azimuth: {uniform: [9, 5]}", "2: sun.azimuth: the range is rev"),
        (Scenario.load, "sun:\n  azimuth: {choice: [0,5, 0,9]}", "2: .*0,5 may be one number"),
        (Scenario.load, "sun:\n  azimuth: {uniform: [0,5,0,9]}", "2: .*decimals with a point"),
        (Scenario.load, "sun:\n  azimuth: {uniform: [0,5; 0,9]}", "2: .*with decimal points"),
        (Scenario.load, "\nextends: other.yaml", "circular .*file.yaml → other.yaml → file.yaml"),
        (Scenario.load, "version: 1\n# 5°".encode("cp1252"), "2: .*Save it as UTF-8"),
        (load_robot, "extends: arm\n# 5°".encode("cp1252"), "2: .*Save it as UTF-8"),
        (load_robot, "\nextends: file.yaml", "2: extends: should be a built-in robot"),
        (load_robot, "extends: arm\nxacro: {a: '0,6'}", "2: xacro.a: .*decimals with a point"),
        (
            load_robot,
            "extends: arm\nsensors: {points: {lowest: 9}}",
            "2: .*lowest: should be under",
        ),
    ],
)
def test_a_mistake_of_one_kind_of_file_is_named_too(tmp_path, load, text, message):
    write(tmp_path, "extends: file.yaml", "other.yaml")
    with pytest.raises(MoonyardError, match=rf"\.yaml:(1: extends: is )?{message}"):
        load(write(tmp_path, text))


def test_a_list_with_no_spaces_at_all_is_a_list():
    assert overrides(["a=[0,5]", "b={c: [1,2,3],d: 4}"]) == {
        "a": [0, 5],
        "b": {"c": [1, 2, 3], "d": 4},
    }


@pytest.mark.parametrize("start", ["~/mes données/", "../mes données/"])
def test_paths_start_at_home_or_at_their_file_and_endings_have_any_case(
    tmp_path, monkeypatch, start
):
    monkeypatch.setenv("HOME", str(tmp_path))
    text = "terrain: {size: 8, dem: {path: %s, pixel_size: 1}}\nprops: {a: {path: %s}}"
    for dem, mesh in (("a.npy", "a.obj"), ("mes données/B.NPY", "mes données/B.OBJ")):
        with write(tmp_path, b"", dem).open("wb") as file:
            np.save(file, np.indices((12, 12))[0] / 20)
        write(tmp_path, trimesh.creation.box((0.3, 0.2, 0.1)).export(file_type="obj"), mesh)
    clean = moonyard.generate(write(tmp_path, text % ("a.npy", "a.obj")))
    write(tmp_path, text % (start + "B.NPY", start + "B.OBJ"), "mes données/Base.YML")
    write(tmp_path, f"extends: {start}Base.YML", "sites/site.yaml")
    world = moonyard.generate("~/sites/site.yaml")
    assert (world.heights == clean.heights).all()
    assert (world.parameters, world.props[0].pose) == (clean.parameters, clean.props[0].pose)


XACRO = '<robot name="cart" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["cart.urdf", "cart.sdf", "cart.xacro"])
def test_a_description_is_the_clean_one_however_it_is_saved(
    cart, tmp_path, monkeypatch, name, encoding
):
    monkeypatch.setenv("HOME", str(tmp_path))
    inner = name.replace("xacro", "urdf")
    clean = load_robot(cart(inner)).digest()
    package = (tmp_path / "checkout of it").rename(tmp_path / "mon été")
    text = (package / "urdf" / inner).read_text().replace(".stl", ".STL")
    for mesh in list(package.glob("meshes/*")):
        mesh.rename(mesh.with_suffix(".STL"))
    files = {inner: text}
    if name != inner:
        files = {inner: text.replace('"5"', '"$(arg mass)"')}
        files[name] = XACRO.format('<xacro:include filename="CART.URDF"/>')
    for file, content in files.items():
        saved = f'\r\n<?xml version="1.0" encoding="utf-8"?><!-- été -->\r\n{content}'
        write(package / "urdf", saved.encode(encoding), file.upper())
    write(tmp_path, f"model: ~/mon été/urdf/{name.upper()}\nxacro: {{mass: '0.5e1'}}\n{DRIVE}")
    saved = load_robot("~/file.yaml")
    files = {str(package / "meshes/hull.STL")} if inner == "cart.urdf" else set()
    assert (saved.digest(), saved.model.files) == (clean, files)


def test_names_and_arguments_that_look_like_numbers_stay_as_written(cart, tmp_path):
    cart("body.urdf", "left_joint", "$(arg name)")
    path = cart(
        "cart.xacro", settings=DRIVE.replace("left_joint", "01.10") + "xacro: {name: 01.10}"
    )
    include = XACRO.format('<xacro:include filename="body.urdf"/>')
    write(tmp_path, include, "checkout of it/urdf/cart.xacro")
    assert load_robot(path).drive.wheels == ("01.10", "right_joint")

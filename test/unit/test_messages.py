"""Messages name the cause in plain words, and their remedies work where they are printed."""

import re
import shlex
import sys
import tomllib

import numpy as np
import pytest
import trimesh

from moonyard import MoonyardError
from moonyard.cli.options import overrides
from moonyard.evaluation.job import EvaluationJob
from moonyard.robots import load_robot
from moonyard.runtime import extras
from moonyard.world import Scenario
from support.processes import ROOT, python

XACRO = '<robot name="cart" xmlns:xacro="http://www.ros.org/wiki/xacro">'
PYTHONISMS = re.compile(r"None|<class|Traceback|\w(Error|Exception)\b")


def refusal(path):
    with pytest.raises(MoonyardError) as caught:
        load_robot(path)
    assert not PYTHONISMS.search(str(caught.value))
    return str(caught.value)


def test_a_missing_collision_mesh_is_named_alone_with_where_it_was_looked_for(cart, tmp_path):
    message = refusal(cart("cart.urdf", "hull.stl", "gone.stl"))
    assert f"{tmp_path}/checkout of it/urdf/../meshes/gone.stl" in message
    assert "missing.dae" not in message and "`packages`" not in message
    assert "`packages`" in refusal(cart("cart.urdf", "../meshes", "package://elsewhere"))


@pytest.mark.parametrize(
    ("element", "cause"),
    [
        ('<xacro:include filename="$(find spare)/a.xacro"/>', "package 'spare' was not found"),
        ('<xacro:include filename="absent.xacro"/>', "No such file"),
        ('<link name="$(arg size)"/>', "Undefined substitution argument size"),
        ('<link name="$(env NOT_SET_ANYWHERE)"/>', "is not set"),
        ('<link name="${width}"/>', "'width' is not defined"),
        ('<link name="${1/0}"/>', "division by zero"),
        ("<xacro:absent/>", "unknown macro"),
        ('<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>', "calls itself"),
    ],
)
def test_a_mistake_in_xacro_is_stated_once(cart, element, cause):
    assert refusal(cart("cart.xacro", '<robot name="cart">', XACRO + element)).count(cause) == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("cart.urdf", ' type="fixed"', "", "joint 'caster' has no type"),
        ("cart.sdf", ' type="ball"', "", "joint 'ball' has no type"),
        ("cart.urdf", '<link name="caster">', "<link>", "a <link> has no name"),
        ("cart.urdf", '<child link="caster"/>', "", "lacks a parent or a child"),
        ("cart.urdf", '<mass value="5"/>', "<mass>5</mass>", "<mass> has no value"),
    ],
)
def test_what_a_description_leaves_out_is_named(cart, name, old, new, cause):
    assert cause in refusal(cart(name, old, new))


@pytest.mark.parametrize(
    "text", ["extends:", "physics: {friction: {uniform: [0.5, null]}}", "sun: {azimuth: [null]}"]
)
def test_an_empty_value_is_shown_as_yaml_writes_it(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(MoonyardError, match="null") as caught:
        Scenario.load(tmp_path / "a.yaml")
    assert not PYTHONISMS.search(str(caught.value))


@pytest.mark.parametrize("suffix", ["dae", "glb", "obj", "ply", "stl"])
def test_a_damaged_collision_mesh_is_called_that(cart, tmp_path, suffix):
    path = cart("cart.urdf", "hull.stl", f"hull.{suffix}")
    (tmp_path / f"checkout of it/meshes/hull.{suffix}").write_bytes(b"not a mesh")
    assert "is damaged" in refusal(path)


@pytest.mark.slow
def test_a_collision_mesh_whose_bump_map_is_absent_loads_without_a_traceback(cart, tmp_path):
    path = cart("cart.urdf", "hull.stl", "hull.dae")
    text = trimesh.creation.box((0.5, 0.3, 0.06)).export(file_type="dae").decode()
    image = (
        '<library_images><image id="i"><init_from>bumps.png</init_from></image></library_images>'
    )
    sampler = (
        '<newparam sid="f"><surface type="2D"><init_from>i</init_from></surface></newparam>'
        '<newparam sid="s"><sampler2D><source>f</source></sampler2D></newparam>'
    )
    bump = '<extra><technique><bump><texture texture="s" texcoord="uv"/></bump></technique></extra>'
    text = text.replace("<library_effects>", image + "<library_effects>")
    text = text.replace("<profile_COMMON>", "<profile_COMMON>" + sampler)
    text = text.replace("</profile_COMMON>", bump + "</profile_COMMON>")
    (tmp_path / "checkout of it/meshes/hull.dae").write_text(text)
    # In a process of its own, since pytest catches what libraries log.
    process = python(f"from moonyard.robots import load_robot; load_robot({str(path)!r})")
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 0


@pytest.mark.parametrize("text", ["🚀", "a\nb", 'it\'s "1e3"', "1e3", "a,\xa0b", "\x85\u2028", ""])
def test_a_replay_command_sets_what_the_evaluation_did(text):
    given = {"description": text, "physics.gravity": {"uniform": [1e-07, 2]}, "soil": None}
    job = EvaluationJob("Navigate-v0", "zero", engine="mujoco", overrides=given)
    words = shlex.split(job.replay_command(1))
    assert overrides([words[k + 1] for k, word in enumerate(words) if word == "--set"]) == given


def test_the_remedies_name_the_libraries_of_pyprojects_extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["optional-dependencies"] == extras.EXTRAS


def test_a_remedy_uses_this_python_and_keeps_its_numpy():
    with pytest.raises(MoonyardError) as caught:
        extras.require("absent_library", "learn", "training")
    words = shlex.split(str(caught.value).partition("Run: ")[2])
    assert words[:4] == [sys.executable, "-m", "pip", "install"]
    assert "stable-baselines3>=2.6" in words
    assert ("numpy<2" in words) == np.__version__.startswith("1.")


def test_nothing_advises_fetching_a_package_called_moonyard():
    files = [*ROOT.glob("src/*/*/**/*.py"), *ROOT.glob("docs/**/*.md"), ROOT / "README.md"]
    advice = re.compile(r"""install (-\S+ )*['"]?moonyard|moonyard==""")
    assert not [path for path in files if advice.search(path.read_text())]

"""`moonyard robot init` and `check`, and the example rover that has several parts."""

import json
import math
import re

import gymnasium
import numpy as np
import pytest
import yaml
from PIL import Image
from typer.testing import CliRunner

import moonyard
from moonyard.agents.rollout import play
from moonyard.cli import app
from moonyard.engines import make_engine
from moonyard.evaluation.robot_check.checks import check_robot
from moonyard.robots import load_robot
from moonyard.robots.robot_file import BUILT_IN
from support import rigs
from support.processes import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:(rig|hand).urdf")
PICKER = ROOT / "examples/rock_picker"


def command(*words):
    return CliRunner().invoke(app, ["robot", *map(str, words)], catch_exceptions=False).stdout


def init(description, folder):
    command("init", description, "--out", folder / "new.yaml")
    return folder / "new.yaml"


def check(robot, folder, engine="mujoco"):
    return json.loads(
        command("check", robot, "--engine", engine, "--out", folder / "a.png", "--json")
    )


@pytest.mark.parametrize(
    "written",
    [
        BUILT_IN / "rover/robot.yaml",
        BUILT_IN / "rocker_bogie/robot.yaml",
        BUILT_IN / "arm/robot.yaml",
        BUILT_IN / "station_arm/robot.yaml",
        ROOT / "examples/buggy/robot.yaml",
        PICKER / "robot.yaml",
    ],
    ids=lambda path: path.parent.name,
)
def test_init_finds_the_parts_that_a_person_would_list(written, tmp_path):
    known = yaml.safe_load(written.read_text())
    path = init(written.parent / known["model"], tmp_path)
    found = yaml.safe_load(path.read_text())
    assert found.get("drive", {}).get("type") == known.get("drive", {}).get("type")
    for (
        key
    ) in "drive.left drive.right drive.steering rockers.joints arm.joints arm.fingers".split():  # noqa: SIM905
        section, name = key.split(".")
        lists = (sorted(tree.get(section, {}).get(name, [])) for tree in (found, known))
        assert next(lists) == next(lists), key
    assert found.get("joints") == known.get("joints")
    assert load_robot(path).controls == load_robot(written).controls


def test_an_arm_from_init_picks_up_a_sample_with_no_edit(tmp_path):
    (tmp_path / "hand.urdf").write_text(rigs.hinged_hand((BUILT_IN / "arm/arm.urdf").read_text()))
    robot = init(tmp_path / "hand.urdf", tmp_path)
    with gymnasium.make("moonyard/SampleCollection-v0", engine="mujoco", robot=robot) as env:
        assert play(env, moonyard.make_agent("expert", env), 0).outcome == "success"


def test_init_takes_over_gazebos_sensors_and_never_overwrites(tmp_path):
    fan = "<samples>720</samples><min_angle>0</min_angle><max_angle>1.5708</max_angle>"
    sensors = f"""<gazebo reference="base_link">
<sensor name="laser" type="gpu_lidar"><pose>0.2 0 0.3 0 0 0</pose><update_rate>20</update_rate>
  <lidar><scan><horizontal>{fan}</horizontal></scan><range><max>12</max></range></lidar></sensor>
<sensor name="a" type="imu"/><sensor name="second imu" type="imu"/>
<sensor name="fix" type="navsat"/></gazebo>"""
    rigs.write(tmp_path, [*rigs.cart_parts(), sensors])
    path = init(tmp_path / "rig.urdf", tmp_path)
    mounted = load_robot(path).settings.sensors.mounted()
    scan = mounted["scan"]
    assert sorted(mounted) == ["imu", "scan", "second_imu"]
    assert (scan.position, scan.yaw, scan.fov) == ((0.2, 0, 0.3), 45, 90)
    assert (scan.rate, scan.beams, scan.max_range) == (20, 720, 12)
    assert "fix (navsat)" in path.read_text()
    with pytest.raises(moonyard.MoonyardError, match="already exists"):
        init(tmp_path / "rig.urdf", tmp_path)


@pytest.mark.parametrize(
    "robot", ["rover", "helicopter", "arm", "free_flyer", PICKER / "robot.yaml"]
)
def test_check_finds_nothing_wrong_with_a_sound_robot(robot, tmp_path):
    found = check(robot, tmp_path)
    assert found["problems"] == found["changes"] == []
    assert found["measurements"][0]["value"] == pytest.approx(load_robot(robot).model.mass)
    assert np.asarray(Image.open(found["picture"])).std() > 20


FLAP = [
    rigs.link("flap", 1, centre=".1 0 0"),
    rigs.joint("flap", "revolute", "base_link", "flap", "0 0 .3", more=rigs.limit(-1, 1)),
]
TOWER = [
    rigs.link("tower", 60, None),
    rigs.joint("tower", "fixed", "base_link", "tower", "0 0 1.5"),
]
IDLE = [
    rigs.link("idle", 1, None),
    rigs.joint("idle", "revolute", "base_link", "idle", ".3 0 0", "0 0 1", rigs.limit(-1, 1)),
]
STEERED = rigs.SKID.replace("skid", "ackermann, steering: [idle]")


@pytest.mark.parametrize(
    ("parts", "settings", "problem"),
    [
        (FLAP, rigs.SKID, "'flap' flops.*locked"),
        (TOWER, rigs.SKID, "would tip on a slope of 13°"),
        (IDLE, STEERED, "'idle' does nothing"),
    ],
)
def test_check_names_what_looks_wrong(parts, settings, problem, tmp_path):
    robot = rigs.write(tmp_path, [*rigs.cart_parts(), *parts], settings)
    assert re.search(problem, "\n".join(check(robot, tmp_path)["problems"]))


@pytest.mark.parametrize("engine", ["gazebo", "mujoco"])
def test_a_long_and_lopsided_skid_steer_turns(engine, tmp_path):
    load = [rigs.link("load", 8, None), rigs.joint("load", "fixed", "base_link", "load", "0 .2 0")]
    found = check(rigs.write(tmp_path, [*rigs.cart_parts(), *load], rigs.SKID), tmp_path, engine)
    (turn,) = (one for one in found["measurements"] if one["name"] == "turn rate")
    assert turn["value"] > 0.7 * turn["expected"]


@pytest.mark.parametrize("engine", ["gazebo", "mujoco"])
def test_the_example_rover_watches_a_rock_drives_to_it_and_picks_it_up(engine, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    with gymnasium.make("examples.rock_picker.pick_rock:example/PickRock-v0", engine=engine) as env:
        assert play(env, moonyard.make_agent("expert", env), 0).outcome == "success"
        now, robot = env.unwrapped.now, env.unwrapped.core.robot
    rock, head = now.props["rock_0"].pose.position, robot.link_pose("head", now.body)
    ahead, *aside = head.inverse().transform(rock)
    assert math.hypot(*aside) < 0.1 * ahead
    touching = {contact.link for contact in now.body.contacts if contact.other == "rock_0"}
    assert touching == {"left_finger", "right_finger"}


def test_init_says_why_it_found_no_drive(tmp_path):
    rigs.write(tmp_path, [part.replace('rpy="1.5708 0 0"', "") for part in rigs.cart_parts()])
    with pytest.warns(UserWarning, match="no drive was found.*fl, rl, fr, rr"):
        init(tmp_path / "rig.urdf", tmp_path)


def test_an_arm_under_position_control_rests_at_its_home(tmp_path):
    arm = load_robot("arm").arm
    joints = {name: {"control": "position"} for name in arm.motors}
    (tmp_path / "a.yaml").write_text(yaml.safe_dump({"extends": "arm", "joints": joints}))
    with gymnasium.make("moonyard/PegInHole-v0", engine="mujoco", robot=tmp_path / "a.yaml") as env:
        env.reset(seed=0)
        for _ in range(10):
            env.step(np.zeros(8))
        assert arm.angles(env.unwrapped.now.body) == pytest.approx(arm.settings.arm.home, abs=0.001)


@pytest.mark.parametrize("algorithm", ["ppo", "sac"])
def test_a_rover_with_more_parts_learns_to_drive_at_another_rate(algorithm, tmp_path):
    words = f"train Navigate-v0 --steps 80 --envs 2 --workers 1 --set control.rate=20 --algorithm {algorithm}"
    more = ["--robot", str(PICKER / "robot.yaml"), "--out", str(tmp_path / "run")]
    CliRunner().invoke(app, [*words.split(), *more], catch_exceptions=False)
    policy = moonyard.load_policy(tmp_path / "run")
    assert (policy.action_repeat, policy(np.zeros(266)).shape) == (8, (2,))


def test_check_says_when_a_bucket_cannot_dig_or_dump(tmp_path):
    (path := tmp_path / "robot.yaml").write_text(
        "extends: rover\nbucket: {position: [0.45, 0, 0], width: 0.4, capacity: 0.01}\n"
    )
    with make_engine("mujoco") as engine:
        fixed, good = (check_robot(engine, load_robot(one), 1.62)[0] for one in (path, "excavator"))
    assert ["reach the ground" in one for one in fixed.problems] == [True, False]
    assert "empty" in fixed.problems[1]
    assert not good.problems

"""The rules of Walk-v0, and the robot files of legs."""

import math
import re

import gymnasium
import numpy as np
import pytest

from moonyard import MoonyardError
from moonyard.robots import load_robot
from moonyard.robots.detection.draft import draft_robot_file
from moonyard.robots.robot_file import BUILT_IN
from moonyard.state import Pose
from moonyard.tasks.built_in.walk.commands import CommandSource
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.places import safe_pose_on
from moonyard.world import generate
from support.walking import trot, write_trotter

URDF = BUILT_IN / "quadruped" / "quadruped.urdf"
STILL = np.zeros(12)


def walk(**overrides):
    return gymnasium.make("moonyard/Walk-v0", engine="mujoco", scenario="flat", overrides=overrides)


def test_it_runs_at_50_hz_unless_the_scenario_has_a_rate():
    for env, period in (walk(), 0.02), (walk(**{"control.rate": 100}), 0.01):
        env.reset(seed=0)
        env.step(STILL)
        assert env.unwrapped.now.time == pytest.approx(period)


def test_standing_is_off_by_the_commanded_speed_and_only_keeping_up_succeeds():
    env = walk(**{"task.time_limit": 2, "task.tolerance": 5})
    for command, outcome in (
        ((0.4, 0.3, 0.1), "timeout"),
        ((0.0, 0.0, 0.4), "timeout"),
        ((0.0, 0.0, 0.0), "success"),
    ):
        env.reset(seed=0)
        task = env.unwrapped.robot_episode.task
        task.command, task._commands.command = command, lambda *_, command=command: command
        *_, terminated, truncated, info = [env.step(STILL) for _ in range(100)][-1]
        assert (terminated, truncated, info["outcome"]) == (False, True, outcome)
        errors = info["metrics"]["speed_error"], info["metrics"]["turn_rate_error"]
        assert errors == pytest.approx((math.hypot(*command[:2]), command[2]), abs=0.04)


def test_a_robot_whose_legs_fold_has_fallen():
    env = walk(**{"physics.motor_strength": 0.01})
    env.reset(seed=0)
    steps = (env.step(STILL) for _ in range(200))
    _, _, terminated, _, info = next(step for step in steps if "outcome" in step[4])
    assert (terminated, info["outcome"]) == (True, "fell")


def test_pushes_change_the_speed_of_a_floating_robot_by_up_to_their_setting():
    env = walk(**{"physics.gravity": 0, "task.push": 0.2, "physics.friction": 0})
    env.reset(seed=3)
    speeds = []
    for _ in range(360):
        env.step(STILL)
        speeds.append(math.hypot(*env.unwrapped.now.body.linear_velocity))
    assert max(speeds[:150]) < 1e-6
    assert 0.01 < speeds[-1] < 0.22


def test_commands_are_brisk_and_keep_a_robot_that_follows_them_off_tall_rocks():
    robot, speeds, clearances = load_robot("quadruped"), [], []
    for seed in range(8):
        world, rng = generate("mars_plains", seed), np.random.default_rng(seed)
        hazards = HazardMap.survey(world, robot)
        pose, source = (
            safe_pose_on(hazards, world, robot, rng, ()),
            CommandSource(robot, hazards, 0.07, rng),
        )
        for step in range(200):
            ahead, left, turn_rate = source.command(step / 10, pose)
            pose = pose @ Pose.from_angles((ahead / 10, left / 10, 0), yaw=turn_rate / 10)
            pose = Pose.from_angles(pose.position, yaw=pose.heading)
            speeds.append(math.hypot(ahead, left))
            clearances.append(hazards.clearance[hazards.index(pose.position)])
    assert np.mean(speeds) > 0.28
    assert min(clearances) > -0.2


def test_robot_init_finds_the_built_in_legs_from_their_description_alone(tmp_path):
    (tmp_path / "robot.yaml").write_text(draft_robot_file(URDF, tmp_path, {}, {})[0])
    found, own = load_robot(tmp_path / "robot.yaml").legs, load_robot("quadruped").legs
    assert list(found.motors) == list(own.motors)
    assert found.stance == pytest.approx(own.stance, abs=0.02)
    assert found.phases.tolist() == [0, 0.5, 0.5, 0]
    assert (found.layout.stiffness, found.layout.damping, found.layout.stride_rate) == (30, 0.9, 2)


def test_a_leg_without_a_round_foot_gets_one_and_stiff_gains_a_shorter_step(tmp_path):
    boxy = URDF.read_text().replace('<sphere radius="0.035"/>', '<box size=".04 .04 .04"/>')
    (tmp_path / "boxy.urdf").write_text(boxy)
    (tmp_path / "robot.yaml").write_text("extends: quadruped\nmodel: boxy.urdf\nlegs: {damping: 4}")
    with pytest.warns(
        match="a sphere is added as the foot of these links: front_left_foot, front_right"
    ):
        robot = load_robot(tmp_path / "robot.yaml")
    assert robot.legs.ride_height == pytest.approx(0.322 + 0.028 + 0.003, abs=0.002)
    assert robot.max_physics_step < 0.003


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("legs: {limbs: {front_left: {home: [0, 1]}}}", "should have 3 values"),
        ("legs: {limbs: {front_left: {home: [0, 43, -86]}}}", "outside the limits"),
        ("legs: {limbs: {front_left: {home: [0, 0.3, -0.6]}}}", "the feet should be level"),
        (
            "legs: {limbs: {rear_left: {joints: [rear_left_knee], home: [-1]}}}",
            "every joint from the base to the foot: rear_left_abduction, rear_left_hip",
        ),
        ("legs: {policy: null, sideways: true}", "has no effect without legs.policy"),
        ("legs: {gravity: [4, 1]}", "the least gravity first"),
        ("legs: {damping: 500}", "too high for such light legs"),
        ("legs: {policy: nowhere.onnx}", "nowhere.onnx cannot be read"),
        ("drive: {type: skid, left: [a], right: [b]}", "cannot be on a robot with `drive`"),
    ],
)
def test_legs_that_cannot_work_are_refused(tmp_path, keys, message):
    (tmp_path / "robot.yaml").write_text(f"extends: quadruped\n{keys}")
    with pytest.raises(MoonyardError, match=re.escape(message)):
        load_robot(tmp_path / "robot.yaml")


def test_gravity_or_legs_that_the_policy_was_not_trained_for_are_warned_of(tmp_path):
    pytest.importorskip("onnxruntime", reason="a stock ROS 2 workspace lacks it")
    with pytest.warns(match=r"trained for a gravity of 1.5 to 4 m/s², and may fall in .* 9\.\d"):
        gymnasium.make(
            "moonyard/Navigate-v0", engine="mujoco", robot="quadruped", scenario="earth_yard"
        )
    (source := tmp_path / "robot.yaml").write_text("extends: quadruped\nlegs: {stride_rate: 4}")
    with pytest.warns(match="other values of legs.stride_rate, and"):
        gymnasium.make("moonyard/Navigate-v0", engine="mujoco", robot=source)


def test_a_task_says_what_is_wrong_with_a_walking_policy(tmp_path):
    source = write_trotter(tmp_path)
    before = load_robot(source).digest()
    navigator = BUILT_IN.parent.parent / "agents" / "navigate_v1.onnx"
    for content, message in (navigator.read_bytes(), "these legs need"), (b"text", "not an ONNX"):
        (tmp_path / "trot.onnx").write_bytes(content)
        assert load_robot(source).digest() != before
        with pytest.raises(MoonyardError, match=message):
            gymnasium.make("moonyard/Navigate-v0", engine="mujoco", robot=source)
    (tmp_path / "policy.onnx").write_bytes(trot())
    source.write_text("extends: quadruped\nlegs: {policy: .}")
    assert load_robot(source).digest() == before
    with pytest.raises(MoonyardError, match="Excavate needs wheels, and"):
        gymnasium.make("moonyard/Excavate-v0", engine="mujoco", robot=source)
    source.write_text("extends: quadruped\nlegs: {policy: null}")
    with pytest.raises(MoonyardError, match=r"has no `legs\.policy`"):
        gymnasium.make("moonyard/Navigate-v0", engine="mujoco", robot=source)

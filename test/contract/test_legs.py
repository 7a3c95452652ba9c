"""PD joints follow their law, legs carry a body and collide, and a policy walks under a twist."""

import math
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.envs import EpisodeLoop
from moonyard.evaluation.robot_check.rig import Rig, Standing
from moonyard.robots import load_robot
from moonyard.robots.mechanics import Gains
from moonyard.robots.model import Shape
from moonyard.robots.self_collision import overlapping_links
from moonyard.seed import Seed
from moonyard.sensors.odometry import LegOdometer
from moonyard.state import Command, JointCommand, Pose
from support.rigs import BOB_ARM, BOB_INERTIA, BOB_MASS, limit, pendulum
from support.scenes import flat, hold
from support.walking import write_trotter

QUADRUPED = load_robot("quadruped").with_direct_legs()
FEET = {foot.link for foot in QUADRUPED.legs.feet}


def mount(engine, folder, gains, gravity=0, effort=100, velocity=100):
    robot = pendulum(folder, limit(-3, 3, effort, velocity), "position")
    body = replace(robot.body("robot", Pose((0, 0, 2))), anchored=True, gains={"pivot": gains})
    engine.reset(flat(physics__gravity=gravity, physics__step=0.002), [body])


def pivot(target, mode="position"):
    return Command(joints={"pivot": JointCommand(mode, target)})


def test_a_pd_joint_swings_like_a_damped_spring_and_sags_under_a_weight(engine, tmp_path):
    mount(engine, tmp_path, Gains(20, 1))
    decay = 1 / (2 * BOB_INERTIA)
    frequency = math.sqrt(20 / BOB_INERTIA - decay**2)
    for time in 0.2, 0.4, 0.6, 0.8:
        swing = math.cos(frequency * time) + decay / frequency * math.sin(frequency * time)
        angle = hold(engine, 0.2, Command([0, 0.5])).joint_positions[0]
        assert angle == pytest.approx(0.5 * (1 - math.exp(-decay * time) * swing), abs=0.012)
    mount(engine, tmp_path, Gains(20, 6), gravity=3)
    body = hold(engine, 2)
    weight = BOB_MASS * 3 * BOB_ARM * math.cos(body.joint_positions[0])
    assert body.joint_positions[0] == pytest.approx(weight / 20, rel=0.01)
    assert body.joint_efforts[0] == pytest.approx(-weight, rel=0.01)


def test_a_pd_joint_keeps_to_its_limits_and_takes_other_modes(engine, tmp_path):
    for command, effort in (pivot(-2), -1), (pivot(0.4, "effort"), 0.4):
        mount(engine, tmp_path, Gains(20, 1), effort=1)
        body = hold(engine, 0.5, command)
        assert body.joint_efforts[0] == pytest.approx(effort, rel=0.01)
        assert body.joint_velocities[0] == pytest.approx(0.5 * effort / BOB_INERTIA, rel=0.02)
    mount(engine, tmp_path, Gains(20, 1), effort=1, velocity=1)
    # The limit is checked once in each control step, in which it gains 0.2 rad/s.
    assert 1 <= hold(engine, 1.5, pivot(2.9)).joint_velocities[0] < 1.2
    mount(engine, tmp_path, Gains(20, 6))
    assert hold(engine, 2, pivot(0.5, "velocity")).joint_velocities[0] == pytest.approx(0.5, 0.05)


def test_pd_targets_can_change_within_a_control_step(engine, tmp_path):
    mount(engine, tmp_path, Gains(20, 1), effort=1)
    engine.step({"robot": pivot(2)}, 20)
    engine.retarget({"robot": pivot(-2)})
    speed = engine.resume(30).bodies["robot"].joint_velocities[0]
    assert speed == pytest.approx((0.04 - 0.06) / BOB_INERTIA, rel=0.02)


@pytest.mark.parametrize("soil", [None, "lunar"])
def test_the_feet_carry_the_weight_and_sink_as_far_as_bekker_says(engine, soil):
    rig = Rig(engine, flat(soil=soil), QUADRUPED)
    body, weight = rig.body, 1.62 * QUADRUPED.model.mass
    assert {(one.link, one.other) for one in body.contacts} == {(k, "ground") for k in FEET}
    assert sum(one.force[2] for one in body.contacts) == pytest.approx(weight, rel=0.03)
    radius = QUADRUPED.legs.contact_radius
    depths = [radius - QUADRUPED.link_pose(link, body).position[2] for link in FEET]
    if soil:  # A load that is set down at once drives a foot in further than a steady one does.
        steady = math.sqrt(weight / 4 / (820_000 * math.pi * radius))
        assert steady < min(depths) < max(depths) < 1.6 * steady
    else:
        assert depths == pytest.approx([0] * 4, abs=0.001)


def test_legs_collide_with_each_other_unless_they_overlap_by_design(engine):
    body = QUADRUPED.body("robot", Pose((0, 0, 2)))
    trunk = body.model.links[0]
    around_the_thighs = Shape("box", (0.5, 0.4, 0.02))
    model = body.model.with_links([replace(trunk, collisions=(around_the_thighs,))])
    overlapping = overlapping_links(model, np.array(body.positions))
    assert {tuple(pair - {"base_link"}) for pair in overlapping} == {
        (f"{name}_thigh",) for name in QUADRUPED.legs.layout.limbs
    }
    engine.reset(
        flat(physics__gravity=0, physics__step=0.005),
        [replace(body, model=model, overlapping=overlapping)],
    )
    targets = QUADRUPED.legs.stance.copy()
    still = hold(engine, 0.5, Command(targets))
    assert not still.contacts
    assert still.joint_positions == pytest.approx(targets, abs=1e-3)
    for share in np.linspace(0.3, 0.6, 10):
        targets[[0, 3]] = -share, share
        crossed = hold(engine, 0.2, Command(targets))
    left, right = (QUADRUPED.link_pose(f"front_{k}_foot", crossed) for k in ("left", "right"))
    assert math.dist(left.position, right.position) == pytest.approx(0.07, abs=0.004)
    assert {(one.link, one.other) for one in crossed.contacts} == {
        ("front_left_foot", "self"),
        ("front_right_foot", "self"),
    }


def test_a_policy_walks_under_a_twist_leaves_prints_and_has_odometry(engine, tmp_path):
    robot = load_robot(write_trotter(tmp_path))
    assert robot.controls == ("linear.x", "angular.z")
    episode = EpisodeLoop(engine, flat(soil="lunar"), robot, Standing, ["robot"])
    odometer = LegOdometer(robot, Seed(0))
    for _ in range(40):
        episode.advance({"robot": robot.command(0.4, 0.4)})
        odometer.update(body := episode.robot_episodes["robot"].body, 0.1)
    assert body.pose.position[0] > 0.6
    assert body.pose.heading > 0.2
    assert math.dist(odometer.pose.position[:2], body.pose.position[:2]) < 0.3 * odometer.distance
    assert odometer.pose.heading == pytest.approx(body.pose.heading, abs=0.05)
    assert episode.ground.height_at(*np.mgrid[-0.3:0.5:0.02, -0.3:0.3:0.02]).min() < -0.005
    assert episode.ground.volume() == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("rate", [10, 20])
def test_under_a_twist_a_policy_observes_what_it_does_in_walk(tmp_path, rate):
    source = write_trotter(tmp_path, ", sideways: true")
    arguments = {"engine": "mujoco", "scenario": "flat", "robot": source}
    env = gymnasium.make("moonyard/Walk-v0", overrides={"task.push": 0}, **arguments).unwrapped
    for seed in range(9):  # Some episodes begin with a command to stand.
        observation, _ = env.reset(seed=seed)
        if env.robot_episode.task.command[0]:
            break
    task, policy = env.robot_episode.task, moonyard.load_policy(tmp_path / "trot.onnx")
    ahead, left, turn_rate = first = task.command
    assert ahead
    world = moonyard.generate("flat", seed, {"control.rate": rate})
    with moonyard.engines.make_engine("mujoco") as engine:
        robot = load_robot(source)
        episode = EpisodeLoop(engine, world, robot, Standing, ["robot"], [task.start])
        episode.advance({"robot": robot.command(ahead, turn_rate, left)}, rate * 8 // 10)
    for _ in range(40):
        observation = env.step(policy(observation))[0]
    assert task.command == first
    walked = episode.robot_episodes["robot"].body.to_array()
    assert walked == pytest.approx(env.now.body.to_array(), abs=1e-3)


def test_navigate_takes_a_walking_robot_and_saves_its_state(tmp_path):
    env = gymnasium.make(
        "moonyard/Navigate-v1", engine="mujoco", robot=write_trotter(tmp_path), scenario="flat"
    )
    _, info = env.reset(seed=0)
    for _ in range(7):
        env.step([0.5, 0])
    saved, ends = env.unwrapped.get_state(), []
    for _ in range(2):
        env.unwrapped.set_state(saved)
        ends.append([env.step([0.5, 0])[4]["position"] for _ in range(15)][-1])
    assert np.array_equal(*ends)
    assert math.dist(ends[0], info["position"]) > 0.3


def test_mirrored_actions_give_mirrored_observations():
    quiet = {"task.push": 0, "physics.gravity": 3}
    env = gymnasium.make("moonyard/Walk-v0", engine="mujoco", scenario="flat", overrides=quiet)
    mirror = env.unwrapped.core.task.mirror(env.unwrapped.core.robot)
    action, ends = np.random.default_rng(0).uniform(-0.3, 0.3, 12), []
    for own in action, mirror["action"] @ action:
        env.reset(seed=0)
        ends.append([env.step(own)[0] for _ in range(15)][-1])
    sensed = np.r_[:9, 14:51]  # The command and the clock are given, and are the same in both.
    assert abs(ends[0] - ends[1])[sensed].max() > 0.2
    assert (mirror["state"] @ ends[0])[sensed] == pytest.approx(ends[1][sensed], abs=0.05)

"""After a reset, doing nothing ends nothing, and moves nothing that should rest."""

import math
from contextlib import suppress

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.agents.rollout import play
from moonyard.robots import robots
from moonyard.world import presets
from support.robot_fixtures import write_box_flyer, write_heavy_cart, write_stool
from support.tasks import ENV_IDS

PAIRINGS = {
    "Navigate": 90,
    "Fly": 5,
    "SampleCollection": 18,
    "PegInHole": 19,
    "DebrisCapture": 2,
    "Landing": 17,
    "Rendezvous": 2,
    "Push": 90,
    "Excavate": 15,
    "Traverse": 1,
    "Walk": 18,
}
"""How many pairs of a built-in robot and a preset each task accepts."""
IN_FLIGHT = "Landing", "Rendezvous"
MOST = {"mujoco": 32, "gazebo": 6}
"""The most pairings of one task that each engine plays."""


def has_settled(before, after, metres, radians):
    return (
        math.dist(before.pose.position, after.pose.position) < metres
        and math.hypot(*before.pose.turn_to(after.pose)) < radians
        and math.hypot(*after.linear_velocity) < 0.02
    )


def stay_idle(env, seed, drops=None):
    """Wait for two seconds, and check that the robot and the props only settle.

    Where a world has no steady start for a rover, a task takes the steadiest. With a list of `drops`,
    the rover may then drop by as much as it can climb, and the case is added to the list.
    """
    env.reset(seed=seed)
    first, case = env.unwrapped.now, f"{env.spec.kwargs}, seed {seed}"
    for _ in range(round(2 / first.period)):
        info = env.step(np.zeros(env.action_space.shape, np.float32))[4]
        assert "outcome" not in info, case
    last = env.unwrapped.now
    if env.spec.name not in IN_FLIGHT and not env.unwrapped.robot.has("legs"):  # Legs sway.
        sunk = last.body.wheels.sinkage.max(initial=0)
        # A large rover starts level above the highest ripple, and its suspension then gives way.
        robot = env.unwrapped.robot
        drop = max(0.05, robot.drive.wheel_radius / 4 if robot.has("drive") else 0)
        if not has_settled(first.body, last.body, metres=drop + sunk, radians=0.1):
            assert drops is not None, case
            assert has_settled(first.body, last.body, robot.drive.max_step + sunk, 0.2), case
            drops.append(case)
    for name, prop in first.props.items():
        if not prop.angular_velocity.any():  # debris and satellites tumble from the start
            assert has_settled(prop, last.props[name], metres=0.02, radians=0.2), case
    assert not last.body.collective, case


def make(name, engine, engine_name, **arguments):
    """On the engine that these tests share, since Gazebo takes seconds to start."""
    env = gymnasium.make(name, engine=engine_name, **arguments)
    env.unwrapped.core.engine = engine
    return env


@pytest.mark.parametrize("name", ENV_IDS)
def test_with_every_robot_and_preset_that_suits_the_task(name, engine, engine_name):
    envs = []
    for robot in robots():
        for preset in presets():
            with suppress(moonyard.MoonyardError):
                envs.append(make(name, engine, engine_name, robot=robot, scenario=preset))
    assert len(envs) == PAIRINGS[envs[0].spec.name]
    played, drops = 0, []
    most = MOST[engine_name] // (3 if name.endswith("-v1") else 1)  # They start much as -v0 does.
    for number, env in enumerate(envs[:: math.ceil(len(envs) / most)]):
        for seed in range(number, number + (1 if engine_name == "gazebo" else 2)):
            try:
                stay_idle(env, seed, drops)
            except moonyard.DrawError:
                break
            played += 1
    assert played
    assert len(drops) <= 1 + played // 50, drops


@pytest.mark.parametrize(
    ("name", "arguments", "seeds"),
    [
        ("Push", {"robot": "rocker_bogie", "scenario": "flat"}, range(20)),
        ("Push", {"scenario": "moon_highlands"}, range(120, 126)),
        ("Fly", {}, range(50)),
        ("Navigate", {"robot": "rocker_bogie"}, range(12)),
    ],
)
def test_over_many_seeds_where_starts_are_tight(name, arguments, seeds):
    env = gymnasium.make(f"moonyard/{name}-v0", engine="mujoco", **arguments)
    for seed in seeds:
        stay_idle(env, seed)


def test_a_top_heavy_robot_starts_where_it_can_stand_and_is_warned_of(tmp_path):
    rigid = {"soil": None, "physics.centre_of_mass": {"x": 0, "y": 0, "z": 0}}
    arguments = {"robot": write_stool(tmp_path), "scenario": "moon_highlands", "overrides": rigid}
    # Its centre of mass is 10 mm behind the axle and 72 mm above the ground.
    with pytest.warns(match="tips on a slope of 8°, but its limits.slope is 20°"):
        env = gymnasium.make("moonyard/Navigate-v0", engine="mujoco", **arguments)
    for seed in range(12):
        stay_idle(env, seed)


@pytest.mark.parametrize("shape", ['box size=".1 .1 .03"', 'cylinder radius=".05" length=".03"'])
def test_a_light_flat_bottomed_flyer_rests_and_lands_on_earth(tmp_path, engine, engine_name, shape):
    arguments = {"robot": write_box_flyer(tmp_path, shape), "scenario": "earth_yard"}
    env = make("moonyard/Fly-v0", engine, engine_name, **arguments)
    for seed in (0, 4):
        stay_idle(env, seed)
        assert math.hypot(*env.unwrapped.now.body.angular_velocity) < 0.02
    assert play(env, moonyard.make_agent("expert", env), 0).outcome == "success"


@pytest.mark.parametrize("action", [(1, 0), (0, 1), (0.2, -1)])
@pytest.mark.parametrize("name", ["Navigate", "Push"])
def test_a_rover_that_spins_its_wheels_is_stuck_and_was_warned_of(tmp_path, name, action):
    arguments = {"robot": write_heavy_cart(tmp_path), "overrides": {"soil": {}}, "scenario": "flat"}
    with pytest.warns(match="soil stalls these wheels"):
        env = gymnasium.make(f"moonyard/{name}-v0", engine="mujoco", **arguments)
    env.reset(seed=0)
    outcomes = [env.step(np.float32(action))[4].get("outcome") for _ in range(80)]
    assert outcomes == [None] * 79 + ["stuck"]


@pytest.mark.parametrize("action", [(0, 0), (0, 1), (0.05, 0)])
def test_a_rover_that_waits_turns_or_creeps_is_not_stuck(action):
    env = gymnasium.make("moonyard/Navigate-v0", engine="mujoco", scenario="flat")
    env.reset(seed=0)
    assert not any("outcome" in env.step(np.float32(action))[4] for _ in range(120))

"""Push, on real engines."""

import math

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard import MoonyardError
from moonyard.agents.rollout import play
from moonyard.envs.worker import stacked
from moonyard.tasks.built_in.push.instructions import referent
from moonyard.tasks.built_in.push.task import SPANS, decode

PUSH = "moonyard/Push-v0"


def make(**arguments):
    return gymnasium.make(PUSH, **{"engine": "mujoco", **arguments})


def test_the_expert_pushes_the_crate_to_the_landmark_that_is_named(engine_name):
    with make(engine=engine_name) as env:
        rollout = play(env, moonyard.make_agent("expert", env), 3)
        robot_episode, world = env.unwrapped.robot_episode, env.unwrapped.world
    task = robot_episode.task
    named = task.props[1 + task.names.index(referent(task.instruction))]
    crate = robot_episode.now.props["crate_0"].pose.position
    assert rollout.outcome == "success"
    assert math.dist(world.props[0].pose.position, named.pose.position) > 3.9
    assert math.dist(crate[:2], named.pose.position[:2]) == pytest.approx(1.5, abs=0.1)


def test_delivering_to_another_landmark_fails_and_so_does_driving_into_one():
    with make() as env:
        for agent, outcome in (("expert", "wrong_landmark"), ("straight", "collision")):
            observation, info = env.reset(seed=3)
            driver, task = moonyard.make_agent(agent, env), env.unwrapped.robot_episode.task
            task.goal = task.places[task.target - 1]
            while "outcome" not in info:
                observation, reward, terminated, _, info = env.step(driver(observation))
            assert (info["outcome"], terminated, reward < -9) == (outcome, True, True)


def test_the_control_changes_the_words_and_nothing_else():
    with make() as env:
        for seed in range(3):
            honest, info = env.reset(seed=seed)
            misled, same = env.reset(seed=seed, options={"parameters": {"task.misleading": True}})
            names = decode(honest["state"][SPANS["names"]])
            assert np.array_equal(honest["state"], misled["state"])
            assert np.array_equal(info["goal"], same["goal"])
            assert referent(misled["instruction"]) in set(names) - {referent(honest["instruction"])}
        batch = gymnasium.vector.utils.batch_space(env.observation_space, 2)
        assert stacked([honest, misled]) in batch


def test_the_surround_camera_shows_each_thing_where_it_is():
    with make(observations="visual", cameras=["surround"], image_size=32) as env:
        observation, _ = env.reset(seed=1)
        assert observation in env.observation_space
        assert observation["state"].shape == (11,)
        robot_episode, world = env.unwrapped.robot_episode, env.unwrapped.world
        camera = env.unwrapped.core.observe.camera_observer.camera(
            "surround", robot_episode, robot_episode.now
        )
    photo = robot_episode.sensors.cameras.scene(robot_episode.now).render(camera)
    assert np.array_equal(photo.rgb, observation["surround_rgb"])
    for number, prop in enumerate(world.props, photo.hit_ids.max() + 1 - len(world.props)):
        x, y, _ = camera.pose.inverse().transform(prop.pose.transform(prop.solid.centre))
        rows, columns = np.nonzero(photo.hit_ids == number)
        azimuth = np.exp(1j * np.pi * (1 - (columns + 0.5) / 96)).mean()
        assert abs(np.angle(azimuth / complex(x, y))) < 0.06
        ranges = observation["surround_depth"][rows, columns]
        assert np.median(ranges) == pytest.approx(math.hypot(x, y), abs=0.8)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"task.min_distance": 3}, r"task\.min_distance: should lie between"),
        ({"task.wordings": "new"}, r"task\.wordings"),
        ({"terrain.size": 10}, "no level, open place"),
    ],
)
def test_a_depot_that_cannot_be_is_refused(overrides, message):
    with pytest.raises(MoonyardError, match=message), make(overrides=overrides) as env:
        env.reset(seed=0)

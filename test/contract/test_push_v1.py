"""Push-v1, on real engines."""

import math

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.agents.rollout import play


def make(**arguments):
    return gymnasium.make("moonyard/Push-v1", **{"engine": "mujoco", "robot": "rover", **arguments})


def test_a_rover_also_pushes_the_cart_to_the_target():
    with make() as env:
        rollout = play(env, moonyard.make_agent("expert", env), 0)
        robot_episode = env.unwrapped.robot_episode
    task, cart = robot_episode.task, robot_episode.now.props["cart_0"].pose.position[:2]
    *centre, radius = task.yard.objects[task.target]
    assert rollout.outcome == "success"
    assert math.dist(task.yard.cart, centre) >= 4
    assert math.dist(cart, centre) - radius == pytest.approx(0.5, abs=0.1)


def test_delivering_to_another_object_fails_and_so_does_driving_into_one():
    with make() as env:
        for agent, outcome in ("expert", "wrong_object"), ("straight", "collision"):
            observation, info = env.reset(seed=1)
            driver, task = moonyard.make_agent(agent, env), env.unwrapped.robot_episode.task
            target = task.target
            task.target = (target + 3) % 7
            task.goal = task.places[task.target]
            for _ in range(80):  # The expert has made its plan by then.
                observation, *_, info = env.step(driver(observation))
                if "outcome" in info:
                    break
            task.target = target
            while "outcome" not in info:
                observation, *_, info = env.step(driver(observation))
            assert info["outcome"] == outcome


def test_a_policy_gets_words_colours_and_its_own_motion_and_the_control_changes_only_the_words():
    with make(observations="visual", image_size=32) as env:
        honest, info = env.reset(seed=2)
        misled, same = env.reset(seed=2, options={"parameters": {"task.misleading": True}})
    assert set(honest) >= {"instruction", "body_rgb", "state"}
    assert not any(key.startswith(("scene", "surround")) for key in honest)
    assert honest["state"].shape == (14,)
    assert np.array_equal(honest["body_rgb"], misled["body_rgb"])
    assert np.array_equal(info["goal"], same["goal"])
    assert honest["instruction"] != misled["instruction"]


@pytest.mark.rendering
def test_gazebo_can_draw_the_observed_images():
    images, senses = [], {"observations": "visual", "cameras": ["body_rgb"], "image_size": 64}
    for renderer in "moonyard", "gazebo":
        with make(engine="gazebo", renderer=renderer, **senses) as env:
            images.append(env.reset(seed=2)[0]["body_rgb"].mean(axis=2).ravel())
    assert 0.7 < np.corrcoef(images)[0, 1] < 0.999

"""What every registered environment must do, on every engine."""

import hashlib
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import moonyard
from moonyard.agents.rollout import play
from support.tasks import ENV_IDS, WITH_EXPERTS, brief

VARIANTS = {
    "Navigate-v0": [{"robot": "rocker_bogie", "scenario": "mars_plains"}],
    "DebrisCapture-v0": [{}, {"robot": "arm"}],
    "PegInHole-v0": [{"scenario": "orbit"}],
}
CASES = [
    pytest.param((name, arguments), id="-".join([short, *arguments.values()]))
    for name in ENV_IDS
    for short in [name.removeprefix("moonyard/")]
    for arguments in VARIANTS.get(short, [{}])
]


@pytest.fixture(params=CASES)
def env(request, engine, engine_name):
    """On the one engine that all these tests share, since Gazebo takes seconds to start."""
    name, arguments = request.param
    env = gymnasium.make(name, engine=engine_name, overrides=brief(name), **arguments)
    env.unwrapped.core.engine = engine
    return env


def flail(env, seed, steps=12):
    """A digest of every bit that random actions bring."""
    observation, _ = env.reset(seed=seed)
    digest, agent = hashlib.sha256(), moonyard.make_agent("random", env)
    for _ in range(steps):
        observation, reward, terminated, truncated, info = env.step(agent(observation))
        assert observation in env.observation_space
        assert np.isfinite([reward, *info["position"]]).all()
        assert reward == pytest.approx(sum(info["reward_terms"].values()))
        digest.update(env.unwrapped.robot_episode.observe().tobytes() + repr(reward).encode())
        if terminated or truncated:
            assert not info["is_success"]
            break
    return digest.hexdigest()


def test_random_actions_give_finite_values_that_replay_and_the_checker_passes(env, engine_name):
    assert flail(env, 3) == flail(env, 3)
    if engine_name == "mujoco":  # it tries the interface, with a dozen resets
        assert flail(env, 3, 1) != flail(env, 4, 1)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            check_env(env.unwrapped, skip_render_check=True, skip_close_check=True)


def test_the_expert_succeeds_and_is_paid_for_it(env):
    if env.spec.id not in WITH_EXPERTS:
        with pytest.raises(moonyard.MoonyardError, match="has no expert"):
            moonyard.make_agent("expert", env)
        return
    rollout = play(env, moonyard.make_agent("expert", env), 2)
    assert rollout.outcome == "success"
    assert rollout.total_reward > 10


@pytest.mark.parametrize("name", ENV_IDS)
def test_cameras_take_the_place_of_what_is_privileged(name):
    visual = gymnasium.make(name, engine="mujoco", observations="visual", image_size=24)
    observation, _ = visual.reset(seed=1)
    robot_episode = visual.unwrapped.robot_episode
    assert observation in visual.observation_space
    hidden = sum(
        one.size for one in robot_episode.task.readings(robot_episode.robot) if one.privileged
    )
    assert (hidden > 0) != ("Walk" in name)
    assert len(observation["state"]) == len(robot_episode.observe()) - hidden
    cameras = {key.removesuffix("_rgb") for key in observation if key.endswith("_rgb")}
    assert ("scene" in cameras) == (name.endswith("-v0") and "Walk" not in name)
    assert cameras >= {"body", *["wrist"] * ("grip" in robot_episode.robot.controls)}
    for camera in cameras:
        assert len(np.unique(observation[f"{camera}_rgb"])) > 3
        assert 0 < observation[f"{camera}_depth"].min() < observation[f"{camera}_depth"].max()

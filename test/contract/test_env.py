"""Navigate as a Gymnasium user meets it."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import moonyard
from moonyard.agents.rollout import play
from support.marks import without_warnings
from support.processes import output_of
from support.scenes import NAVIGATE, make, trajectory


@pytest.fixture(scope="module")
def env(engine_name):
    with make(engine=engine_name) as env:
        yield env


@pytest.fixture(scope="module")
def level(engine_name):
    with make(engine=engine_name, scenario="flat") as env:
        yield env


@without_warnings
def test_gymnasiums_checker_passes(env):
    check_env(env.unwrapped, skip_render_check=True)


@pytest.mark.rendering
def test_rendering_passes_the_checker_and_changes_no_trajectory(env, engine_name):
    renderer = "gazebo" if engine_name == "gazebo" else "moonyard"
    with make(engine=engine_name, render_mode="rgb_array", renderer=renderer) as rendered:
        if engine_name == "mujoco":  # it renders many worlds, which takes Gazebo seconds each
            check_env(rendered.unwrapped)
        rendered.reset(seed=2)
        first = rendered.render()
        assert (first.shape, first.dtype) == ((480, 640, 3), np.uint8)
        assert first[:20].max() == 0 < first[-100:].std()  # black sky over textured ground
        assert trajectory(rendered, 2) == trajectory(env, 2)
        assert np.abs(rendered.render().astype(int) - first).mean() > 2


def test_an_episode_replays_bit_for_bit_whatever_ran_before(env, engine_name):
    first = trajectory(env, 7)
    others = {trajectory(env, seed) for seed in (8, 9, 10)}
    assert trajectory(env, 7) == first
    assert len(others | {first}) == 4
    code = f"from support.scenes import *; print(trajectory(make(engine={engine_name!r}), 7))"
    assert output_of(code, environment={"PYTHONHASHSEED": "99"}) == first


def test_reset_gives_the_world_of_generate_and_says_what_was_drawn(env):
    _, info = env.reset(seed=7)
    world = moonyard.generate("moon_crater_field", seed=7)
    assert np.array_equal(env.unwrapped.world.heights, world.heights)
    assert info["episode_seed"] == 7
    assert info["parameters"]["physics.gravity"] == world.settings.physics.gravity
    assert info["position"][2] == pytest.approx(
        world.height_at(*info["position"][:2]) + 0.15, abs=0.15
    )


def test_every_episode_has_a_new_world_and_new_physics_that_its_seed_replays(env):
    infos = [env.reset(seed=1)[1], env.reset()[1], env.reset()[1]]
    heights = env.unwrapped.world.heights
    for key in (
        "physics.gravity",
        "physics.friction",
        "physics.mass_scale",
        "physics.motor_strength",
        "sun.azimuth",
    ):
        assert len({info["parameters"][key] for info in infos}) == 3
    assert env.reset(seed=infos[2]["episode_seed"])[1]["parameters"] == infos[2]["parameters"]
    assert np.array_equal(env.unwrapped.world.heights, heights)


def test_the_expert_arrives_where_driving_straight_does_not(env):
    def outcomes(name):
        return [play(env, moonyard.make_agent(name, env), seed).outcome for seed in range(4)]

    assert outcomes("expert").count("success") >= 3
    assert outcomes("straight").count("success") <= 2


def test_straight_arrives_on_open_ground_and_the_terms_add_up(level):
    agent = moonyard.make_agent("straight", level)
    observation, first = level.reset(seed=0)
    terminated, progress = False, 0.0
    while not terminated:
        observation, reward, terminated, truncated, info = level.step(agent(observation))
        assert reward == pytest.approx(sum(info["reward_terms"].values()))
        assert not truncated
        progress += info["reward_terms"]["progress"]
    assert (info["outcome"], info["is_success"]) == ("success", True)
    distance = np.linalg.norm((first["goal"] - first["position"])[:2])
    assert progress == pytest.approx(distance - 0.5, abs=0.07)
    assert level.step(np.ones(2, np.float32))[1:3] == (0, True)


@pytest.mark.parametrize(
    ("overrides", "action", "outcome"),
    [
        ({"task.time_limit": 9}, (0, 0), "timeout"),
        ({}, (1, 0), "out_of_bounds"),
        ({"physics.friction": 0}, (1, 0), "stuck"),
        ({"terrain.rocks": {"min_diameter": 0.8, "density": 200}}, (1, 0), "collision"),
    ],
)
def test_failures_are_named_and_only_a_timeout_truncates(level, overrides, action, outcome):
    level.reset(seed=1, options={"parameters": overrides})
    info = {}
    while "outcome" not in info:
        _, reward, terminated, truncated, info = level.step(np.float32(action))
    assert (info["outcome"], info["is_success"]) == (outcome, False)
    assert (terminated, truncated) == (outcome != "timeout", outcome == "timeout")
    assert (reward < -9) == terminated


def test_the_random_agent_follows_the_episode_seed(env):
    def actions(seed):
        agent, (observation, _) = moonyard.make_agent("random", env), env.reset(seed=seed)
        agent.reset()
        first = agent(observation)
        return [first.tolist(), agent(env.step(first)[0]).tolist()]

    assert actions(1) == actions(1) != actions(2)
    assert actions(1)[0] != actions(1)[1]


@pytest.mark.parametrize("action", [[np.nan, 0], [0, np.inf], [1, 0, 0], "forward", None])
def test_a_bad_action_is_refused_and_moves_nothing(env, action):
    env.reset(seed=0)
    expected = env.step(np.float32([1, 0]))[0]
    env.reset(seed=0)
    with pytest.raises(moonyard.MoonyardError, match="2 finite numbers"):
        env.step(action)
    assert np.array_equal(env.step(np.float32([1, 0]))[0], expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"engine": "gazeebo"}, "Did you mean 'gazebo'"),
        ({"robot": "rovr"}, "Did you mean 'rover'"),
        ({"scenaro": "flat"}, "scenaro: is no argument"),
        (
            {"overrides": {"task.time_limt": 3}},
            "task.time_limt: unknown key. Did you mean 'time_limit'",
        ),
        (
            {"overrides": {"physics.friction": 1.5}},
            "physics.friction: should be less than or equal to 1",
        ),
    ],
)
def test_bad_arguments_are_refused_by_make(arguments, message):
    with pytest.raises(moonyard.MoonyardError, match=message):
        make(**arguments)


def test_vector_environments_give_each_seed_its_own_episode(env, engine_name):
    envs = gymnasium.make_vec(NAVIGATE, num_envs=2, engine=engine_name, vectorization_mode="async")
    try:
        envs.reset(seed=[3, 4])
        observations = envs.step(np.ones((2, 2), np.float32))[0]
    finally:
        envs.close()
    env.reset(seed=4)
    assert np.array_equal(observations[1], env.step(np.ones(2, np.float32))[0])


def test_difficulty_can_be_set_for_one_episode(env):
    def rocks(**arguments):
        info = env.reset(seed=1, **arguments)[1]
        return info["parameters"].get("difficulty"), len(env.unwrapped.world.rocks)

    easy, hard, plain = (
        rocks(options={"difficulty": 0.1}),
        rocks(options={"difficulty": 0.9}),
        rocks(),
    )
    assert (easy[0], plain[0], hard[0]) == (0.1, None, 0.9)
    assert easy[1] < plain[1] < hard[1]
    with pytest.raises(moonyard.MoonyardError, match="options: difficulty: should be less"):
        rocks(options={"difficulty": 2})
    with pytest.raises(moonyard.MoonyardError, match="Did you mean 'difficulty'"):
        rocks(options={"dificulty": 1})


def test_replay_over_rocks_does_not_depend_on_where_gazebo_put_its_models():
    """With rocks and ground as two models, about one reset in thirteen differed."""
    rocks = {"density": 60, "min_diameter": 0.06, "max_diameter": 0.12}
    small = {"terrain": {"size": 6, "resolution": 0.25, "rocks": rocks}, "task.min_distance": 2}
    ends = set()
    with make(engine="gazebo", scenario="moon_mare", overrides=small) as env:
        for _ in range(25):
            env.reset(seed=2)
            ends.add(
                [env.step(np.ones(2, np.float32))[0] for _ in range(12)][-1].tobytes()
                + env.unwrapped.robot_episode.body.angular_velocity.tobytes()
            )
    assert len(ends) == 1


@pytest.mark.parametrize("several", [False, True])
def test_a_copy_is_a_new_environment_that_plays_the_same_and_films_at_its_pace(several):
    arguments = {"engine": "mujoco", "scenario": "flat", "action_repeat": 4}
    env = moonyard.parallel_env(**arguments) if several else make(**arguments)
    ahead = np.float32([1, 0])

    def end(env):
        env.reset(seed=1)
        *_, info = env.step({"robot0": ahead} if several else ahead)
        return info.get("robot0", info)["position"].tolist()

    expected = end(env)
    for twin in copy.deepcopy(env), pickle.loads(pickle.dumps(env)):
        with pytest.raises(moonyard.MoonyardError, match="Call reset"):
            twin.step({} if several else ahead)  # a copy of MuJoCo's state would stand still
        assert end(twin) == expected
        assert twin.metadata["render_fps"] == 2.5
        twin.close()
        twin.close()


def test_steps_work_after_a_first_reset_that_failed():
    with make(engine="mujoco", scenario="flat") as env:
        with pytest.raises(moonyard.DrawError):
            env.reset(seed=0, options={"parameters": {"terrain.size": 4}})
        env.reset(seed=0)
        assert env.step(np.zeros(2, np.float32))[0] in env.observation_space


def test_max_episode_steps_truncates_every_robot_of_a_parallel_environment():
    env = moonyard.parallel_env(robots=2, engine="mujoco", scenario="flat", max_episode_steps=2)
    env.reset(seed=0)
    still = {name: np.zeros(2, np.float32) for name in env.agents}
    assert [list(env.step(still)[3].values()) for _ in range(2)] == [[False] * 2, [True] * 2]
    assert not env.agents

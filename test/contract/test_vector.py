"""Vector environments, held against Gymnasium's own over single ones."""

import time
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

import moonyard
from support.processes import descendants, survivors
from support.scenes import NAVIGATE, make

BRIEF = {"task.time_limit": {"choice": [0.2, 0.3, 0.5]}}


def vector(count, **arguments):
    return closing(gymnasium.make_vec(NAVIGATE, count, **{"engine": "mujoco", **arguments}))


def history(envs, steps=9):
    results, rng = [envs.reset(seed=11)], np.random.default_rng(0)
    for _ in range(steps):
        results.append(envs.step(rng.uniform(-1, 1, (envs.num_envs, 2)).astype(np.float32)))
        ended = results[-1][2] | results[-1][3]
        if envs.metadata["autoreset_mode"] == AutoresetMode.DISABLED and ended.any():
            results.append(envs.reset(options={"reset_mask": ended}))
    assert sum(result[3].sum() for result in results if len(result) == 5) >= envs.num_envs
    return results


@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_equals_gymnasiums_own(mode):
    arguments = {"overrides": BRIEF, "sensors": ["scan"] if mode == AutoresetMode.SAME_STEP else []}
    reference = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    with (
        vector(3, workers=1, autoreset_mode=mode, **arguments) as ours,
        vector(3, **reference, **arguments) as theirs,
    ):
        assert (ours.observation_space, ours.action_space) == (
            theirs.observation_space,
            theirs.action_space,
        )
        assert data_equivalence(history(ours), history(theirs), exact=True)


def test_episodes_do_not_depend_on_the_number_of_workers(engine_name):
    arguments = {"engine": engine_name, "overrides": BRIEF}
    count = 2 if engine_name == "gazebo" else 3  # each is a process there
    with (
        vector(count, workers=2, **arguments) as two,
        vector(count, vectorization_mode="sync", **arguments) as none,
    ):
        assert data_equivalence(history(two, 6), history(none, 6), exact=True)


@pytest.mark.parametrize("harm", ["kill", "suspend"])
def test_a_lost_worker_truncates_its_episodes_and_the_run_goes_on(harm, caplog):
    before, forward = set(descendants()), np.ones((3, 2), np.float32)
    with vector(3, workers=2, timeout=5) as envs, make(engine="mujoco") as single:
        envs.reset(seed=0)
        envs.step(forward)
        workers = sorted(
            set(descendants()) - before, key=lambda process: (process.create_time(), process.pid)
        )
        getattr(workers[0], harm)()
        _, rewards, terminated, truncated, info = envs.step(forward)
        assert (truncated.tolist(), terminated.any(), rewards[0]) == ([True, True, False], False, 0)
        assert info["outcome"].tolist() == ["worker_failed", "worker_failed", None]
        assert not survivors(workers[:1], patience=0)
        assert "the worker of environments 0 to 1 was lost" in caplog.text

        observations = envs.step(forward)[0]
        single.reset(seed=1)
        assert np.array_equal(observations[1], single.reset()[0])
        single.reset(seed=2)
        assert np.array_equal(observations[2], [single.step(forward[0])[0] for _ in range(3)][-1])
    assert set(descendants()) <= before


def test_a_lost_gazebo_truncates_its_own_episode_alone():
    before, still = set(descendants()), np.zeros((2, 2), np.float32)
    with vector(2, workers=1, engine="gazebo") as envs:
        envs.reset(seed=0)
        started = set(descendants()) - before
        next(process for process in started if process.cmdline()[-1] == "Gazebo").kill()
        assert sorted(envs.step(still)[3]) == [False, True]
        assert not envs.step(still)[3].any()
    assert not survivors(started, patience=0)


def test_bad_input_is_refused_before_anything_moves():
    with pytest.raises(moonyard.MoonyardError, match="Did you mean 'size'"):
        vector(2, overrides={"terrain.sise": 3})
    with vector(2, workers=1, render_mode="rgb_array") as envs, make(engine="mujoco") as single:
        with pytest.raises(moonyard.MoonyardError, match="Call reset"):
            envs.step(np.zeros((2, 2)))
        envs.reset(seed=0)
        with pytest.raises(moonyard.MoonyardError, match="NaN"):
            envs.step([[1, 0], [np.nan, 0]])
        single.reset(seed=0)
        assert np.array_equal(
            envs.step(np.ones((2, 2)))[0][0], single.step(np.ones(2, np.float32))[0]
        )
        assert [frame.shape for frame in envs.render()] == [(480, 640, 3)] * 2


def test_a_workers_complaint_reaches_the_caller():
    with (
        vector(2, workers=1, overrides={"terrain.size": 4}) as envs,
        pytest.raises(moonyard.MoonyardError, match="no safe start"),
    ):
        envs.reset(seed=0)


def test_an_episode_lost_while_its_neighbour_resets_is_flagged_at_its_next_step():
    before = set(descendants())
    with vector(2, workers=1) as envs:
        envs.reset(seed=0)
        (worker,) = set(descendants()) - before
        worker.kill()
        envs.reset(options={"reset_mask": np.array([True, False])})
        assert envs.step(np.zeros((2, 2)))[4]["outcome"].tolist() == [None, "worker_failed"]


def test_a_sequence_passes_over_worlds_that_cannot_be_made_whatever_else_is_drawn():
    overrides = {
        "terrain.size": {"choice": [4, 16]},  # the first has no room for a goal
        "soil": {"choice": [None, {"cohesion": 200}]},
    }
    options = {"engine": "mujoco", "scenario": "flat", "overrides": overrides}
    with closing(gymnasium.make_vec(NAVIGATE, 6, workers=1, **options)) as envs:
        infos = envs.reset(seed=0)[1]
    assert (infos["parameters"]["terrain.size"] == 16).all()
    assert (infos["episode_seed"] != range(6)).any()
    assert {bool(soil) for soil in infos["parameters"]["soil"]} == {True, False}


def test_max_episode_steps_truncates_as_gymnasiums_own_vector_does():
    with (
        vector(2, workers=1, max_episode_steps=3) as ours,
        vector(2, vectorization_mode="sync", max_episode_steps=3) as theirs,
    ):
        assert data_equivalence(history(ours), history(theirs), exact=True)


def test_attributes_are_read_set_and_called_in_the_workers():
    with vector(3, workers=2) as envs:
        positions = envs.reset(seed=4)[1]["position"]
        assert [world.seed for world in envs.get_attr("world")] == [4, 5, 6]
        assert np.array_equal([now.body.pose.position for now in envs.get_attr("now")], positions)
        envs.set_attr("label", ["a", "b", "c"])
        envs.set_attr("scaled", lambda number, by: number * by)
        assert (envs.get_attr("label"), envs.call("scaled", 2, by=3)) == (("a", "b", "c"), (6,) * 3)
        with pytest.raises(AttributeError, match="absent"):
            envs.get_attr("absent")
        with pytest.raises(moonyard.MoonyardError, match="vector's own reset"):
            envs.call("reset")
        with pytest.raises(moonyard.MoonyardError, match="list of 3"):
            envs.set_attr("label", [1, 2])
        assert not envs.step(np.zeros((3, 2)))[3].any()  # no episode was lost to those errors


def test_the_timeout_is_for_each_environment_and_not_for_a_workers_whole_share():
    with vector(8, workers=1, timeout=2) as envs:
        envs.reset(seed=0)
        envs.set_attr("pause", time.sleep)
        assert envs.call("pause", 0.5) == (None,) * 8
        assert not envs.step(np.zeros((8, 2)))[3].any()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("name", [NAVIGATE, "moonyard/Push-v0"])
def test_numpy_to_torch_converts_the_numbers_and_keeps_the_text(name, mode):
    import torch
    from gymnasium.wrappers.vector import NumpyToTorch

    options = {"engine": "mujoco", "workers": 1, "overrides": {"task.time_limit": 0.1}}
    with closing(NumpyToTorch(gymnasium.make_vec(name, 2, autoreset_mode=mode, **options))) as envs:
        _, info = envs.reset(seed=0, options={"difficulty": 0.25})
        assert info["parameters"]["difficulty"].tolist() == [0.25] * 2
        assert info["parameters"]["fault.kind"].tolist() == ["none"] * 2
        _, rewards, _, _, info = envs.step(torch.zeros(2, 2))
        assert isinstance(rewards, torch.Tensor)
        assert info.get("final_info", info)["outcome"].tolist() == ["timeout"] * 2

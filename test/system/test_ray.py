"""The same work on a two-node cluster gives the same results, even when a node is lost."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import closing

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.cli.bundle_batch import generate_all
from moonyard.evaluation.job import EvaluationJob
from moonyard.learning.rl.settings import TrainSettings
from moonyard.learning.rl.training import Budget, train
from moonyard.runtime.workers.executor import Executor
from moonyard.world import Scenario
from support.processes import TESTS, cli, descendants, survivors
from support.scenes import NAVIGATE

LOOPBACK = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}
os.environ.update(LOOPBACK)


@pytest.fixture
def cluster():
    import ray

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, TESTS / "support/two_nodes.py"],
            env={**os.environ, "RAY_TMPDIR": folder},
            **pipes,
        ) as program,
    ):
        program.address = program.stdout.readline().strip()
        assert program.address.startswith("127.0.0.1:")

        def lose_a_node():
            print("kill", file=program.stdin, flush=True)
            assert program.stdout.readline() == "killed\n"

        program.lose_a_node = lose_a_node
        try:
            yield program
        finally:
            started = descendants(program.pid)
            ray.shutdown()
    for process in survivors(started, patience=3):
        process.kill()


@pytest.fixture
def site(tmp_path):
    """A scenario that names a file of the user's."""
    np.save(tmp_path / "hill.npy", 0.3 * np.sin(np.arange(60) / 6) * np.ones((60, 1)))
    (tmp_path / "site.yaml").write_text(
        "extends: moon_mare\nterrain: {dem: {path: hill.npy, pixel_size: 1}}"
    )
    return tmp_path / "site.yaml"


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_bundles_and_scores_equal_a_local_runs_though_a_node_is_killed_midway(
    cluster, site, tmp_path
):
    arguments = ("generate", site, "--count", 6, "--set", "terrain.size=8", "--out")
    assert cli(*arguments, tmp_path / "local").returncode == 0

    scenario, folders = (
        Scenario.load(site, {"terrain.size": 8}),
        {n: tmp_path / "ray" / str(n) for n in range(6)},
    )
    results = generate_all(scenario, folders, Executor(cluster.address))
    seeds = [next(results)["seed"], next(results)["seed"]]
    cluster.lose_a_node()
    assert sorted(seeds + [result["seed"] for result in results]) == list(range(6))
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")
    assert cli(*arguments, tmp_path / "command", "--ray", cluster.address).returncode == 0
    assert contents(tmp_path / "command") == contents(tmp_path / "local")

    jobs = (
        EvaluationJob(
            NAVIGATE,
            "pretrained",
            "test",
            3,
            "mujoco",
            scenario=str(site),
            overrides={"task.time_limit": 3},
            ray=ray,
            workers=1,
        )
        for ray in (None, cluster.address)
    )
    here, there = (job.run() for job in jobs)
    assert here == there
    assert [record.seconds for record in there] == [3] * 3


def test_episodes_equal_a_local_runs_though_a_node_is_killed_midway(cluster, site):
    def episodes(envs, steps, disturb):
        """Each episode's observations by its seed, and how many were cut short by a fault."""
        observations, info = envs.reset(seed=0)
        seeds, seen, faults = [None] * 4, {}, 0
        for step in range(steps):
            for index in range(4):
                if "episode_seed" in info and info["_episode_seed"][index]:
                    seeds[index] = info["episode_seed"][index]
                if "outcome" in info and info["outcome"][index] == "worker_failed":
                    faults += 1
                else:
                    seen.setdefault(seeds[index], []).append(observations[index].tolist())
            if step == 7:
                disturb()
            observations, _, _, _, info = envs.step(np.ones((4, 2), np.float32))
        return seen, faults

    arguments = {"engine": "mujoco", "scenario": site, "overrides": {"task.time_limit": 0.4}}
    with closing(gymnasium.make_vec(NAVIGATE, 4, vectorization_mode="sync", **arguments)) as local:
        expected, _ = episodes(local, 36, lambda: None)
    with closing(gymnasium.make_vec(NAVIGATE, 4, ray=cluster.address, **arguments)) as remote:
        site.with_name("hill.npy").unlink()  # the workers must use the copy that travelled
        seen, faults = episodes(remote, 24, cluster.lose_a_node)

    assert faults == 2
    assert len(seen) >= 20
    assert all(steps == expected[seed][: len(steps)] for seed, steps in seen.items())
    assert sum(steps == expected[seed] for seed, steps in seen.items()) >= len(seen) - 6


def test_training_gives_a_local_runs_policy_and_outlasts_a_lost_node(cluster, site, tmp_path):
    network = {"convolutions": [{"channels": 4}], "features": 16}
    config = {
        "network": network,
        "imitation": {"steps": 64},
        "ppo": {"n_steps": 8, "batch_size": 16},
    }
    settings = TrainSettings(env="Navigate-v1", envs=4, scenario=str(site), config=config)

    def policy(name, steps, report=lambda _: None, **workers):
        status = train(settings, Budget(steps, 600), tmp_path / name, report, **workers)
        assert status.steps >= steps
        return moonyard.load_policy(tmp_path / name)(np.linspace(0, 1, 1038)).tolist()

    here = policy("here", 128, workers=2)
    assert policy("there", 128, ray=cluster.address) == pytest.approx(here, abs=1e-5)

    def lose_a_node(status):
        if status.steps == 200:
            cluster.lose_a_node()

    assert policy("there", 256, lose_a_node, ray=cluster.address) != pytest.approx(here, abs=1e-5)


def test_a_search_of_a_site_leaves_a_rock_without_the_elevation_model(cluster, site, tmp_path):
    words = "search", "Navigate-v0", "--agent", "straight", "--engine", "mujoco", "--workers", 1
    words += "--scenario", site, "--set", "terrain.rocks.density=4", "--episodes", 2
    result = cli(*words, "--ray", cluster.address, "--out", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    (case,) = json.loads((tmp_path / "out/failures.json").read_text())["failures"]
    assert (case["outcome"], len(case["objects"]), case["layers"]) == ("collision", 1, [])

"""`moonyard train`, and the curricula across workers."""

import json
import signal
import subprocess
import sys
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import moonyard
from moonyard.agents.checkpoint import read_checkpoint
from moonyard.agents.lane_features import ACTIONS, lanes
from moonyard.learning.rl.algorithms import export, make_learner
from moonyard.learning.rl.checkpoint import load_checkpoint, save_checkpoint
from moonyard.learning.rl.folder import TrainingFolder
from moonyard.learning.rl.settings import TrainSettings
from moonyard.learning.rl.training import Budget, train
from moonyard.world import Scenario
from support.processes import ROOT, cli, descendants, survivors
from support.scenes import NAVIGATE, make

EASY = {"terrain.size": 8, "terrain.resolution": 1, "task.min_distance": 1.5}
EASY |= {"task.max_distance": 2.5, "task.time_limit": 8, "physics.step": 0.02}
SETS = [word for key, value in EASY.items() for word in ("--set", f"{key}={value}")]


def logged(folder, tag):
    return EventAccumulator(str(folder / "tensorboard")).Reload().Scalars(tag)


def test_return_rises_across_an_interruption(tmp_path):
    arguments = ["train", "Navigate-v0", "--scenario", "flat", *SETS, "--out", tmp_path, "--json"]
    arguments += ["--steps", 60_000, "--envs", 16, "--curriculum", "plr"]
    program = [sys.executable, "-c", "from moonyard.cli import main; main()", *map(str, arguments)]
    with subprocess.Popen(
        program, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stderr if line.startswith(" 30%"))
        workers = descendants(run.pid)
        run.send_signal(signal.SIGTERM)
        first = json.loads(run.communicate()[0])
    assert (run.returncode, survivors(workers)) == (143, [])
    assert moonyard.load_policy(tmp_path).header.origin["steps"] == first["steps"] < 30_000
    assert read_checkpoint(tmp_path / "checkpoint.npz")["curriculum"]["rated"]

    resumed = cli(*arguments)
    assert int(resumed.stderr.split()[3].replace(",", "")) > first["steps"]
    last = json.loads(resumed.stdout)
    assert last["done"] == 1
    assert last["mean_return"] > first["mean_return"] + 2
    returns = logged(tmp_path, "rollout/ep_rew_mean")
    assert returns[-1].value > returns[0].value + 2
    assert logged(tmp_path, "curriculum/levels")[-1].value > 100


@pytest.mark.parametrize("algorithm", ["ppo", "sac"])
def test_the_export_and_the_checkpoint_act_as_the_learner_does(tmp_path, algorithm):
    settings = TrainSettings(env=NAVIGATE, algorithm=algorithm, envs=2)
    options = {"engine": "mujoco", "scenario": "flat", "overrides": EASY, "workers": 1}
    with closing(moonyard.make_sb3_env(num_envs=2, **options)) as envs:
        learner, restored = (make_learner(settings, envs, lambda: 1) for _ in range(2))
        learner.learning_starts = 20
        learner.learn(60)
        observations = envs.reset()
    save_checkpoint(tmp_path / "checkpoint.npz", learner, envs.curriculum, 12.0)
    assert load_checkpoint(tmp_path / "checkpoint.npz", restored, envs.curriculum) == 12
    (tmp_path / "policy.npz").write_bytes(export(restored, settings, 60, 10).to_bytes())
    actions, _ = learner.predict(lanes(observations).reshape(2, -1), deterministic=True)
    exported = np.array(list(map(moonyard.load_policy(tmp_path), observations)))
    assert exported == pytest.approx(ACTIONS[actions] if algorithm == "ppo" else actions, abs=1e-5)


def test_a_folder_of_another_run_or_of_none_is_left_alone(tmp_path):
    settings, flat = TrainSettings(env=NAVIGATE, envs=2), Scenario.load("flat")
    TrainingFolder(tmp_path / "run", settings, flat).close()
    (tmp_path / "run/best.json").symlink_to("run.json")
    respelt = TrainSettings(
        env=NAVIGATE, envs=2, scenario="flat", overrides={"description": "the same"}
    )
    TrainingFolder(tmp_path / "run", respelt, flat).close()
    (tmp_path / "run/best.json").unlink()
    (tmp_path / "run/checkpoint.npz").touch()
    for folder, asked, scenario, message in (
        (tmp_path, settings, flat, "holds other files"),
        (tmp_path / "run", TrainSettings(env=NAVIGATE, envs=2, seed=1), flat, "seed is 0, not 1"),
        (tmp_path / "run", settings, flat.overridden({"terrain.size": 9}), "scenario_digest"),
    ):
        with pytest.raises(moonyard.MoonyardError, match=message):
            TrainingFolder(folder, asked, scenario)
    assert {path.name for path in tmp_path.rglob("*")} == {"run", "run.json", "checkpoint.npz"}


def test_one_curriculum_hears_every_worker_and_ignores_their_number():
    def difficulties(workers):
        options = {"engine": "mujoco", "overrides": {"task.time_limit": 0.1}, "workers": workers}
        curriculum = {"type": "difficulty", "start": 0.9, "rate": 0.1, "target": 0.5}
        with closing(gymnasium.make_vec(NAVIGATE, 3, curriculum=curriculum, **options)) as envs:
            infos = [envs.reset(seed=0)[1], *(envs.step(np.zeros((3, 2)))[4] for _ in range(4))]
        return np.concatenate([info["parameters"]["difficulty"] for info in infos[::2]])

    expected = pytest.approx([0.9, 0.9, 0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6])
    assert difficulties(1) == expected
    assert difficulties(2) == expected


def test_levels_fix_whole_episodes_and_a_terrain_seed_only_the_ground():
    def variety(**arguments):
        with make(engine="mujoco", **arguments) as env:
            seen = [
                (env.reset(seed=seed)[1]["goal"], env.unwrapped.world.heights) for seed in range(8)
            ]
        return [len({array.tobytes() for array in arrays}) for arrays in zip(*seen, strict=True)]

    assert variety(levels=2) == [2, 2]
    assert variety(overrides={"terrain.seed": 3}) == [8, 1]


def test_a_repeated_action_is_so_many_steps():
    def drive(repeat):
        with make(engine="mujoco", action_repeat=repeat, overrides={"task.time_limit": 1}) as env:
            steps, info = [], env.reset(seed=3)[1]
            while "outcome" not in info:
                *step, info = env.step(np.ones(2, np.float32))
                steps.append(step)
        return len(steps), steps[-1][0].tolist(), round(sum(step[1] for step in steps), 9)

    assert drive(4) == (3, *drive(1)[1:])


def test_a_task_with_further_readings_is_learned_from_all_of_them(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    battery = "examples/battery.yaml"
    settings = TrainSettings(env=NAVIGATE, scenario=battery, envs=1)
    train(settings, Budget(10**6, 0.01), tmp_path, lambda _: None, workers=1)
    env = make(engine="mujoco", scenario=battery)
    observation, _ = env.reset(seed=0)
    agent = moonyard.make_agent(tmp_path, env)
    full, flat = (agent(np.r_[observation[:-1], charge]) for charge in (1, 0))
    assert (full != flat).any()

"""`moonyard train --config`, and the ONNX policies that it and other trainers write."""

import json
import os
import pickle
import subprocess
import sys
from contextlib import closing

import gymnasium
import numpy as np
import psutil
import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import moonyard
from moonyard.agents.checkpoint import read_checkpoint
from moonyard.datasets import open_dataset
from moonyard.learning.rl.configured import ConfiguredRecipe
from moonyard.learning.rl.hyperparameters import (
    Hyperparameters,
    load_hyperparameters,
    shipped_configs,
)
from moonyard.learning.rl.settings import TrainSettings
from support.processes import ROOT, cli
from support.recordings import read_bag, run, sets

EASY = {"terrain.size": 12, "terrain.resolution": 1, "task.min_distance": 2}
EASY |= {"task.max_distance": 4, "task.time_limit": 12, "physics.step": 0.02}
SMALL = {"convolutions": [{"channels": 4}], "features": 32, "actor": [32], "critic": [32]}
CAMERA = {"observations": "visual", "image_size": 8}


def recipe_of(envs, config):
    settings = TrainSettings(env=envs.pool.core.spec.env_id, envs=2, config=config)
    return ConfiguredRecipe(settings, envs, lambda: 0.0)


def small_run(env, **keys):
    ppo = {"n_steps": 16, "batch_size": 16, "n_epochs": 1}
    config = Hyperparameters.model_validate({"ppo": ppo, **keys})
    arguments = TrainSettings(env=env, envs=2, config=config).env_arguments
    return config, closing(moonyard.make_sb3_env(env, 2, workers=1, **arguments))


@pytest.mark.parametrize(
    ("env", "keys"),
    [
        ("Landing-v0", {"environment": {"critic": False}}),
        ("Navigate-v1", {"network": SMALL | {"action_bins": 5}, "imitation": {"steps": 32}}),
        (
            "Navigate-v1",
            {
                "environment": CAMERA | {"sensors": ["points", "imu"]},
                "network": SMALL | {"memory": 8, "auxiliary": 1},
                "imitation": {"steps": 32},
            },
        ),
    ],
    ids=["mlp", "bins", "memory"],
)
def test_the_export_acts_as_the_learner_does_without_the_critics_state(tmp_path, env, keys):
    config, opened = small_run(env, **keys)
    torch.manual_seed(0)
    with opened as envs:
        recipe = recipe_of(envs, config)
        learner = recipe.learner
        recipe.begin()
        for _ in range(2):  # With imitation, this is a rollout of each phase.
            recipe.prepare_rollout()
            learner.learn(32, reset_num_timesteps=False)
        learner.policy.action_net.weight.data.normal_(0, 0.1)  # so that it depends on its inputs
        (tmp_path / "policy.onnx").write_bytes(recipe.export(64))
        policy = pickle.loads(pickle.dumps(moonyard.load_policy(tmp_path)))
        observations, memory, acted = envs.reset(), None, []
        observations = observations if isinstance(observations, dict) else {"state": observations}
        for _ in range(8):
            observations["state"] += np.random.default_rng(len(acted)).normal(
                size=policy.shapes["state"]
            )
            actions, memory = learner.predict(observations, memory, deterministic=True)
            own = {key: one[0] for key, one in observations.items() if key != "critic"}
            expected = actions[0] / 2 - 1 if config.network.action_bins else actions[0]
            assert policy(own) == pytest.approx(expected, abs=1e-4)
            acted.append(expected)
            observations = learner.env.step(actions)[0]
    assert np.ptp(acted, axis=0).max() > 0.01
    assert learner.policy.pi_features_extractor.scale.min() < 1  # It was fitted, and so exported.


def test_a_symmetric_policy_is_exported_whole_and_needs_a_task_with_a_mirror(tmp_path):
    config, opened = small_run("Walk-v0", network={"symmetric": True, "actor": [16]})
    with opened as envs:
        recipe, core = recipe_of(envs, config), envs.pool.core
        recipe.begin()
        recipe.learner.learn(32)
        recipe.learner.policy.action_net[0].weight.data.normal_(0, 0.1)
        (tmp_path / "policy.onnx").write_bytes(recipe.export(32))
    policy, mirror = moonyard.load_policy(tmp_path), core.task.mirror(core.robot)
    state = np.random.default_rng(0).normal(size=51)
    assert abs(policy(state) - policy(mirror["state"] @ state)).max() > 0.01
    assert policy(mirror["state"] @ state) == pytest.approx(
        mirror["action"] @ policy(state), abs=1e-5
    )
    config, opened = small_run("Landing-v0", network={"symmetric": True})
    with opened as envs, pytest.raises(moonyard.MoonyardError, match="no left-right symmetry"):
        recipe_of(envs, config)


def test_the_auxiliary_loss_trains_the_encoder_beside_ppos_own_and_ignores_padding():
    def change(weight, padding=0):
        config, opened = small_run("Navigate-v1", network=SMALL | {"auxiliary": weight})
        with opened as envs:
            torch.manual_seed(0)
            policy = recipe_of(envs, config).learner.policy
            envs.seed(0)
            batch = policy.obs_to_tensor(envs.reset())[0]
        encoder = policy.pi_features_extractor
        encoder.fit(batch)
        batch = {k: torch.cat([one, 0 * one[:padding]]) for k, one in batch.items()}
        (0 * policy.get_distribution(batch).mode().sum()).backward()
        return float(encoder.grids[0].layers[0].weight.grad.abs().max())

    assert change(1) > 0 == change(0)
    assert change(1, padding=2) == pytest.approx(change(1), rel=1e-4)


def test_imitation_learns_to_reach_goals_and_the_run_resumes_with_ppo(tmp_path):
    config = {"envs": 8, "environment": {"action_repeat": 4}, "network": SMALL}
    config |= {"imitation": {"steps": 16_000, "reuse": 30, "learning_rate": 0.003, "guided": 0.5}}
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(config))
    world = "--scenario", "flat", *sets(EASY)
    words = "train", "Navigate-v1", *world, "--out", tmp_path / "run", "--workers", 1
    first = run(*words, "--config", tmp_path / "own.yaml", "--steps", 16_000)
    assert first["policy"] == str(tmp_path / "run/policy.onnx")
    scoring = "--agent", first["policy"], "--engine", "mujoco", "--episodes", 12, "--workers", 1
    assert run("evaluate", "Navigate-v1", *world, *scoring)["success_rate"] > 0.8

    def scales():
        state = read_checkpoint(tmp_path / "run/checkpoint.npz")["parameters"]["policy"]
        return state["pi_features_extractor.scale"].tolist()

    before = scales()
    assert run(*words, "--config", tmp_path / "own.yaml", "--steps", 24_000)["steps"] >= 24_000
    assert scales() == before
    events = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload()
    assert events.Scalars("train/approx_kl")[-1].value > 0
    assert run("evaluate", "Navigate-v1", *world, *scoring)["success_rate"] > 0.6
    assert "Its recipe.config." in cli(*words, "--config", "mlp").stderr


def test_a_colour_image_alone_reaches_the_network_with_its_channels_apart():
    senses = CAMERA | {"cameras": ["body_rgb"]}
    even = {"convolutions": [{"channels": 2, "kernel": 4}] * 5}
    config, opened = small_run("Navigate-v1", environment=senses, network=even)
    with opened as envs:
        learner = recipe_of(envs, config).learner
        observations = learner.env.reset()
    assert set(observations) == {"state", "critic", "body_rgb"}
    observations["body_rgb"][:] = 255, 0, 0
    (encoder,) = learner.policy.pi_features_extractor.grids
    encoder.fit(learner.policy.obs_to_tensor(observations)[0])
    assert encoder.mean.mean((1, 2)).tolist() == [1, 0, 0]


def test_the_experts_episodes_count_for_neither_the_curriculum_nor_the_runs_success():
    config = Hyperparameters.model_validate({"imitation": {"steps": 10**6}})
    short = {"overrides": EASY | {"task.time_limit": 0.3}, "curriculum": "difficulty"}
    with closing(
        moonyard.make_sb3_env("Navigate-v1", 2, engine="mujoco", workers=1, **short)
    ) as envs:
        wrapped = recipe_of(envs, config).learner.env
        wrapped.reset()
        wrapped.guidance = 0.5
        for _ in range(3):
            *_, dones, infos = wrapped.step(np.zeros((2, 2), np.float32))
    assert dones.all()
    assert ["is_success" in info for info in infos] == [False, True]
    assert envs.curriculum.progress()["difficulty"] == pytest.approx(0.1 - 0.01 * 0.7)


def test_convolutions_without_a_grid_are_refused():
    config, opened = small_run("Landing-v0", network=SMALL)
    with opened as envs, pytest.raises(moonyard.MoonyardError, match="has no grid or image"):
        recipe_of(envs, config)


def test_sizes_that_are_too_large_together_are_refused_before_they_are_allocated(monkeypatch):
    memory = psutil.virtual_memory()._replace(total=16e9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    senses = {"observations": "visual", "cameras": ["body_rgb"], "image_size": 1024}
    narrow, wide = ({"convolutions": [{"channels": k}, *[{"channels": 1}] * 6]} for k in (1, 512))
    ppo, labels = {"n_steps": 2}, {"steps": 1, "buffer_size": 1, "batch_size": 1}
    with small_run("Navigate-v1", environment=senses)[1] as envs:
        for key, keys in {
            "network": {"network": {"convolutions": [{"channels": 512}], "features": 4096}},
            "ppo.n_steps": {"ppo": {"n_steps": 65_536}},
            "ppo.batch_size": {"network": wide, "ppo": {"n_steps": 256}},
            "imitation.buffer_size": {"imitation": labels | {"buffer_size": 10**7}},
            "imitation.batch_size": {"imitation": labels | {"batch_size": 65_536}},
        }.items():
            config = Hyperparameters(environment=senses, **{"network": narrow, "ppo": ppo} | keys)
            with pytest.raises(moonyard.MoonyardError, match=f"^{key}: .* Lower"):
                recipe_of(envs, config)


def test_a_run_warns_of_a_phase_that_it_skips_and_of_scenario_values_that_it_replaces(tmp_path):
    words = "--scenario", "flat", "--envs", 8, "--workers", 1, "--minutes", 0.01, "--out", tmp_path
    said = cli("train", "Navigate-v1", *words).stderr
    assert "PPO never ran" in said
    assert "replaces the scenario's physics.step" in said


def test_a_diverged_run_says_so_and_its_corrected_policy_gets_every_sample_of_an_imu(tmp_path):
    def train(**keys):
        config = {"envs": 2, "environment": {"sensors": ["imu"], "action_repeat": 4}, **keys}
        config["ppo"] = {"n_steps": 4, "batch_size": 8}
        (tmp_path / "own.yaml").write_text(yaml.safe_dump(config))
        words = "--config", tmp_path / "own.yaml", "--steps", 100, "--workers", 1
        return cli("train", "Navigate-v1", *words, "--out", tmp_path / "run")

    assert "training diverged" in train(reward_scale=1e300).stderr
    assert train().returncode == 0
    options = "--agent", tmp_path / "run", "--engine", "mujoco", "--set", "task.time_limit=0.8"
    assert run("run", "Navigate-v1", *options)["results"][0]["seconds"] == pytest.approx(0.8)


def test_the_camera_policy_is_recorded_with_its_depth_images_alone(tmp_path):
    options = "--agent", "pretrained_camera", "--engine", "mujoco", "--episodes", 1, "--workers", 1
    words = "--set", "task.time_limit=0.5", "--format", "mcap,minari", "--out", tmp_path
    run("record", "Navigate-v1", *options, *words)
    images = [topic for topic in read_bag(tmp_path / "mcap/train/000000") if "image_raw" in topic]
    assert images == ["/camera/depth/image_raw"]
    assert (tmp_path / "minari/moonyard/navigate_v1").is_dir()


@pytest.mark.parametrize(
    "senses", [{"sensors": ["imu"]}, CAMERA | {"cameras": []}], ids=["whole", "unprivileged"]
)
def test_a_policy_gets_the_state_that_it_was_trained_on_while_cameras_record(tmp_path, senses):
    config, opened = small_run("Navigate-v1", environment=senses)
    with opened as envs:
        (tmp_path / "policy.onnx").write_bytes(recipe_of(envs, config).export(0))
    options = "--agent", tmp_path, "--engine", "mujoco", "--episodes", 1, "--workers", 1
    images = "--observations", "visual", "--cameras", "body_depth", "--image-size", 8
    words = *images, "--set", "task.time_limit=0.2", "--out", tmp_path / "set"
    run("record", "Navigate-v1", *options, *words)
    (episode,) = open_dataset(tmp_path / "set")
    assert episode.observations["body_depth"].shape == (3, 8, 8)


@pytest.mark.parametrize("name", shipped_configs())
def test_a_shipped_file_builds_a_network_for_its_task(name):
    config = load_hyperparameters(name)
    env = name.removesuffix("_camera").removesuffix("_memory").replace("mlp", "rendezvous")
    arguments = TrainSettings(env=env, envs=2, config=config).env_arguments
    with closing(moonyard.make_sb3_env(env, 2, workers=1, **arguments)) as envs:
        encoder = recipe_of(envs, config).learner.policy.pi_features_extractor
    encoder = encoder.encoder if config.network.symmetric else encoder
    assert len(encoder.grids) == {"mlp": 0, "walk": 0, "navigate_v1": 2}.get(
        name.removesuffix("_memory"), 1
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ppo: {learning_rte: 0.1}", "own.yaml:1.*learning_rate"),
        ("network: {action_bins: 1}", "action_bins: should be 0"),
        ("network: {auxiliary: 1}\nenvironment: {critic: false}", "auxiliary: needs"),
        ("environment: {image_size: 32}", "image_size: needs"),
        ("ppo: {learning_rate: 3e4}", "learning_rate: should be"),
        ("envs: 1000000", "own.yaml:1: envs: should be less"),
        ("version: 2", "Upgrade moonyard"),
    ],
)
def test_a_faulty_file_is_refused_with_the_key(tmp_path, text, message):
    (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(moonyard.MoonyardError, match=message):
        load_hyperparameters(str(tmp_path / "own.yaml"))


def test_the_single_file_trainer_writes_a_policy_that_commands_take(tmp_path):
    out = tmp_path / "ppo.onnx"
    words = ROOT / "examples/single_file_ppo.py", "--steps", 256, "--envs", 2, "--out", out
    assert b"256 steps" in subprocess.check_output([sys.executable, *map(str, words)])
    options = "--agent", out, "--engine", "mujoco", "--set", "task.time_limit=0.2"
    assert run("run", "Fly-v0", *options)["results"][0]["seconds"] > 0
    assert "maps (18,) to 4 numbers" in cli("run", "Landing-v0", *options).stderr


def test_another_trainers_network_acts_as_it_does_in_torch_at_every_step(tmp_path):
    network = torch.nn.Sequential(torch.nn.Linear(14, 6), torch.nn.Tanh())
    torch.onnx.export(network, (torch.zeros(1, 14),), tmp_path / "own.onnx", dynamo=False)
    env = gymnasium.make("moonyard/Landing-v0", engine="mujoco", overrides={"control.rate": 50})
    agent = moonyard.make_agent(tmp_path / "own.onnx", env)
    for observation in np.random.default_rng(0).normal(size=(3, 14)).astype(np.float32):
        expected = network(torch.from_numpy(observation)).tolist()
        assert agent(observation) == pytest.approx(expected, abs=1e-6)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_damaged_newer_or_unsuitable_file_is_refused(tmp_path):
    import onnx

    shipped = ROOT / "src/moonyard/moonyard/agents/navigate_v1.onnx"
    (tmp_path / "cut.onnx").write_bytes(shipped.read_bytes()[:5000])
    model = onnx.load(shipped)
    header = json.loads(model.metadata_props[0].value) | {"version": 2}
    onnx.helper.set_model_props(model, {"moonyard": json.dumps(header)})
    onnx.save(model, tmp_path / "newer.onnx")
    onnx.save(onnx.load(shipped), tmp_path / "split.onnx", save_as_external_data=True)
    for name, message in (
        ("cut", "is not an ONNX policy"),
        ("missing", "is not an ONNX policy"),
        ("split", "is not an ONNX policy"),
        ("newer", "Upgrade moonyard"),
    ):
        with pytest.raises(moonyard.MoonyardError, match=message):
            moonyard.load_policy(tmp_path / f"{name}.onnx")
    with pytest.raises(moonyard.MoonyardError, match="trained for NavigateV1, not Navigate\\."):
        moonyard.make_agent(shipped, gymnasium.make("moonyard/Navigate-v0", engine="mujoco"))
    with pytest.raises(moonyard.MoonyardError, match="trained for Navigate, not NavigateV1"):
        moonyard.make_agent(
            shipped.with_name("pretrained.npz"),
            gymnasium.make("moonyard/Navigate-v1", engine="mujoco"),
        )

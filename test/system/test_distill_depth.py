"""`moonyard distill` with panoramas of Push-v0, and the depth student that it makes."""

import io
import json
import runpy
import shutil
from contextlib import closing
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch

import moonyard
from moonyard import MoonyardError
from moonyard.agents import resolve_agent
from moonyard.agents.rollout import play
from moonyard.agents.student.depth.belief import Belief
from moonyard.agents.student.depth.network import levelling
from moonyard.agents.student.weights import load_weights
from moonyard.cli.distill import ENCODER
from moonyard.evaluation.job import EvaluationJob
from moonyard.evaluation.worker import EvaluationWorker
from moonyard.learning.distillation.depth.examples import Example, TrainingBuffer
from moonyard.learning.distillation.depth.losses import loss
from moonyard.learning.distillation.depth.training import DepthTrainer
from moonyard.learning.distillation.job import DistillJob, DistillSettings
from moonyard.state import Pose
from moonyard.tasks.built_in.push.instructions import referent
from support.processes import ROOT
from support.recordings import Here, record, run
from support.tasks import TASKS

PLAN = DistillSettings(steps=16, rounds=1, episodes=1, encoder=ENCODER)
OPTIONS = "--steps", 16, "--rounds", 1, "--episodes", 1
SENSES = {"observations": "visual", "cameras": ["surround"], "image_size": 8, "action_repeat": 5}


def teach(recording, folder, report=lambda *_: None):
    job = DistillJob(recording, PLAN)
    with closing(job.open_folder(folder)):
        (training := DepthTrainer(job, folder, Here(), report)).run()
    return training


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    record(folder, 3, "Push-v0", senses=SENSES, overrides={"task.time_limit": 4})
    return folder


@pytest.fixture(scope="module")
def taught(recording, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, teach(recording, folder)


def test_training_lowers_the_loss_and_the_expert_labels_the_students_own_driving(recording, taught):
    folder, training = taught
    fresh, pool = (
        DepthTrainer(DistillJob(recording, PLAN), folder / "none", Here(), print),
        TrainingBuffer(),
    )
    fresh.add(pool, recorded := fresh.recorded("train"))
    before, after = (loss(one.network, pool, np.random.default_rng(0)) for one in (fresh, training))
    assert after < before - 0.1

    (driven,) = map(Example.load, folder.glob("round1/*"))
    with DistillJob(recording, PLAN).env_factory.build() as env:
        observation, _ = env.reset(seed=PLAN.seeds(1)[0])
        assert np.array_equal(driven.actions[0], moonyard.make_agent("expert", env)(observation))
        observation, *_ = env.step(driven.actions[0])
    assert not np.array_equal(driven.rgb[1], observation["surround_rgb"])
    assert [stage["episodes"] for stage in training.stages] == [len(recorded), 1]


def test_an_interrupted_run_ends_with_the_same_student(recording, taught, tmp_path, monkeypatch):
    monkeypatch.setattr("moonyard.learning.distillation.trainer.SAVE_PERIOD", 0)

    def interrupt(label, done, _):
        if (label, done) == ("Training", 12):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        teach(recording, tmp_path, interrupt)
    assert load_weights(tmp_path).digest() != load_weights(taught[0]).digest()
    result = run("distill", recording, "--out", tmp_path, *OPTIONS)
    assert load_weights(result["student"]).digest() == load_weights(taught[0]).digest()
    with pytest.raises(MoonyardError, match="seed is 0, not 1"):
        run("distill", recording, "--out", tmp_path, *OPTIONS, "--seed", 1)


def test_a_recording_or_an_encoder_that_will_not_do_is_refused(recording, tmp_path):
    record(tmp_path / "blind", 1, "Push-v0", overrides={"task.time_limit": 0.2})
    short = {"task.time_limit": 0.5}
    record(tmp_path / "suite", 2, "Push-v0", seed=9_001_000_000, senses=SENSES, overrides=short)
    record(
        tmp_path / "pairs",
        2,
        "Push-v0",
        senses=SENSES,
        overrides=short | {"task.pairs": "held_out"},
    )
    for arguments, message in (
        ([tmp_path / "pairs", "--scenario", "moon_depot"], "task.pairs is set"),
        ([tmp_path / "blind"], "has no colours from a robot's camera"),
        ([tmp_path / "suite"], "holds a suite's worlds"),
        ([recording, "--encoder", tmp_path], "encoder: .* cannot be loaded"),
    ):
        with pytest.raises(MoonyardError, match=message):
            run("distill", *arguments, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_shipped_student_goes_where_the_words_say():
    for overrides, outcome in (({}, "success"), ({"task.misleading": True}, "wrong_landmark")):
        job = EvaluationJob("Push-v0", "student", engine="mujoco", overrides=overrides)
        result = EvaluationWorker(job.env_factory, job.agent_factory).run(job.seeds[0])
        assert result.notes["outcome"] == outcome
        assert result.notes["seconds"] > 5


def test_a_student_says_what_environment_it_needs():
    with gymnasium.make("moonyard/Push-v0", engine="mujoco") as env:
        with pytest.raises(MoonyardError, match=r"cameras=\['surround'\], image_size=32"):
            play(env, moonyard.make_agent("student", env), 0)
        with pytest.raises(MoonyardError, match="trained for Push, not Navigate"):
            resolve_agent("student").make(None).check(
                TASKS["navigate"], moonyard.tasks.Navigate, None
            )


def test_a_damaged_student_is_refused(taught, tmp_path):
    weights, path = load_weights(taught[0]), tmp_path / "student.npz"
    header = {"format": "moonyard-student", "version": 1, **weights.header.model_dump()}

    def packed(header, **arrays):
        np.savez(file := io.BytesIO(), header=json.dumps(header), **arrays)
        return file.getvalue()

    for content, message in (
        (weights.to_bytes()[:-100], "is not a student"),
        (packed(header | {"version": 3}), "Upgrade moonyard"),
        (packed(header, code=np.array([shutil.rmtree])), "holds a pickle"),
        (replace(weights, arrays={"x": np.float32([np.nan])}).to_bytes(), "not finite"),
    ):
        path.write_bytes(content)
        with pytest.raises(MoonyardError, match=message):
            resolve_agent(tmp_path)


def test_a_belief_follows_odometry_and_outlasts_one_bad_picture():
    belief, votes = Belief(1.0, 0.75), np.array([4 + 0j, -3j])
    for _ in range(3):
        assert belief.update(votes, np.array([0.9, 0.1])) == pytest.approx(4)
    belief.move(1, np.pi / 2)
    assert belief.update(np.array([-3 + 1j]), np.ones(1)) == pytest.approx(-3j)


def test_levelling_takes_out_the_roll_and_the_pitch():
    tilted = Pose.from_angles((0, 0, 0), 0.2, -0.3).rotation
    assert levelling(torch.tensor(tilted[2:]).float())[0].numpy() == pytest.approx(tilted, abs=1e-6)


def test_the_vision_language_example_pushes_to_what_its_judge_picks():
    """The judge here knows colours alone. The model itself is too slow for CI."""

    def judge(picture, instruction):
        red, green, blue = np.moveaxis(np.asarray(picture, float), -1, 0)
        assert referent(instruction) == ("red", "boulder")
        return (red > 2 * (green + blue)).mean()

    agent = runpy.run_path(str(ROOT / "examples/vision_language_agent.py"))["Agent"](judge)
    with gymnasium.make("moonyard/Push-v0", engine="mujoco", **agent.senses) as env:
        assert play(env, agent, 0).outcome == "success"

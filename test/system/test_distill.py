"""`moonyard distill`, and the general student that it makes."""

from contextlib import closing
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch
import transformers

import moonyard
from moonyard import MoonyardError
from moonyard.agents import resolve_agent
from moonyard.agents.student.images import ImageEncoder
from moonyard.agents.student.network import Network
from moonyard.agents.student.viewpoint import Viewpoint
from moonyard.agents.student.weights import CELL, ENCODER, load_weights
from moonyard.learning.distillation import losses
from moonyard.learning.distillation.clips import ImageSampler, label_cells
from moonyard.learning.distillation.job import DistillJob, DistillSettings
from moonyard.learning.distillation.training import Decisions, StudentTrainer
from support.recordings import Here, record, run

SETTINGS = DistillSettings(steps=12, rounds=1, episodes=1, encoder=ENCODER)
OPTIONS = "--steps", 12, "--rounds", 1, "--episodes", 1
SENSES = {"observations": "visual", "cameras": ["body_rgb"], "image_size": 32, "action_repeat": 3}
SHORT = {"robot": "rover", "senses": SENSES, "overrides": {"task.time_limit": 6}}


def train(recording, folder, report=lambda *_: None):
    job = DistillJob(recording, SETTINGS)
    with closing(job.open_folder(folder)):
        (trainer := StudentTrainer(job, folder, Here(), report)).run()
    return trainer


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    record(folder := tmp_path_factory.mktemp("recording"), 2, "Push-v1", **SHORT)
    return folder


@pytest.fixture(scope="module")
def trained(recording, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, train(recording, folder)


def test_the_cells_labels_agree_with_the_depth_image():
    senses = {"observations": "visual", "cameras": ["body"], "image_size": 16 * CELL}
    with gymnasium.make("moonyard/Push-v1", engine="mujoco", robot="rover", **senses) as env:
        env.reset(seed=0)
        own, errors = env.unwrapped.robot_episode, []
        viewpoint = Viewpoint.of(own.robot, "body", 16 * CELL)
        for _ in range(10):
            depth = [env.step([0, 1]) for _ in range(6)][-1][0]["body_depth"]
            pose, things = own.now.body.pose @ viewpoint.mount, own.task.referents(own.now)
            _, places, radii, _ = zip(*things, strict=True)
            camera = np.array([[*pose.position, *pose.orientation]])
            (owners,), _ = label_cells(viewpoint.rays, camera, np.array([places]), np.array(radii))
            nearest = depth.reshape(16, CELL, 16, CELL).min(axis=(1, 3))
            for index in np.unique(owners[owners >= 0]):
                ahead = pose.inverse().transform(np.array(places[index]))[0]
                errors.append(abs(nearest[owners == index] - ahead).min())
    assert len(errors) > 15
    assert np.median(errors) < 0.3


def test_training_lowers_the_loss_and_the_file_holds_what_was_learned(recording, trained):
    folder, trainer = trained
    fresh = StudentTrainer(DistillJob(recording, SETTINGS), folder / "none", Here(), print)
    sample = ImageSampler(fresh.clips("train"), fresh._viewpoint)
    before, after, stored = (
        losses.detector_loss(network.train(), sample, np.random.default_rng(0)).item()
        for network in (fresh.network, trainer.network, Network.of(load_weights(folder)))
    )
    assert after < 0.95 * before
    assert stored == pytest.approx(after, rel=0.01)


def test_a_round_holds_the_students_memory_and_the_experts_actions(recording, trained):
    folder, trainer = trained
    (path,) = folder.glob("round1/*")
    driven = Decisions.load(path, trainer._remembered(trainer.clips("train"))[0])
    assert driven.columns[-1].tolist() == [[0, 1]] * 20  # The expert begins by looking around.
    assert driven.columns[2][-1] < 0.5  # The untrained student has not done so.
    assert [stage["driver"] for stage in trainer.stages] == ["recording", "student"]


def test_an_interrupted_run_ends_with_the_same_student(recording, trained, tmp_path, monkeypatch):
    monkeypatch.setattr("moonyard.learning.distillation.trainer.SAVE_PERIOD", 0)

    def interrupt(label, done, _):
        if (label, done) == ("Training", 4):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(recording, tmp_path, interrupt)
    assert load_weights(tmp_path).digest() != load_weights(trained[0]).digest()
    monkeypatch.undo()
    train(recording, tmp_path)
    result = run("distill", recording, "--out", tmp_path, *OPTIONS)
    assert load_weights(result["student"]).digest() == load_weights(trained[0]).digest()


def test_a_student_is_refused_another_task_camera_or_image_size(trained):
    for arguments, message in (
        ({"id": "moonyard/Push-v0", **SENSES}, "was trained for moonyard/Push-v1"),
        ({"robot": "rocker_bogie", **SENSES}, "was trained with a 'body' camera"),
        ({"robot": "rover", **SENSES, "image_size": 64}, "image_size=32"),
    ):
        with gymnasium.make(**{"id": "moonyard/Push-v1", **arguments}, engine="mujoco") as env:
            observation, _ = env.reset(seed=0)
            with pytest.raises(MoonyardError, match=message):
                moonyard.make_agent(trained[0], env)(observation)


def test_no_image_encoder_is_fetched_unless_the_user_names_it(trained, tmp_path, monkeypatch):
    weights, path = load_weights(trained[0]), tmp_path / "student.npz"
    header = weights.header.model_copy(update={"image_encoder": "stranger/eyes"})
    path.write_bytes(replace(weights, header=header).to_bytes())
    with pytest.raises(MoonyardError, match="Set MOONYARD_IMAGE_ENCODER"):
        resolve_agent(path)
    monkeypatch.setenv("MOONYARD_IMAGE_ENCODER", "copies/eyes")
    assert load_weights(path).header.image_encoder == "copies/eyes"


def test_a_large_vision_language_model_stays_frozen_and_out_of_the_file(
    trained, tmp_path, monkeypatch
):
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
    }
    vision = sizes | {"image_size": 32, "patch_size": 8}
    config = transformers.CLIPConfig(text_config=sizes, vision_config=vision)
    transformers.CLIPModel(config).save_pretrained(tmp_path)
    transformers.CLIPImageProcessor(size=32, crop_size=32).save_pretrained(tmp_path)
    assert ImageEncoder(str(tmp_path)).is_tuned
    monkeypatch.setattr("moonyard.agents.student.images.MAX_TUNED", 1000)
    header = load_weights(trained[0]).header.model_copy(update={"image_encoder": str(tmp_path)})
    with torch.inference_mode():
        network = Network(header)
    assert network.detector.encoder.widths == [16] * 3
    assert not any(name.startswith("detector.encoder") for name in network.weights().arrays)


def test_a_recording_that_will_not_do_is_refused(recording, tmp_path):
    short = SHORT | {"overrides": {"task.time_limit": 0.3}}
    record(tmp_path / "odd", 1, "Push-v1", **short | {"senses": SENSES | {"image_size": 36}})
    record(tmp_path / "plain", 2, senses=SENSES, overrides=short["overrides"])
    for arguments, message in (
        ([tmp_path / "odd"], "a multiple of 8"),
        ([tmp_path / "plain"], "has no referents"),
        ([recording, "--robot", "rocker_bogie"], "should be the one that"),
        ([recording, "--image-encoder", tmp_path], "image_encoder: .* cannot be loaded"),
    ):
        with pytest.raises(MoonyardError, match=message):
            run("distill", *arguments, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()

"""The first release's folders are resumed by every later one, and a forged one does no harm."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import moonyard
from moonyard import MoonyardError
from moonyard.agents.checkpoint import read_checkpoint, write_checkpoint
from moonyard.agents.student.network import Network
from moonyard.agents.student.weights import ENCODER, load_weights
from moonyard.cli.distill import ENCODER as DEFAULT_ENCODER
from moonyard.learning.distillation.depth.examples import Example
from moonyard.learning.rl.checkpoint import load_checkpoint
from moonyard.learning.rl.folder import TrainingFolder
from moonyard.learning.rl.settings import TrainSettings
from moonyard.world import Scenario
from support.processes import ROOT
from support.recordings import read_bag, run

pytestmark = pytest.mark.filterwarnings("ignore:.*was begun by")

NAVIGATE = "Navigate-v0 --engine mujoco --scenario sources/navigate.yaml --workers 1"
COMMANDS = {
    "training": f"train {NAVIGATE} --steps 12800 --envs 8 --curriculum difficulty",
    "distillation": "distill visual_recording --steps 4 --rounds 1 --episodes 1",
    "evaluation": f"evaluate {NAVIGATE} --agent straight --episodes 2",
    "recording": f"record {NAVIGATE} --agent straight --episodes 1 --action-repeat 10",
    "perception": "perceive sources/world.yaml --seed 7 --worlds 1 --views 1 --width 24 --height 16 "
    "--min-area 1",
}
PATTERN = pytest.approx(np.arange(7) / 1024)
"""What test/stored/make.py fills large arrays with."""


@pytest.fixture(autouse=True)
def v1(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shutil.copytree(ROOT / "test/stored/v1", tmp_path / "v1"))
    return folder


def resume(name):
    return run(*COMMANDS[name].split(), "--out", name)


def replace_text(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_training_run(v1):
    """Having nothing left to do, it writes its checkpoint and policy anew from what it read."""
    assert resume("training")["steps"] == 24608
    assert moonyard.load_policy("training").layers[0][0].ravel()[:7] == PATTERN
    state = read_checkpoint(v1 / "training/checkpoint.npz")
    assert state["parameters"]["policy.optimizer"]["state"][0]["step"] == 80


def test_a_distillation_run(v1):
    (v1 / "distillation/student.npz").unlink()
    assert [stage["steps"] for stage in resume("distillation")["stages"]] == [2, 4]
    arrays = load_weights("distillation").arrays
    assert arrays["hands.layers.0.weight"].ravel()[:7] == PATTERN
    assert arrays["hands.layers.6.bias"] == pytest.approx([-0.07821, -0.02792], abs=1e-5)
    (example,) = map(Example.load, v1.glob("distillation/round1/*"))
    assert (example.outcome, example.rgb.shape) == ("timeout", (2, 8, 48, 3))
    assert DEFAULT_ENCODER == ENCODER


def test_a_general_students_run(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "test/stored/v2", tmp_path / "v2"))
    stored = load_weights("general_distillation")
    assert Network.of(stored).actions.layers[0].weight.ravel()[:7].tolist() == PATTERN
    os.remove("general_distillation/student.npz")
    command = "distill cart_recording --steps 2 --rounds 1 --episodes 1 --out general_distillation"
    assert [stage["steps"] for stage in run(*command.split())["stages"]] == [4, 6]
    again = load_weights("general_distillation")
    assert again.header == stored.header
    assert all(np.array_equal(again.arrays[name], one) for name, one in stored.arrays.items())


def test_an_evaluation(v1):
    old, lines = ((v1 / "evaluation" / n).read_text() for n in ("score.json", "episodes.jsonl"))
    score = resume("evaluation")
    assert (score["success_rate"], score["mean_return"]) == pytest.approx((1, 10.90628))
    # The last bit of a confidence interval depends on the order of the arithmetic.
    new, old = (
        json.loads(text, parse_float=lambda number: round(float(number), 12))
        for text in (json.dumps(score), old)
    )
    del old["moonyard"]
    assert {key: new[key] for key in old} == old
    assert (v1 / "evaluation/episodes.jsonl").read_text() == lines


def test_a_recording_and_its_export(v1):
    written = (v1 / "recording/mcap").stat().st_ino
    summary = resume("recording")
    assert (summary["steps"], list(summary["formats"])) == (5, ["mcap"])
    assert (v1 / "recording/mcap").stat().st_ino == written  # it was found to be up to date
    commands = read_bag(v1 / "recording/mcap/train/000000")["/cmd_vel"]
    assert [time for time, _ in commands] == [1, 2, 3, 4, 5]


def test_a_perception_set(v1):
    shutil.rmtree(v1 / "perception/annotations")
    assert resume("perception")["annotations"] == {
        "crater": 1,
        "rock": 1,
        "module": 0,
        "prop:box": 0,
    }
    coco = json.loads((v1 / "perception/annotations/instances_train.json").read_text())
    assert [thing["bbox"] for thing in coco["annotations"]] == [[18, 1, 1, 1], [4, 0, 17, 5]]
    depth = np.load(v1 / "perception" / coco["images"][0]["depth_file"])
    assert depth[-1, 0] == pytest.approx(0.75984055)


def open_training():
    settings = TrainSettings(env="moonyard/Navigate-v0", envs=8)
    TrainingFolder(Path("training"), settings, Scenario.load("sources/navigate.yaml"))


@pytest.mark.parametrize(
    "name",
    ["training/run.json", "recording/mcap/manifest.json", "perception/manifest.json"],
)
def test_a_later_version_asks_for_an_upgrade(v1, name):
    replace_text(v1 / name, '"version": 1', '"version": 2')
    with pytest.raises(MoonyardError, match="Upgrade moonyard"):
        open_training() if name.startswith("training") else resume(name.partition("/")[0])


def test_a_run_is_not_written_through_a_link(tmp_path):
    os.symlink(tmp_path, "training/tensorboard")
    with pytest.raises(MoonyardError, match="is a link"):
        open_training()


def test_a_checkpoint_is_never_a_pickle(v1):
    class Planted:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    torch.save(Planted(), v1 / "checkpoint.npz")
    with pytest.raises(MoonyardError, match="is not a checkpoint"):
        load_checkpoint(v1 / "checkpoint.npz", None, None)
    assert not os.path.exists("ran")


def test_an_optimizer_must_fit_its_network(v1):
    state = read_checkpoint(path := v1 / "distillation/checkpoint.npz")
    state["optimizer"]["state"][0]["exp_avg"] = torch.zeros(1)
    write_checkpoint(path, state)
    with pytest.raises(MoonyardError, match="does not fit its network"):
        resume("distillation")


def test_a_frame_cannot_have_another_picture_put_in_the_preview(v1):
    Image.new("RGB", (24, 16)).save("private.png")
    replace_text(v1 / "perception/frames/000007_000.json", "rgb/000007_000.png", "../private.png")
    with pytest.raises(MoonyardError, match="not a file of this folder"):
        resume("perception")


def test_a_run_with_a_file_of_hyperparameters_and_its_onnx_policy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "test/stored/onnx_v1", tmp_path / "onnx_v1"))

    def actions():
        policy, state = moonyard.load_policy("training"), np.linspace(-1, 1, 14, dtype=np.float32)
        return [policy(state)[2] for _ in range(2)]  # The second depends on the memory.

    assert actions() == pytest.approx([0.00453806, 0.00442823], abs=1e-6)
    os.remove("training/policy.onnx")
    words = "train Landing-v0 --config hyperparameters.yaml --steps 256 --workers 1 --out training"
    assert run(*words.split())["steps"] == 260
    assert actions() == pytest.approx([0.00453806, 0.00442823], abs=1e-6)

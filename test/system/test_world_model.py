"""The example world model, on ground so plain that a few seconds of training will do."""

import runpy

import torch

from moonyard.datasets.recording.worker import RecordSettings
from moonyard.datasets.splits import SplitFractions
from support.processes import ROOT
from support.recordings import record


def test_it_predicts_unseen_worlds_better_than_no_change_and_plans_to_the_goal(tmp_path):
    example = runpy.run_path(str(ROOT / "examples/world_model.py"))
    record_settings, senses = (
        RecordSettings(SplitFractions(0, 0.3), noise=0.4),
        {"action_repeat": 4},
    )
    dataset, _ = record(
        tmp_path,
        10,
        agent="straight",
        scenario="flat",
        senses=senses,
        record_settings=record_settings,
    )
    seen, unseen = (example["Windows"].of(dataset.split(name)) for name in ("train", "test"))
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = example["train"](seen, 40)
    error = example["errors"](model, unseen, 5)["goal position, m"]
    assert error["model"] < error["no change"] / 2
    with dataset.make_env(overrides={"task.time_limit": 15}) as env:
        assert example["outcomes"](env, example["Planner"](model), range(100, 101)) == {
            "success": 1
        }

"""The hand controllers of the table of baselines read the right parts of each observation."""

import pytest

from support.processes import ROOT
from support.recordings import run


@pytest.mark.parametrize("task", ["landing", "fly", "rendezvous", "peg_in_hole"])
def test_a_hand_controller_solves_a_task_whose_observation_holds_the_answer(task, monkeypatch):
    monkeypatch.chdir(ROOT)
    options = "--agent", f"bench.hand_controllers:{task}", "--engine", "mujoco", "--workers", 1
    assert run("evaluate", task, *options, "--episodes", 4)["success_rate"] >= 0.75

"""The set-up steps behind ./run."""

import pytest

from support.processes import ROOT, python

STEP = """
import sys; sys.path.insert(0, {root!r})
from tools import steps
def make():
    folder.mkdir()
    (folder / "part").touch()
    print("made")
    {then}
folder = steps.HOME / "env"
steps.ensure(folder, {inputs!r}, make)
"""


def step(home, inputs="a", then=""):
    code = STEP.format(root=str(ROOT), inputs=inputs, then=then)
    return python(code, {"MOONYARD_RUN_DIR": str(home), "PYTHONUNBUFFERED": "1"})


def test_a_step_runs_again_only_if_it_was_killed_or_its_inputs_changed(tmp_path):
    killed = "import os; os.kill(os.getpid(), 9)"
    runs = [("a", killed), ("a", ""), ("a", ""), ("b", "")]
    assert [step(tmp_path, *run).communicate() for run in runs] == [
        ("made\n", ""),
        ("made\n", ""),
        ("", ""),
        ("made\n", ""),
    ]


def test_two_runs_at_once_install_once(tmp_path):
    both = [step(tmp_path, then="import time; time.sleep(0.5)") for _ in range(2)]
    assert sorted(run.communicate()[0] for run in both) == ["", "made\n"]


@pytest.mark.parametrize(("name", "message"), [("mine", "did not make"), ("a b", "no space")])
def test_a_folder_that_is_unfit_or_not_ours_is_left_alone(tmp_path, name, message):
    (tmp_path / name / "env").mkdir(parents=True)
    assert message in step(tmp_path / name).communicate()[1]
    assert [path.name for path in (tmp_path / name).rglob("*")] == ["env"]

"""What release 0.2.0 added to the formats is read by every later one. Fix the reader, never the files."""

import json
import shutil
from contextlib import closing

import pytest

import moonyard
from moonyard.datasets import open_dataset
from moonyard.evaluation.folder import EvaluationFolder
from moonyard.evaluation.job import load_stack
from moonyard.robots import load_robot
from moonyard.storage.digests import Digest
from support.processes import ROOT, cli
from support.recordings import run

pytestmark = pytest.mark.filterwarnings("ignore:.*was begun by", "ignore:--scenario or --set")

SITE = "Navigate-v0 --engine mujoco --scenario sources/site.yaml --workers 1 --episodes 1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(copy := shutil.copytree(ROOT / "test/stored/additions_v1", tmp_path / "copy"))
    return copy


def keys_of(tree, above=""):
    if isinstance(tree, list):
        return {key for one in tree for key in keys_of(one, above)}
    items = tree.items() if isinstance(tree, dict) else ()
    return {key for name, one in items for key in (above + name, *keys_of(one, f"{above}{name}."))}


def test_a_scenario_and_its_bundle():
    for world in moonyard.generate("sources/site.yaml", 7), moonyard.load_world("world"):
        settings = world.settings
        assert (settings.control.rate, settings.soil.patchiness, settings.goal.x) == (5, 0.3, 2.5)
        assert (len(world.rocks), world.height_at(2, 2.5)) == pytest.approx((8, -0.15))
        assert settings.sun.elevation == pytest.approx(5.483, abs=0.01)


def test_a_robot_file_and_a_stack_file():
    robot, stack = (
        load_robot("sources/robot.yaml"),
        load_stack("sources/stack.yaml", "mujoco").settings,
    )
    assert all(map(robot.has, ("drive", "bucket", "power", "radio", "lights")))
    assert (stack.pace, stack.privileged, list(stack.reset)) == (2, True, ["/driver/reset"])


def test_a_recording_with_sensors_soil_and_delays():
    (episode,) = open_dataset("recording")
    assert episode.capture_times == pytest.approx([0, 1.8, 3.8, 5.8])
    assert (episode.observations["imu"].shape, episode.observations["front"].sum()) == (
        (4, 20, 6),
        27345,
    )
    assert episode.soil["sinkage"][-1, 0] == pytest.approx(0.005694, abs=1e-6)
    senses = "--robot sources/robot.yaml --agent zero --sensors imu,front --action-repeat 10"
    assert run("record", *SITE.split(), *senses.split(), "--out", "recording")["steps"] == 3


def test_a_perception_set_in_stereo(folder):
    words = "sources/site.yaml --env Navigate-v0 --baseline 0.2 --worlds 1 --views 1 --width 24 --height 16"
    stored = {path: path.read_bytes() for path in folder.glob("perception/[ar]*/*")}
    run("perceive", *words.split(), "--min-area", 1, "--out", "perception")
    assert {path: path.read_bytes() for path in stored} == stored
    assert any("right" in path.parts for path in stored)


def test_scores_and_their_comparison(folder):
    stored = json.loads((folder / "evaluation/score.json").read_text())
    score = run("evaluate", *SITE.split(), "--agent", "straight", "--out", "evaluation")
    assert keys_of(stored) <= keys_of(score) and score["results"] == stored["results"]
    stored = json.loads((folder / "reports/comparison.json").read_text())
    assert keys_of(stored) <= keys_of(run("compare", "evaluation", "stack_evaluation"))


def test_a_stacks_scores(folder):
    header = json.loads((folder / "stack_evaluation/episodes.jsonl").read_text().splitlines()[0])
    with closing(
        EvaluationFolder(folder / "stack_evaluation", Digest(header["fingerprint"]))
    ) as own:
        (score,) = own.scores.values()
    assert (score.outcome, score.stack["log_tail"]) == ("stack_crashed", "It has failed.")


def test_the_reports_of_a_search_and_of_a_regression_suite(folder):
    shutil.copytree(ROOT / "test/stored/search_v1", "search")
    words = "Navigate-v0", "--agent", "straight", "--engine", "mujoco", "--workers", 1, "--json"
    for name, command in {
        "failures": ("search", *words, "--episodes", 1, "--out", "search"),
        "regression": ("evaluate", *words, "--suite", "search/cases"),
    }.items():
        stored = json.loads((folder / f"reports/{name}.json").read_text())
        assert keys_of(stored) <= keys_of(json.loads(cli(*command, cwd=folder).stdout))

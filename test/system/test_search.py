"""`moonyard search`, `moonyard shrink` and folders of cases, as a user runs them."""

import json
import shlex
import shutil
import xml.etree.ElementTree as ET
from contextlib import suppress

import pytest
import yaml
from PIL import Image

from moonyard import MoonyardError
from moonyard.evaluation.job import EvaluationJob
from moonyard.evaluation.search.folder import SearchFolder
from moonyard.evaluation.search.job import search_failures, shrink_failures
from support.processes import ROOT, cli

BALANCE = """
import moonyard
from moonyard.tasks import Reading, Task

class Balance(Task):
    '''The robot fails in one corner of two ranges, and in another so does the expert.'''

    def set_up(self, seed, others):
        self.start = self.pose_on_ground(x=0, y=0, heading=0)
        self.physics = self.world.settings.physics

    @classmethod
    def readings(cls, robot):
        return (Reading("nothing", 1, 0),)

    def measure(self, now):
        return [0]

    def margins(self, history):
        return {"grip": max(self.physics.friction - 0.53, 1.17 - self.physics.mass_scale) * 3}

    def judge(self, history):
        if self.physics.gravity > 1.69:
            return "heavy"
        is_expert = history[-1].command.controls[1] > 0
        return "<b>/slid" if self.margins(history)["grip"] < 0 and not is_expert else "success"

    def shaping(self, before, now):
        return {}

moonyard.register_task("me/Balance-v0", Balance, scenario="ranges.yaml", expert=lambda *_: [0, 1])
"""
RANGES = """
terrain: {size: 8, relief: {}}
physics:
  friction: {uniform: [0.5, 0.9]}
  mass_scale: {uniform: [0.8, 1.2]}
  gravity: {uniform: [1.55, 1.7]}
  wheel_scale: {uniform: [0.95, 1.05]}
sensing: {noise: 1}
props: {tubes: {base: sample_tube, count: {uniform: [2, 6]}, centre: [3, 3], radius: 0.5}}
"""
ROCK_IN_THE_WAY = """
extends: moon_mare
terrain:
  add: {rocks: [{x: 2, y: 0, diameter: 0.5}]}
start: {x: -4, y: 0, heading: 0}
goal: {x: 8, y: 0}
"""
MUJOCO = "--engine", "mujoco"


def search(folder, *more):
    words = "balance:me/Balance-v0", "--agent", "zero", *MUJOCO, "--workers", 1, "--out", "a <b>"
    return cli("search", *words, *more, cwd=folder)


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """A search that was cut short in mid-line, and then resumed for more episodes."""
    folder = tmp_path_factory.mktemp("search")
    (folder / "balance.py").write_text(BALANCE)
    (folder / "ranges.yaml").write_text(RANGES)
    assert search(folder, "--episodes", 2).returncode == 0
    log = folder / "a <b>/searched.jsonl"
    log.write_bytes(log.read_bytes()[:-20])
    result = search(folder, "--episodes", 40, "--json")
    assert result.returncode == 0, result.stderr
    return folder, json.loads(result.stdout)


def test_a_search_finds_a_rare_failure_and_leaves_only_its_cause(searched):
    folder, summary = searched
    (failure,) = summary["failures"]  # At random, 1 episode in 180 would fail.
    assert (failure["outcome"], failure["label"]) == ("<b>/slid", "reproducible")
    assert set(failure["parameters"]) == {"physics.friction", "physics.mass_scale"}
    assert (failure["objects"], failure["layers"]) == ([], [])
    assert (failure["solved_by"], failure["other_engine"]) == ("expert", {"gazebo": "<b>/slid"})
    assert failure["count"] >= 4
    assert list(summary["unsolvable"]) == ["heavy"]
    assert "success_rate" not in summary
    assert len((folder / "a <b>/searched.jsonl").read_text().splitlines()) == 1 + 40
    replay = cli(*shlex.split(failure["replay"])[1:], "--json", cwd=folder)
    assert json.loads(replay.stdout)["results"][0]["outcome"] == "<b>/slid"


def test_the_report_keeps_text_as_text_and_shows_the_pictures(searched):
    folder, summary = searched
    page = (folder / "a <b>/report.html").read_text()
    assert "&lt;b&gt;/slid" in page
    assert "<b>" not in page
    assert page.count("data:image/") == 3
    assert f"cases/_b__slid-{summary['failures'][0]['seed']}/scenario.yaml" in page


def test_a_folder_of_another_search_is_refused(searched):
    result = search(searched[0], "--seed", 1)
    assert result.returncode == 1
    assert "another seed" in result.stderr


def test_a_search_that_is_stopped_while_it_shrinks_has_a_report(tmp_path):
    def meter(stage, done):
        if stage.startswith("Shrinking"):
            raise KeyboardInterrupt

    (scenario := tmp_path / "rock.yaml").write_text(ROCK_IN_THE_WAY)
    options = {"engine": "mujoco", "scenario": str(scenario), "workers": 1}
    with pytest.raises(KeyboardInterrupt):
        search_failures(
            EvaluationJob("Navigate-v0", "straight", **options), tmp_path / "out", 1, 0, meter
        )
    assert "not been shrunk yet: 1 collision" in (tmp_path / "out/report.html").read_text()


@pytest.fixture(scope="module")
def shrunk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shrink")
    (folder / "rock.yaml").write_text(ROCK_IN_THE_WAY)
    words = "Navigate-v0", "--agent", "straight", *MUJOCO, "--scenario", "rock.yaml", "--json"
    result = cli("shrink", *words, "--seed", 2, "--out", "out", "--workers", 2, cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder, words, json.loads(result.stdout)["failures"][0]


def test_shrinking_leaves_the_one_rock_just_ahead_of_the_start(shrunk):
    folder, _, failure = shrunk
    with open(failure["scenario"]) as file:
        tree = yaml.safe_load(file)
    (rock,) = tree["terrain"]["add"]["rocks"]
    assert (failure["outcome"], rock["x"], rock["y"]) == ("collision", 2, 0)
    assert set(tree["terrain"]) == {"size", "resolution", "add"}
    assert not {"soil", "delay", "sensing"} & set(tree)
    assert -1 < tree["start"]["x"] < 1
    assert failure["objects"][0].startswith("A rock 20 cm tall and 50 cm long at (2.00, 0.00)")
    assert failure["episodes"] < 60
    assert Image.open(folder / "out/cases/collision-2/clip.webp").n_frames > 10


def test_an_interrupted_shrink_says_so_and_a_lower_budget_gives_a_case(tmp_path):
    def meter(stage, done):
        if done > 0.02:
            raise KeyboardInterrupt

    job = EvaluationJob("Navigate-v0", "straight", suite="test", engine="mujoco", workers=1)
    with pytest.raises(KeyboardInterrupt):
        shrink_failures(job, tmp_path, [9_001_000_000], meter)
    assert "have no case yet: 9001000000" in (tmp_path / "report.html").read_text()
    summary = shrink_failures(job, tmp_path, [9_001_000_000], lambda *_: None, 14)
    (case,) = summary["failures"]
    assert case["is_cut_short"] and case["episodes"] <= 14 and not summary["unfinished"]


def test_a_success_has_nothing_to_shrink(shrunk):
    folder, words, _ = shrunk
    more = "--set", "goal.x=-2", "--seed", 2, "--out", "other", "--workers", 1
    result = cli("shrink", *words, *more, cwd=folder)
    assert result.returncode == 1
    assert "seed 2: has no failure to shrink" in result.stderr
    corrected = EvaluationJob("Navigate-v0", "straight", engine="mujoco")
    SearchFolder(folder / "other", corrected, None).close()
    with pytest.raises(MoonyardError, match="another agent"):
        SearchFolder(folder / "out", corrected, None)


def test_a_folder_of_cases_is_a_regression_suite(shrunk):
    folder = shrunk[0]
    shutil.copytree(ROOT / "test/stored/search_v1/cases", folder / "out/cases/stored")
    for agent, status, failures in ("straight", 1, "2"), ("expert", 0, "0"):
        words = "--agent", agent, *MUJOCO, "--suite", "out/cases", "--out", "score", "--workers", 1
        assert cli("evaluate", "Navigate-v0", *words, cwd=folder).returncode == status
        junit = ET.parse(folder / "score/junit.xml").getroot()
        assert (junit.get("tests"), junit.get("failures")) == ("2", failures)
        assert len(junit.findall(".//failure")) == int(failures)
    assert "success_rate" not in json.loads((folder / "score/score.json").read_text())


@pytest.mark.filterwarnings("ignore:.*was begun by moonyard")
def test_a_stored_search_resumes(tmp_path):
    shutil.copytree(ROOT / "test/stored/search_v1", tmp_path, dirs_exist_ok=True)
    stored = json.loads(next(tmp_path.rglob("case.json")).read_text())
    words = "--agent", "straight", *MUJOCO, "--episodes", 1, "--workers", 1, "--out", tmp_path
    result = cli("search", "Navigate-v0", *words, "--json", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    summary = json.loads(result.stdout)
    assert (summary["episodes"], summary["failures"][0]["episodes"]) == (1, stored["episodes"])
    assert summary["failures"][0]["case"] == next((tmp_path / "cases").glob("collision*")).name


@pytest.mark.filterwarnings("ignore:.*was begun by moonyard")
def test_a_resumed_search_keeps_its_finished_cases_in_the_report(tmp_path):
    def meter(stage, done):
        raise KeyboardInterrupt

    shutil.copytree(ROOT / "test/stored/search_v1", tmp_path, dirs_exist_ok=True)
    job = EvaluationJob("Navigate-v0", "straight", engine="mujoco", workers=1)
    with suppress(KeyboardInterrupt):
        search_failures(job, tmp_path, 1, 0, meter)
    summary = json.loads((tmp_path / "failures.json").read_text())
    assert ([one["outcome"] for one in summary["failures"]], summary["waiting"]) == (
        ["collision"],
        {},
    )


def test_a_stacks_case_has_its_bag_and_its_log(tmp_path):
    (tmp_path / "rock.yaml").write_text(
        "terrain: {add: {rocks: [{x: 1.2, y: 0, diameter: 0.3, height: 0.09}]}}\n"
        "start: {x: 0, y: 0, heading: 0}\ngoal: {x: 3, y: 0}\n"
    )
    words = "--stack", ROOT / "bench/planted/low_rocks.yaml", *MUJOCO, "--scenario", "rock.yaml"
    more = "--seed", 0, "--out", "out", "--workers", 1, "--json"
    result = cli("shrink", "Navigate-v0", *words, *more, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    (failure,) = json.loads(result.stdout)["failures"]
    assert (failure["label"], failure["other_engine"]) == ("reproducible", {"gazebo": "collision"})
    assert (tmp_path / "out/cases/collision-0/bag/bag.mcap").stat().st_size > 10_000
    assert "cases/collision-0/stack.log" in (tmp_path / "out/report.html").read_text()

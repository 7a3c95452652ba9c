"""`moonyard evaluate`, as a user runs it."""

import base64
import io
import json
import re
import shlex
import xml.etree.ElementTree as ET
from html import unescape

import pytest
from PIL import Image

from support.processes import cli

DRIVERS = """
import os, pathlib

def straight(observation):
    print("chatter")
    return [observation[0] > 0.8, 2 * observation[1]]

class Crashing:
    def reset(self):
        self.speed = 1
    def __call__(self, observation):
        if pathlib.Path("crash").exists():
            os._exit(1)
        return [self.speed, 0]

def broken(observation):
    return 1 / 0
"""


def evaluate(folder, agent, episodes, *more):
    (folder / "drivers.py").write_text(DRIVERS)
    arguments = ["--agent", agent, "--engine", "mujoco", "--episodes", episodes, *more]
    return cli("evaluate", "Navigate-v0", *arguments, cwd=folder)


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """A run that was cut short in mid-line, and then resumed for more episodes."""
    folder = tmp_path_factory.mktemp("score")
    options = [
        "--suite",
        "test",
        "--out",
        "a <b> & c",
        "--set",
        "description=<script>",
        "--set",
        "difficulty=0.25",
        "--json",
    ]
    first = evaluate(folder, "drivers:straight", 4, *options, "--workers", 1)
    log = folder / "a <b> & c/episodes.jsonl"
    log.write_bytes(log.read_bytes()[:-40])
    log.with_name("score.json").unlink()
    second = evaluate(folder, "drivers:straight", 9, *options, "--min-success", 0.95)
    return log.parent, json.loads(first.stdout), second


def test_it_resumes_with_no_lost_or_doubled_episode(scored):
    out, first, second = scored
    assert "3 of 9 episodes are done" in second.stderr
    score = json.loads(second.stdout)
    assert score["results"][:4] == first["results"]
    assert [r["seed"] for r in score["results"]] == list(range(9_001_000_000, 9_001_000_009))
    assert len((out / "episodes.jsonl").read_text().splitlines()) == 1 + 9
    assert score == json.loads((out / "score.json").read_text())


def test_the_figures_add_up(scored):
    score = json.loads(scored[2].stdout)
    assert (score["episodes"], score["errors"], score["modified"]) == (9, 0, True)
    assert score["success_rate"] == score["outcomes"]["success"] / 9
    assert score["interval"][0] < score["success_rate"] < score["interval"][1]
    assert 0.9 < score["path_efficiency"] <= 1
    for key in ("physics.friction", "soil.shear_modulus", "delay.action"):
        groups = score["parameters"][key]
        successes = sum(group["success_rate"] * group["episodes"] for group in groups)
        assert successes == pytest.approx(score["outcomes"]["success"])


def test_a_low_score_fails_the_build(scored):
    out, _, second = scored
    assert second.returncode == 1
    assert "under --min-success 0.95" in second.stderr
    suite = ET.parse(out / "junit.xml").getroot()[0]
    assert (suite.get("failures"), suite.get("errors")) == ("1", "0")
    assert "moonyard run" in suite.find("testcase/failure").text


def test_the_page_maps_each_failure_and_its_command_replays_it(scored):
    out, _, second = scored
    page = (out / "report.html").read_text()
    failures = [r for r in json.loads(second.stdout)["results"] if r["outcome"] != "success"]
    images = re.findall(r'src="data:image/jpeg;base64,(.*?)"', page)
    assert len(images) == len(failures) == page.count("src=") > 0
    assert Image.open(io.BytesIO(base64.b64decode(images[0]))).size == (384, 384)
    assert "<script>" not in page
    assert failures[0]["replay"] in map(unescape, re.findall("<code>(.*?)</code>", page))
    replayed = cli(*shlex.split(failures[0]["replay"])[1:], "--json", cwd=out.parent)
    (result,) = json.loads(replayed.stdout)["results"]
    assert all(result[key] == failures[0][key] for key in ("outcome", "seconds", "return"))


def test_a_folder_of_other_scores_is_left_alone(scored):
    out = scored[0]
    before = (out / "episodes.jsonl").read_bytes()
    assert "another agent" in evaluate(out.parent, "zero", 1, "--out", out).stderr
    assert (out / "episodes.jsonl").read_bytes() == before


def test_a_lost_worker_is_not_the_robots_failure_and_is_tried_again(tmp_path):
    options = ["--out", "out", "--set", "task.time_limit=1", "--json"]
    (tmp_path / "crash").touch()
    lost = evaluate(tmp_path, "drivers:Crashing", 1, *options)
    score = json.loads(lost.stdout)
    assert (lost.returncode, score["errors"], score["episodes"], score["outcomes"]) == (1, 1, 0, {})
    (tmp_path / "crash").unlink()
    again = json.loads(evaluate(tmp_path, "drivers:Crashing", 1, *options).stdout)
    assert (again["errors"], again["episodes"]) == (0, 1)


def test_a_folder_without_scores_takes_a_corrected_command(tmp_path):
    options = "--out", "out", "--set", "task.time_limit=1", "--workers", 1
    assert "ZeroDivisionError" in evaluate(tmp_path, "drivers:broken", 1, *options).stderr
    assert evaluate(tmp_path, "zero", 1, *options).returncode == 0
    assert "1 of 2 episodes are done" in evaluate(tmp_path, "zero", 2, *options).stderr


@pytest.mark.parametrize(
    ("agent", "more", "message"),
    [
        ("drivers:broken", [], r"drivers.py:\d+ with ZeroDivisionError"),
        ("drivers:missing", [], "drivers has no .missing"),
        ("nowhere/policy.npz", [], "is not a policy"),
        ("zero", ["--suite", "test-mrs"], "Did you mean 'test-mars'"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, agent, more, message):
    result = evaluate(tmp_path, agent, 1, *more)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert re.search(message, result.stderr)

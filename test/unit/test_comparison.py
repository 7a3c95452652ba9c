"""`moonyard compare`, on scores whose paired test can be worked out by hand."""

import json

import pytest
from typer.testing import CliRunner

from moonyard import MoonyardError
from moonyard.cli import app
from support.processes import ROOT


def score(path, failed, seeds=range(100), **changes):
    results = [
        {"seed": k, "outcome": "stuck", "replay": f"replay {k}"}
        if k in failed
        else {"seed": k, "outcome": "success"}
        for k in seeds
    ]
    keys = {"format": "moonyard-score", "version": 1, "env": "moonyard/Navigate-v0", "agent": "a"}
    keys |= {"suite": "test", "modified": False, "engine": "mujoco", "robot": "rover"}
    path.write_text(json.dumps(keys | {"results": results} | changes))
    return str(path)


def compare(*words):
    return CliRunner().invoke(app, ["compare", *words])


def test_a_real_regression_fails_and_lists_its_episodes(tmp_path):
    a, b = score(tmp_path / "a", {0, 1}), score(tmp_path / "b", range(1, 10))
    result = compare(a, b, "--json")
    found = json.loads(result.stdout)
    assert isinstance(result.exception, MoonyardError)
    assert [one["seed"] for one in found["fixed"]] == [0]
    assert [one["replay"] for one in found["broken"]] == [f"replay {k}" for k in range(2, 10)]
    assert found["p_worse"] == pytest.approx((1 + 9) / 2**9)  # At most one head in nine tosses.
    assert found["interval"][0] < found["difference"] == -0.07 < found["interval"][1] < 0
    assert compare(a, b, "--alpha", "0.01").exit_code == 0
    assert "B is better" in compare(b, a).stdout


def test_a_small_loss_could_be_chance(tmp_path):
    result = compare(score(tmp_path / "a", {0}), score(tmp_path / "b", {0, 1, 2, 3}))
    assert result.exit_code == 0
    assert "could be chance (p = 0.12" in result.stdout


def test_only_episodes_that_both_have_scored_count(tmp_path):
    a = score(tmp_path / "a", {50})
    with pytest.warns(UserWarning, match="90 episodes were not scored in both"):
        found = json.loads(compare(a, score(tmp_path / "b", (), range(10)), "--json").stdout)
    assert (found["episodes"], found["fixed"], found["p_worse"]) == (10, [], 1)
    assert "share no episode" in str(compare(a, score(tmp_path / "b", (), [200])).exception)
    assert "one task" in str(compare(a, score(tmp_path / "b", (), env="Fly")).exception)


@pytest.mark.filterwarnings("ignore:--scenario or --set")
def test_a_score_of_the_first_release_is_read():
    folder = str(next((ROOT / "test/stored/v1").rglob("score.json")).parent)
    assert json.loads(compare(folder, folder, "--json").stdout)["difference"] == 0

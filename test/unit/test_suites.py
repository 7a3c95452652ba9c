import json
from itertools import combinations
from pathlib import Path

import pytest
from scipy.stats import binomtest

from moonyard.evaluation.summary import interval
from moonyard.robots import load_robot
from moonyard.seed import HELD_OUT, Seed
from moonyard.tasks.suites import NAMES, load_suite
from moonyard.world import World
from support.tasks import TASKS

GOLDEN = json.loads((Path(__file__).parent / "golden_suites.json").read_text())
SUITES = {name: spec.suites for name, spec in TASKS.items()}


def first_episode(name, suite_name):
    suite, kind, robot = load_suite(name, suite_name), TASKS[name].task, TASKS[name].robot
    world = World.draw(suite.scenario, suite.seeds[0])
    task = kind(world, load_robot(robot), Seed(world.seed).child("robot", 0, "task"))
    numbers = [value for value in world.parameters.values() if isinstance(value, float)]
    drawn = sum(value / max(abs(value), 1) ** 0.9 for value in numbers)
    return [world.seed, len(world.central.rocks), drawn, *task.start.position, *task.goal]


@pytest.mark.parametrize(
    ("task", "name"), [(task, name) for task in SUITES for name in SUITES[task]]
)
def test_a_suite_is_frozen(task, name):
    assert first_episode(task, name) == pytest.approx(GOLDEN[f"{task} {name}"], rel=0, abs=1e-3)


def test_suites_share_no_seed_with_each_other_or_with_any_sequence(monkeypatch):
    seeds = [
        set(load_suite(next(task for task in SUITES if name in SUITES[task]), name).seeds)
        for name in NAMES
    ]
    assert not any(first & second for first, second in combinations(seeds, 2))
    assert all(seed in HELD_OUT for one in seeds for seed in one)
    for unlucky in (HELD_OUT[0], HELD_OUT[-1]):
        monkeypatch.setattr(Seed, "integer", lambda _, unlucky=unlucky: unlucky)
        assert Seed(0).episode(1) not in HELD_OUT


@pytest.mark.parametrize("successes", [0, 160, 200])
def test_the_interval_is_wilsons(successes):
    expected = binomtest(successes, 200).proportion_ci(method="wilson")
    assert interval(successes, 200) == pytest.approx(list(expected))

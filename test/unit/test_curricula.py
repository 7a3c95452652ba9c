import json
from collections import Counter

import numpy as np
import pytest

from moonyard import MoonyardError
from moonyard.envs.curricula import make_curriculum
from moonyard.world import Scenario

MARE = Scenario.load("moon_mare")


def teach(curriculum, copes, count, first=0):
    lessons = []
    for seed in range(first, first + count):
        lessons.append(episode_spec := curriculum.episode_spec(seed))
        curriculum.learn(episode_spec, bool(copes(episode_spec)))
    return lessons


def test_difficulty_settles_where_the_success_rate_meets_its_target():
    rng, curriculum = np.random.default_rng(0), make_curriculum("difficulty", MARE)
    lessons = teach(curriculum, lambda one: rng.random() > one.parameters["difficulty"] / 2, 4000)
    settled = [episode_spec.parameters["difficulty"] for episode_spec in lessons[2000:]]
    assert np.mean(settled) == pytest.approx(2 * (1 - 0.7), abs=0.06)


def test_adr_widens_each_range_as_far_as_the_agent_copes():
    ranges = {"physics.friction": {"uniform": [0.2, 1]}, "physics.gravity": {"uniform": [1, 3]}}
    curriculum = make_curriculum("adr", Scenario.load("flat", ranges), levels=1)
    lessons = teach(curriculum, lambda one: one.parameters["physics.friction"] > 0.45, 1500)
    assert lessons[0].parameters == pytest.approx({"physics.friction": 0.6, "physics.gravity": 2})
    friction, gravity = np.array([list(one.parameters.values()) for one in lessons[1000:]]).T[::-1]
    assert (gravity.min(), gravity.max(), friction.max()) == pytest.approx((1, 3, 1))
    assert 0.4 < friction.min() < 0.53


def test_replay_returns_to_failures_and_then_to_what_the_learner_rates():
    curriculum = make_curriculum({"type": "plr", "staleness": 0, "temperature": 0.3}, MARE)
    lessons = teach(curriculum, lambda one: one.seed % 10, 1000)
    replays = [one.seed for fresh, one in enumerate(lessons) if one.seed != fresh]
    assert len(replays) == pytest.approx(470, abs=60)
    assert np.mean(np.array(replays) % 10 == 0) > 0.8
    curriculum.rate({seed: 5.0 if seed == 77 else 0.1 * seed / 100 for seed in range(100)})
    later = Counter(one.seed for one in teach(curriculum, lambda _: False, 300, 10_000))
    assert later.most_common(1)[0][0] == 77


@pytest.mark.parametrize("name", ["none", "difficulty", "adr", "plr"])
def test_a_curriculum_keeps_to_its_levels_and_goes_on_from_its_state(name):
    first, second = (make_curriculum(name, MARE, levels=7) for _ in range(2))
    assert len({one.seed for one in teach(first, lambda one: one.seed % 3, 200)}) == 7
    second.restore(json.loads(json.dumps(first.state())))
    assert teach(first, lambda _: True, 30, 500) == teach(second, lambda _: True, 30, 500)


@pytest.mark.parametrize(
    ("choice", "levels", "message"),
    [
        ("dificulty", None, "Did you mean 'difficulty'"),
        ({"type": "plr", "capacty": 3}, None, "Did you mean 'capacity'"),
        ({"type": "difficulty", "target": 70}, None, "target"),
        ({"target": 0.5}, None, "Choose from"),
        ("adr", None, "needs ranges"),
        (None, 0, "levels"),
    ],
)
def test_a_bad_curriculum_is_refused(choice, levels, message):
    with pytest.raises(MoonyardError, match=message):
        make_curriculum(choice, Scenario.load("flat"), levels)

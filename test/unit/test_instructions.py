"""Push's words, and what its suites hold out."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pytest

from moonyard.envs.observations import CHARACTERS, MAX_CHARACTERS
from moonyard.seed import Seed
from moonyard.tasks import Push
from moonyard.tasks.built_in.push.instructions import (
    COLOURS,
    GRAMMARS,
    HELD_OUT,
    KINDS,
    Name,
    compose,
    draw_names,
    referent,
)
from moonyard.tasks.built_in.push.landmarks import PAINTS, REACH, make_landmark
from moonyard.tasks.suites import load_suite
from moonyard.world import World
from support.scenes import ROVER

NAMES = [Name(*pair) for pair in product(COLOURS, KINDS)]
FIRST_EPISODES = {
    "validation": (
        "please slide the supply box up to the blue crew quarters",
        -3.421,
        1.951,
        0.655,
        -1.56,
    ),
    "test": (
        "the red relay tower needs the cargo, so deliver it there",
        0.443,
        -0.534,
        -1.614,
        4.388,
    ),
    "test-wordings": (
        "destination: the photovoltaic wing in green. bulldoze the package all the way",
        -2.585,
        0.917,
        -1.059,
        -0.99,
    ),
    "test-pairs": ("slide the cargo over to the tank that is red", -0.122, 0.919, 2.114, -2.589),
}


def sentences(wordings):
    rng = np.random.default_rng(0)
    return [(name, compose(name, wordings, rng)) for name in NAMES for _ in range(40)]


@pytest.mark.parametrize("wordings", GRAMMARS)
def test_a_sentence_names_one_landmark_and_fits_the_observation(wordings):
    said = sentences(wordings)
    assert len({text for _, text in said}) > 0.95 * len(said)
    for name, text in said:
        assert referent(text) == name
        assert len(text) <= MAX_CHARACTERS
        assert set(text) <= set(CHARACTERS)
    assert referent("push the crate from the red tank to the blue tank") is None


def test_every_held_out_sentence_has_words_that_training_never_says():
    known = {word for _, text in sentences("training") for word in re.findall(r"\w+", text)}
    assert all(len(set(re.findall(r"\w+", text)) - known) >= 3 for _, text in sentences("held_out"))


def test_held_out_pairs_are_in_no_training_scene_though_their_colours_and_kinds_are():
    rng = np.random.default_rng(0)
    seen = {name for _ in range(300) for name in draw_names(4, "training", rng)[0]}
    asked = {names[k] for _ in range(100) for names, k in [draw_names(4, "held_out", rng)]}
    assert asked == HELD_OUT == set(NAMES) - seen
    assert [len(set(column)) for column in zip(*asked, strict=True)] == [6, 6]


def test_a_scene_does_not_give_its_target_away_and_one_word_is_not_enough():
    rng, places, twins = np.random.default_rng(0), Counter(), Counter()
    for _ in range(1000):
        names, target = draw_names(4, "training", rng)
        assert len(set(names)) == 4
        places[target] += 1
        twins[sum(len(set(name) & set(names[target])) == 1 for name in names)] += 1
    assert list(places.values()) == pytest.approx([250] * 4, abs=45)
    # Two of the four have one look-alike, and two have two.
    assert twins == pytest.approx({1: 500, 2: 500}, abs=50)


@pytest.mark.parametrize(("colour", "kind"), list(zip(COLOURS, KINDS, strict=True)))
def test_a_landmark_has_its_colour_and_keeps_within_its_reach(colour, kind):
    drafts = [make_landmark(Name(colour, kind), Seed(seed)) for seed in range(4)]
    assert len({tuple(draft.mesh.extents) for draft in drafts}) == 4
    for draft in drafts:
        assert np.hypot(*draft.mesh.vertices[:, :2].T).max() <= REACH
        painted = np.array(draft.mesh.surfaces[0].colour)
        assert min(PAINTS, key=lambda name: np.linalg.norm(painted - PAINTS[name])) == colour


@pytest.mark.parametrize("name", FIRST_EPISODES)
def test_a_suite_is_frozen(name):
    suite = load_suite("push", name)
    world = World.draw(suite.scenario, suite.seeds[0])
    task = Push(world, ROVER, Seed(world.seed).child("robot", 0, "task"))
    instruction, *places = FIRST_EPISODES[name]
    assert task.instruction == instruction
    assert [*task.start.position[:2], *task.goal[:2]] == pytest.approx(places, abs=1e-3)


def test_a_world_with_no_gentle_site_gets_a_steeper_one():
    world = World.draw(load_suite("push", "test").scenario, 277)
    task = Push(world, ROVER, Seed(world.seed).child("robot", 0, "task"))
    gaps = np.linalg.norm(task.places[:, None] - task.places, axis=-1) + 9 * np.eye(4)
    assert gaps.min() > 2 * task.settings.goal_radius

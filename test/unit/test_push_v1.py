"""Push-v1's scenes and instructions."""

import math
import re

import numpy as np
import pytest

from moonyard import DrawError
from moonyard.robots import load_robot
from moonyard.seed import Seed
from moonyard.tasks.built_in.push_v1 import props
from moonyard.tasks.built_in.push_v1.instructions import (
    HELD_OUT,
    KINDS,
    Thing,
    compose,
    draw_things,
)
from moonyard.tasks.built_in.push_v1.task import PushV1
from moonyard.tasks.built_in.push_v1.words import ADJECTIVES, GRAMMARS, NOUNS
from moonyard.tasks.built_in.push_v1.yard import Yard
from moonyard.world import generate


def mentions(sentence, table):
    """Return the keys whose words a sentence has, in order. The longest word at each place counts."""
    keys = {word: key for key, words in table.items() for word in words}
    pattern = "|".join(sorted(map(re.escape, keys), key=len, reverse=True))
    return [keys[word] for word in re.findall(rf"\b(?:{pattern})\b", sentence)]


def fitting(sentence, things):
    """Return the objects that a sentence could mean, by reading it."""
    kinds, finishes = mentions(sentence, NOUNS), mentions(sentence, ADJECTIVES)
    return [
        index
        for index, thing in enumerate(things)
        if kinds[:1] in ([], [thing.kind])
        and finishes in ([], [thing.finish])
        and (
            len(kinds) < 2
            or (thing.neighbour is not None and things[thing.neighbour].kind == kinds[1])
        )
    ]


@pytest.mark.parametrize("wordings", ["training", "held_out"])
def test_an_instruction_fits_one_object_only(wordings):
    rng, forms = np.random.default_rng(0), set()
    for _ in range(200):
        things, target = draw_things("training", rng)
        sentence, form = compose(things, target, wordings, rng)
        assert fitting(sentence, things) == [target], sentence
        forms.add(form)
    assert forms == {"kind", "appearance", "kind_and_appearance", "relation"}


def test_training_shows_no_held_out_kind_or_word():
    rng, seen, sentences = np.random.default_rng(1), set(), ""
    for _ in range(400):
        things, target = draw_things("training", rng)
        seen |= {thing.kind for thing in things}
        sentences += compose(things, target, "training", rng)[0] + "\n"
        things, target = draw_things("held_out", rng)
        assert things[target].kind in HELD_OUT
        sentence, _ = compose(things, target, "training", rng)
        assert (mentions(sentence, NOUNS), fitting(sentence, things)) == (
            [things[target].kind],
            [target],
        )
        assert not mentions(sentence, ADJECTIVES)
        assert len({thing.kind for thing in things} & set(HELD_OUT)) == 2
    assert seen == set(KINDS) - set(HELD_OUT)
    assert len(seen) == 20
    other = GRAMMARS["held_out"]
    last = [words[-1] for words in (*NOUNS.values(), *ADJECTIVES.values())]
    for word in (*last, *other.verbs, *other.carts, *other.things, *other.relations):
        assert not re.search(rf"\b{word}\b", sentences), word


@pytest.mark.parametrize("kind", KINDS)
def test_an_object_stands_on_the_ground_and_fits_its_place(kind):
    variant = props.make_object(Thing(kind, "red", None), Seed(0))
    heights = variant.mesh.vertices[:, 2]
    assert heights.min() <= 0.01 < 0.5 < heights.max() < 2.5
    assert 0.2 < props.radius(variant) < 1.05


def test_a_ring_of_obstacles_leaves_no_route_until_it_has_a_gap_for_the_robot():
    world, robot = generate("flat", 0), load_robot("rover")
    objects = np.array([[4.0, 0, 0.5], [-4, 0, 0.5]])
    angles = np.linspace(0, math.tau, 40, endpoint=False)
    ring = np.column_stack([2.2 * np.cos(angles), 2.2 * np.sin(angles), np.full(40, 0.2)])
    for removed, has_route in (0, False), (2, False), (6, True):
        yard = Yard(world, robot, np.zeros(2), np.ones(2), objects, ring[removed:], 0.5, 6)
        assert yard.has_route(0) == has_route


def test_the_target_is_often_out_of_view_and_the_straight_way_often_blocked():
    robot, hidden, blocked = load_robot("quadruped"), [], []
    for seed in range(16):
        task = PushV1(generate("moon_cargo_yard", seed), robot, Seed(seed))
        ahead, left, _ = task.start.inverse().transform(task.goal)
        hidden.append(
            abs(math.atan2(left, ahead)) > math.radians(robot.settings.sensors.camera.fov / 2)
        )
        way = complex(*task.goal[:2]) - complex(*task.yard.cart)
        rocks = (task.yard.obstacles[:, :2] - task.yard.cart) @ (1, 1j) * abs(way) / way
        blocked.append(
            any((rocks.real > 0) & (abs(rocks.imag) < task.yard.obstacles[:, 2] + robot.radius))
        )
    assert sum(hidden) >= 8
    assert sum(blocked) >= 3


def test_a_world_without_room_is_refused():
    with pytest.raises(DrawError, match="no level place"):
        PushV1(generate("moon_cargo_yard", 0, {"terrain.size": 10}), load_robot("rover"), Seed(0))

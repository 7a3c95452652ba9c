"""The parts of a scenario that shrinking takes away."""

from moonyard.evaluation.search import features
from moonyard.evaluation.search.features import Thing
from moonyard.world import Scenario


def test_only_parameters_return_to_their_middles():
    overrides = {
        "physics.friction": {"uniform": [0.5, 0.9]},
        "delay.action": {"choice": [1, 2]},
        "props.stones": {"base": "sample_tube", "count": {"uniform": [6, 14]}},
        "terrain.relief": {"choice": [None, {}]},
        "terrain.add.rocks": [{"x": {"uniform": [3, 5]}, "y": 0, "diameter": 1}],
    }
    plain = features.plain_values(Scenario.load("flat", overrides))
    assert (plain["physics.friction"], plain["delay.action"]) == (0.7, 0)
    assert not [key for key in plain if key.startswith(("props", "terrain"))]


def test_removing_things_keeps_the_others_as_they_are():
    tree = {"terrain": {"add": {"rocks": ["a", "b"]}}, "props": {"p": {"count": 4}, "q": {}}}
    kept = [Thing("terrain.add.rocks", 1), Thing("props.p", 2)]
    left = features.without_things(tree, set(features.things(tree)) - set(kept))
    assert left == {
        "terrain": {"add": {"rocks": ["b"]}},
        "props": {"p": {"count": 3, "omit": [0, 1]}},
    }
    assert features.without_things(left, features.things(left)) == {"terrain": {}}

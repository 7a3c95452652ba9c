"""The parts of a scenario that shrinking takes away."""

from types import SimpleNamespace

from moonyard.evaluation.search import features
from moonyard.evaluation.search.features import Thing
from moonyard.evaluation.search.shrink import Shrinker
from moonyard.evaluation.search.trials import NOTHING, DrawnScenario, TrialResult
from moonyard.robots import load_robot
from moonyard.world import Scenario


def test_only_parameters_return_to_their_middles():
    overrides = {
        "physics.friction": {"uniform": [0.5, 0.9]},
        "delay.action": {"choice": [1, 2]},
        "props.stones": {"base": "sample_tube", "count": {"uniform": [6, 14]}},
        "terrain.relief": {"choice": [None, {}]},
        "terrain.add.rocks": [{"x": {"uniform": [3, 5]}, "y": 0, "diameter": 1}],
    }
    plain = features.usual_values(Scenario.load("flat", overrides))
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


def test_a_failure_that_never_repeats_is_kept_though_its_start_has_no_heading():
    original = DrawnScenario(0, {"terrain": {"relief": {}}, "start": {"x": 1, "y": 2}})
    places = {"start": {"x": 1, "y": 2, "heading": 30}}
    failure = TrialResult("tipped", start_and_goal=places, track=[[1, 2, 30]], is_solvable=True)

    def result_of(key):
        return failure if key[0].candidates == [original] else TrialResult("success")

    pool, folder = SimpleNamespace(size=1, run=iter), SimpleNamespace(result_of=result_of)
    shrinker = Shrinker(pool, folder, load_robot("rover"), {}, lambda _: None)
    assert shrinker.begin(original, [NOTHING])
    shrinker.shrink()
    assert shrinker.episode == original

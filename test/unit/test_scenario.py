import numpy as np
import pytest
from scipy import stats

from moonyard import MoonyardError
from moonyard.world import Scenario, presets

CLEAN = "extends: moon_mare\nterrain:\n  size: 16\nphysics:\n  gravity: 0.01\n"


def load(tmp_path, content, name="site.yaml"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Scenario.load(tmp_path / name)


@pytest.mark.parametrize(
    ("written", "law"),
    [
        ({"uniform": [1, 3]}, stats.uniform(1, 2)),
        ({"log_uniform": [0.1, 10]}, stats.loguniform(0.1, 10)),
        ({"normal": [4, 0.5]}, stats.truncnorm(-3, 3, 4, 0.5)),
    ],
)
def test_draws_follow_their_distribution(written, law):
    scenario = Scenario.load("flat", {"physics.gravity": written})
    draws = [scenario.resolve(seed)[0].physics.gravity for seed in range(600)]
    assert stats.kstest(draws, law.cdf).pvalue > 0.01


def test_choice_draws_any_kind_of_value():
    scenario = Scenario.load("moon_mare", {"terrain.craters.law": {"choice": ["trask", "viper"]}})
    assert {scenario.resolve(seed)[1]["terrain.craters.law"] for seed in range(20)} == {
        "trask",
        "viper",
    }


def test_a_new_distribution_moves_no_other_draw():
    _, before = Scenario.load("moon_mare").resolve(5)
    _, after = Scenario.load("moon_mare", {"terrain.size": {"uniform": [20, 40]}}).resolve(5)
    assert after == before | {"terrain.size": after["terrain.size"]}


def test_groups_merge_while_distributions_and_nulls_replace(tmp_path):
    load(tmp_path, CLEAN, "base.yaml")
    child = "extends: base.yaml\nterrain: {rocks: null}\nphysics: {friction: {choice: [0.3]}}"
    settings, _ = load(tmp_path, child).overridden({"terrain.craters.law": "viper"}).resolve(0)
    assert (settings.terrain.size, settings.terrain.rocks, settings.physics.friction) == (
        16,
        None,
        0.3,
    )
    assert (settings.terrain.craters.law, settings.terrain.craters.max_diameter > 1) == (
        "viper",
        True,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "physics:\n  gravity: -1",
            "site.yaml:2: physics.gravity: should be greater than or equal to 0",
        ),
        ("physics: {gravity: .nan}", "physics.gravity: should be a finite number"),
        ("physics: {gravity: false}", "cannot be false"),
        ("physics: {gravity: [1, 2]}", r"written \{uniform"),
        ("physics: {friction: {uniform: [0.5, 1.01]}}", "uniform distribution can draw that"),
        ("physics: {friction: {normal: [0.8, 0.1]}}", "normal distribution can draw that"),
        ("physics: {step: 0.015}", "should divide"),
        ("physics: 3", "should be a group"),
        ("terrain: {size: 1e5, streamed: false}", "800,001 samples a side"),
        ("terrain: {size: 1e6}", "the limit is 200,000"),
        ("terrain: {size: 900, rocks: {min_diameter: 0.01}}", "rocks.min_diameter: gives about"),
        ("terrain: {craters: {min_diameter: 9, max_diameter: 3}}", "under max_diameter"),
        (
            "terrain: {size: 2000, resolution: 1, craters: {min_diameter: 0.5}}",
            "about 1,270,376 craters",
        ),
        (
            "difficulty: 1\nterrain: {size: 1200, resolution: 1, rocks: {}}",
            "at difficulty 1, gives about",
        ),
        ("difficulty: 2", "difficulty: should be less than or equal to 1"),
        ("terrain: {channels: {width: 0.01}}", "3,200 widths across"),
        ("terrain: {dunes: {wavelength: 2, height: 1}}", "dunes.height: sand cannot stand"),
        ("extends: orbit\nterrain: {rocks: {}}", "site.yaml:2: terrain.rocks: needs ground"),
        (
            "props: {a: {base: debris, count: 150}, b: {base: debris, count: {uniform: [0, 60]}}}",
            "are over 200 in all.*uniform distribution can draw that",
        ),
        (
            "terrain: {resolution: {choice: [1, 1, 0.1]}, size: 800, streamed: false, craters: {density: 9}}",
            "craters; the limit.*choice distribution can draw that",
        ),
        ("extends: moon_mar", "site.yaml:1: extends: .*Did you mean 'moon_mare'"),
        ("novelty: 1\nversion: 2", "site.yaml:2: version: .*Upgrade moonyard"),
        ("", "is empty"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        (b"\x89PNG\x00\xff", "not text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_mistake_is_named_with_its_place_and_remedy(tmp_path, content, message):
    with pytest.raises(MoonyardError, match=message):
        load(tmp_path, content)


def test_an_elevation_model_is_not_taken_for_a_scenario(tmp_path):
    with pytest.raises(MoonyardError, match=r"is an elevation model.*terrain\.dem\.path"):
        load(tmp_path, b"II*", "site.TIF")


def test_a_mistaken_override_is_blamed_on_the_override():
    with pytest.raises(MoonyardError, match=r"^overrides: phisics: unknown key"):
        Scenario.load("moon_mare", {"phisics.gravity": 1})


@pytest.mark.parametrize("name", presets())
def test_a_scenario_survives_being_sent_as_text(name):
    scenario = Scenario.load(name, {"sun.irradiance": np.float32(700)})
    assert Scenario.from_text(scenario.to_text(), "text").resolve(3) == scenario.resolve(3)

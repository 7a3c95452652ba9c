"""What holds for any scenario text, any override and any terrain."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from moonyard import MoonyardError
from moonyard.config import Document, yamltext
from moonyard.robots import load_robot
from moonyard.robots.loading import BUILT_IN
from moonyard.seed import Seed
from moonyard.terrain import Terrain
from moonyard.world import Scenario
from moonyard.world.scenario import PRESETS

PIECES = st.sampled_from(
    [
        *"[]{},:-?&*!|>'\"#%@~\n\t\r\0\xa0\x85\ufeff“",
        *("\n  ", ": ", "- ", "&a ", "*a", "<<: ", "!!int ", "!!set ", "---\n", "\\U99999999"),
        *("null", "1e999", ".nan", "0,5", "9" * 400, "uniform", "choice", "extends: ", "path: "),
    ]
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), PIECES), min_size=1, max_size=3)
WORDS = st.sampled_from(
    ["uniform", "normal", "choice", "size", "law", "path", "base", "debris", "type", "<<", "a.b"]
)
TEXT = WORDS | PIECES | st.text(max_size=4) | st.sampled_from(["1e3", "007", "no", "1_0", "~x"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=5,
)
KEYS = st.sampled_from(
    [
        *("description", "version", "difficulty", "task", "task.a", "sun.azimuth", "physics.step"),
        *("terrain", "terrain.size", "terrain.rocks", "terrain.craters.law", "terrain.centre"),
        *("terrain.dem", "terrain.dem.path", "terrain.layers.a", "props", "props.a"),
    ]
)


def edited(text, edits):
    for share, length, piece in edits:
        start = int(share * len(text))
        text = text[:start] + piece + text[start + length :]
    return text


@settings(max_examples=120)
@given(EDITS)
def test_any_text_is_a_scenario_or_is_refused_by_name(edits):
    text = edited((PRESETS / "mars_dunes.yaml").read_text(), edits)
    try:
        scenario = Scenario.from_text(text, "site")
    except MoonyardError as error:
        assert str(error).startswith(("site", "mars_plains.yaml"))
    else:
        assert Scenario.from_text(scenario.to_text(), "copy").resolve(1) == scenario.resolve(1)


@given(EDITS)
def test_any_text_is_a_robot_or_is_refused_by_name(tmp_path_factory, edits):
    text = (BUILT_IN / "arm/robot.yaml").read_text().replace("model: arm.urdf", "extends: arm")
    (file := tmp_path_factory.getbasetemp() / "edited.yaml").write_text(edited(text, edits))
    try:
        assert len(load_robot(file).ranges) == 7
    except MoonyardError as error:
        assert ".yaml" in str(error)


@given(st.lists(st.tuples(KEYS, VALUES), min_size=8, max_size=8))
def test_any_override_is_refused_by_name_or_can_be_drawn(overrides):
    for key, value in overrides:
        try:
            scenario = Scenario.load("flat", {key: value})
        except MoonyardError as error:
            assert str(error).startswith("overrides: ")
        else:
            assert scenario.resolve(0)[0].terrain.size > 0


@settings(max_examples=100)
@given(st.dictionaries(KEYS, VALUES, min_size=1))
def test_any_tree_survives_being_written_as_text(overrides):
    with suppress(MoonyardError):
        tree = Document("tree").overridden(overrides).tree
        try:
            assert repr(Document.parse(yamltext.dump(tree), "text").tree) == repr(tree)
        except MoonyardError as error:
            pytest.fail(str(error))


def amounts(low, high):
    numbers = st.floats(low, high)
    ranges = st.lists(numbers, min_size=2, max_size=2).map(lambda ends: {"uniform": sorted(ends)})
    return numbers | ranges | st.fixed_dictionaries({"choice": st.lists(numbers, min_size=1)})


OVERRIDES = st.fixed_dictionaries(
    {},
    optional={
        "physics.gravity": amounts(0, 10),
        "physics.centre_of_mass.x": amounts(-1, 1),
        "sun.elevation": amounts(-90, 90),
        "terrain.size": amounts(4, 40),
    },
)
SEEDS = st.integers(0, 2**32)


@given(OVERRIDES, OVERRIDES, SEEDS)
def test_the_last_override_wins_and_moves_no_other_draw(first, second, seed):
    mare = Scenario.load("moon_mare")
    _, usual = mare.resolve(seed)
    settings, drawn = mare.overridden(first).overridden(second).resolve(seed)
    assert (settings, drawn) == Scenario.load("moon_mare", first | second).resolve(seed)
    assert drawn == usual | {key: drawn[key] for key in first | second if key in drawn}
    for key in second.keys() & drawn.keys():
        (values,) = second[key].values() if isinstance(second[key], dict) else ([second[key]],)
        assert min(values) <= drawn[key] <= max(values)


@given(OVERRIDES)
def test_overriding_is_the_same_as_extending(overrides):
    text = yamltext.dump({"extends": "moon_mare", **Document("").overridden(overrides).tree})
    assert Scenario.from_text(text, "").digest() == Scenario.load("moon_mare", overrides).digest()


def group(**keys):
    ranges = {
        key: st.floats(*ends) if isinstance(ends, tuple) else st.sampled_from(ends)
        for key, ends in keys.items()
    }
    return st.none() | st.fixed_dictionaries(ranges)


LAYERS = st.fixed_dictionaries(
    {
        "slope": group(angle=(0, 60), azimuth=(-720, 720)),
        "relief": group(amplitude=(0, 2), hurst=(0, 1.5), max_feature=(0.01, 1e5)),
        "channels": group(width=(1, 50), depth=(0, 10), levee=(0, 1), branching=(0, 1)),
        "craters": group(
            law=["trask", "viper"], max_diameter=(5, 2000), density=(0, 5), freshness=(0, 1)
        ),
        "dunes": group(wavelength=(8, 100), height=(0, 1), sinuosity=(0, 1)),
        "rocks": group(
            law=["viper", "surveyor_7", "golombek_rapp"],
            min_diameter=(0.2, 1),
            abundance=(0.005, 0.5),
            density=(0, 3),
            ejecta=(0, 1),
        ),
    }
)
RESOLUTIONS = st.sampled_from([0.125, 0.25, 1.0])


@given(LAYERS, RESOLUTIONS, st.integers(2, 48), st.none() | st.floats(0, 1), SEEDS)
def test_any_terrain_is_finite_repeatable_and_within_its_settings(
    layers, resolution, cells, difficulty, seed
):
    terrain = Terrain(size=cells * resolution, resolution=resolution, **layers)
    ground, again = (terrain.build(Seed(seed), difficulty) for _ in range(2))
    assert ground.heights.shape == (cells + 1, cells + 1)
    assert np.isfinite(ground.heights).all()
    assert np.array_equal(ground.heights, again.heights)
    for kind in ("craters", "rocks"):
        rows, field = getattr(ground, kind), getattr(terrain, kind)
        assert np.array_equal(rows, getattr(again, kind))
        for x, y, diameter in rows[["x", "y", "diameter"]].tolist():
            assert max(abs(x), abs(y)) <= terrain.size / 2
            assert field.min_diameter <= diameter <= field.max_diameter
    rocks = ground.rocks
    below = ground.grid.interpolate(ground.heights, rocks["x"], rocks["y"])
    assert ((rocks["top"] - rocks["height"] < below) & (below < rocks["top"])).all()


@given(LAYERS, RESOLUTIONS, st.integers(-16, 16), st.integers(-16, 16), SEEDS)
def test_any_tile_is_a_part_of_the_larger_world(layers, resolution, x, y, seed):
    assume(any(layers.values()))
    centre = (x * resolution, y * resolution)
    whole, tile = (
        Terrain(size=cells * resolution, resolution=resolution, centre=at, **layers).build(
            Seed(seed)
        )
        for cells, at in ((64, (0, 0)), (32, centre))
    )
    part = whole.heights[16 + y : 49 + y, 16 + x : 49 + x]
    assert np.allclose(tile.heights[2:-2, 2:-2], part[2:-2, 2:-2], rtol=1e-6, atol=1e-6)
    # A worn crater that ends just beyond a tile is blurred on to its edge only in the larger world.
    assert np.allclose(tile.heights, part, rtol=1e-6, atol=0.005 * resolution)
    for kind in ("craters", "rocks"):
        rows = getattr(whole, kind)
        inside = np.maximum(abs(rows["x"] - centre[0]), abs(rows["y"] - centre[1]))
        expected = rows["diameter"][inside <= 16 * resolution]
        assert sorted(getattr(tile, kind)["diameter"]) == sorted(expected)

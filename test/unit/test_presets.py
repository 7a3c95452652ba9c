"""After a deliberate change to a preset or a layer, run this file to write the golden values."""

import json
from pathlib import Path

import numpy as np
import pytest

import moonyard
from moonyard import MoonyardError
from moonyard.robots import load_robot
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.terrain import statistics
from moonyard.world import Scenario, World, presets
from moonyard.world.sdf.scene import Scene

GOLDEN = Path(__file__).with_name("golden_presets.json")
LANDSCAPES = [name for name in presets() if name not in ("flat", "orbit")]


def fingerprint(name):
    world = moonyard.generate(name, 7).central
    step, rocks = len(world.heights) // 3, np.sort(world.rocks, order="diameter")[-2:]
    values = [len(world.craters), len(world.rocks), world.heights.std(dtype=float)]
    values += [*world.heights[::step, ::step].flat, *rocks["x"], *rocks["y"], *rocks["top"]]
    values += [world.parameters[key] for key in ("physics.gravity", "sun.elevation")]
    return [round(float(value), 6) for value in values]


@pytest.mark.parametrize("name", presets())
def test_golden_values_hold_to_a_tenth_of_a_millimetre(name):
    assert fingerprint(name) == pytest.approx(json.loads(GOLDEN.read_text())[name], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "hurst", "slope"), [("moon_mare", 0.76, 2.0), ("moon_highlands", 0.95, 7.5)]
)
@pytest.mark.slow
def test_roughness_is_that_of_the_moon(name, hurst, slope):
    wide = {"terrain.size": 8704, "terrain.resolution": 17, "terrain.rocks": None}
    scenario = Scenario.load(name, wide | {"terrain.craters.min_diameter": 17})
    grounds = [World.draw(scenario, seed).ground for seed in range(24)]
    baselines = 17 * np.array([1, 2, 4, 8, 16, 32, 64, 159])
    variances = [[statistics.deviation(ground, b) ** 2 for b in baselines] for ground in grounds]
    found = statistics.hurst(baselines, np.sqrt(np.mean(variances, axis=0)))
    median = np.median([statistics.slopes(ground, 17) for ground in grounds])
    print(f"{name}: Hurst exponent {found:.2f}, median slope {median:.2f}°")
    assert found == pytest.approx(hurst, abs=0.1)
    assert median == pytest.approx(slope, rel=0.3)


@pytest.mark.parametrize("name", LANDSCAPES)
@pytest.mark.parametrize("resolution", [0.125, 0.1])
def test_overlapping_tiles_agree_exactly(name, resolution):
    shift = np.array([131, -58])
    for seed in range(2):
        tile = {"terrain.size": 32, "terrain.resolution": resolution}
        here = moonyard.generate(name, seed, tile)
        there = moonyard.generate(name, seed, {**tile, "terrain.centre": shift * resolution})
        assert np.array_equal(here.heights[:-58, 131:], there.heights[58:, :-131])
        for kind in ("craters", "rocks"):
            shared = []
            for world, (x, y) in ((here, (0, 0)), (there, shift * resolution)):
                rows = np.array([getattr(world, kind)[key] for key in ("x", "y", "diameter")]).T
                rows += (x, y, 0)
                rows = rows[(abs(rows[:, :2] - (8.5, -3)) < (7.4, 11.5)).all(axis=1)]
                shared.append(rows[rows[:, 0].argsort()])
            assert shared[0] == pytest.approx(shared[1], abs=1e-9)


@pytest.mark.parametrize("name", presets())
def test_a_worlds_settings_make_it_again(name):
    world = moonyard.generate(name, 3, {"difficulty": {"uniform": [0.7, 1]}})
    again = World.draw(Scenario.from_text(Scenario.of(world.settings).to_text(), "text"), 3)
    assert 0.7 < world.parameters["difficulty"] == again.parameters["difficulty"]
    assert again.settings == world.settings
    assert np.array_equal(again.central.heights, world.central.heights)
    assert np.array_equal(again.central.rocks, world.central.rocks)


@pytest.mark.parametrize("name", LANDSCAPES)
def test_difficulty_adds_hazards_and_a_half_is_the_preset_as_written(name):
    rover, hazards = load_robot("rover"), []
    for difficulty in (0, 0.5, 1):
        worlds = [moonyard.generate(name, seed, {"difficulty": difficulty}) for seed in range(2)]
        hazards.append(sum(HazardMap.survey(world, rover).occupied.sum() for world in worlds))
        if difficulty == 0.5:
            assert np.array_equal(
                worlds[0].ground.heights, moonyard.generate(name, 0).ground.heights
            )
    assert hazards[0] < hazards[1] < hazards[2]


def test_a_harder_world_keeps_the_easier_ones_craters():
    easy, hard = (moonyard.generate("moon_mare", 4, {"difficulty": d}) for d in (0.3, 0.9))
    assert set(easy.craters["key"]) < set(hard.craters["key"])
    assert len(hard.craters) / len(easy.craters) == pytest.approx(3, rel=0.2)


def test_max_slope_passes_over_steep_sites():
    def tilts(limit):
        scenario = Scenario.load(
            "moon_highlands", {"terrain.max_slope": limit, "terrain.resolution": 1}
        )
        return [np.median(statistics.slopes(World.draw(scenario, k).ground, 16)) for k in range(20)]

    assert max(tilts(6)) < 6.5 < 10 < max(tilts(None))
    with pytest.raises(MoonyardError, match=r"terrain\.max_slope: 30 sites"):
        tilts(0.01)


def test_orbit_has_nothing_to_see_or_touch():
    world = moonyard.generate("orbit")
    scene = Scene(world, visuals=True)
    assert world.settings.physics.gravity == 0
    assert scene.element.find("model[@name='ground']") is not None
    assert not [*scene.root.iter("collision"), *scene.root.iter("visual"), *scene.files]


if __name__ == "__main__":
    lines = (f'  "{name}": {json.dumps(fingerprint(name))}' for name in presets())
    GOLDEN.write_text("{\n" + ",\n".join(lines) + "\n}\n")

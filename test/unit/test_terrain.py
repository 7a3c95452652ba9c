from dataclasses import replace

import numpy as np
import opensimplex
import pytest
import trimesh
from scipy import stats

import moonyard
from moonyard.seed import Seed
from moonyard.terrain import Grid, Terrain, statistics
from moonyard.terrain.catalogues import crater_profiles
from moonyard.terrain.catalogues.crater_stamp import stamp
from moonyard.terrain.catalogues.craters import CRATER
from moonyard.terrain.catalogues.rocks import rock_triangles
from moonyard.terrain.noise import add_octave
from moonyard.world.meshes import ground_mesh
from support.processes import output_of


def test_an_octave_is_opensimplex_noise():
    noise, x, y = opensimplex.OpenSimplex(5), np.linspace(0, 9, 7), np.linspace(-3, 4, 5)
    heights = np.zeros((5, 7))
    add_octave(heights, x, y, noise._perm, 1.0)
    assert heights.tolist() == [[noise.noise2(a, b) for a in x] for b in y]


def test_heights_are_indexed_by_y_then_x_around_the_origin():
    world = moonyard.generate(
        "flat", 0, {"terrain.slope": {"angle": 45, "azimuth": 0}, "terrain.size": 10}
    )
    assert (world.heights.shape, world.heights.dtype, world.size) == ((81, 81), np.float32, 10)
    assert world.heights[3, [0, 40, 80]] == pytest.approx([-5, 0, 5])
    assert world.height_at(1.23, -4) == pytest.approx(1.23)
    assert world.height_at([[99], [np.nan]], [0, 1]) == pytest.approx(
        np.array([[5, 5], [np.nan] * 2]), nan_ok=True
    )


def test_height_at_is_the_surface_of_the_visual_mesh():
    world = moonyard.generate("moon_crater_field", 1, {"terrain.size": 8})
    x, y, z = ground_mesh(world).triangles_center.T
    assert world.height_at(x, y) == pytest.approx(z, abs=1e-6)


def test_a_world_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        moonyard.generate("moon_mare").heights[0, 0] = 1


@pytest.mark.parametrize(
    ("kind", "law", "area", "table"),
    [
        ("craters", "trask", 1e4, {1: 794.3, 2: 198.6, 5: 31.8, 10: 7.9}),
        ("craters", "viper", 1e4, {1: 291.7, 2: 77.1, 5: 13.3, 10: 3.5}),
        ("rocks", "viper", 100, {0.1: 9.10, 0.25: 0.936, 0.5: 0.168}),
        ("rocks", "surveyor_1", 100, {0.1: 30.2, 0.25: 4.36, 0.5: 1.01}),
        ("rocks", "surveyor_7", 100, {0.1: 181, 0.25: 34.2, 0.5: 9.67}),
        ("rocks", {"abundance": 0.05}, 100, {0.1: 103, 0.25: 13.5, 0.5: 1.36}),
        ("rocks", {"abundance": 0.10}, 100, {0.1: 186, 0.25: 32.5, 0.5: 4.99}),
    ],
)
def test_counts_match_the_published_tables(kind, law, area, table):
    law = {"law": law} if isinstance(law, str) else {"law": "golombek_rapp", **law}
    field = {**law, "min_diameter": min(table), "max_diameter": 200}
    overrides = {"terrain.size": 100, "terrain.resolution": 2, f"terrain.{kind}": field}
    worlds = [moonyard.generate("flat", seed, overrides) for seed in range(20)]
    diameters = np.concatenate([getattr(world, kind)["diameter"] for world in worlds])
    for diameter, count in table.items():
        expected = count / area * 20 * 100**2
        assert (diameters > diameter).sum() == pytest.approx(
            expected, abs=3.5 * expected**0.5 + expected / 200
        )


def test_wear_follows_the_diffusion_of_fassett_and_thomson():
    ratios = 0.15 * np.interp(
        [0.001, 0.003, 0.01, 0.03, 0.1], crater_profiles.TAUS, crater_profiles.depths()
    )
    assert ratios == pytest.approx([0.139, 0.132, 0.110, 0.062, 0.020], abs=0.01)


def test_a_fresh_crater_has_a_bowl_a_rim_and_ejecta():
    lone = {
        "min_diameter": 8,
        "max_diameter": 9,
        "depth_ratio": 0.15,
        "freshness": 1,
        "density": 0.5,
    }
    worlds = (
        moonyard.generate("flat", seed, {"terrain.craters": lone, "terrain.size": 64})
        for seed in range(999)
    )
    world = next(
        w
        for w in worlds
        if len(w.craters) == 1 and max(abs(w.craters["x"]), abs(w.craters["y"])) < 10
    )
    x, y, diameter = world.craters[["x", "y", "diameter"]][0]
    turn, radii = np.linspace(0, 6.28, 60)[:, None], np.linspace(0, 3, 301) * diameter / 2
    profiles = world.height_at(x + radii * np.cos(turn), y + radii * np.sin(turn))
    rim = profiles.max(axis=1).mean()
    assert rim == pytest.approx(0.037 * diameter, rel=0.1)
    assert rim - profiles[0, 0] == pytest.approx(world.craters["depth"][0], rel=0.03)
    assert profiles[:, 150].mean() == pytest.approx(0.037 * diameter * 1.5**-3, rel=0.1)
    assert not profiles[:, -1].any()


def test_changing_one_layer_moves_nothing_in_another():
    world = moonyard.generate("moon_mare", 2)
    rocky = moonyard.generate("moon_mare", 2, {"terrain.rocks.law": "surveyor_7"})
    coarse = moonyard.generate("moon_mare", 2, {"terrain.craters.min_diameter": 2})
    assert np.array_equal(rocky.heights, world.heights)
    assert np.array_equal(coarse.craters, world.craters[world.craters["diameter"] >= 2])


def test_rocks_are_closed_part_buried_and_as_large_as_the_catalogue_says():
    world = moonyard.generate("moon_crater_field", 0)
    rocks = world.rocks[:100]
    for rock, corners in zip(rocks, rock_triangles(rocks, world.ground.rock_shapes), strict=True):
        mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners))
        assert mesh.is_volume
        (_, _, bottom), (_, _, top) = mesh.bounds
        assert bottom < world.height_at(rock["x"], rock["y"]) < top
        assert top - bottom == pytest.approx(rock["height"], abs=1e-5)
        reach = np.hypot(*(mesh.vertices[:, :2] - (rock["x"], rock["y"])).T).max()
        assert 0.35 < reach / rock["diameter"] < 0.501


def test_depths_in_the_heights_match_the_catalogue():
    grounds = (
        moonyard.generate("moon_mare", seed, {"terrain.size": 96}).ground for seed in range(6)
    )
    craters, measured = map(
        np.concatenate, zip(*map(statistics.crater_depths, grounds), strict=True)
    )
    ratio = craters["depth"] / craters["diameter"]
    assert len(craters) > 3000
    for chosen in (ratio < 0.04, (ratio >= 0.04) & (ratio < 0.08), ratio >= 0.08):
        assert np.median(measured[chosen] / craters["depth"][chosen]) == pytest.approx(1, abs=0.06)


def stamped(*craters):
    """Fresh craters, youngest first, each as x and a diameter, on 16 m of level ground."""
    table, heights = np.zeros(len(craters), CRATER), np.zeros((129, 129), np.float32)
    table["x"], table["diameter"] = np.transpose(craters)
    table["fresh_depth"] = 0.15 * table["diameter"]
    stamp(heights, Grid(16, 129), table)
    return heights


def test_a_young_crater_wipes_out_an_old_one_but_not_the_reverse():
    large, small, floor = (0, 8), (0.5, 1), np.s_[56:73, 56:76]
    assert stamped(large, small)[floor] == pytest.approx(stamped(large)[floor], abs=1e-6)
    assert stamped(small, large) == pytest.approx(stamped(large) + stamped(small), abs=1e-6)


def test_stamping_worn_craters_on_every_other_sample_changes_them_little(monkeypatch):
    fast = moonyard.generate("flat", 1, {"terrain.craters": {}}).heights
    monkeypatch.setattr("moonyard.terrain.catalogues.crater_stamp.SMOOTH", np.inf)
    exact = moonyard.generate("flat", 1, {"terrain.craters": {}}).heights
    assert 0 < (fast - exact).std() < 0.002 < 0.05 < exact.std()


def test_craters_are_not_circles():
    field = {"min_diameter": 8, "max_diameter": 9, "freshness": 1}
    terrain = Terrain(size=200, craters=field)
    crater = terrain.craters.draw(terrain.grid, Seed(0))[:1]
    crater["x"] = crater["y"] = 0
    stamp(heights := np.zeros((257, 257), np.float32), grid := Grid(16, 257), crater)
    turn, radii = np.linspace(0, 6.28, 60)[:, None], np.linspace(3, 6, 300)
    rim = radii[
        grid.interpolate(heights, radii * np.cos(turn), radii * np.sin(turn)).argmax(axis=1)
    ]
    assert 0.03 < np.ptp(rim) / rim.mean() < 0.22


def test_rocks_gather_in_fresh_ejecta_and_their_number_stays():
    def around_fresh_craters(share):
        overrides = {"terrain.size": 96, "terrain.resolution": 1, "terrain.rocks.ejecta": share}
        overrides |= {"terrain.craters.min_diameter": 2, "terrain.rocks.law": "surveyor_1"}
        near = total = 0
        for seed in range(10):
            world = moonyard.generate("moon_mare", seed, overrides)
            total += len(world.rocks)
            for crater in world.craters[world.craters["wear"] < 0.002]:
                r = np.hypot(world.rocks["x"] - crater["x"], world.rocks["y"] - crater["y"])
                near += (abs(2 * r / crater["diameter"] - 1.1) < 0.2).sum()
        return near, total

    (near, total), (plain_near, plain_total) = around_fresh_craters(1), around_fresh_craters(0)
    assert near > 2 * plain_near > 100
    assert total == pytest.approx(plain_total, rel=0.02)
    assert total == pytest.approx(0.302 * 10 * 96**2, rel=0.03)


def test_the_measures_recover_a_plane_and_brownian_ridges():
    plane = moonyard.generate("flat", 0, {"terrain.slope": {"angle": 12, "azimuth": 30}}).ground
    assert statistics.slopes(plane, 3.3) == pytest.approx(12, abs=1e-3)
    walks = stats.norm.rvs(size=(2, 1001), random_state=1).cumsum(axis=1)
    rough = replace(plane, grid=Grid(1000, 1001), heights=walks[0] + walks[1][:, None])
    baselines = [1, 2, 4, 8]
    deviations = [statistics.deviation(rough, baseline) for baseline in baselines]
    assert statistics.hurst(baselines, deviations) == pytest.approx(0.5, abs=0.05)


@pytest.mark.slow
def test_generating_imports_no_simulator_and_no_heavy_extra():
    loaded = output_of("import moonyard, sys; moonyard.generate('moon_mare'); print(*sys.modules)")
    roots = {name.split(".")[0] for name in loaded.split()}
    assert "numba" in roots
    assert not roots & {"gz", "mujoco", "rclpy", "trimesh", "rasterio", "matplotlib"}

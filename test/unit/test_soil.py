"""The soil's settings, its map, its sparse grid, and what sensors and planners make of them."""

import copy
import math
import pickle

import numpy as np
import pytest

import moonyard
from moonyard import MoonyardError
from moonyard.rendering import render
from moonyard.rendering.raycast import trace
from moonyard.robots import load_robot
from moonyard.soil import ground as ground_module
from moonyard.soil.digging import cutting_force
from moonyard.soil.ground import DeformableGround
from moonyard.soil.properties import Properties, soil_map
from moonyard.soil.relaxation import relax
from moonyard.soil.surface import AREA, CELL, CLOCK, LENGTH, TILE_WIDTH, change, deposit
from moonyard.soil.traction import climbed_slopes
from moonyard.state import BodyState, Moment
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.height_scan import SCAN, height_scan
from moonyard.world import Scenario
from moonyard.world.camera import Camera, Lens
from moonyard.world.soil import Soil
from support.scenes import ROVER, flat, rover
from support.soil_rigs import slope


def loose(world):
    return DeformableGround(world, True)


def settle(ground, repose=35):
    while ground.surface.counters[LENGTH]:
        relax(ground.surface, math.tan(math.radians(repose)), 1.0)


def worked(world):
    """Return a ground with a pile at (2, 0.6) and a pit at (2, -0.6)."""
    ground = loose(world)
    deposit(ground.surface, 2.0, 0.6, 0.03)
    change(ground.surface, 80, -24, -0.03 / AREA, 0.0)
    settle(ground)
    return ground


def test_a_named_soil_replaces_inherited_values_and_can_be_overridden(tmp_path):
    (path := tmp_path / "site.yaml").write_text("extends: moon_mare\nsoil: grc1\n")
    soil = moonyard.generate(path, 1, {"soil.cohesion": 50}).settings.soil
    assert (soil.friction_angle, soil.cohesion, soil.density, soil.soft_craters) == (
        37.2,
        50,
        1730,
        0.8,
    )
    for keys in (
        {"soil.friction_angle": 30, "soil": "mars_sand"},
        {"soil": {"name": "mars_sand", "friction_angle": 30}},
        {"soil.friction_angle": 30, "soil.name": "mars_sand"},
    ):
        soil = Scenario.load("moon_mare", keys).resolve(0)[0].soil
        assert (soil.exponent, soil.friction_angle, soil.cohesion) == (1.3, 30, 270)
    either = Scenario.load("flat", {"soil": {"choice": ["grc1", "grc3"]}})
    assert {either.resolve(seed)[0].soil.friction_angle for seed in range(12)} == {37.2, 42}
    assert flat(soil="lunar").settings.soil == Soil()
    with pytest.raises(MoonyardError, match=r"soil: there is no soil 'grc-1'.*grc1"):
        flat(soil="grc-1")


def test_a_soils_name_cannot_be_sampled_since_inherited_values_would_hide_it():
    with pytest.raises(MoonyardError, match=r"soil\.name: cannot be a distribution"):
        Scenario.load("moon_mare", {"soil.name": {"choice": ["grc1", "grc3"]}})


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ("position: [450, 0, -160]", "position: should be in metres"),
        ("capacity: 5", "capacity: should be in m³"),
        ("link: front_left_wheel", "link: is a wheel"),
        ("link: scoop", "bucket.link"),
    ],
)
def test_a_bucket_that_cannot_be_right_is_refused(tmp_path, keys, reason):
    (path := tmp_path / "robot.yaml").write_text(f"extends: rover\nbucket: {{width: 0.4, {keys}}}")
    with pytest.raises(MoonyardError, match=reason):
        load_robot(path)


def test_an_upright_smooth_blade_meets_rankines_passive_force():
    soil, passive = Properties.of(Soil(), 1.62), math.tan(math.radians(45 + 35 / 2)) ** 2
    rankine = (1500 * 1.62 * 0.1**2 / 2 + 300 * 0.1) * passive + 2 * 170 * 0.1 * math.sqrt(passive)
    assert cutting_force(soil, math.pi / 2, 0.0, 0.1, 300.0) == pytest.approx(rankine, rel=0.005)


def test_on_firm_ground_that_shears_at_once_a_rover_climbs_to_the_friction_angle():
    keys = {"cohesion": 0, "friction_angle": 30, "shear_modulus": 1e-4, "frictional_modulus": 1e9}
    assert climbed_slopes(ROVER, flat(soil=keys).settings, 0.6)[0, 0] == pytest.approx(30, abs=1.5)


@pytest.mark.parametrize(
    "weaker",
    [{"cohesion": 0}, {"friction_angle": 30}, {"shear_modulus": 0.03}],
)
def test_each_weaker_soil_allows_less_slope(weaker):
    usual, weak = (climbed_slopes(ROVER, flat(soil=keys).settings, 0.4) for keys in ({}, weaker))
    assert weak < usual - 0.5


def test_the_hazard_map_bars_a_slope_that_only_the_soil_forbids():
    def barred(angle, soil):
        return HazardMap.survey(slope(angle, soil=soil), ROVER).occupied[4:-4, 4:-4].mean()

    weak = {"friction_angle": 25, "cohesion": 0, "shear_modulus": 0.01}
    assert (barred(16, None), barred(16, weak), barred(6, weak)) == (0, 1, 0)
    assert 0.2 < barred(15, {"cohesion": 0, "shear_modulus": 0.012, "sand_cover": 0.5}) < 0.8


def test_crater_rims_and_floors_are_looser_than_the_plain():
    craters = {"min_diameter": 3, "max_diameter": 6, "freshness": 1}
    world = flat(soil={"soft_craters": 1}, terrain__craters=craters)
    x, y, diameter = min(
        world.craters[["x", "y", "diameter"]].tolist(), key=lambda one: max(map(abs, one[:2]))
    )
    looseness = soil_map(world).looseness
    floor, rim = world.ground.grid.interpolate(looseness, [x, x + diameter / 2], y)
    assert rim > 0.9
    assert floor > 0.6
    assert np.median(looseness) == 0


def test_patches_follow_the_seed_and_agree_between_tiles():
    soil = {"patchiness": 0.5, "sand_cover": 0.3}
    west, east = (
        soil_map(flat(soil=soil, terrain__size=128, terrain__resolution=1, terrain__centre=[x, 0]))
        for x in (0, 128)
    )
    assert west.looseness[:, -1] == pytest.approx(east.looseness[:, 0], abs=1e-4)
    assert west.sand.mean() == pytest.approx(0.3, abs=0.05)
    assert west.looseness[west.sand == 0].std() == pytest.approx(0.25, rel=0.2)
    other = moonyard.generate(
        "flat", 1, {"soil": soil, "terrain.size": 128, "terrain.resolution": 1}
    )
    assert abs(soil_map(other).sand - west.sand).mean() > 0.2


def test_a_pile_is_a_cone_at_the_angle_of_repose():
    ground, turns = worked(flat()), np.radians(np.arange(0, 360, 5))
    upper, lower = (
        ground.height_at(2 + r * np.cos(turns), 0.6 + r * np.sin(turns)) for r in (0.08, 0.28)
    )
    assert np.degrees(np.arctan((upper - lower) / 0.2)) == pytest.approx(35, abs=2)
    assert ground.volume(2, 0.6, 0.55) == pytest.approx(0.03, rel=1e-3)
    assert ground.volume(2, -0.6, 0.55) == pytest.approx(-0.03, rel=1e-3)


def test_a_natural_slope_steeper_than_repose_does_not_collapse():
    ground = loose(slope(45))
    change(ground.surface, 0, 0, -0.02, 0.0)
    settle(ground)
    assert abs(ground.tiles["offset"]).max() <= 0.02
    assert ground.volume() == pytest.approx(-0.02 * AREA, rel=1e-3)


def test_memory_is_bounded_by_forgetting_the_oldest_ruts_and_a_mirror_follows(monkeypatch):
    monkeypatch.setattr(ground_module, "MAX_TILES", 64)
    ground, mirror, rng = loose(flat()), loose(flat()), np.random.default_rng(0)
    places = (rng.permutation(np.indices((30, 30)).reshape(2, -1).T - 15) + 0.5) * TILE_WIDTH
    for batch in np.split(places, 90):
        since = ground.clock
        for x, y in batch:
            ground.surface.counters[CLOCK] += 1
            deposit(ground.surface, x, y, 0.005 * AREA)
        mirror.apply(ground.changes(since))
    for one in ground, mirror, copy.deepcopy(ground), pickle.loads(pickle.dumps(ground)):
        assert len(one.tiles) == 64
        assert one.height_at(*places.T) == pytest.approx([0] * 836 + [0.005] * 64, abs=1e-6)


@pytest.mark.parametrize("resolution", [0.125, 2])
def test_cameras_lidars_and_height_scans_see_the_changed_ground(resolution):
    world = flat(
        soil="lunar", terrain__resolution=resolution, terrain__slope={"angle": 4, "azimuth": 20}
    )
    ground, eye = worked(world), np.array([0, 0, 1.5])
    frame = render(world, eye, (2, 0, 0), 160, 120, 60, ground=ground)
    camera = Camera.looking(eye, (2, 0, 0), Lens(160, 120, 60))
    rays = camera.lens.rays().reshape(-1, 3) @ camera.pose.rotation.T
    for depths in frame.depth.ravel(), trace(world, eye[None], rays, 50, ground=ground)[0]:
        x, y, z = (eye + depths[:, None] * rays)[depths < 10].T
        assert np.quantile(abs(z - ground.height_at(x, y)), 0.995) < 0.003
        assert (z - world.height_at(x, y)).max() > 0.2
        assert (z - world.height_at(x, y)).min() < -0.1
    pose = rover(world).pose
    now = Moment(0, BodyState.from_array(np.r_[pose.position, pose.orientation, np.zeros(6)]))
    seen = height_scan(world, ROVER, now, ground) - height_scan(world, ROVER, now)
    assert SCAN[seen.argmax()] == pytest.approx((2, 0.6))
    assert SCAN[seen.argmin()] == pytest.approx((2, -0.6))


def test_a_pile_casts_a_shadow():
    world = flat(soil="lunar", sun={"elevation": 12, "azimuth": 180})
    views = (
        render(world, (2.7, 0.6, 1.5), (2.7, 0.601, 0), 41, 41, 60, one)
        for one in (None, worked(world))
    )
    open_ground, shaded = (frame.reflectance[19:22, 19:22].mean() for frame in views)
    assert shaded < 0.3 * open_ground


def test_sand_looks_darker():
    world = flat(soil={"sand_cover": 0.4})
    image = render(world, (0, -0.01, 1000), (0, 0, 0), 129, 129, math.degrees(world.size / 1000))
    reflectance, sand = image.reflectance[::-1], soil_map(world).sand
    assert reflectance[sand == 1].mean() < 0.7 * reflectance[sand == 0].mean()


def test_heights_take_any_shape_and_nan():
    ground = worked(world := flat())
    assert ground.height_at(5, 5) == world.height_at(5, 5)
    assert ground.height_at(2 + CELL * np.arange(3), np.zeros((2, 1))).shape == (2, 3)
    assert np.isnan(ground.height_at([np.nan, 1e300, np.inf], 0)).tolist() == [True, False, False]

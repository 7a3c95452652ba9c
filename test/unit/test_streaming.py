"""Streamed worlds have the ground that one large world would have."""

import math

import numpy as np
import pytest

import moonyard
from moonyard import MoonyardError
from moonyard.rendering import render
from moonyard.rendering.raycast import trace
from moonyard.robots import load_robot
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.world.camera import Camera, Lens
from moonyard.world.site_map import SiteMap
from support.processes import ROOT

FAR = np.array([3216.0, -4112.0])
"""A corner at which four tiles meet."""


def pair(name, seed=1):
    """A 10 km world, and a small one of the same site around FAR."""
    large = moonyard.generate(name, seed, {"terrain.size": 10_000})
    return large, moonyard.generate(name, seed, {"terrain.size": 48, "terrain.centre": FAR})


def stones(rocks, centre, reach=20):
    rows = np.array([rocks[key] for key in ("x", "y", "diameter", "top")]).T - (*centre, 0, 0)
    rows = rows[(abs(rows[:, :2]) < reach).all(axis=1)]
    return rows[rows[:, 0].argsort()]


@pytest.mark.parametrize(
    "name", ["moon_highlands", "moon_lava_channel", "mars_plains", "mars_dunes"]
)
def test_far_from_the_origin_the_ground_rocks_and_hazards_are_those_of_the_site(name):
    large, small = pair(name)
    x, y = np.random.default_rng(0).uniform(-24, 24, (2, 2000))
    assert large.height_at(x + FAR[0], y + FAR[1]) == pytest.approx(small.height_at(x, y), abs=1e-6)
    assert stones(large.rocks_near(*FAR, 20), FAR) == pytest.approx(
        stones(small.rocks, (0, 0)), abs=1e-4
    )
    robot = load_robot("rover")
    there, here = (
        HazardMap.survey(large, robot, FAR, 30),
        HazardMap.survey(small, robot, (0, 0), 30),
    )
    assert (there.occupied != here.occupied).mean() < 0.001
    assert np.array_equal(there.too_tall, here.too_tall)


def test_tiles_that_were_forgotten_come_back_with_the_same_rocks():
    world, _ = pair("moon_highlands")
    tile, before = world.tiles.tile(100, 3), world.rocks_near(3200, 96, 5)
    for x in range(0, 3200, 64):
        world.rocks_near(x, 0, 5)
    assert world.tiles.tile(100, 3) is not tile
    assert len(before) > 5 and np.array_equal(world.rocks_near(3200, 96, 5), before)


def test_a_scan_and_a_camera_see_across_the_corner_of_four_tiles_without_a_gap():
    large, small = pair("mars_plains")
    eye = np.array([-1.0, 0.5, small.height_at(-1, 0.5) + 2])
    turn, dip = np.meshgrid(np.radians(np.arange(0, 360, 0.5)), np.radians(np.arange(20, 90, 2)))
    rays = np.dstack([np.cos(turn) / np.tan(dip), np.sin(turn) / np.tan(dip), -np.ones_like(dip)])
    shifted = np.add(eye, (*FAR, 0))
    there, here = (
        trace(w, e[None], rays.reshape(-1, 3), 15)[0] for w, e in [(large, shifted), (small, eye)]
    )
    assert np.isfinite(there).all() and there == pytest.approx(here, abs=1e-3)

    target = np.add(shifted, (2, -1, -2))
    depth = render(large, shifted, target, 160, 120, 60).depth.ravel()
    camera = Camera.looking(shifted, target, Lens(160, 120, 60))
    cast = trace(
        large, shifted[None], camera.lens.rays().reshape(-1, 3) @ camera.pose.rotation.T, 30
    )[0]
    assert np.isfinite(depth).all() and np.quantile(abs(depth - cast), 0.98) < 0.02


def test_a_streamed_elevation_model_matches_its_window_and_has_no_steps():
    keys = {"terrain.size": 100, "terrain.dem.centre": [0, 0], "terrain.max_slope": None}
    site = ROOT / "examples/site/site.yaml"
    whole, streamed = (
        moonyard.generate(site, 0, keys | {"terrain.streamed": k}) for k in (False, True)
    )
    x = np.arange(-40, 40, 0.125)
    apart = streamed.height_at(x, x[:, None]) - whole.height_at(x, x[:, None])
    assert apart.std() < 0.15 < 1 < whole.heights.std()
    assert abs(np.diff(apart, 2, axis=1)).max() < 0.005


def test_a_wide_gap_across_the_blocks_of_an_elevation_model_is_filled_without_a_cliff(tmp_path):
    heights = 0.5 * np.indices((600, 600))[1]
    heights[220:380, 176:336] = np.nan
    np.save(tmp_path / "site.npy", heights)
    dem = {"path": str(tmp_path / "site.npy"), "pixel_size": 5, "centre": [300, 0], "fill": 0.3}
    world = moonyard.generate("flat", 0, {"terrain.size": 2000, "terrain.dem": dem})
    assert SiteMap(world, 1600, 320).slope.max() < 20


def test_a_coarse_map_has_the_channels_that_its_cells_can_show():
    keys = {"terrain.size": 5000, "terrain.channels": {"width": 18, "depth": 6}}
    world = moonyard.generate("moon_lava_channel", 0, keys)
    site = SiteMap(world, 1280, 256)
    true = world.height_at(site.x[108:148], site.y[108:148, None])
    assert (site.heights[108:148, 108:148] - true).std() < 0.2 * true.std() > 0.2


def test_rocks_that_would_load_hundreds_of_tiles_at_every_step_are_refused():
    with pytest.raises(MoonyardError, match=r"900 m wide.*the limit is 256 m.*max_diameter"):
        moonyard.generate("moon_mare", 0, {"terrain.size": 1e4, "terrain.rocks.max_diameter": 900})


def test_rocks_near_broadcasts_its_points_and_refuses_an_endless_reach():
    world, _ = pair("moon_mare")
    assert np.array_equal(world.rocks_near(0, [0, 90]), world.rocks_near([0, 0], [0, 90]))
    with pytest.raises(MoonyardError, match="tiles of a streamed world; the limit is"):
        world.rocks_near(0, 0, math.inf)


def test_a_large_world_refuses_to_be_held_at_once_and_saves_its_middle(tmp_path):
    world, _ = pair("moon_mare")
    with pytest.raises(MoonyardError, match="too large to be held at once"):
        _ = world.heights
    with pytest.raises(MoonyardError, match="tiles of a streamed world; the limit is"):
        world.height_at(np.arange(0, 5000, 50), np.arange(0, 5000, 50)[:, None])
    with pytest.warns(match="only the middle 96 m of this streamed world of 10000 m is written"):
        saved = moonyard.load_world(world.save(tmp_path / "world"))
    assert saved.size == 96 and saved.height_at(40, -7) == pytest.approx(world.height_at(40, -7))
    assert math.isnan(world.height_at(math.nan, 0))

"""The renderer, against published photometry and against geometry."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import moonyard
from moonyard.rendering import ground_fields, render, shadows, textures
from moonyard.rendering.raycast import cast
from moonyard.rendering.renderer import RenderScene
from moonyard.rendering.scenery import Scenery
from moonyard.robots import Model, load_robot
from moonyard.robots.model import Link, Shape
from moonyard.state import BodyState, Pose
from moonyard.world import presets
from moonyard.world.camera import Camera, Lens
from support import rigs
from support.scenes import flat, make, rover

ANGLES = [(0, 0, 0), (30, 0, 0), (60, 0, 0), (80, 70, 0), (80, 70, 180)]
"""Incidence, emission and azimuth, in degrees."""
PUBLISHED = {
    "mare": [0.1298, 0.0503, 0.0228, 0.0448, 0.0052],
    "highlands": [0.2518, 0.1114, 0.0535, 0.0902, 0.0088],
    "polar": [0.2515, 0.1003, 0.0514, 0.0725, 0.0072],
}
"""I/F at those angles, computed from the 643 nm parameters of Sato et al. (2014)."""


def batch(kind):
    return np.zeros(1, kind).view(np.recarray)[0]


def at_origin(*shapes):
    return Model((Link("thing", visuals=shapes),)), BodyState.from_array(np.eye(13)[6])


@pytest.mark.parametrize("soil", PUBLISHED)
def test_reflectance_is_that_of_hapkes_model(soil):
    look = {"photometry": soil, "ground": [0.5 if soil == "mare" else 0.66] * 3}
    for (incidence, emission, azimuth), expected in zip(ANGLES, PUBLISHED[soil], strict=True):
        world = flat(sun={"elevation": 90 - incidence, "azimuth": azimuth}, appearance=look)
        eye = 600 * np.array(
            [math.sin(math.radians(emission)), 0, math.cos(math.radians(emission))]
        )
        frame = render(world, eye, (0, 0, 0), 32, 32, 0.05 if not incidence else 0.5)
        assert frame.reflectance.mean() == pytest.approx(expected, rel=0.05)


def test_the_textures_keep_the_mean_reflectance_from_close_by():
    world = flat(sun={"elevation": 30, "azimuth": 20})
    frames = [render(world, (x, 0, 12), (x, 0, 0), 400, 400, 8).reflectance for x in (-3, 0, 3)]
    assert np.mean(frames) == pytest.approx(PUBLISHED["mare"][2], rel=0.03)
    assert np.std(frames) > 0.08 * np.mean(frames)


@pytest.mark.parametrize(("elevation", "height"), [(2, 0.1), (10, 0.5), (45, 2)])
def test_a_posts_shadow_is_as_long_as_geometry_says_and_sharp(elevation, height):
    world = flat(
        sun={"elevation": elevation, "azimuth": 180}, appearance__ground_texture__pattern="none"
    )
    post = at_origin(Shape("box", (0.1, 0.3, height), Pose((-0.05, 0, height / 2))))
    length = height / math.tan(math.radians(elevation))
    camera = Camera(Pose.from_angles((length, 0, 1.5), pitch=math.pi / 2), Lens(400, 400, 40))
    light = RenderScene(world, [post]).render(camera).reflectance
    lit, pixel = light / np.median(light[:, :20]), 1.5 / camera.lens.focal_length
    assert (lit[200:, 200] > 0.5).sum() - (lit[:200, 200] < 0.5).sum() == pytest.approx(
        0, abs=0.02 * length / pixel
    )
    assert (lit[350] < 0.5).sum() * pixel == pytest.approx(0.3, abs=0.012)
    assert ((lit[350] > 0.25) & (lit[350] < 0.75)).sum() * pixel < 0.012
    assert 0 < lit[350, 200] < 0.2


def test_a_ridge_beyond_the_world_casts_the_shadow_that_geometry_says():
    """Dunes that are 10 m high and 200 m apart shade the world whenever one hides the Sun."""
    dunes, seen = {"wavelength": 200, "height": 10, "sinuosity": 0}, set()
    for seed in range(8):
        settings = {"terrain.dunes": dunes, "sun": {"elevation": 2, "azimuth": 180}}
        wide = moonyard.generate(
            "flat", seed, settings | {"terrain.size": 600, "terrain.resolution": 2}
        )
        away = np.arange(2, 300)
        horizon = np.degrees(np.arctan((wide.height_at(-away, 0) - wide.height_at(0, 0)) / away))
        if abs(horizon.max() - 2) > 0.3 and horizon[:16].max() < 1.5:
            world = moonyard.generate("flat", seed, settings | {"appearance.ambient": 0})
            is_dark = (
                render(
                    world, (0, 0, world.height_at(0, 0) + 1), (0, 0, -20), 16, 16, 30
                ).reflectance.max()
                == 0
            )
            assert is_dark == (horizon.max() > 2)
            seen.add(is_dark)
    assert seen == {True, False}


def test_the_ground_beyond_the_edge_is_the_same_site():
    world, wide = (
        moonyard.generate("moon_highlands", 3, {"terrain.size": size}) for size in (32, 120)
    )
    for x, y in (22, 3), (-5, 40), (50, -50):
        depth = render(world, (x, y, 60), (x, y, 0), 9, 9, 0.1).depth[4, 4]
        assert 60 - depth == pytest.approx(wide.height_at(x, y), abs=0.3)
    assert np.ptp(wide.heights) > 5


@pytest.mark.parametrize(("gravity", "radius"), [(1.62, 1737.4e3), (3.71, 3389.5e3)])
def test_the_horizon_dips_as_the_bodys_radius_says(gravity, radius):
    frame = render(flat(physics__gravity=gravity), (0, 0, 200), (1, 0, 200), 10, 800, 0.05)
    dip = (np.isinf(frame.depth[:, 5]).sum() - 400) / Lens(10, 800, 0.05).focal_length
    assert dip == pytest.approx(math.sqrt(2 * 200 / radius), rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in presets() if name != "orbit"])
def test_no_sky_shows_under_the_ground(name):
    """A crack or an edge would be a pixel of sky below one of ground."""
    world = replace(moonyard.generate(name, 1), props=())
    for height, x in (0.5, 0), (1.5, 0.45 * world.size), (30, 0):
        eye = x, 1, world.height_at(x, 1) + height
        frame = render(world, eye, (x + 10, 4, eye[2] - 2), 320, 240)
        ground = np.logical_or.accumulate(frame.hit_ids == -1, axis=0)
        assert ground[-1].all() and not (ground & np.isinf(frame.depth)).any()


@pytest.mark.slow
def test_a_real_site_has_its_own_surroundings(tmp_path):
    rasterio = pytest.importorskip("rasterio")
    x, y = np.meshgrid(np.arange(-498, 500, 4), np.arange(498, -500, -4))
    hill = (80 * np.exp(-((x - 300) ** 2 + (y - 100) ** 2) / 60**2)).astype(np.float32)
    layout = {
        "width": 250,
        "height": 250,
        "count": 1,
        "dtype": "float32",
        "transform": rasterio.Affine(4, 0, -500, 0, -4, 500),
    }
    with rasterio.open(tmp_path / "hill.tif", "w", **layout) as file:
        file.write(hill, 1)
    world = flat(terrain__dem={"path": str(tmp_path / "hill.tif"), "centre": [0, 0]})
    stored = moonyard.load_world(world.save(tmp_path / "bundle"))
    tops = [
        200 - render(one, (300, 100, 200), (300, 100, 0), 9, 9, 0.1).depth[4, 4]
        for one in (world, stored)
    ]
    assert tops == pytest.approx([80, 0], abs=1)  # A bundle's paths are never opened.


def test_dust_lights_the_shadows_and_hazes_the_distance():
    shares, hazes = [], []
    for dust in 0.05, 0.5, 2:
        look = {"sky": [0.8, 0.64, 0.47], "dust": dust, "ambient": 0}
        world = flat(sun={"elevation": 45, "azimuth": 90}, appearance=look)
        black = Shape("box", (1, 400, 400), Pose((3000, 0, 200)), (0, 0, 0))
        things = at_origin(Shape("box", (2, 2, 0.1), Pose((0, 2, 2))), black)
        scene = RenderScene(world, [things])
        light = scene.render(Camera.looking((0, -3, 2), (0, 0, 0), Lens(64, 64, 90))).reflectance
        shares.append(light[31:33, 30:34].mean() / light[31:33, :8].mean())
        far = scene.render(Camera.looking((0, 0, 50), (3000, 0, 50), Lens(64, 64, 30))).reflectance
        hazes.append(far[30, 32] / far[30, 2])
    assert 0 < shares[0] < 0.1 < shares[1] < 0.5 < shares[2]
    assert hazes[1:] == pytest.approx([1 - math.exp(-dust * 3 / 11) for dust in (0.5, 2)], rel=0.15)


def test_a_link_with_only_a_mesh_is_drawn_with_its_texture_and_casts_its_shadow(tmp_path):
    world, robot = flat(sun={"elevation": 90}), load_robot(rigs.painted_cart(tmp_path))
    robots = [(robot.model, rover(world, robot=robot).start)]
    above = RenderScene(world, robots).render(
        Camera(Pose.from_angles((0, 0, 3), pitch=math.pi / 2), Lens(120, 120, 20))
    )
    left, hole, right = (above.rgb[60, column].astype(int) for column in (28, 60, 92))
    assert left[0] > 2 * left[1] and right[1] > 2 * right[0] and np.ptp(hole) < 15
    assert above.depth[60, [28, 60]] == pytest.approx([3 - 0.43, 3], abs=0.01)
    below = RenderScene(world, robots).render(
        Camera(Pose.from_angles((0, 0, 0.2), pitch=math.pi / 2), Lens(120, 120, 120))
    )
    assert below.reflectance[60, 17] < 0.1 * below.reflectance[60, 60]
    ranges = cast(world, Pose((0, 0, 3)), np.array([[0, 0.25, -2.57], [0, 0, -1]]), 9, robots)
    assert ranges == pytest.approx([1, 3], abs=0.005)


def test_the_ground_neither_repeats_nor_shimmers():
    world = moonyard.generate("mars_plains", 0, {"terrain.rocks": None})

    def looking_down(x, y):
        light = render(
            world, (x, y, world.height_at(x, y) + 2), (x, y, -9), 128, 128, 20
        ).reflectance
        return (light - ndimage.uniform_filter(light, 9)).ravel()

    for shift in 1.618, 3, 6:
        assert np.corrcoef(looking_down(0, 0), looking_down(shift, 0))[0, 1] < 0.6
    # A step of a tenth of a pixel barely changes a well-filtered image of the distance.
    first, second = (render(world, (0, y, 1.5), (8, y, 0), 160, 120, 40) for y in (0, 0.0036))
    assert abs(first.rgb.astype(int) - second.rgb)[40:80].mean() < 0.5


def test_a_run_without_cameras_prepares_no_scenery(monkeypatch):
    monkeypatch.setattr(Scenery, "__init__", lambda *_: pytest.fail("scenery was prepared"))
    with make(engine="mujoco", sensors=["points"]) as env:
        env.reset(seed=0)
        env.step([1, 0])
        with pytest.raises(pytest.fail.Exception):
            render(env.unwrapped.world, (0, 0, 1), (1, 0, 1))


@pytest.mark.parametrize(
    "wrong",
    [{"width": 0}, {"height": 2.5}, {"fov": 180}, {"eye": (0, 0, np.nan)}, {"eye": (1, 0, 1)}],
)
def test_a_wrong_camera_is_refused_by_name(wrong):
    with pytest.raises(moonyard.MoonyardError, match=next(iter(wrong))):
        render(flat(), **{"eye": (0, 0, 1), "target": (1, 0, 1)} | wrong)


def test_far_ground_is_not_shadowed_by_nothing():
    world = flat(sun={"elevation": 15, "azimuth": 180}, appearance__ambient=0)
    frame = render(world, (0, 0, 100), (300, 0, 0), 160, 120)
    assert frame.reflectance[np.isfinite(frame.depth)].min() > 0


def test_an_open_mesh_shows_from_both_sides(tmp_path):
    (tmp_path / "panel.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    panel = at_origin(Shape("mesh", (1, 1, 1), Pose(), file=str(tmp_path / "panel.obj")))
    scene = RenderScene(moonyard.generate("orbit"), [panel])
    for z in 2, -2:
        frame = scene.render(Camera.looking((0.3, 0.3, z), (0.3, 0.3, 0), Lens(9, 9, 5)))
        assert frame.depth == pytest.approx(2)


def test_a_lunar_night_is_black_and_no_shadow_outshines_the_sunlit_ground():
    assert render(flat(sun={"elevation": -2}), (0, 0, 1), (3, 0, 0), 32, 32).light.max() == 0
    world = flat(sun={"elevation": 0.5, "azimuth": 0}, appearance__ground_texture__pattern="none")
    camera, post = (
        Camera.looking((-3, 0, 1), (0, 0, 0)),
        Shape("box", (0.1, 0.5, 1), Pose((9, 0, 0.5))),
    )
    shaded, bare = (
        RenderScene(world, things).render(camera).light[240:] for things in ([at_origin(post)], [])
    )
    assert (shaded <= 1.001 * bare).all()


def test_a_batch_of_texture_lookups_matches_single_ones():
    rng, count = np.random.default_rng(0), textures.BATCH
    texture, work = textures.mipmapped(rng.uniform(0, 255, (16, 16, 4))), batch(textures.LOOKUPS)
    work.u, work.v = rng.uniform(-3, 3, (2, count))
    work.detail = rng.uniform(-1, 5, count)
    single = [
        textures.filtered(texture, 4, *one) for one in zip(work.u, work.v, work.detail, strict=True)
    ]
    textures.filter_batch(texture, 4, work, np.uint64(count))
    assert np.allclose(work.channels.T, single, atol=3)


def test_a_batch_of_ground_samples_matches_single_ones():
    world, work = moonyard.generate("moon_crater_field", 3), batch(ground_fields.SAMPLES)
    fields = Scenery.of(world, True).lighting(world.settings, world.settings.sun).fields
    rng = np.random.default_rng(0)
    work.at = rng.uniform(-1, 1, work.at.shape) * np.geomspace(1, 2000, textures.BATCH)
    points = work.at[:2].T.tolist()
    single = [ground_fields.sample(fields, ground_fields.grid_at(fields, *p), *p) for p in points]
    ground_fields.sample_batch(fields, work, np.uint64(textures.BATCH))
    assert np.allclose(work.values.T, single, atol=2e-3)


def test_leaving_out_objects_that_cannot_shade_the_view_changes_no_pixel(monkeypatch):
    world = moonyard.generate("moon_crater_field", 3, {"sun": {"elevation": 6}})
    eye = np.array([0, 0, float(world.height_at(0, 0)) + 1.5])
    ways = [(3 * math.cos(angle), 3 * math.sin(angle), -1.5) for angle in range(6)]

    def all_around():
        return [render(world, eye, eye + way, 160, 120, 40).light for way in ways]

    light = all_around()
    monkeypatch.setattr(shadows, "_caster_bounds", lambda seen, sun: seen[:0])
    assert np.array_equal(all_around(), light)
    monkeypatch.setattr(shadows, "_caster_bounds", lambda seen, sun: seen)
    assert not np.array_equal(all_around(), light), "no rock outside the view shades it"

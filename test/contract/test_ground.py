"""The ground that an engine simulates is the ground that `height_at` describes."""

import numpy as np
import pytest

import moonyard
from moonyard.state import Pose
from moonyard.terrain.catalogues.rocks import rock_triangles
from moonyard.world.camera import Camera, Lens
from support.scenes import ROVER, ball, driving, flat, hold, picture, rover

ASYMMETRIC = {"terrain.slope": {"angle": 6, "azimuth": 25}, "terrain.rocks": None, "soil": None}
RADIUS = 0.05


def touchdowns(engine, world, x, y):
    """Where each ball's centre is once it has been stopped, having fallen from just above."""
    starts = np.column_stack([x, y, world.height_at(x, y) + RADIUS + 0.03])
    engine.reset(world, [ball(str(k), start, RADIUS) for k, start in enumerate(starts)])
    for _ in range(3):
        state = engine.step({})
    assert all(body.linear_velocity[2] > -0.3 for body in state.bodies.values())  # free: -0.47
    return np.array([body.pose.position for body in state.bodies.values()])


def gaps(world, centres):
    """The least vertical distance between each ball's underside and `height_at`."""
    dx, dy = np.mgrid[-1:1:41j, -1:1:41j].reshape(2, -1) * RADIUS
    dx, dy = (d[np.hypot(dx, dy) < RADIUS] for d in (dx, dy))
    x, y, z = centres.T[..., None]
    underside = z - np.sqrt(RADIUS**2 - dx**2 - dy**2)
    return (underside - world.height_at(x + dx, y + dy)).min(axis=1)


@pytest.mark.parametrize(
    ("size", "resolution"), [(32, 0.125), (24.75, 0.25), (40, 0.5)], ids=["257", "100", "81"]
)
def test_dropped_balls_touch_at_height_at(engine, size, resolution):
    rough = {"terrain.size": size, "terrain.resolution": resolution, "physics.step": 0.002}
    world = moonyard.generate("moon_crater_field", 3, ASYMMETRIC | rough)
    lattice = np.mgrid[-0.47:0.47:8j, -0.47:0.47:8j].reshape(2, -1)
    x, y = size * (lattice + np.random.default_rng(0).uniform(-0.02, 0.02, lattice.shape))
    assert np.abs(world.height_at(x, y) - world.height_at(y, x)).mean() > 0.2

    assert np.abs(gaps(world, touchdowns(engine, world, x, y))).max() < 0.002


def test_balls_touch_within_5_mm_at_the_default_step(engine):
    world = moonyard.generate("moon_crater_field", 4, ASYMMETRIC)
    x, y = np.mgrid[-15:15:7j, -15:15:7j].reshape(2, -1) + 0.04
    assert np.abs(gaps(world, touchdowns(engine, world, x, y))).max() < 0.005


def test_flat_ground_is_at_zero(engine):
    world = flat()
    engine.reset(world, [rover(world, 5, -9)])
    assert hold(engine, 1).pose.position[2] == pytest.approx(0.15, abs=0.001)


def test_dropped_balls_touch_the_rocks_own_faces(engine):
    world = flat(terrain__rocks={"min_diameter": 1.0, "density": 30}, physics__step=0.002)
    rocks = rock_triangles(world.rocks[:4], world.ground.rock_shapes).astype(float)
    tops = np.array([corners[corners[..., 2].mean(axis=1).argmax()] for corners in rocks])
    normals = np.cross(tops[:, 1] - tops[:, 0], tops[:, 2] - tops[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    starts = tops.mean(axis=1) + (RADIUS + 0.01) * normals
    engine.reset(world, [ball(str(k), start, RADIUS) for k, start in enumerate(starts)])
    engine.step({})
    centres = np.array([body.pose.position for body in engine.step({}).bodies.values()])
    assert ((centres - tops[:, 0]) * normals).sum(axis=1) == pytest.approx(RADIUS, abs=0.002)


def test_a_tall_rock_stops_the_rover(engine):
    boulders = {"law": "viper", "min_diameter": 1.2, "density": 30}
    world = flat(terrain__rocks=boulders)
    rock = max(world.rocks[np.abs(world.rocks["x"]) < 10], key=lambda rock: rock["exposed"])
    engine.reset(world, [rover(world, rock["x"] - 2.5, rock["y"])])
    body = hold(engine, 7, driving(ROVER, 0.4, 0))  # would end beyond the rock's centre
    assert rock["x"] - 2 < body.pose.position[0] < rock["x"] - 0.4


@pytest.mark.rendering
@pytest.mark.parametrize("seed", [3, 4])
def test_a_depth_camera_sees_the_same_ground(engine, seed):
    world = moonyard.generate("moon_crater_field", seed, ASYMMETRIC)
    camera = Camera.looking((-6, 4, 7), (2, -1, 0), Lens(160, 120))
    engine.reset(world, [])
    depth = picture(engine, camera, depth=True)

    points = (camera.lens.rays() * depth[..., None])[np.isfinite(depth)]
    x, y, z = (points @ camera.pose.rotation.T + camera.pose.position).T
    error = np.abs(z - world.height_at(x, y))
    assert len(error) > 15_000
    assert np.median(error) < 0.001
    assert np.quantile(error, 0.99) < 0.005


@pytest.mark.rendering
def test_rocks_are_seen_where_the_catalogue_puts_them(engine):
    world = flat(terrain__rocks={"min_diameter": 1.0, "density": 30})
    engine.reset(world, [])
    for corners in rock_triangles(world.rocks[:3], world.ground.rock_shapes):
        x, y, z = corners[corners[..., 2].mean(axis=1).argmax()].mean(axis=0)
        camera = Camera(Pose.from_angles((x, y, 5), pitch=np.pi / 2), Lens(160, 120))
        assert 5 - picture(engine, camera, depth=True)[59:61, 79:81].mean() == pytest.approx(
            z, abs=0.01
        )


@pytest.mark.rendering
@pytest.mark.parametrize(("elevation", "azimuth"), [(20, 40), (35, 250)])
def test_shadows_fall_where_the_drawn_sun_puts_them(engine, elevation, azimuth):
    world = flat(sun__elevation=elevation, sun__azimuth=azimuth)
    engine.reset(world, [rover(world, lift=1.0)])
    camera = Camera(Pose.from_angles((0, 0, 9), pitch=np.pi / 2), Lens(160, 120, fov=70))
    image = picture(engine, camera).mean(axis=2)

    rays = camera.lens.rays() @ camera.pose.rotation.T
    ground = rays[..., :2] * 9 / -rays[..., 2:]
    shadow = (image < 0.4 * np.median(image)) & (np.hypot(*ground.T).T > 0.8)
    away = -np.array([np.cos(np.radians(azimuth)), np.sin(np.radians(azimuth))])
    expected = away * 1.22 / np.tan(np.radians(elevation))
    assert ground[shadow].mean(axis=0) == pytest.approx(expected, abs=0.25)


def test_in_orbit_there_is_no_ground(engine):
    world = moonyard.generate("orbit", 0, {"physics.gravity": 2})
    engine.reset(world, [ball("robot", (0, 0, 0.5))])
    assert hold(engine, 2).pose.position[2] == pytest.approx(0.5 - 4, abs=0.05)

"""Props are bodies with their variant's mass and friction, and every sensor sees them."""

import math
from dataclasses import replace

import numpy as np
import pytest

import moonyard
from moonyard.agents.rollout import play
from moonyard.engines import make_engine
from moonyard.rendering.raycast import cast
from moonyard.state import Command, Pose
from moonyard.world.camera import Camera, Lens
from support.meshes import box
from support.scenes import ROVER, ball, driving, make, picture, rover

TINY = {"texture": {"size": 32}}


def run(engine, seconds, commands=()):
    for _ in range(round(10 * seconds)):
        state = engine.step(dict(commands))
    return state


def lifted(world, height):
    poses = (Pose(np.add(p.pose.position, (0, 0, height)), p.pose.orientation) for p in world.props)
    return replace(
        world, props=tuple(replace(p, pose=q) for p, q in zip(world.props, poses, strict=True))
    )


def crate(folder, **group):
    vary = {
        **TINY,
        "geometry": {"scale": 1},
        "material": {"density": 100},
        "colour": {"base": [0, 0, 1]},
    }
    return {
        "path": box(folder, sides=(0.4, 0.4, 0.4)),
        "stance": "upright",
        "radius": 0,
        "vary": vary,
    } | group


def test_dropped_props_come_to_rest_on_the_ground(engine, tmp_path):
    bases = ("lunar_rock", "martian_rock", "cubesat", "debris", "sample_tube")
    props = {base: {"base": base, "max_slope": 4} for base in bases} | {
        "crate": crate(tmp_path, radius=5)
    }
    world = moonyard.generate("moon_mare", 2, {"props": props, "physics.gravity": 3.7})
    engine.reset(lifted(world, 0.03), [])
    before, state = run(engine, 3), run(engine, 0.5)
    for prop in world.props:
        pose = state.props[prop.name].pose
        x, y, z = pose.transform(prop.solid.envelope.vertices).T
        assert (z - world.height_at(x, y)).min() == pytest.approx(0, abs=0.008), prop
        assert math.dist(pose.position, before.props[prop.name].pose.position) < 0.003, prop
        assert math.dist(pose.position, prop.pose.position) < 0.15, prop


def test_a_prop_slides_as_its_own_friction_says(engine, tmp_path):
    slope, gravity = math.radians(15), 3.7
    for friction in (0.1, 0.5):
        vary = {"material": {"friction": friction}, "geometry": {"scale": [1, 1, 0.4]}}
        props = {
            "crate": {"path": box(tmp_path), "vary": vary},
            "rock": {"base": "lunar_rock", "vary": vary},
        }
        level = moonyard.generate("flat", 0, {"props": props, "terrain.size": 8})
        world = moonyard.generate(
            "flat", 0, {"terrain.slope.angle": 15, "physics.gravity": gravity}
        )
        tilt = Pose.from_angles((0, 0, 0), pitch=-slope)
        engine.reset(
            replace(world, props=tuple(replace(p, pose=tilt @ p.pose) for p in level.props)), []
        )
        speeds = np.linalg.norm(run(engine, 1.5).props.array[:, 7:10], axis=1)
        expected = 1.5 * gravity * max(math.sin(slope) - friction * math.cos(slope), 0)
        assert speeds == pytest.approx([expected] * 2, rel=0.15, abs=0.02)


def test_in_orbit_a_blow_gives_a_prop_the_momentum_that_its_mass_and_inertia_say(engine):
    junk = {"base": "lunar_rock", "radius": 0, "vary": {"material": {"density": 500}}}
    world = moonyard.generate(
        "orbit", 1, {"props.junk": junk, "physics": {"step": 0.002, "mass_scale": 1}}
    )
    solid = world.props[0].solid
    engine.reset(world, [ball("ball", (-0.5, 0.05, 0.02))])
    run(engine, 0.3, {"ball": Command(wrench=(2, 0, 0, 0, 0, 0))})
    state = run(engine, 1.2)
    prop, struck = state.props["junk_0"], state.bodies["ball"]
    arm, turn = prop.pose.rotation @ solid.centre, prop.pose.rotation
    momentum = solid.mass * (prop.linear_velocity + np.cross(prop.angular_velocity, arm))
    assert momentum[0] > 0.15
    assert momentum + struck.linear_velocity == pytest.approx((0.6, 0, 0), abs=0.01)
    spin = turn @ solid.inertia @ turn.T @ prop.angular_velocity
    total = spin + np.cross(prop.pose.position + arm, momentum) + 0.001 * struck.angular_velocity
    total += np.cross(struck.pose.position, struck.linear_velocity)
    assert np.linalg.norm(spin) > 0.005
    assert total == pytest.approx(np.cross((0, 0.05, 0.02), (0.6, 0, 0)), abs=0.001)


@pytest.mark.parametrize("fixed", [False, True])
def test_a_rover_pushes_a_crate_unless_it_is_fixed(engine, fixed, tmp_path):
    world = moonyard.generate("flat", 0, {"props.crate": crate(tmp_path, fixed=fixed)})
    engine.reset(world, [rover(world, -1.2)])
    state = run(engine, 4, {"robot": driving(ROVER, 0.4, 0)})
    moved, reached = state.props["crate_0"].pose.position[0], state.bodies["robot"].pose.position[0]
    assert (abs(moved) < 1e-6 and reached < -0.3) if fixed else moved > 0.5


def test_among_many_props_distant_ones_are_pushed_and_struck_as_among_few(engine, tmp_path):
    """Among many, Gazebo holds the first two still until something comes near."""
    # With little friction, the crates slide and do not tumble, which would be chaotic.
    smooth = crate(tmp_path)["vary"] | {"material": {"density": 100, "friction": 0.1}}
    few = {
        "pushed": crate(tmp_path),
        "struck": crate(tmp_path, centre=(0, 9), vary=smooth),
        "thrown": crate(tmp_path, centre=(-4.5, 9), vary=smooth),
    }
    many = few | {"far": crate(tmp_path, centre=(9, -9), radius=5, count=20)}
    ends = []
    for props in few, many:
        world = moonyard.generate("flat", 0, {"props": props, "terrain.size": 32})
        pushed, struck, thrown, *others = world.props
        thrown = replace(thrown, velocity=(2.5, 0, 0, 0, 0, 0))
        engine.reset(replace(world, props=(pushed, struck, thrown, *others)), [rover(world, -4.5)])
        forward = {"robot": driving(ROVER, 0.5, 0)}
        speed = max(engine.step(forward).props["struck_0"].linear_velocity[0] for _ in range(25))
        ends.append((speed, run(engine, 7.5, forward).props["pushed_0"].pose.position[0]))
    assert min(ends[0]) > 0.3
    assert ends[1] == pytest.approx(ends[0], rel=0.05)


@pytest.mark.rendering
def test_cameras_see_a_prop_in_its_colours_where_ray_casts_do(engine, tmp_path):
    props = {
        "crate": crate(tmp_path),
        "junk": {"base": "debris", "centre": (0, 1), "radius": 0, "vary": TINY},
    }
    world = lifted(moonyard.generate("flat", 0, {"props": props, "terrain.size": 8}), 0.5)
    engine.reset(world, [])
    state = run(engine, 0.6)
    camera = Camera.looking((-1.6, 0.5, 1.3), (0, 0.5, 0.3), Lens(160, 120))
    now, bare = (
        cast(w, camera.pose, camera.lens.rays(), 9, props=state.props)
        for w in (world, replace(world, props=()))
    )
    on_props, depth = now < bare, picture(engine, camera, depth=True)
    assert on_props[:, :80].sum() > 150 and on_props[:, 80:].sum() > 500
    assert (np.abs(depth[on_props] - now[on_props]) < 0.01).mean() > 0.9
    red, green, blue = picture(engine, camera)[:, 80:][on_props[:, 80:]].mean(axis=0)
    assert blue > 1.4 * max(red, green)


def test_the_expert_finds_a_way_among_props_that_stop_a_straight_drive(engine_name):
    fence = {"base": "lunar_rock", "count": 16, "fixed": True, "vary": {"geometry": {"size": 1.0}}}
    overrides = {"props": {"fence": fence}, "terrain.size": 14}
    with make(engine=engine_name, scenario="flat", overrides=overrides) as env:
        outcomes = [
            play(env, moonyard.make_agent(name, env), 1).outcome for name in ("expert", "straight")
        ]
    assert outcomes == ["success", "collision"]


def test_mujoco_replays_a_push_bit_for_bit_and_wakes_a_prop_that_slept(tmp_path):
    """Gazebo does not replay one: docs/reference/props.md says why."""
    world, ends = moonyard.generate("flat", 0, {"props.crate": crate(tmp_path)}), []
    with make_engine("mujoco") as engine:
        for _ in range(2):
            engine.reset(world, [rover(world, -1.2, 0.1)])
            assert not run(engine, 2).props["crate_0"].linear_velocity.any()
            ends.append(run(engine, 4, {"robot": driving(ROVER, 0.4, 0)}).props.array)
    assert np.array_equal(*ends) and ends[0][0, 0] > 0.3

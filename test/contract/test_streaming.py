"""Robots cross the tiles of a streamed world as they would cross one large world."""

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.agents.rollout import play
from moonyard.robots import load_robot
from support import rigs
from support.scenes import ROVER, driving, rover

START = 3 + 32 * 90
"""A drive from here loads new tiles after 12 m, enters one after 13 m, and drops one later."""


def drive(engine, world, x, steps=420):
    engine.reset(world, [rover(world, x=x, y=15)])
    bodies = [engine.step({"robot": driving(ROVER, 0.6, 0)}).bodies["robot"] for _ in range(steps)]
    places = np.array([one.pose.position for one in bodies]) - (x, 0, 0)
    return places, np.array([[*one.linear_velocity, *one.angular_velocity] for one in bodies])


@pytest.mark.parametrize("soil", ["lunar", None])
def test_crossing_a_tile_boundary_causes_no_jolt(engine, soil):
    keys = {"terrain.relief": {"amplitude": 0.002, "hurst": 1.4, "max_feature": 32}, "soil": soil}
    streamed = moonyard.generate("flat", 0, keys | {"terrain.size": 10_000})
    whole = moonyard.generate(
        "flat", 0, keys | {"terrain.size": 64, "terrain.centre": [START - 3, 0]}
    )
    places, speeds = drive(engine, streamed, START)
    loaded = engine.ground.loaded
    same, same_speeds = drive(engine, whole, 3)
    assert places[-1, 0] > 20 and (91, 0) in loaded
    assert places == pytest.approx(same, abs=0.1)
    jolts, usual = (abs(np.diff(one[20:], axis=0)).max(axis=0) for one in (speeds, same_speeds))
    assert (jolts < 1.5 * usual + 0.003).all()


def test_ruts_stay_when_their_tile_is_unloaded_and_rocks_far_out_are_solid(engine):
    world = moonyard.generate("flat", 0, {"terrain.size": 10_000, "soil": "lunar"})
    drive(engine, world, 32 * 90 - 20, 700)
    assert (89, 0) not in engine.ground.loaded
    assert engine.ground.height_at(32 * 90 - 18, 15.32) < -0.001

    keys = {"terrain.size": 10_000, "terrain.rocks": {"min_diameter": 0.8, "density": 20}}
    world = moonyard.generate("flat", 0, keys)
    rocks = world.rocks_near(4000, 4000, 30)
    rock = rocks[rocks["exposed"].argmax()]
    engine.reset(world, [rover(world, rock["x"] - rock["diameter"] / 2 - 1, rock["y"])])
    states = [engine.step({"robot": driving(ROVER, 0.4, 0)}) for _ in range(60)]
    assert "rock" in {one.other for state in states for one in state.bodies["robot"].contacts}


WALL = {"x": 2, "y": 0, "diameter": 2, "width": 0.3, "height": 0.8}


@pytest.mark.parametrize(
    ("rocks", "y"),
    [
        ([{"x": 2, "y": 0, "diameter": 0.4, "height": 4}], 0),
        ([WALL | {"yaw": 90}, WALL], 0.8),
        ([WALL, WALL | {"yaw": 90}], 0.8),
    ],
    ids=["pillar", "cross", "reversed cross"],
)
def test_added_rocks_of_any_proportions_and_at_one_place_are_solid(engine, rocks, y):
    world = moonyard.generate("flat", 0, {"terrain.size": 10_000, "terrain.add.rocks": rocks})
    engine.reset(world, [rover(world, y=y)])
    states = [engine.step({"robot": driving(ROVER, 0.4, 0)}) for _ in range(50)]
    assert "rock" in {one.other for state in states for one in state.bodies["robot"].contacts}


def test_a_robot_that_can_slide_without_end_is_refused(engine, tmp_path):
    lift = rigs.joint("lift", "prismatic", "base_link", "mast", more=rigs.limit(-1e16, 1e16))
    parts = [*rigs.cart_parts(), rigs.link("mast", 1), lift]
    robot = load_robot(rigs.write(tmp_path, parts, rigs.SKID))
    world = moonyard.generate("flat", 0, {"terrain.size": 10_000})
    with pytest.raises(moonyard.MoonyardError, match="prismatic joints"):
        engine.reset(world, [rover(world, robot=robot)])


@pytest.mark.parametrize("name", ["Navigate", "Landing", "Fly", "SampleCollection"])
def test_tasks_run_in_a_ten_kilometre_world(name, engine, engine_name):
    env = gymnasium.make(
        f"moonyard/{name}-v0", engine=engine_name, overrides={"terrain.size": 10_000}
    )
    env.unwrapped.core.engine = engine
    assert play(env, moonyard.make_agent("expert", env), 2).outcome == "success"

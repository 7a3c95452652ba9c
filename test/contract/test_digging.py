"""Buckets and blades cut, carry and dump soil alike on every engine."""

import hashlib
import math

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.agents.rollout import play
from moonyard.state import Command
from support.scenes import flat, hold
from support.soil_rigs import gantry

DENSITY = 1500


def moving(slide=0.0, lift=0.0, tilt=0.0):
    return Command([slide, lift, tilt])


def gained_volume(ground):
    """Integrate the heights around the origin, on a grid other than the ground's own."""
    axis = np.arange(-2, 3, 0.01)
    return ground.height_at(axis, axis[:, None]).sum() * 0.01**2


@pytest.mark.parametrize(
    ("gravity", "rake", "friction", "force"),
    [(1.62, 90, 0, 55.07), (1.62, 45, 20, 36.68), (9.81, 45, 20, 135.83)],
)
def test_the_cutting_force_is_that_of_the_earthmoving_equation(
    engine, tmp_path, gravity, rake, friction, force
):
    world = flat(soil="lunar", physics__gravity=gravity)
    engine.reset(world, [gantry(tmp_path, -0.1, pitch=rake, friction_angle=friction, capacity=0.3)])
    hold(engine, 1, moving(0.1))
    bodies = [hold(engine, 0.1, moving(0.1)) for _ in range(20)]
    pushing = np.mean([body.joint_efforts[0] for body in bodies])
    assert pushing == pytest.approx(force * math.sin(math.radians(rake + friction)), rel=0.1)
    (contact,) = bodies[-1].contacts
    assert (contact.link, contact.other) == ("tilt", "ground")
    assert np.linalg.norm(contact.force) == pytest.approx(force, rel=0.1)


def test_a_blade_pushes_a_growing_heap_and_holds_nothing(engine, tmp_path):
    engine.reset(flat(soil="lunar"), [gantry(tmp_path, -0.04, pitch=70)])
    early, late = hold(engine, 0.5, moving(0.1)), hold(engine, 8, moving(0.1))
    assert late.joint_efforts[0] > 1.5 * early.joint_efforts[0]
    assert late.payload == 0
    assert engine.ground.height_at(0.4, 0) == pytest.approx(-0.04, abs=0.002)
    assert engine.ground.height_at(0.9, 0) > 0.08
    assert gained_volume(engine.ground) == pytest.approx(0, abs=0.01 * 0.85 * 0.5 * 0.04)


@pytest.mark.parametrize(("soil", "repose"), [("lunar", 35), ({"repose_angle": 28}, 28)])
def test_soil_is_carried_as_mass_and_dumped_at_the_angle_of_repose(engine, tmp_path, soil, repose):
    engine.reset(flat(soil=soil), [gantry(tmp_path, -0.1, pitch=20, capacity=0.06)])
    hold(engine, 2, moving(0.5))
    hold(engine, 1, moving(lift=0.8))
    loaded, ground = hold(engine, 2), engine.ground
    assert loaded.payload == pytest.approx(DENSITY * 1 * 0.5 * 0.1, rel=0.1)
    assert -DENSITY * gained_volume(ground) == pytest.approx(loaded.payload, rel=0.01)
    assert loaded.joint_efforts[1] == pytest.approx((40 + loaded.payload) * 1.62, rel=0.02)
    # The push that brings it to a speed is the momentum of the three links and the payload.
    impulse = 0.01 * sum(_efforts(engine, moving(0.3), 20))
    assert impulse == pytest.approx(0.3 * (60 + loaded.payload), rel=0.05)

    x = hold(engine, 1, moving(0.3)).joint_positions[0]
    hold(engine, 1, moving(tilt=1))
    assert hold(engine, 5).payload == 0
    assert DENSITY * gained_volume(ground) == pytest.approx(0, abs=0.01 * loaded.payload)
    assert DENSITY * ground.volume(x, 0, 0.65) == pytest.approx(loaded.payload, rel=0.01)
    for turn in np.radians(np.arange(0, 360, 15)):  # around the line along which it was poured
        place = x + 0.2 * np.cos(turn), 0.36 * np.sin(turn)
        east, north = _gradient(ground, *place)
        assert ground.height_at(*place) > 0.02
        assert math.degrees(math.atan(math.hypot(east, north))) == pytest.approx(repose, abs=2)
    wall = _gradient(ground, 0.5, 0.26, span=0.05)[1]
    assert math.degrees(math.atan(wall)) == pytest.approx(repose, abs=2)


def _efforts(engine, command, steps):
    """Yield the slide's effort in each physics step of some control steps."""
    for _ in range(steps):
        yield engine.step({"robot": command}, 1).bodies["robot"].joint_efforts[0]
        yield from (engine.resume(1).bodies["robot"].joint_efforts[0] for _ in range(9))


def _gradient(ground, x, y, span=0.03):
    west, east, south, north = ground.height_at(
        x + span * np.array([-1, 1, 0, 0]), y + span * np.array([0, 0, -1, 1])
    )
    return (east - west) / (2 * span), (north - south) / (2 * span)


def test_a_plate_that_is_pushed_down_bears_on_the_soil(engine, tmp_path):
    engine.reset(flat(soil="lunar"), [gantry(tmp_path, 0.01, pitch=0, capacity=0.01)])
    effort = hold(engine, 1, moving(lift=-0.02)).joint_efforts[1]
    assert 40 * 1.62 - effort == pytest.approx(0.5 * 0.1 * 820_000 * 0.01, rel=0.25)


def test_a_full_bucket_takes_no_more_and_rigid_ground_gives_nothing(engine, tmp_path):
    bucket = gantry(tmp_path, -0.05, pitch=20, capacity=0.005)
    engine.reset(flat(soil="lunar"), [bucket])
    assert hold(engine, 2, moving(0.3)).payload == pytest.approx(DENSITY * 0.005)
    assert gained_volume(engine.ground) == pytest.approx(-0.005, rel=0.01)
    engine.reset(flat(), [bucket])
    assert hold(engine, 2, moving(0.3)).payload == 0
    assert not len(engine.ground.tiles)


def test_the_expert_builds_a_berm_of_the_dig_zones_soil(engine, engine_name):
    env = gymnasium.make(
        "moonyard/Excavate-v0", engine=engine_name, overrides={"task.volume": 0.02}
    )
    own = env.unwrapped
    own.core.engine, agent = engine, moonyard.make_agent("expert", env)
    (observation, info), terms, heaviest = env.reset(seed=1), {}, 0
    while "outcome" not in info:
        observation, *_, info = env.step(agent(observation))
        heaviest = max(heaviest, payload := own.now.body.payload)
        terms = {k: terms.get(k, 0) + value for k, value in info["reward_terms"].items()}
    assert info["outcome"] == "success"
    assert DENSITY * own.ground.volume() + payload == pytest.approx(0, abs=0.01 * heaviest)
    x, y = np.mgrid[-0.7:0.7:0.01, -0.7:0.7:0.01]
    x, y = (
        one[np.hypot(x, y) < 0.7] + at
        for one, at in zip((x, y), own.robot_episode.task.goal, strict=False)
    )
    berm = (own.ground.height_at(x, y) - own.world.height_at(x, y)).sum() * 0.01**2
    assert info["metrics"]["berm_volume"] == pytest.approx(berm, rel=0.02)
    assert terms["volume"] == pytest.approx(400 * 0.02)
    assert terms["energy"] == pytest.approx(-0.005 * info["metrics"]["energy"])
    assert info["metrics"]["energy"] > DENSITY * 0.02 * 1.62 * 0.8  # It lifted the soil that high.


def test_the_expert_builds_the_berm_where_the_scenario_says():
    keys = {"task": {"volume": 0.01, "dig": [2, 3], "berm": [-2, 0]}, "soil": "lunar"}
    options = {"engine": "mujoco", "scenario": "flat"}
    with gymnasium.make("moonyard/Excavate-v0", **options, overrides=keys) as env:
        assert play(env, moonyard.make_agent("expert", env), 0).outcome == "success"
        ground = env.unwrapped.ground
        assert ground.volume(-2, 0, 0.7) >= 0.01 and ground.volume(2, 3, 1.3) <= -0.01
    keys["terrain.add.rocks"] = [{"x": -2, "y": 0, "diameter": 0.3}]
    with pytest.warns(UserWarning, match=r"task\.berm: the zone has a rock"):
        gymnasium.make("moonyard/Excavate-v0", **options, overrides=keys).reset(seed=0)


def test_given_zones_may_be_wider_than_the_haul_that_they_replace():
    task = {"dig": [3, 0], "berm": [-3, 0], "dig_radius": 3, "berm_radius": 1}
    options = {"engine": "mujoco", "scenario": "flat", "overrides": {"task": task, "soil": "lunar"}}
    with gymnasium.make("moonyard/Excavate-v0", **options) as env:
        assert env.reset(seed=0)[1]["goal"][:2].tolist() == [-3, 0]


def test_digging_replays_exactly_from_a_seed_and_from_a_saved_state():
    with gymnasium.make("moonyard/Excavate-v0", engine="mujoco") as env:
        own, agent, actions = env.unwrapped, moonyard.make_agent("expert", env), []
        observation, _ = env.reset(seed=1)

        def digest():
            parts = own.now.body.to_array(), own.ground.tiles, np.array(own.now.body.payload)
            return hashlib.sha256(b"".join(one.tobytes() for one in parts)).hexdigest()

        saved = None
        while not (saved and own.now.body.payload == 0):
            if not saved and own.now.body.payload > 5:  # in the middle of a cut
                saved = own.get_state(), len(actions)
            actions.append(agent(observation))
            observation, *_ = env.step(actions[-1])
        first = digest()
        for start in (
            lambda: env.reset(seed=1) and 0,
            lambda: (own.set_state(saved[0]), saved[1])[1],
        ):
            for action in actions[start() :]:
                env.step(action)
            assert digest() == first

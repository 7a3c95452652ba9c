"""Loose soil acts on wheels, feet and props alike on every engine, and remembers them."""

import math
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard.agents.rollout import play
from moonyard.envs import EpisodeLoop
from moonyard.robots import load_robot
from moonyard.sensors.odometry import WheelOdometer
from moonyard.soil.properties import soil_map
from moonyard.soil.traction import climbed_slopes
from moonyard.state import Command, Pose
from moonyard.tasks import Navigate
from support.scenes import NAVIGATE, ROVER, ROVER_MASS, driving, flat, hold, rover
from support.soil_rigs import MGRU3_2021, climbing_slip, slope, write_mgru3, write_walker

RADIUS, WIDTH, TRACK = 0.15, 0.12, 0.32
AHEAD = driving(ROVER, 0.4, 0)


@pytest.fixture(scope="module")
def mgru3(tmp_path_factory):
    return write_mgru3(tmp_path_factory.mktemp("mgru3"))


def bekker_sinkage(soil, load, width, radius):
    modulus, n = soil.cohesive_modulus + width * soil.frictional_modulus, soil.exponent
    return (3 * load / ((3 - n) * modulus * math.sqrt(2 * radius))) ** (2 / (2 * n + 1))


@pytest.mark.parametrize(
    ("soil", "gravity"), [("lunar", 1.62), ("mars_sand", 3.71), ({"exponent": 0.8}, 9.81)]
)
def test_a_parked_rover_sinks_as_bekker_says(engine, mgru3, soil, gravity):
    world = flat(soil=soil, physics__gravity=gravity)
    for robot, mass, width, radius in (ROVER, ROVER_MASS, WIDTH, RADIUS), (mgru3, 88, 0.2, 0.25):
        engine.reset(world, [rover(world, robot=robot)])
        body = hold(engine, 2)
        expected = bekker_sinkage(world.settings.soil, mass * gravity / 4, width, radius)
        assert radius - body.pose.position[2] == pytest.approx(expected, rel=0.1)
        assert body.wheels.sinkage.mean() == pytest.approx(expected, rel=0.1)
        assert {contact.other for contact in body.contacts} == {"ground"}
        carried = sum(contact.force[2] for contact in body.contacts)
        assert carried == pytest.approx(mass * gravity, rel=0.01)


def test_each_wheel_sinks_under_its_own_load(engine, mgru3):
    world = flat(soil="lunar", physics__gravity=9.81)
    engine.reset(world, [rover(world, robot=mgru3)])
    front, rear = hold(engine, 3, Command(wrench=(0, 0, 0, 0, 276, 0))).wheels.sinkage[:2]
    assert front / rear == pytest.approx(
        3 ** (2 / 3), rel=0.1
    )  # The torque makes the loads 3 to 1.


@pytest.mark.parametrize("angle", MGRU3_2021)
def test_slip_on_slopes_is_that_of_nasas_test_rover(engine, mgru3, angle):
    assert climbing_slip(engine, mgru3, angle) == pytest.approx(MGRU3_2021[angle], abs=12)


@pytest.mark.parametrize("angle", [10, 20, 25])
def test_halving_the_physics_step_hardly_changes_slip(engine, mgru3, angle):
    usual, fine = (climbing_slip(engine, mgru3, angle, 12, physics__step=s) for s in (0.01, 0.005))
    assert fine == pytest.approx(usual, abs=3)


def test_grousers_add_thrust(engine, mgru3, tmp_path):
    smooth = write_mgru3(tmp_path, grousers=False)
    assert climbing_slip(engine, smooth, 15, 8) > climbing_slip(engine, mgru3, 15, 8) + 5


@pytest.mark.parametrize("heading", [0, 90])
def test_a_parked_rover_does_not_creep(engine, heading):
    world = slope(12, soil="lunar")
    engine.reset(world, [rover(world, heading=math.radians(heading))])
    settled = hold(engine, 2).pose.position
    assert math.dist(hold(engine, 30).pose.position, settled) < 0.002


def test_a_rover_that_crosses_a_slope_drifts_downhill(engine):
    drifts = []
    for soil in None, "lunar":
        world = slope(12, soil=soil)
        engine.reset(world, [rover(world, heading=math.pi / 2)])
        hold(engine, 1)
        body = hold(engine, 2, AHEAD)
        ahead, left, _ = body.linear_velocity @ body.pose.rotation
        drifts.append(math.degrees(math.atan2(left, ahead)))  # Downhill is to its left.
    assert abs(drifts[0]) < 1
    assert 5 < drifts[1] < 25


def test_climbing_loads_the_motors_and_odometry_counts_the_slip(engine):
    world = slope(10, soil="lunar", task__min_distance=3)
    episode = EpisodeLoop(engine, world, ROVER, Navigate, ["robot"], [rover(world).pose])
    odometer = WheelOdometer(ROVER, episode.robot_episodes["robot"].seed, in_soil=True)
    for _ in range(40):
        episode.advance({"robot": ROVER.command(0.4, 0)})
        odometer.update(body := episode.robot_episodes["robot"].body, 0.1)
    slip = 1 - np.linalg.norm(body.linear_velocity) / 0.4
    assert body.wheels.names == ROVER.drive.wheels
    assert body.wheels.slip == pytest.approx([slip] * 4, abs=0.01)
    assert odometer.speed == pytest.approx(0.4, rel=0.04)
    efforts = body.joint_efforts[ROVER.model.rows(body.wheels.names)]
    assert body.wheels.torque == pytest.approx(efforts, rel=0.05)
    lifting = ROVER_MASS * 1.62 * math.sin(math.radians(10)) * RADIUS
    assert 1.2 * lifting < efforts.sum() < 2 * lifting  # The rest compacts the soil.
    # The hazard map's estimate leaves out that the rear wheels follow in a rut.
    assert 8 < climbed_slopes(ROVER, world.settings, slip)[0, 0] < 10.5


def test_a_skid_steer_turns_about_as_commanded_and_its_odometry_agrees(engine):
    world = flat(soil="lunar", task__min_distance=3)
    episode = EpisodeLoop(engine, world, ROVER, Navigate, ["robot"], [rover(world).pose])
    odometer = WheelOdometer(ROVER, episode.robot_episodes["robot"].seed, in_soil=True)
    for _ in range(20):
        episode.advance({"robot": ROVER.command(0, 0.6)})
        odometer.update(body := episode.robot_episodes["robot"].body, 0.1)
    assert 0.75 * 0.6 < body.angular_velocity[2] < 0.6  # Without the gain, it is 0.55 of that.
    assert odometer.turn_rate == pytest.approx(0.6, rel=0.05)


def test_a_tethered_rover_digs_itself_in_and_cannot_drive_out(engine):
    world = flat(soil={"frictional_modulus": 2e5}, physics__gravity=3.71, physics__motor_strength=3)
    body, depths = engine.reset(world, [rover(world)]).bodies["robot"], []
    for _ in range(250):
        tether = -400 * body.pose.position[0] - 80 * body.linear_velocity[0]
        spinning = replace(driving(ROVER, 0.6, 0), wrench=(tether, 0, 0, 0, 0, 0))
        depths.append((body := hold(engine, 0.1, spinning)).wheels.sinkage.mean())
    assert depths[10] < depths[60] < depths[-1]
    assert depths[-1] > RADIUS / 2
    assert hold(engine, 6, AHEAD).pose.position[0] - body.pose.position[0] < 0.15
    assert engine.ground.volume() == pytest.approx(0, abs=1e-6)


def test_a_rock_stays_rigid(engine):
    rocks = {"law": "viper", "density": 30, "min_diameter": 0.6, "max_diameter": 1}
    world = flat(soil="lunar", terrain__rocks=rocks)
    rock = min(world.rocks, key=lambda one: math.hypot(one["x"], one["y"]) - 20 * one["exposed"])
    engine.reset(world, [rover(world, rock["x"] - 1.2, rock["y"])])
    touched = set()
    for _ in range(40):
        body = hold(engine, 0.1, AHEAD)
        touched |= {contact.other for contact in body.contacts}
    assert touched == {"ground", "rock"}
    assert body.pose.position[0] < rock["x"]


def test_wheels_leave_ruts_with_spoil_and_later_wheels_feel_them(engine):
    world = flat(soil={"frictional_modulus": 2e5})
    engine.reset(world, [rover(world)])
    first = hold(engine, 4, AHEAD)
    profile = engine.ground.height_at(0.6, [TRACK, TRACK + WIDTH, 0])
    assert profile[0] == pytest.approx(-first.wheels.sinkage.max(), rel=0.2)
    assert profile[1] > 0.003
    assert profile[2] == world.height_at(0.6, TRACK) == 0
    hold(engine, 3, driving(ROVER, -0.4, 0))
    again = hold(engine, 2.7, AHEAD)
    assert again.wheels.torque.sum() < 0.8 * first.wheels.torque.sum()
    assert again.wheels.slip[0] < 0.9 * first.wheels.slip[0]
    assert again.wheels.sinkage[0] > first.wheels.sinkage[0]


def test_a_wheel_sinks_further_in_a_drift_of_sand(engine):
    world = flat(soil={"sand_cover": 0.5})
    sand, depths = soil_map(world).sand[8:-8, 8:-8], []
    for wanted in 0, 1:
        windows = np.lib.stride_tricks.sliding_window_view(sand == wanted, (7, 7)).all(axis=(2, 3))
        y, x = (np.argwhere(windows)[0] + 11) * 0.25 - world.size / 2
        engine.reset(world, [rover(world, x, y)])
        depths.append(hold(engine, 2).wheels.sinkage.mean())
    assert depths[1] / depths[0] == pytest.approx(6 ** (2 / 3), rel=0.05)


def test_a_landers_pads_sink_and_leave_prints(engine):
    world, lander = flat(soil={"cohesive_modulus": 0}), load_robot("lander")
    engine.reset(world, [lander.body("robot", Pose((0, 0, 1.152)))])
    body = hold(engine, 4)
    depth = math.sqrt(600 * 1.62 / 4 / (820_000 * math.pi * 0.15))  # Bekker's, for a shallow sphere
    assert 1.15 - body.pose.position[2] == pytest.approx(depth, rel=0.1)
    assert len(body.contacts) == 4
    hold(engine, 1, Command(wrench=(0, 0, 2000, 0, 0, 0)))
    assert engine.ground.height_at([1, -1], [1, -1]) == pytest.approx([-depth] * 2, rel=0.15)
    assert engine.ground.volume() == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("sprung", [False, True])
def test_light_jointed_feet_carry_a_heavy_body(engine, tmp_path, sprung):
    walker, world = write_walker(tmp_path, sprung), flat(soil={"cohesive_modulus": 0})
    engine.reset(world, [walker.body("robot", Pose((0, 0, 0.401)))])
    bodies = [hold(engine, 0.1) for _ in range(50)]
    depths = [0.4 - body.pose.position[2] - body.joint_positions.mean() for body in bodies]
    expected = math.sqrt(walker.model.mass * 1.62 / 4 / (820_000 * math.pi * 0.05))
    # On its shock absorbers, the body drops by 2 cm, which drives the feet in further.
    assert 0.9 * expected < depths[-1] <= max(depths) < (2.5 if sprung else 1.3) * expected


def test_a_scoop_on_the_base_leaves_the_robots_other_colliders_alone(engine, tmp_path):
    scoop = "bucket: {position: [0.5, 0, -0.9], width: 0.3, capacity: 0.002}"
    (path := tmp_path / "robot.yaml").write_text(f"extends: lander\n{scoop}")
    engine.reset(flat(soil="lunar"), [load_robot(path).body("robot", Pose((0, 0, 1.152)))])
    assert hold(engine, 3).pose.position == pytest.approx((0, 0, 1.125), abs=0.005)


def test_a_hard_landing_sinks_further_and_does_not_bounce(engine):
    world, lander = flat(soil="lunar"), load_robot("lander")
    falling = replace(lander.body("robot", Pose((0, 0, 1.2))), velocity=(0, 0, -2, 0, 0, 0))
    engine.reset(world, [falling])
    heights = [hold(engine, 0.1).pose.position[2] for _ in range(20)]
    assert 0.04 < 1.15 - heights[-1] < 0.15
    assert heights[-1] - min(heights) < 0.003


@pytest.mark.parametrize("base", ["lunar_rock", "sample_tube"])
def test_props_rest_still_on_a_slope_of_soil(engine, base):
    world = slope(6, soil="lunar", props={"things": {"base": base, "count": 3, "radius": 3}})
    start = engine.reset(world, [rover(world, x=6)]).props.array
    hold(engine, 2)
    settled = engine.step({}).props.array
    hold(engine, 3)
    assert abs(settled - start)[:, :3].max() < 0.02
    assert abs(engine.step({}).props.array - settled)[:, :3].max() < 5e-4


def test_a_heavy_prop_sinks_and_leaves_a_print(engine):
    vary = {"geometry": {"size": 1.0, "scale": 1}}
    world = flat(
        soil={"frictional_modulus": 1e5},
        props={"rock": {"base": "lunar_rock", "vary": vary, "radius": 0}},
    )
    start = engine.reset(world, [rover(world, x=6)]).props["rock_0"].pose
    hold(engine, 3)
    assert 0.005 < start.position[2] - engine.step({}).props["rock_0"].pose.position[2] < 0.15
    assert engine.ground.volume(*start.position[:2], 0.2) < -1e-4


def test_the_stiffest_and_the_softest_soils_are_stable(engine):
    """A rover whose wheels are buried whole does not come to rest, but stays slow."""
    soft = ({"frictional_modulus": modulus} for modulus in (1e5, 1e4))
    for keys in {"frictional_modulus": 1e9, "shear_modulus": 1e-4}, *soft:
        for robot in ROVER, load_robot("rocker_bogie"):
            world = flat(soil=keys, physics__step=0.02, physics__gravity=3.71)
            engine.reset(world, [rover(world, robot=robot)])
            hold(engine, 2, driving(robot, 0.3, 0.2))
            body = hold(engine, 5)
            most = 0.1 if body.wheels.sinkage.max() > 1.5 * robot.drive.wheel_radius else 0.02
            assert np.linalg.norm([body.linear_velocity, body.angular_velocity]) < most, keys


def test_a_saved_state_holds_the_ruts(engine, engine_name):
    env = gymnasium.make(NAVIGATE, engine=engine_name, scenario="moon_mare").unwrapped
    env.core.engine, action = engine, np.array([0.8, 0.3], np.float32)
    env.reset(seed=3)

    def drive():
        observations = [env.step(action)[0] for _ in range(15)]
        return np.array(observations), env.ground.tiles["offset"].copy()

    (_, before), saved = drive(), env.get_state()
    observations, after = drive()
    for _ in range(2):
        env.set_state(saved)
        assert before.any()
        assert np.array_equal(env.ground.tiles["offset"], before)
        assert (
            env.robot_episode.task.episode_ground is env.robot_episode.sensors.ground is env.ground
        )
        again = drive()
        if engine_name == "mujoco":
            assert np.array_equal(again[0], observations)
            assert np.array_equal(again[1], after)
        assert abs(again[1]).sum() == pytest.approx(abs(after).sum(), rel=0.05)


@pytest.mark.parametrize("seed", [106, 107])
def test_fingers_grasp_a_tube_that_has_sunk_into_sand(engine, engine_name, seed):
    name = "moonyard/SampleCollection-v0"
    env = gymnasium.make(
        name, engine=engine_name, scenario=moonyard.load_suite(name, "test-mars").scenario
    )
    env.unwrapped.core.engine = engine
    assert play(env, moonyard.make_agent("expert", env), seed).outcome == "success"

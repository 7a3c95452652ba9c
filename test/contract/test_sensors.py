import math

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.spatial.transform import Rotation

import moonyard
from moonyard.engines import make_engine
from moonyard.envs import EpisodeLoop
from moonyard.rendering.raycast import cast
from moonyard.robots import load_robot
from moonyard.seed import Seed
from moonyard.sensors.odometry import WheelOdometer
from moonyard.sensors.suite import SensorSuite
from moonyard.state import BodyState, Moment, Pose
from moonyard.tasks.built_in.navigate.task import Navigate
from support.marks import without_warnings
from support.scenes import ROVER, driving, flat, hold, make, rover


def test_rays_meet_a_plane_where_geometry_says():
    world = flat(terrain__slope={"angle": 20, "azimuth": 70})
    normal = np.array(
        [-math.sin(math.radians(20)) * f(math.radians(70)) for f in (math.cos, math.sin)]
        + [math.cos(math.radians(20))]
    )
    rays = np.vstack([np.random.default_rng(0).normal(size=(2000, 3)), np.eye(3), -np.eye(3)])
    eye = np.array([1.0, 2.0, 3.0])
    expected = -(eye @ normal) / (rays @ normal)
    inside = (expected > 0) & (np.abs(eye + expected[:, None] * rays)[:, :2].max(axis=1) < 16)
    assert cast(world, Pose(eye), rays, 1000) == pytest.approx(
        np.where(inside, expected, np.inf), abs=1e-3
    )


@without_warnings
def test_sensors_are_observations_with_seeded_noise():
    with make(sensors=["scan", "points", "depth"], scenario="flat") as env:
        check_env(env.unwrapped, skip_render_check=True)
        observation, _ = env.reset(seed=1)
    shapes = {name: value.shape for name, value in observation.items()}
    assert shapes == {"state": (266,), "scan": (181,), "points": (16, 360), "depth": (120, 160)}
    lowest_ring = observation["points"][0]
    assert lowest_ring.mean() == pytest.approx((0.15 + 0.62) / math.sin(math.radians(25)), abs=0.01)
    assert lowest_ring.std() == pytest.approx(0.005, rel=0.15)


def test_a_sensor_that_is_off_cannot_be_observed(tmp_path):
    (tmp_path / "blind.yaml").write_text("extends: rover\nsensors: {scan: null}")
    with pytest.raises(moonyard.MoonyardError, match=r"sensors\.scan: is off"):
        make(robot=tmp_path / "blind.yaml", sensors=["scan"])


@pytest.mark.parametrize(("friction", "least", "most"), [(0.9, 0, 0.3), (0.02, 1.5, 3)])
def test_odometry_follows_the_wheels_and_so_misses_their_slip(engine, friction, least, most):
    world = flat(physics__friction=friction)
    episode = EpisodeLoop(engine, world, ROVER, Navigate, ["robot"], [rover(world).pose])
    robot_episode = episode.robot_episodes["robot"]
    odometer = WheelOdometer(ROVER, robot_episode.seed)
    for _ in range(60):
        episode.advance({"robot": ROVER.command(0.4, 0.2)})
        odometer.update(robot_episode.body, 0.1)
    assert (
        least < math.dist(odometer.pose.position[:2], robot_episode.body.pose.position[:2]) < most
    )


def test_an_imu_on_a_wheel_feels_its_joint(tmp_path):
    (tmp_path / "robot.yaml").write_text(
        "extends: rover\nsensors:\n  imu: {link: front_left_wheel, position: [0.1, 0, 0], "
        "gyroscope_noise: 0, accelerometer_noise: 0}"
    )
    robot, rate = load_robot(tmp_path / "robot.yaml"), 2.0
    rates = rate * np.array([joint.child == "front_left_wheel" for joint in robot.model.movable])
    states = (BodyState(Pose(), np.zeros(3), np.zeros(3), t * rates, rates) for t in (-0.1, 0))
    history = [Moment(0.1 * step, body) for step, body in enumerate(states)]
    reading = SensorSuite(flat(), robot, Seed(0)).imu("imu", history, 1)
    assert reading.angular_velocity == pytest.approx([0, rate, 0], abs=1e-6)
    assert reading.specific_force == pytest.approx([-0.1 * rate**2, 0, 1.62], abs=0.05)


@pytest.mark.filterwarnings("ignore:cart.urdf")
def test_odometrys_twist_is_that_of_a_base_link_which_lies_behind_the_axle(cart):
    world, robot = flat(), load_robot(cart("cart.urdf", "a &amp; b", "base_link"))
    odometer = WheelOdometer(robot, Seed(0))
    with make_engine("mujoco") as engine:
        engine.reset(world, [rover(world, robot=robot)])
        for _ in range(20):
            odometer.update(body := hold(engine, 0.1, driving(robot, 0.2, 0.5)), 0.1)
    true = body.linear_velocity @ body.pose.rotation
    assert true[1] < -0.08
    assert odometer.twist[0] == pytest.approx(true, abs=0.02)


@pytest.mark.parametrize("rate", [10, 2, 0.2])
def test_the_gyroscope_integrates_to_the_attitude(tmp_path, engine, rate):
    (tmp_path / "robot.yaml").write_text(
        f"extends: rover\nsensors:\n  imu: {{rate: {rate}, yaw: 30, gyroscope_noise: 0}}"
    )
    robot = load_robot(tmp_path / "robot.yaml")
    world = moonyard.generate("moon_crater_field", 3)
    episode = EpisodeLoop(engine, world, robot, Navigate, ["robot"])
    robot_episode, turned = episode.robot_episodes["robot"], 0
    attitude = Rotation.from_quat(
        robot_episode.sensors.imu("imu", robot_episode.history, 0).orientation
    )
    for number in range(1, 1 + round(20 * rate)):
        for _ in range(round(10 / rate)):
            episode.advance({"robot": robot.command(0.2, 1)})
        reading = robot_episode.sensors.imu("imu", robot_episode.history, number)
        attitude *= Rotation.from_rotvec(reading.angular_velocity / rate)
        turned += reading.angular_velocity[2] / rate
    assert (attitude.inv() * Rotation.from_quat(reading.orientation)).magnitude() < 1e-4
    assert turned > 10  # at the slowest rate, by over half a turn in a sample

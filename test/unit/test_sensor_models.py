"""Sensors by name, against statistics and geometry, on states that are written by hand."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import moonyard
from moonyard.robots import load_robot
from moonyard.seed import Seed
from moonyard.sensors.beams import beam_times, beams
from moonyard.sensors.suite import SensorSuite
from moonyard.sensors.timing import moment_at
from moonyard.state import BodyState, Moment, Pose
from support.scenes import flat, make


def robot_file(folder, sensors):
    (folder / "robot.yaml").write_text(f"extends: rover\nsensors: {sensors}")
    return folder / "robot.yaml"


def suite(folder, sensors, seed=0, **overrides):
    return SensorSuite(flat(**overrides), load_robot(robot_file(folder, sensors)), Seed(seed))


def moment(time, pose=None, spin=0.0):
    joints = np.zeros(5)
    body = BodyState(pose or Pose((0, 0, 1)), np.zeros(3), np.array([0, 0, spin]), joints, joints)
    return Moment(time, body)


AT_REST = [moment(0), moment(1000)]


@pytest.mark.parametrize("rate", [10, 100])
def test_a_noise_density_gives_the_same_random_walk_at_any_rate(tmp_path, rate):
    keys = f"rate: {rate}, gyroscope_noise_density: 0.001, accelerometer_noise_density: 0.002"
    sensors = suite(tmp_path, f"{{imu: {{{keys}}}}}")
    readings = [sensors.imu("imu", AT_REST, number) for number in range(1, 601)]
    spins = np.array([one.angular_velocity for one in readings])
    forces = np.array([one.specific_force for one in readings]) - (0, 0, 1.62)
    assert spins.std() == pytest.approx(0.001 * rate**0.5, rel=0.06)
    assert forces.std() == pytest.approx(0.002 * rate**0.5, rel=0.06)
    assert readings[0].gyroscope_noise == pytest.approx(0.001 * rate**0.5)


def test_a_bias_is_drawn_for_each_episode_and_walks_with_the_root_of_time(tmp_path):
    keys = "rate: 100, gyroscope_noise: 0, gyroscope_bias: 0.01, gyroscope_bias_walk: 0.002"
    first = suite(tmp_path, f"{{imu: {{{keys}}}}}")
    episodes = (SensorSuite(first.world, first.robot, Seed(seed)) for seed in range(150))
    spins = np.array(
        [[one.imu("imu", AT_REST, k).angular_velocity for k in (1, 2500, 1)] for one in episodes]
    )
    assert spins[:, 0].std() == pytest.approx(0.01, rel=0.12)
    assert (spins[:, 1] - spins[:, 0]).std() == pytest.approx(0.002 * 25**0.5, rel=0.12)
    assert np.array_equal(spins[:, 2], spins[:, 0])


def test_a_camera_between_two_ticks_still_sees_the_lights_and_the_payload():
    loaded = moment(0).body.updated(lights=True, payload=3.0)
    body = moment_at([Moment(0, loaded), Moment(0.01, loaded)], 0.004).body
    assert (body.lights, body.payload) == (True, 3.0)


def test_an_altimeter_measures_along_its_beam(tmp_path):
    sensors = suite(tmp_path, "{altimeter: {noise: 0}, short: {type: altimeter, max_range: 2}}")
    now = moment(0, Pose.from_angles((0, 0, 5), pitch=0.4))
    long, short = (sensors.returns(name, [now], now.time).ranges for name in ("altimeter", "short"))
    assert long == pytest.approx([5 / math.cos(0.4)], abs=1e-3)
    assert short == [np.inf]


def test_a_sun_sensor_sees_the_sun_only_within_its_cone(tmp_path):
    keys = "{sun_sensor: {noise: 0, fov: 140}, narrow: {type: sun_sensor, fov: 100}}"
    sensors = suite(tmp_path, keys, sun__elevation=30, sun__azimuth=0)
    ahead, *across = sensors.sun_direction("sun_sensor", moment(0))
    assert (ahead, math.hypot(*across)) == pytest.approx((0.5, 0.75**0.5))
    assert sensors.sun_direction("narrow", moment(0)) is None


def test_a_star_tracker_is_blinded_by_the_sun_the_ground_and_turning(tmp_path):
    keys = "{star_tracker: {noise: 0.01}}"
    sensors = suite(tmp_path, keys, sun__elevation=30)
    true = Rotation.from_euler("y", -90, degrees=True)
    found = Rotation.from_quat([sensors.attitude("star_tracker", moment(k)) for k in range(200)])
    assert np.degrees((true.inv() * found).as_rotvec()).std() == pytest.approx(0.01, rel=0.1)
    assert sensors.attitude("star_tracker", moment(0, spin=0.1)) is None
    assert sensors.attitude("star_tracker", moment(0, Pose.from_angles((0, 0, 1), 2.5))) is None
    assert suite(tmp_path, keys, sun__elevation=75).attitude("star_tracker", moment(0)) is None


def test_a_distorted_cloud_is_flat_once_each_point_is_moved_by_its_own_time(tmp_path):
    keys = "position: [0, 0, 0], noise: 0, highest: -10, motion_distortion: true"
    sensors = suite(tmp_path, f"{{points: {{{keys}}}}}")
    lidar = sensors.robot.settings.sensors.points
    rising = [moment(time, Pose((0, 0, 1 + 3 * time))) for time in (0, 0.1)]
    heights = beams(lidar)[..., 2] * sensors.returns("points", rising, 0.1).ranges
    assert np.ptp(heights) == pytest.approx(0.3, abs=0.005)
    assert heights + 1 + 3 * beam_times(lidar) == pytest.approx(0, abs=0.002)


def test_intensity_follows_the_angle_of_incidence(tmp_path):
    sensors = suite(tmp_path, "{points: {lowest: -60, highest: -30, rings: 2}}")
    steep, shallow = sensors.returns("points", AT_REST, 0, with_intensities=True).intensities
    assert steep / shallow == pytest.approx(3**0.5, rel=0.01)


def test_any_number_of_each_type_are_observations_with_their_own_noise(tmp_path):
    imu = "{type: imu, rate: 50, orientation: false}"
    keys = f"{{a: {imu}, b: {imu}, rear: {{type: lidar, yaw: 180, rings: 4}}, sun_sensor: {{}}}}"
    names = ["imu", "a", "b", "rear", "sun_sensor"]
    with make(engine="mujoco", robot=robot_file(tmp_path, keys), sensors=names) as env:
        env.reset(seed=0)
        observation, *_ = env.step([1, 0])
        assert observation in env.observation_space
    shapes = [observation[name].shape for name in names]
    assert shapes == [(1, 10), (5, 6), (5, 6), (4, 360), (3,)]
    assert 0 < abs(observation["a"] - observation["b"]).max() < 0.2


@pytest.mark.parametrize(
    ("sensors", "message"),
    [
        ("{rear: {yaw: 180}}", "sensors.rear.*needs a `type`"),
        ("{rear: {type: lidr}}", "sensors.rear.type.*lidar"),
        ("{rear: {type: lidar, rings: 1}}", "sensors.rear.rings"),
        ("{odom: {type: imu}}", "sensors.odom.*topic"),
        ("{mount: {type: imu}}", "sensors.mount.*reserved"),
        ("{imu: {gyroscope_noise: 1, gyroscope_noise_density: 1}}", "Keep one"),
    ],
)
def test_a_wrong_sensor_is_refused_by_its_key(tmp_path, sensors, message):
    with pytest.raises(moonyard.MoonyardError, match=message):
        load_robot(robot_file(tmp_path, sensors))

"""A robot with several parts under ROS 2, at 50 Hz: joint commands, and sensors at their own rates."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
import yaml
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import QuaternionStamped, Twist, Vector3, Vector3Stamped
from moonyard_interfaces.msg import Contacts
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState, PointCloud2, Range
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from moonyard.robots import load_robot
from moonyard_ros.launch.processes import Instance
from support.client import seconds
from support.processes import ROOT

PICKER = ROOT / "examples/rock_picker"
SPACE, ROBOT = "/parts", "/parts/robot"
NAMES = load_robot(PICKER / "robot.yaml").joint_names
SENSORS = """
imu: {rate: 100, orientation: false}
odd: {type: imu, rate: 30, gyroscope_noise: 0}
rear: {type: lidar, position: [0, 0, 1], rings: 4, beams: 90, rate: 20, motion_distortion: true}
altimeter: {position: [1, 0, 1], noise: 0}
sun_sensor: {fov: 360}
star_tracker: {sun_exclusion: 0}
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, robot = (
        tmp_path_factory.mktemp("parts"),
        yaml.safe_load((PICKER / "robot.yaml").read_text()),
    )
    robot |= {"model": str(PICKER / robot["model"]), "sensors": yaml.safe_load(SENSORS)}
    (folder / "robot.yaml").write_text(yaml.safe_dump(robot))
    (folder / "fast.yaml").write_text("extends: flat\ncontrol: {rate: 50}")
    arguments = {"robot": str(folder / "robot.yaml"), "scenario": str(folder / "fast.yaml")}
    with closing(Instance(SPACE, cmd_vel_timeout=10, **arguments)):
        yield arguments


@pytest.fixture(autouse=True)
def _new_episode(files, client):
    client.reset(SPACE, seed=0)


def send(client, topic, message):
    client.publisher(type(message), f"{ROBOT}/{topic}").publish(message)
    client.idle(0.2)


def after(client, duration):
    """The joints' positions and velocities by name, some seconds later."""
    (state,) = client.step(SPACE, round(50 * duration)).robots
    return (
        dict(zip(NAMES, one, strict=True))
        for one in (state.joint_positions, state.joint_velocities)
    )


def test_joints_take_positions_velocities_and_efforts_while_the_rover_drives(client):
    states, nan = client.listen(JointState, f"{ROBOT}/joint_states"), float("nan")
    send(client, "cmd_vel", Twist(linear=Vector3(x=0.3)))
    command = JointState(name=["elbow", "mast_tilt", "mast_pan"], position=[1.5, nan, nan])
    command.velocity, command.effort = [nan, 0.2, nan], [nan, nan, 0.001]
    send(client, "joint_commands", command)
    positions, velocities = after(client, 1.5)
    assert positions["elbow"] == pytest.approx(1.5, abs=0.002)
    assert positions["mast_tilt"] == pytest.approx(0.3, abs=0.005)
    assert velocities["front_left_axle"] == pytest.approx(2, abs=0.01)
    client.until(lambda: len(states) == 75)
    assert states[-1].effort[NAMES.index("mast_pan")] == pytest.approx(0.001, rel=0.05)
    assert velocities["mast_pan"] > 0.5


def test_ros2_controls_short_arrays_go_to_the_joints_that_take_them(client):
    wheels = [name for name in NAMES if name.endswith("axle")]
    send(
        client,
        "joint_commands",
        JointState(name=["mast_pan", *wheels], position=[0.5], velocity=[1.0] * 4),
    )
    send(client, "joint_commands", JointState(name=["mast_pan", "no_such"], position=[-1.0, 0.0]))
    positions, velocities = after(client, 1)
    assert positions["mast_pan"] == pytest.approx(0.5, abs=0.002)
    assert [velocities[name] for name in wheels] == pytest.approx([1] * 4, abs=0.01)
    client.reset(SPACE, seed=0)
    assert next(after(client, 0.2))["mast_pan"] == pytest.approx(0, abs=0.002)


def test_a_trajectory_passes_through_its_points_on_time(client):
    points = [
        JointTrajectoryPoint(
            positions=[yaw, pan], velocities=[0.0, 0.0], time_from_start=Duration(sec=time)
        )
        for time, yaw, pan in ((1, 0.6, -0.4), (2, 0.2, 0.4))
    ]
    send(
        client,
        "joint_trajectory",
        JointTrajectory(joint_names=["shoulder_yaw", "mast_pan"], points=points),
    )
    for expected in (0.3, -0.2), (0.6, -0.4), (0.4, 0), (0.2, 0.4), (0.2, 0.4):
        positions, _ = after(client, 0.5)
        assert (positions["shoulder_yaw"], positions["mast_pan"]) == pytest.approx(
            expected, abs=0.003
        )


def test_each_sensor_has_its_own_rate_and_true_stamps_and_the_clock_keeps_up(client):
    topics = {
        "imu": (Imu, 100),
        "odd": (Imu, 30),
        "rear": (PointCloud2, 20),
        "altimeter": (Range, 10),
    }
    topics |= {"sun_sensor": (Vector3Stamped, 10), "star_tracker": (QuaternionStamped, 10)}
    topics |= {"odom": (Odometry, 50)}
    client.step(SPACE, 25)
    got = {name: client.listen(kind, f"{ROBOT}/{name}") for name, (kind, _) in topics.items()}
    ticks, contacts = (
        client.listen(Clock, f"{SPACE}/clock"),
        client.listen(Contacts, f"{ROBOT}/contacts"),
    )
    client.step(SPACE, 50)
    client.until(lambda: len(ticks) == 100 and len(contacts) == 50)
    for name, (_, rate) in topics.items():
        client.until(lambda name=name, rate=rate: len(got[name]) == rate)
        stamps = [seconds(message.header.stamp) for message in got[name]]
        assert np.diff(stamps) == pytest.approx(1 / rate, abs=1e-8)
    assert [tick.clock for tick in ticks] == [message.header.stamp for message in got["imu"]]

    imu, exact, odometry = got["imu"][-1], got["odd"][-1], got["odom"][-1]
    assert imu.orientation_covariance[0] == -1 and imu.orientation.w == 1
    for covariance in exact.orientation_covariance, exact.angular_velocity_covariance:
        assert min(covariance[::4]) > 0
    assert min(odometry.pose.covariance[::7]) > 0 and min(odometry.twist.covariance[::7]) > 0
    assert got["altimeter"][-1].range == pytest.approx(1.15, abs=0.003)
    assert sum(one.force.z for one in contacts[-1].contacts) == pytest.approx(
        31.72 * 1.62, rel=0.02
    )

    cloud = got["rear"][-1]
    kinds = {
        field.name: ({7: "f4", 4: "u2"}[field.datatype], field.offset) for field in cloud.fields
    }
    points = np.frombuffer(cloud.data, np.dtype(kinds, align=True))
    assert set(points["ring"]) == {0, 1, 2} and points["intensity"].min() > 0
    assert (points["time"].min(), points["time"].max()) == pytest.approx((0, 0.05 * 89 / 90))
    assert seconds(cloud.header.stamp) == pytest.approx(seconds(ticks[-1].clock) - 0.05)


def test_gymnasium_over_ros_commands_every_part_as_it_does_directly(files):
    ends = []
    for arguments in {"engine": "ros", "namespace": SPACE}, {"engine": "gazebo"}:
        with gymnasium.make("moonyard/Navigate-v0", **files, **arguments) as env:
            env.reset(seed=1)
            for _ in range(20):
                env.step(np.linspace(1, -0.6, 11))
            body = env.unwrapped.now.body
        ends.append([*body.to_array(), *body.joint_efforts, len(body.contacts)])
    assert ends[0] == ends[1]
    assert body.joint_positions[NAMES.index("mast_tilt")] < -0.4


def test_a_velocity_trajectory_stops_after_its_last_point(client):
    points = [JointTrajectoryPoint(velocities=[0.4], time_from_start=Duration(sec=1))]
    send(client, "joint_trajectory", JointTrajectory(joint_names=["mast_pan"], points=points))
    positions, velocities = after(client, 1.5)
    assert (positions["mast_pan"], velocities["mast_pan"]) == pytest.approx((0.2, 0), abs=0.01)

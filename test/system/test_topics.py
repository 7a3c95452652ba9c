"""One robot's topics, seen by an independent rclpy client."""

import math
import xml.etree.ElementTree as ET
from itertools import pairwise

import numpy as np
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped, Vector3
from moonyard_interfaces.msg import RobotCommand
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import DurabilityPolicy
from rosgraph_msgs.msg import Clock
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, Imu, JointState, LaserScan, PointCloud2
from std_msgs.msg import Bool, Float64, String
from tf2_msgs.msg import TFMessage

import moonyard
from moonyard.datasets.formats import export
from moonyard_ros.launch.plan import arguments, plan
from moonyard_ros.launch.processes import Instance
from support.client import seconds
from support.processes import ROOT
from support.recordings import NEAR, read_bag, record
from support.scenes import make

ROBOT = "/env0/robot"
ARC = [RobotCommand(twist=Twist(linear=Vector3(x=0.5), angular=Vector3(z=0.3)))]
STAMPED = {
    "odom": Odometry,
    "ground_truth": Odometry,
    "imu": Imu,
    "joint_states": JointState,
    "scan": LaserScan,
    "points": PointCloud2,
    "camera/depth/image_raw": Image,
    "camera/depth/camera_info": CameraInfo,
}


@pytest.fixture(scope="module", autouse=True)
def instance():
    """With `use_sim_time`, as a params file for all nodes sets it. The timers must still run."""
    parameters = {"enable_stamped_cmd_vel": True, "use_sim_time": True}
    instance = Instance("/env0", scenario="moon_crater_field", **parameters)
    yield
    instance.close()


def matrix(position, orientation):
    result = np.eye(4)
    quaternion = [orientation.x, orientation.y, orientation.z, orientation.w]
    result[:3, :3], result[:3, 3] = (
        Rotation.from_quat(quaternion).as_matrix(),
        [position.x, position.y, position.z],
    )
    return result


def listen_to_frames(client):
    """Gives a function that returns each frame's parent and its pose in `map`, as of the last tf."""
    static = client.listen(TFMessage, f"{ROBOT}/tf_static", latched=True)
    moving = client.listen(TFMessage, f"{ROBOT}/tf")

    def frames():
        client.until(lambda: static and moving)
        client.idle(0.2)
        links = {
            link.child_frame_id: link for link in static[-1].transforms + moving[-1].transforms
        }
        assert len(links) == len(static[-1].transforms) + len(moving[-1].transforms)

        def pose(name):
            if name == "map":
                return np.eye(4)
            link = links[name]
            return pose(link.header.frame_id) @ matrix(
                link.transform.translation, link.transform.rotation
            )

        return {name: (link.header.frame_id, pose(name)) for name, link in links.items()}

    return frames


def test_tf_messages_have_the_standard_type_hash(client):
    client.listen(TFMessage, f"{ROBOT}/tf")
    (publisher,) = client.node.get_publishers_info_by_topic(f"{ROBOT}/tf")
    assert (
        publisher.topic_type_hash.value.hex()
        == "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087"
    )


def test_frames_form_one_rep_105_tree_in_which_odometry_drifts(client):
    client.reset("/env0", seed=3)
    frames = listen_to_frames(client)
    received = {topic: client.listen(kind, f"{ROBOT}/{topic}") for topic, kind in STAMPED.items()}
    description = client.listen(String, f"{ROBOT}/robot_description", latched=True)
    client.reset("/env0", seed=3)
    start = frames()
    client.step("/env0", 40, commands=ARC)
    end = frames()

    assert (end["odom"][0], end["base_link"][0]) == ("map", "odom")
    links = {link.get("name") for link in ET.fromstring(description[0].data).iter("link")}
    assert set(end) == links | {"odom", "base_footprint"}
    assert {messages[-1].header.frame_id for messages in received.values()} <= {
        *end,
        "map",
        "",
    }
    truth, reckoned = (received[topic][-1].pose.pose for topic in ("ground_truth", "odom"))
    assert end["base_link"][1] == pytest.approx(matrix(truth.position, truth.orientation), abs=1e-9)
    believed = start["odom"][1] @ matrix(reckoned.position, reckoned.orientation)
    assert 0.02 < np.linalg.norm((believed - end["base_link"][1])[:3, 3]) < 1
    assert received["odom"][-1].twist.twist.linear.x == pytest.approx(0.5, rel=0.05)


def test_stamps_follow_the_clock_and_no_stale_message_follows_a_reset(client):
    client.reset("/env0", seed=0)
    kinds = STAMPED | {"camera/color/image_raw": Image}
    clock = client.listen(Clock, "/env0/clock")
    received = {topic: client.listen(kind, f"{ROBOT}/{topic}") for topic, kind in kinds.items()}
    client.reset("/env0", seed=1)
    client.step("/env0", 3, commands=ARC)
    second = client.reset("/env0", seed=2, scenario="flat")
    client.step("/env0", 2)
    client.until(
        lambda: (
            all(m and m[-1].header.stamp == clock[-1].clock for m in received.values())
            and len(clock) == 7
        )
    )

    ticks = [seconds(tick.clock) for tick in clock]
    for topic, messages in received.items():
        expected = [ticks[k] for k in (0, 2, 4, 6)] if "camera" in topic else ticks
        assert [seconds(message.header.stamp) for message in messages] == expected
    assert seconds(second.episode.stamp) == ticks[4]
    assert received["ground_truth"][4].pose.pose == second.episode.starts[0]
    assert received["odom"][4].pose.pose.position.x == pytest.approx(0, abs=1e-9)
    assert np.isfinite(received["scan"][3].ranges).any()
    assert np.isinf(received["scan"][4].ranges).all()  # nothing stands on the flat world
    before, after = (
        np.frombuffer(received["camera/color/image_raw"][k].data, np.uint8) for k in (1, 2)
    )
    assert np.abs(after.astype(int) - before).mean() > 5
    assert bytes(received["camera/color/image_raw"][2].data)[-9000:] != bytes(9000)


def test_a_command_sent_before_a_reset_does_not_drive_the_next_episode(client):
    cmd_vel = client.publisher(TwistStamped, f"{ROBOT}/cmd_vel")
    client.reset("/env0", scenario="flat")
    cmd_vel.publish(TwistStamped(twist=ARC[0].twist))
    client.idle(0.2)
    assert client.step("/env0", 5).robots[0].joint_velocities[0] > 2
    assert client.step("/env0", 2).robots[0].joint_velocities[0] == pytest.approx(0, abs=1e-6)
    cmd_vel.publish(TwistStamped(twist=ARC[0].twist))
    client.reset("/env0", scenario="flat")
    assert client.step("/env0", 2).robots[0].joint_velocities[0] == pytest.approx(0, abs=1e-3)


def test_the_imu_reads_plus_g_at_rest(client):
    client.reset("/env0")
    imu = client.listen(Imu, f"{ROBOT}/imu")
    slope = "{physics: {gravity: 3.72}, terrain: {slope: {angle: 10}}, sensing: {noise: 2}}"
    client.reset("/env0", scenario=slope)
    client.step("/env0", 50)
    client.until(lambda: len(imu) == 51)
    force = np.array(
        [
            [m.linear_acceleration.x, m.linear_acceleration.y, m.linear_acceleration.z]
            for m in imu[10:]
        ]
    )
    assert force[:, 2].mean() == pytest.approx(3.72 * math.cos(math.radians(10)), abs=0.01)
    assert matrix(Vector3(), imu[-1].orientation)[:3, :3] @ force.mean(axis=0) == pytest.approx(
        [0, 0, 3.72], abs=0.01
    )
    assert force[:, 2].std() == pytest.approx(
        imu[-1].linear_acceleration_covariance[8] ** 0.5, rel=0.35
    )


def test_range_sensors_put_through_tf_land_on_the_ground(client):
    client.reset("/env0")
    frames = listen_to_frames(client)
    received = {topic: client.listen(kind, f"{ROBOT}/{topic}") for topic, kind in STAMPED.items()}
    hilly = "extends: moon_crater_field\nterrain: {rocks: null, relief: {amplitude: 0.03}}\n"
    hilly += "sensing: {noise: 0, bias: 0}"
    world = moonyard.load_world(client.reset("/env0", seed=4, scenario=hilly).episode.bundle)
    client.until(lambda: all(received.values()))
    scan, cloud, image, info = (received[topic][0] for topic in list(STAMPED)[4:])

    angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    depth = np.frombuffer(image.data, np.float32).reshape(image.height, image.width)
    rows, columns = np.nonzero(np.isfinite(depth))
    seen = np.isfinite(scan.ranges)
    clouds = {
        scan.header.frame_id: np.array([np.cos(angles), np.sin(angles), 0 * angles])[:, seen]
        * np.array(scan.ranges)[seen],
        cloud.header.frame_id: np.frombuffer(cloud.data, np.float32)
        .reshape(cloud.width, -1)[:, :3]
        .T,
        image.header.frame_id: np.linalg.solve(info.k.reshape(3, 3), [columns, rows, rows * 0 + 1])
        * depth[rows, columns],
    }
    assert image.encoding == "32FC1"
    for frame, points in clouds.items():
        x, y, z, _ = frames()[frame][1] @ np.vstack([points, np.ones(points.shape[1])])
        assert len(z) > 20
        assert np.median(np.abs(z - world.height_at(x, y))) < 0.002


def test_topics_and_gymnasium_give_the_same_readings(client):
    client.reset("/env0")
    scans = client.listen(LaserScan, f"{ROBOT}/scan")
    client.reset("/env0", seed=4)
    client.until(lambda: scans)
    with make(sensors=["scan"]) as env:
        ranges = np.nan_to_num(scans[0].ranges, nan=30).clip(0, 30)
        assert np.array_equal(env.reset(seed=4)[0]["scan"], ranges)


def test_a_lost_beam_is_nan_and_one_that_meets_nothing_is_infinite(client):
    client.reset("/env0")
    scans = client.listen(LaserScan, f"{ROBOT}/scan")
    client.reset("/env0", scenario="{extends: flat, sensing: {dropout: 0.3}}")
    client.until(lambda: scans)
    ranges = np.array(scans[0].ranges)
    assert np.isnan(ranges).mean() == pytest.approx(0.3, abs=0.1)
    assert np.isposinf(ranges[~np.isnan(ranges)]).all()


def test_a_recorded_bag_says_what_a_live_instance_does(client, tmp_path):
    senses = {"observations": "visual", "cameras": ["body"], "image_size": 160}
    brief = NEAR | {"task.time_limit": 0.1}
    dataset, recording = record(tmp_path, 1, agent="zero", overrides=brief, senses=senses)
    (folder,) = export("mcap", dataset, recording, iter).glob("*/000000")
    bag = {topic: pairs[0][1] for topic, pairs in read_bag(folder).items()}
    own = {"/observation/state", "/truth", "/action", "/episode", "/instruction"}
    own |= {f"/soil/{name}" for name in ("sinkage", "slip", "torque")}
    client.reset("/env0")
    offered = dict(client.node.get_topic_names_and_types())
    for topic in bag.keys() - own:
        kind = offered[ROBOT + topic][0].removesuffix("Stamped")  # as this instance's cmd_vel is
        assert kind.endswith(f"/{type(bag[topic]).__name__}")

    frames = listen_to_frames(client)
    shared = ("/ground_truth", "/joint_states", "/camera/depth/camera_info")
    received = [client.listen(type(bag[topic]), ROBOT + topic) for topic in shared]
    client.reset("/env0", seed=0, scenario=dataset.manifest.scenario)
    client.until(lambda: all(received))
    for link in bag["/tf"].transforms:
        pose = matrix(link.transform.translation, link.transform.rotation)
        assert frames()[link.child_frame_id][1] == pytest.approx(pose, abs=1e-9)
    received[shared.index("/joint_states")][0].effort = []  # A recording has no efforts.
    square = bag[shared[2]]
    square.height, square.k[5], square.p[6] = 120, 59.5, 59.5
    for topic, (live, *_) in zip(shared, received, strict=True):
        live.header.stamp = bag[topic].header.stamp
        assert live == bag[topic]


def test_a_late_subscriber_gets_the_goal_and_a_hazard_map_that_shows_rocks_and_craters(client):
    episode = client.reset("/env0", seed=5).episode
    maps = client.listen(OccupancyGrid, "/env0/hazard_map", latched=True)
    goals = client.listen(PoseStamped, f"{ROBOT}/goal", latched=True)
    client.until(lambda: maps and goals)
    world, info = moonyard.load_world(episode.bundle), maps[0].info
    cells = np.reshape(maps[0].data, (info.height, info.width))

    def at(x, y):
        origin = info.origin.position
        return cells[
            np.int64((y - origin.y) / info.resolution), np.int64((x - origin.x) / info.resolution)
        ]

    tall = world.rocks[world.rocks["exposed"] > 0.08]
    assert at(tall["x"], tall["y"]).min() == 100
    x, y = np.random.default_rng(0).uniform(-15, 15, (2, 4000))
    rise = [world.height_at(x + a, y + b) - world.height_at(x - a, y - b) for a, b in np.eye(2) / 4]
    assert (
        at(x, y)[np.hypot(*rise) > 0.25].mean() > 90 > 10 > at(x, y)[np.hypot(*rise) < 0.1].mean()
    )
    assert goals[0].pose.position == episode.goals[0]
    assert at(episode.goals[0].x, episode.goals[0].y) == 0


def test_the_end_of_an_episode_is_published(client):
    client.reset("/env0")
    kinds = {"reward": Float64, "terminated": Bool, "truncated": Bool, "outcome": String}
    received = [client.listen(kind, f"{ROBOT}/{topic}") for topic, kind in kinds.items()]
    client.reset("/env0", scenario="task: {time_limit: 0.2, rewards: {time: -10}}")
    client.step("/env0", 2)
    client.until(lambda: all(len(messages) == 3 for messages in received))
    rewards, terminated, truncated, outcomes = ([one.data for one in topic] for topic in received)
    assert outcomes == ["", "", "timeout"]
    assert rewards == pytest.approx([0, -1, -1], abs=1e-3)
    assert (terminated, truncated) == ([False] * 3, [False, False, True])


def test_diagnostics_report_the_real_time_factor(client):
    reports = client.listen(DiagnosticArray, "/diagnostics")

    def factor():
        values = {pair.key: pair.value for pair in reports[-1].status[0].values} if reports else {}
        return float(values.get("real_time_factor", "nan"))

    client.until(lambda: factor() == 0)
    client.step("/env0", 5)
    client.until(lambda: factor() > 0, timeout=10)
    assert reports[-1].status[0].name == "/env0/simulator"


def test_an_agent_drives_episode_after_episode(client):
    first = client.reset("/env0", seed=1, scenario="flat").episode.number
    terminated = client.listen(Bool, f"{ROBOT}/terminated")
    assert "Did you mean 'expert'" in client.set("/env0/simulator", "agent", "expret").reason
    assert client.set("/env0/simulator", "agent", "expert").successful
    client.until(lambda: any(a.data > b.data for a, b in pairwise(terminated)))
    client.set("/env0/simulator", "agent", "none")
    assert client.reset("/env0").episode.number > first + 1


def test_every_topic_in_the_rviz_layout_is_published_as_it_expects(client):
    values = {name: argument.default for name, argument in arguments(ROOT / "config").items()}
    rviz = plan(values | {"rviz": "true"}, ROOT / "config")[-1]
    kinds = {"Map": "OccupancyGrid", "RobotModel": "String", "Pose": "PoseStamped"}
    displays = yaml.safe_load((ROOT / "config/moonyard.rviz").read_text())["Visualization Manager"][
        "Displays"
    ]
    for display in (display for display in displays if display["Name"] != "Frames"):
        wanted, kind = (
            display.get("Topic") or display["Description Topic"],
            display["Class"].split("/")[1],
        )
        topic = dict(rviz.remappings).get(wanted["Value"], f"{rviz.namespace}/{wanted['Value']}")
        client.until(lambda topic=topic: client.node.count_publishers(topic), timeout=20)
        (publisher,) = client.node.get_publishers_info_by_topic(topic)
        assert publisher.topic_type.split("/")[-1] == kinds.get(kind, kind)
        latched = publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        assert latched == (wanted["Durability Policy"] == "Transient Local")

"""A small ROS 2 stack that knows nothing of moonyard. Its arguments choose how it behaves."""

import json
import math
import os
import subprocess
import sys
import time

import rclpy
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped, Wrench
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Imu, JointState
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
MODES = set(sys.argv[1:])
rclpy.init()
node, seen, steps = rclpy.create_node("toy"), {}, 0


def mark(name):
    with open(name, "a") as file:
        file.write("x")


def heading(pose):
    q = pose.orientation
    return math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))


def drive(odometry):
    """Steer for the goal by dead reckoning, and claim never to have moved."""
    global steps
    start, goal, own = seen["start"].pose.pose, seen["goal"].pose.position, odometry.pose.pose
    turn, steps = heading(start), steps + 1
    x = start.position.x + own.position.x * math.cos(turn) - own.position.y * math.sin(turn)
    y = start.position.y + own.position.x * math.sin(turn) + own.position.y * math.cos(turn)
    bearing = math.remainder(math.atan2(goal.y - y, goal.x - x) - turn - heading(own), math.tau)
    if steps == 4 and "report" in MODES:
        report()
    if steps == 4 and "crash" in MODES:
        sys.exit("the toy's <last> words")
    if steps == 4 and "hang" in MODES:
        time.sleep(1000)
    if "jitter" in MODES:
        time.sleep(0.02 * os.urandom(1)[0] / 255)
    command = Twist()
    command.linear.x, command.angular.z = 0.6 * (abs(bearing) < 0.5), 2 * bearing
    if "digger" in MODES:
        joints.publish(JointState(name=["lift", "tilt"], position=[0.0, 0.5]))
    estimates.publish(PoseStamped(header=odometry.header))
    for _ in range(1 + ("twice" in MODES) if steps % 5 == 1 or "slow" not in MODES else 0):
        commands.publish(TwistStamped(twist=command) if "stamped" in MODES else command)


def receive(name, message):
    seen[name] = message
    if seen.keys() >= {"start", "goal", "odom"}:
        drive(seen.pop("odom"))


def reset(_, response):
    print("reset in process", os.getpid())
    seen.clear()
    response.success = True
    return response


def report():
    """Write down what can be seen."""
    facts = {
        "topics": [
            one for one, _ in node.get_topic_names_and_types() if node.count_publishers(one)
        ],
        "frames": sorted(frames),
        "imu": list(imus),
        "domain": os.environ["ROS_DOMAIN_ID"],
    }
    with open("seen.json", "w") as file:
        json.dump(facts, file)


if "daemon" in MODES:  # It leaves its session and its parent, and ignores polite signals.
    script = "trap '' INT TERM; echo $$ >> daemons; exec sleep 1000"
    subprocess.run(["setsid", "--fork", "sh", "-c", script], check=True)
if "any" in MODES:
    kind, topic = {
        "wrench": (Wrench, "cmd_wrench"),
        "arm": (Twist, "ee_twist"),
        "rotor": (Twist, "cmd_vel"),
    }[sys.argv[2]]
    commands = node.create_publisher(kind, topic, 10)
    node.create_subscription(JointState, "joint_states", lambda _: commands.publish(kind()), 10)
    node.create_subscription(PoseStamped, "goal", lambda _: mark("goals"), 10)
else:
    topic = "cmdvel" if "misspelled" in MODES else "cmd_vel"
    commands = node.create_publisher(TwistStamped if "stamped" in MODES else Twist, topic, 10)
    estimates = node.create_publisher(PoseStamped, "odometry/filtered", 10)
    if "digger" in MODES:
        joints = node.create_publisher(JointState, "joint_commands", 10)
    time.sleep(2 * ("late" in MODES))
    node.create_subscription(
        Odometry,
        "ground_truth" if "truth" in MODES else "odom",
        lambda one: receive("odom", one),
        10,
    )
    node.create_subscription(PoseStamped, "goal", lambda one: receive("goal", one), LATCHED)
    node.create_subscription(
        PoseWithCovarianceStamped, "initialpose", lambda one: receive("start", one), LATCHED
    )
    node.create_service(Trigger, "reset", reset)
if "report" in MODES:
    frames, imus = set(), set()
    node.create_subscription(
        TFMessage, "tf", lambda one: frames.update(t.header.frame_id for t in one.transforms), 10
    )
    node.create_subscription(
        Imu, "imu", lambda one: imus.add(bool(one.orientation_covariance[0] >= 0)), 10
    )
print("the toy has started")
try:
    rclpy.spin(node)
except (KeyboardInterrupt, ExternalShutdownException):
    mark("interrupted")

"""Publishes one robot's pose, joint states and task status."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, PoseStamped
from moonyard_interfaces.msg import Contacts
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Header, String
from tf2_msgs.msg import TFMessage

from moonyard.envs.robot_episode import RobotEpisode
from moonyard.robots import Robot
from moonyard.robots.description.urdf import write_urdf
from moonyard.state import BodyState
from moonyard_ros.messages import contact_messages, fill, fill_pose
from moonyard_ros.standard_messages import LATCHED, ros
from moonyard_ros.topics.lazy_publisher import LazyPublisher
from moonyard_ros.topics.rover import RoverTopics


class RobotTopics:
    def __init__(self, node: Node, name: str, robot: Robot, map_frame: bool) -> None:
        """With `map_frame`, also publish the true `map` → `odom` on tf, as a localizer would."""
        self._robot, self._base, self._map_frame = robot, robot.model.links[0].name, map_frame
        self._ground_truth = LazyPublisher(node, Odometry, f"{name}/ground_truth")
        self._wheels = RoverTopics(node, name, robot) if robot.has("drive") else None
        self._status_topics = [
            (LazyPublisher(node, kind, f"{name}/{topic}"), read)
            for topic, kind, read in _status_topics(robot)
        ]
        self._last_goal: object = None
        self._joint_states = LazyPublisher(node, JointState, f"{name}/joint_states")
        self._contacts = LazyPublisher(node, Contacts, f"{name}/contacts")
        self._tf = LazyPublisher(node, TFMessage, f"{name}/tf")
        self._reward = LazyPublisher(node, Float64, f"{name}/reward")
        self._terminated = LazyPublisher(node, Bool, f"{name}/terminated")
        self._truncated = LazyPublisher(node, Bool, f"{name}/truncated")
        self._outcome = LazyPublisher(node, String, f"{name}/outcome")
        self._goal = node.create_publisher(PoseStamped, f"{name}/goal", LATCHED)

        description = String(data=write_urdf(robot.model, name))
        node.create_publisher(String, f"{name}/robot_description", LATCHED).publish(description)
        fixed = [
            ros.transform(Header(frame_id=joint.parent), joint.child, joint.origin)
            for joint in robot.model.joints
            if joint.kind == "fixed"
        ]
        node.create_publisher(TFMessage, f"{name}/tf_static", LATCHED).publish(
            TFMessage(transforms=fixed)
        )

    def publish(self, robot_episode: RobotEpisode, stamp: Time) -> None:
        """Publish the robot's state. Call this after the reset and after every step."""

        def header(frame: str) -> Header:
            return Header(stamp=stamp, frame_id=frame)

        body, pose = robot_episode.body, robot_episode.body.pose
        if not robot_episode.now.step or robot_episode.task.goal is not self._last_goal:
            goal, self._last_goal = PoseStamped(header=header("map")), robot_episode.task.goal
            fill(goal.pose.position, robot_episode.task.goal)
            self._goal.publish(goal)
        # A robot without wheel odometry has an `odom` frame that coincides with `map`.
        reckoned = self._wheels.publish(robot_episode, stamp) if self._wheels else pose
        joints = self._robot.model.movable

        def transforms() -> TFMessage:
            links = [ros.transform(header("odom"), self._base, reckoned)]
            if self._map_frame:
                links.append(ros.transform(header("map"), "odom", pose @ reckoned.inverse()))
            for joint, position in zip(joints, body.joint_positions, strict=True):
                links.append(ros.transform(header(joint.parent), joint.child, joint.pose(position)))
            return TFMessage(transforms=links)

        self._tf.offer(transforms)
        self._ground_truth.offer(lambda: ros.ground_truth(header("map"), self._base, body))
        self._joint_states.offer(lambda: ros.joint_state(header(""), self._robot.joint_names, body))
        self._contacts.offer(lambda: Contacts(stamp=stamp, contacts=contact_messages(body)))
        for publisher, read in self._status_topics:
            publisher.offer(partial(read, body, header("map")))
        self._reward.offer(lambda: Float64(data=robot_episode.reward))
        self._terminated.offer(lambda: Bool(data=robot_episode.terminated))
        self._truncated.offer(lambda: Bool(data=robot_episode.truncated))
        self._outcome.offer(lambda: String(data=robot_episode.outcome or ""))


def _status_topics(robot: Robot) -> Iterator[tuple[str, Any, Callable[[BodyState, Header], Any]]]:
    """Yield the name, type and message builder of each topic that the robot's parts add."""
    if robot.has("thrusters"):
        yield "fuel", Float64, lambda body, _: Float64(data=body.fuel)
    if robot.has("rotor"):
        yield "collective", Float64, lambda body, _: Float64(data=body.collective)
    if robot.has("arm"):
        yield "holding", String, lambda body, _: String(data=body.holding)
        yield (
            "ee_pose",
            PoseStamped,
            lambda body, header: PoseStamped(
                header=header, pose=fill_pose(Pose(), robot.arm.tool(body))
            ),
        )

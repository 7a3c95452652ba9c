"""Where one robot is, and how its task goes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose, PoseStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Header, String
from tf2_msgs.msg import TFMessage

from moonyard.envs.episode import Trial
from moonyard.robots import Arm, Robot, Rotorcraft, Rover, Spacecraft
from moonyard.robots.urdf import write_urdf
from moonyard.state import BodyState
from moonyard_ros.messages import fill, fill_pose
from moonyard_ros.node import LATCHED
from moonyard_ros.outlet import Outlet
from moonyard_ros.rover_topics import RoverTopics
from moonyard_ros.sensor_messages import odometry, transform


class RobotTopics:
    def __init__(self, node: Node, name: str, robot: Robot, map_frame: bool) -> None:
        """With `map_frame`, tf also holds the true `map` → `odom`, as a localizer would."""
        self._robot, self._base, self._map_frame = robot, robot.model.links[0].name, map_frame
        self._ground_truth = Outlet(node, Odometry, f"{name}/ground_truth")
        self._wheels = RoverTopics(node, name, robot) if isinstance(robot, Rover) else None
        self._gauges = [
            (Outlet(node, kind, f"{name}/{topic}"), read) for topic, kind, read in _gauges(robot)
        ]
        self._last_goal: object = None
        self._joint_states = Outlet(node, JointState, f"{name}/joint_states")
        self._tf = Outlet(node, TFMessage, f"{name}/tf")
        self._reward = Outlet(node, Float64, f"{name}/reward")
        self._terminated = Outlet(node, Bool, f"{name}/terminated")
        self._truncated = Outlet(node, Bool, f"{name}/truncated")
        self._outcome = Outlet(node, String, f"{name}/outcome")
        self._goal = node.create_publisher(PoseStamped, f"{name}/goal", LATCHED)

        description = String(data=write_urdf(robot.model, name))
        node.create_publisher(String, f"{name}/robot_description", LATCHED).publish(description)
        fixed = [
            transform(Header(frame_id=joint.parent), joint.child, joint.origin)
            for joint in robot.model.joints
            if joint.kind == "fixed"
        ]
        node.create_publisher(TFMessage, f"{name}/tf_static", LATCHED).publish(
            TFMessage(transforms=fixed)
        )

    def publish(self, trial: Trial, stamp: Time) -> None:
        """Call after the reset and after every step."""

        def header(frame: str) -> Header:
            return Header(stamp=stamp, frame_id=frame)

        body, pose = trial.body, trial.body.pose
        if not trial.now.step or trial.task.goal is not self._last_goal:
            goal, self._last_goal = PoseStamped(header=header("map")), trial.task.goal
            fill(goal.pose.position, trial.task.goal)
            self._goal.publish(goal)
        # With no wheels to count, `odom` is the map itself.
        reckoned = self._wheels.publish(trial, stamp) if self._wheels else pose
        joints = self._robot.model.movable

        def transforms() -> TFMessage:
            links = [transform(header("odom"), self._base, reckoned)]
            if self._map_frame:
                links.append(transform(header("map"), "odom", pose @ reckoned.inverse()))
            for joint, position in zip(joints, body.joint_positions, strict=True):
                links.append(transform(header(joint.parent), joint.child, joint.pose(position)))
            return TFMessage(transforms=links)

        def truth() -> Odometry:
            velocities = body.linear_velocity @ pose.rotation, body.angular_velocity @ pose.rotation
            return odometry(header("map"), self._base, pose, *velocities)

        def joint_states() -> JointState:
            return JointState(
                header=header(""),
                name=self._robot.joint_names,
                position=body.joint_positions.tolist(),
                velocity=body.joint_velocities.tolist(),
            )

        self._tf.offer(transforms)
        self._ground_truth.offer(truth)
        self._joint_states.offer(joint_states)
        for outlet, read in self._gauges:
            outlet.offer(partial(read, body, header("map")))
        self._reward.offer(lambda: Float64(data=trial.reward))
        self._terminated.offer(lambda: Bool(data=trial.terminated))
        self._truncated.offer(lambda: Bool(data=trial.truncated))
        self._outcome.offer(lambda: String(data=trial.outcome or ""))


def _gauges(robot: Robot) -> Iterator[tuple[str, Any, Callable[[BodyState, Header], Any]]]:
    """The topics of a robot's own kind: each one's name, its type, and how to fill it."""
    if isinstance(robot, Spacecraft):
        yield "fuel", Float64, lambda body, _: Float64(data=body.fuel)
    if isinstance(robot, Rotorcraft):
        yield "collective", Float64, lambda body, _: Float64(data=body.collective)
    if isinstance(robot, Arm):
        yield "holding", String, lambda body, _: String(data=body.holding)
        yield (
            "ee_pose",
            PoseStamped,
            lambda body, header: PoseStamped(
                header=header, pose=fill_pose(Pose(), robot.tool(body))
            ),
        )

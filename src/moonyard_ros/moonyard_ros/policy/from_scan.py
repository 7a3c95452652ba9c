"""Drives with a policy for Navigate-v0, from a goal, odometry and a cloud of ground points."""

import math
from collections import deque

import numpy as np
from geometry_msgs.msg import Point, PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import PointCloud2

from moonyard.agents.shipped import AnyPolicy
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.state import BodyState
from moonyard.tasks.built_in.navigate.task import observation
from moonyard.tasks.ground.height_scan import scan_of_cloud
from moonyard_ros.messages import to_pose, to_seconds, xyz
from moonyard_ros.standard_messages import LATCHED, cloud_points, deliver

SLACK = 5e-4
"""Stamps that differ by less than this many seconds are of the same control step."""


class ScanDriver:
    """Builds the observation itself. `located` is the topic of the pose in the goal's frame.

    It publishes `cmd_vel` alone, so that other nodes can command the robot's other parts.
    """

    def __init__(
        self,
        node: Node,
        policy: AnyPolicy,
        robot: Robot,
        is_stamped: bool,
        located: str,
        tolerance: float,
    ) -> None:
        self._node, self._policy, self._robot = node, policy, robot
        self._stamped, self._tolerance = is_stamped, tolerance
        self._goal: PoseStamped | None = None
        self._cloud: PointCloud2 | None = None
        self._poses: deque[Odometry] = deque(maxlen=100)
        self._decided, self._twist = -math.inf, Twist()
        self._cmd_vel = node.create_publisher(TwistStamped if is_stamped else Twist, "cmd_vel", 1)
        self._task_goal: Point | None = None
        self._goals = node.create_subscription(PoseStamped, "goal", self._on_task_goal, LATCHED)
        self._starts = node.create_subscription(
            PoseWithCovarianceStamped, "initialpose", self._on_start, LATCHED
        )
        node.create_subscription(PoseStamped, "goal_pose", self._on_goal, 1)
        node.create_subscription(Odometry, located, self._on_pose, qos_profile_sensor_data)
        node.create_subscription(
            PointCloud2, "height_scan", self._on_cloud, qos_profile_sensor_data
        )

    def _on_start(self, _: PoseWithCovarianceStamped) -> None:
        self._task_goal, self._decided = None, -math.inf
        self._policy.reset()

    def _on_task_goal(self, goal: PoseStamped) -> None:
        deliver(self._starts)
        if goal.pose.position != self._task_goal:  # The same goal is repeated with new stamps.
            self._task_goal = goal.pose.position
            self._on_goal(goal)

    def _on_goal(self, goal: PoseStamped) -> None:
        self._goal, self._decided = goal, -math.inf

    def _on_pose(self, odometry: Odometry) -> None:
        self._poses.append(odometry)
        self._act()

    def _on_cloud(self, cloud: PointCloud2) -> None:
        self._cloud = cloud
        self._act()

    def _act(self) -> None:
        """Publish one command per height scan, once the odometry for its stamp has arrived."""
        # A new episode's goal is sent before its scan, but the executor may serve the scan first.
        deliver(self._goals)
        if not (self._goal and self._cloud and self._poses):
            return
        cloud, now = self._cloud, to_seconds(self._cloud.header.stamp)
        if to_seconds(self._poses[-1].header.stamp) < now - SLACK:
            return
        self._cloud = None
        if not 0 <= now - self._decided < self._policy.hold - SLACK:
            odometry = min(self._poses, key=lambda one: abs(to_seconds(one.header.stamp) - now))
            try:
                self._twist, self._decided = self._decide(self._goal, odometry, cloud), now
            except MoonyardError as error:
                self._twist = Twist()
                self._node.get_logger().warning(f"stopped: {error}", throttle_duration_sec=5)
        stamped = TwistStamped(header=cloud.header, twist=self._twist)
        self._cmd_vel.publish(stamped if self._stamped else self._twist)

    def _decide(self, goal: PoseStamped, odometry: Odometry, cloud: PointCloud2) -> Twist:
        frames = [message.header.frame_id for message in (goal, odometry, cloud)]
        if len(set(frames)) > 1:
            raise MoonyardError(
                f"the goal, the pose and the scan are in the frames {frames}. Use one."
            )
        pose, place, twist = to_pose(odometry.pose.pose), np.array(xyz(goal.pose.position)), Twist()
        velocities = (
            pose.rotation @ xyz(v)
            for v in (odometry.twist.twist.linear, odometry.twist.twist.angular)
        )
        body = BodyState(pose, next(velocities), next(velocities), np.empty(0), np.empty(0))
        motion = [*pose.position, *pose.orientation, *body.linear_velocity, *body.angular_velocity]
        if not np.isfinite([*place, *motion]).all():
            raise MoonyardError("the goal and the odometry must be finite.")
        if math.dist(pose.position[:2], place[:2]) > self._tolerance:
            scan = scan_of_cloud(cloud_points(cloud), self._robot, pose)
            speed, turn_rate = self._policy(observation(place, body, scan))[:2].tolist()
            twist.linear.x = speed * self._robot.locomotion.limits.speed
            twist.angular.z = turn_rate * self._robot.locomotion.limits.turn_rate
        return twist

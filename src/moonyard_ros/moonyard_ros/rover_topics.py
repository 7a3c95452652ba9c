"""What only a robot on wheels publishes."""

import numpy as np
from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from moonyard.envs.episode import Trial
from moonyard.robots import Rover
from moonyard.sensors.odometry import Odometer
from moonyard.state import Pose
from moonyard.tasks.scan import cloud_of_scan
from moonyard_ros.outlet import Outlet
from moonyard_ros.sensor_messages import cloud, odometry

ODOMETRY_DEVIATIONS = (0.05, 0.05, 0.05, 1.0, 1.0, 0.2)
"""Rough, for a filter to weigh wheel odometry by: m/s along, then rad/s about, x, y and z."""


class RoverTopics:
    def __init__(self, node: Node, name: str, robot: Rover) -> None:
        self._robot, self._base = robot, robot.model.links[0].name
        self._odom = Outlet(node, Odometry, f"{name}/odom")
        self._height_scan = Outlet(node, PointCloud2, f"{name}/height_scan")

    def publish(self, trial: Trial, stamp: Time) -> Pose:
        """Returns where the wheels say that it is, in `odom`."""
        if trial.now.step:
            self._odometer.update(trial.body)
        else:
            self._odometer: Odometer = Odometer(self._robot, trial.rig.seed)
        odometer = self._odometer

        def reckoned() -> Odometry:
            header = Header(stamp=stamp, frame_id="odom")
            return odometry(header, self._base, odometer.pose, *odometer.twist, ODOMETRY_DEVIATIONS)

        def heights() -> PointCloud2:
            observation = trial.task.observe(trial.now, trial.flaws.error(trial.now))
            scan = observation[trial.task.column(self._robot, "name") == "height_scan"]
            points = cloud_of_scan(scan, self._robot, trial.body.pose).astype(np.float32)
            return cloud(Header(stamp=stamp, frame_id="map"), points)

        self._odom.offer(reckoned)
        if any(one.name == "height_scan" for one in trial.task.readings(self._robot)):
            self._height_scan.offer(heights)
        return odometer.pose

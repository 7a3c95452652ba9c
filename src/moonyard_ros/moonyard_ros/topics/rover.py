"""Publishes the topics of a robot on wheels or legs: odometry, its wheels and the height scan."""

import numpy as np
from builtin_interfaces.msg import Time
from moonyard_interfaces.msg import Wheels
from nav_msgs.msg import Odometry
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from moonyard.envs.robot_episode import RobotEpisode
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.sensors.odometry import Odometer, make_odometer
from moonyard.tasks.ground.height_scan import cloud_of_scan
from moonyard_ros.messages import wheels_message
from moonyard_ros.standard_messages import ros
from moonyard_ros.topics.publishers import Publishers

ODOMETRY_DEVIATIONS = (0.05, 0.05, 0.05, 1.0, 1.0, 0.2)
"""Rough standard deviations with which a filter can weight the wheel odometry.

The first three are along x, y and z, in m/s. The last three are about those axes, in rad/s.
"""
START_DEVIATION, TILT_DEVIATION = 1e-3, 0.3
"""The standard deviation of the pose at the start, and of the roll and pitch that it leaves out."""
DRIFT, TURN_DRIFT, VEER = 0.2, 0.2, 0.02
"""The rough growth of the pose's deviation: in m per m, in rad per rad, and in rad per m."""


class RoverTopics:
    def __init__(self, publishers: Publishers, robot: Robot) -> None:
        self._robot, self._base = robot, robot.model.links[0].name
        self._odom = publishers.onboard(Odometry, "odom")
        self._height_scan = publishers.truth(PointCloud2, "height_scan")
        self._wheels = publishers.truth(Wheels, "wheels")

    def publish(self, robot_episode: RobotEpisode, stamp: Time) -> Pose:
        """Publish the topics, and return the pose that odometry estimates, in `odom`."""
        if robot_episode.now.step:
            self._odometer.update(robot_episode.body, robot_episode.now.period)
        else:
            seed, settings = robot_episode.sensors.seed, robot_episode.sensors.world.settings
            self._odometer: Odometer = make_odometer(self._robot, seed, settings.has_soil)
        odometer = self._odometer

        def reckoned() -> Odometry:
            header = Header(stamp=stamp, frame_id="odom")
            along = START_DEVIATION + DRIFT * odometer.distance
            around = START_DEVIATION + TURN_DRIFT * odometer.turned + VEER * odometer.distance
            deviations = (along, along, along, TILT_DEVIATION, TILT_DEVIATION, around)
            return ros.odometry(
                header, self._base, odometer.pose, *odometer.twist, deviations + ODOMETRY_DEVIATIONS
            )

        def heights() -> PointCloud2:
            observation = robot_episode.task.observe(
                robot_episode.now, robot_episode.noise.error(robot_episode.now)
            )
            scan = observation[robot_episode.task.column(self._robot, "name") == "height_scan"]
            points = cloud_of_scan(scan, self._robot, robot_episode.body.pose).astype(np.float32)
            return ros.cloud(Header(stamp=stamp, frame_id="map"), points)

        self._odom.offer(reckoned)
        self._wheels.offer(lambda: wheels_message(robot_episode.body.wheels, stamp))
        if any(one.name == "height_scan" for one in robot_episode.task.readings(self._robot)):
            self._height_scan.offer(heights)
        return odometer.pose

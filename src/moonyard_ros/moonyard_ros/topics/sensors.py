"""Publishes one robot's sensor data, each sensor at its own rate.

A disabled sensor has no topic, and a topic without subscribers is not computed.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import QuaternionStamped, Vector3Stamped
from sensor_msgs.msg import Imu, LaserScan, PointCloud2, Range
from std_msgs.msg import Header

from moonyard.envs.robot_episode import RobotEpisode
from moonyard.robots import Robot
from moonyard.robots.sensors import ImageSensor, frame
from moonyard.sensors.ros_messages import EXACT
from moonyard.sensors.suite import Returns
from moonyard.sensors.timing import moment_at, samples_between
from moonyard.state import Moment
from moonyard_ros.standard_messages import ros
from moonyard_ros.topics.cameras import CameraSample, CameraTopics
from moonyard_ros.topics.publishers import DEPTH, LazyPublisher, Publishers


class Sample(NamedTuple):
    """One sample that a sensor is due to take."""

    name: str
    sensor: Any
    number: int
    header: Header
    episode: RobotEpisode
    is_privileged: bool

    @property
    def now(self) -> Moment:
        return moment_at(self.episode.samples, self.number / self.sensor.rate)

    def returns(self, with_intensities: bool = False) -> Returns:
        """Read a range sensor, with NaN for dropped beams, as in REP 117.

        An infinite range would make a costmap clear every cell along the beam.
        """
        episode, time = self.episode, self.number / self.sensor.rate
        return episode.sensors.returns(self.name, episode.samples, time, np.nan, with_intensities)


def _imu(sample: Sample) -> Imu:
    episode = sample.episode
    reading = episode.sensors.imu(sample.name, episode.samples, sample.number)
    return ros.imu(
        sample.header, reading if sample.is_privileged else reading._replace(orientation=None)
    )


def _scan(sample: Sample) -> LaserScan:
    return ros.scan(sample.header, sample.sensor, sample.returns(with_intensities=True))


def _points(sample: Sample) -> PointCloud2:
    return ros.lidar_cloud(sample.header, sample.sensor, sample.returns(with_intensities=True))


def _range(sample: Sample) -> Range:
    return Range(
        header=sample.header,
        radiation_type=Range.INFRARED,
        min_range=sample.sensor.min_range,
        max_range=sample.sensor.max_range,
        range=float(sample.returns().ranges[0]),
        variance=max(sample.episode.sensors.deviation(sample.name), EXACT) ** 2,
    )


def _sun(sample: Sample) -> Vector3Stamped | None:
    if (direction := sample.episode.sensors.sun_direction(sample.name, sample.now)) is None:
        return None
    return Vector3Stamped(header=sample.header, vector=ros.vector(direction))


def _attitude(sample: Sample) -> QuaternionStamped | None:
    if (attitude := sample.episode.sensors.attitude(sample.name, sample.now)) is None:
        return None
    return QuaternionStamped(header=sample.header, quaternion=ros.vector(attitude, "Quaternion"))


STREAMS: dict[str, tuple[Any, Callable[[Sample], Any]]] = {
    "imu": (Imu, _imu),
    "scan": (LaserScan, _scan),
    "lidar": (PointCloud2, _points),
    "altimeter": (Range, _range),
    "sun_sensor": (Vector3Stamped, _sun),
    "star_tracker": (QuaternionStamped, _attitude),
}
"""For each type of sensor but the cameras, its message type and what builds a message, if any."""


class SensorTopics:
    def __init__(self, publishers: Publishers, robot: Robot) -> None:
        self._is_privileged = publishers.privileged
        self._streams: list[tuple[str, Any, LazyPublisher]] = []
        self._cameras: list[CameraTopics] = []
        for name, sensor in robot.settings.sensors.mounted().items():
            depth = max(DEPTH, math.ceil(sensor.rate))  # A control step publishes a burst.
            if isinstance(sensor, ImageSensor):
                self._cameras.append(CameraTopics(publishers, name, sensor, depth))
            else:
                publisher = publishers.onboard(STREAMS[sensor.type][0], name, depth)
                self._streams.append((name, sensor, publisher))
        self._published = 0.0

    def publish(self, episode: RobotEpisode, stamp: Callable[[float], Time]) -> list[CameraSample]:
        """Publish the samples that are due, and return those that the cameras must still render.

        Call it after the reset and after every tick. `stamp` converts a time in the episode.
        """
        now = episode.samples[-1].time
        after, self._published = self._published, now

        def due(sensor: Any, topic: LazyPublisher | CameraTopics) -> range:
            numbers = samples_between(sensor, after, now) if now else range(1)
            return numbers if numbers and topic.has_subscribers else range(0)

        for name, sensor, publisher in self._streams:
            # A sweep is stamped with its start, as the drivers of real lidars do.
            lead = int(getattr(sensor, "motion_distortion", False))
            frame_id = "map" if sensor.type == "star_tracker" else frame(name)
            for number in (number for number in due(sensor, publisher) if number >= lead):
                header = Header(stamp=stamp((number - lead) / sensor.rate), frame_id=frame_id)
                message = STREAMS[sensor.type][1](
                    Sample(name, sensor, number, header, episode, self._is_privileged)
                )
                if message is not None:
                    publisher.publish(message)
        times = ((one, k / one.sensor.rate) for one in self._cameras for k in due(one.sensor, one))
        return [
            CameraSample(one, episode, moment_at(episode.samples, time), stamp(time))
            for one, time in times
        ]

"""Publishes one robot's sensor data, each sensor at its own rate.

A disabled sensor has no topic, and a topic without subscribers is not computed.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import QuaternionStamped, Vector3Stamped
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image, Imu, LaserScan, PointCloud2, Range
from std_msgs.msg import Header

from moonyard.envs.robot_episode import RobotEpisode
from moonyard.robots import Robot
from moonyard.robots.sensors import frame, optical_frame
from moonyard.sensors.beams import lens
from moonyard.sensors.ros_messages import EXACT
from moonyard.sensors.ros_names import image_topics
from moonyard.sensors.suite import Returns
from moonyard.sensors.timing import moment_at, samples_between
from moonyard.state import Moment
from moonyard.world.camera import Camera
from moonyard_ros.standard_messages import ros
from moonyard_ros.topics.image_publisher import ImageRequest
from moonyard_ros.topics.lazy_publisher import DEPTH, LazyPublisher


class Sample(NamedTuple):
    """One sample that a sensor is due to take."""

    name: str
    sensor: Any
    number: int
    header: Header
    episode: RobotEpisode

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
    return ros.imu(sample.header, episode.sensors.imu(sample.name, episode.samples, sample.number))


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


def _depth(sample: Sample) -> Image:
    return ros.image(sample.header, sample.returns().ranges)


def _camera_info(sample: Sample) -> CameraInfo:
    return ros.camera_info(sample.header, lens(sample.sensor))


class Stream(NamedTuple):
    """One topic of a sensor."""

    topic: str
    kind: Any
    make: Callable[[Sample], Any] | None
    """Builds the message, if there is one. It is None for RGB images, which Gazebo renders."""


def _single(kind: Any, make: Callable[[Sample], Any], name: str) -> list[Stream]:
    return [Stream(name, kind, make)]


def _camera_streams(name: str) -> Iterator[Stream]:
    for depth in False, True:
        image, calibration = image_topics(name, depth)
        yield Stream(image, Image, _depth if depth else None)
        yield Stream(calibration, CameraInfo, _camera_info)


STREAMS: dict[str, Callable[[str], Any]] = {
    "imu": partial(_single, Imu, _imu),
    "scan": partial(_single, LaserScan, _scan),
    "lidar": partial(_single, PointCloud2, _points),
    "camera": _camera_streams,
    "altimeter": partial(_single, Range, _range),
    "sun_sensor": partial(_single, Vector3Stamped, _sun),
    "star_tracker": partial(_single, QuaternionStamped, _attitude),
}
"""For each type of sensor, the function that gives the topics of one with a given name."""


class SensorTopics:
    def __init__(self, node: Node, robot_name: str, robot: Robot) -> None:
        self._streams = []
        for name, sensor in robot.settings.sensors.mounted().items():
            depth = max(
                DEPTH, math.ceil(sensor.rate)
            )  # a control step publishes a burst of samples
            for stream in STREAMS[sensor.type](name):
                publisher = LazyPublisher(node, stream.kind, f"{robot_name}/{stream.topic}", depth)
                self._streams.append((name, sensor, stream, publisher))
        self._published = 0.0

    def publish(self, episode: RobotEpisode, stamp: Callable[[float], Time]) -> list[ImageRequest]:
        """Publish the samples that are due, and return requests for the due RGB images.

        Call it after the reset and after every tick. `stamp` converts a time in the episode.
        """
        requests, now = [], episode.samples[-1].time
        after, self._published = self._published, now
        for name, sensor, stream, publisher in self._streams:
            numbers = samples_between(sensor, after, now) if now else [0]
            # A sweep is stamped with its start, as the drivers of real lidars do.
            lead = int(getattr(sensor, "motion_distortion", False))
            for number in numbers if numbers and publisher.has_subscribers else ():
                if number < lead:
                    continue
                frame_id = optical_frame(name) if sensor.type == "camera" else frame(name)
                frame_id = "map" if sensor.type == "star_tracker" else frame_id
                header = Header(stamp=stamp((number - lead) / sensor.rate), frame_id=frame_id)
                sample = Sample(name, sensor, number, header, episode)
                if stream.make is None:
                    camera = Camera(
                        episode.sensors.pose(name, sample.now.body), lens(sample.sensor)
                    )
                    requests.append(ImageRequest(camera, header, publisher))
                elif (message := stream.make(sample)) is not None:
                    publisher.publish(message)
        return requests

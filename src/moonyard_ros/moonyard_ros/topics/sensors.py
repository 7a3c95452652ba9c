"""Publishes one robot's sensor data.

A disabled sensor has no topic, and a topic without subscribers is not computed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image, Imu, LaserScan, PointCloud2
from std_msgs.msg import Header

from moonyard.envs.episode import RobotEpisode
from moonyard.robots import Robot
from moonyard.robots.sensors import RgbdCamera, frame, optical_frame
from moonyard.sensors.ros_names import image_topics
from moonyard.sensors.suite import beams, lens
from moonyard.world.camera import Camera
from moonyard_ros.standard_messages import ros
from moonyard_ros.topics.image_publisher import ImageRequest
from moonyard_ros.topics.lazy_publisher import LazyPublisher


def _ranges(name: str, robot_episode: RobotEpisode) -> np.ndarray:
    """Return a sensor's ranges, with NaN for dropped beams, as in REP 117.

    An infinite range would make a costmap clear every cell along the beam.
    """
    return robot_episode.sensors.ranges(name, robot_episode.now, lost=np.nan)


def _imu(header: Header, _: Any, robot_episode: RobotEpisode) -> Imu:
    return ros.imu(header, robot_episode.sensors.imu(robot_episode.history))


def _scan(header: Header, sensor: Any, robot_episode: RobotEpisode) -> LaserScan:
    return ros.scan(header, sensor, _ranges("scan", robot_episode))


def _points(header: Header, sensor: Any, robot_episode: RobotEpisode) -> PointCloud2:
    ranges = _ranges("points", robot_episode)
    hit = np.isfinite(ranges)
    return ros.cloud(header, (beams(sensor)[hit] * ranges[hit, None]).astype(np.float32))


def _depth(name: str, header: Header, _: Any, robot_episode: RobotEpisode) -> Image:
    return ros.image(header, _ranges(name, robot_episode))


def _camera_info(header: Header, sensor: Any, _: RobotEpisode) -> CameraInfo:
    return ros.camera_info(header, lens(sensor))


@dataclass(frozen=True)
class Stream:
    """One topic of a sensor."""

    topic: str
    kind: Any
    make: Callable[[Header, Any, RobotEpisode], Any] | None
    """Builds the message. It is None for RGB images, which Gazebo renders."""


def _camera_streams(name: str) -> Iterator[Stream]:
    for depth in False, True:
        image, calibration = image_topics(name, depth)
        yield Stream(image, Image, partial(_depth, name) if depth else None)
        yield Stream(calibration, CameraInfo, _camera_info)


STREAMS = {
    "imu": [Stream("imu", Imu, _imu)],
    "scan": [Stream("scan", LaserScan, _scan)],
    "points": [Stream("points", PointCloud2, _points)],
    **{name: list(_camera_streams(name)) for name in ("camera", "wrist_camera")},
}


class SensorTopics:
    def __init__(self, node: Node, name: str, robot: Robot) -> None:
        self._streams = [
            (kind, sensor, stream, LazyPublisher(node, stream.kind, f"{name}/{stream.topic}"))
            for kind, sensor in robot.settings.sensors.mounted().items()
            for stream in STREAMS[kind]
        ]

    def publish(self, robot_episode: RobotEpisode, stamp: Time) -> list[ImageRequest]:
        """Publish the readings that are due, and return requests for the due RGB images."""
        requests = []
        for kind, sensor, stream, publisher in self._streams:
            if not publisher.has_subscribers or robot_episode.now.step % sensor.period:
                continue
            header = Header(
                stamp=stamp,
                frame_id=optical_frame(kind) if isinstance(sensor, RgbdCamera) else frame(kind),
            )
            if stream.make:
                publisher.publish(stream.make(header, sensor, robot_episode))
            else:
                camera = Camera(robot_episode.sensors.pose(kind, robot_episode.body), lens(sensor))  # type: ignore[arg-type]
                requests.append(ImageRequest(camera, header, publisher))
        return requests

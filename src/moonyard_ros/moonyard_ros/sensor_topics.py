"""What one robot senses. A sensor that is off has no topic, and one that is unheard costs nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image, Imu, LaserScan, PointCloud2
from std_msgs.msg import Header

from moonyard.envs.episode import Trial
from moonyard.robots import Robot
from moonyard.robots.sensors import RgbdCamera, frame, optical_frame
from moonyard.sensors.rig import beams, lens
from moonyard.sensors.topics import image_topics
from moonyard.world.camera import Camera
from moonyard_ros import sensor_messages
from moonyard_ros.darkroom import Order
from moonyard_ros.outlet import Outlet


def _ranges(name: str, trial: Trial) -> np.ndarray:
    """A lost beam is NaN, as in REP 117. A costmap would clear all the way along one of ∞."""
    return trial.rig.ranges(name, trial.now, lost=np.nan)


def _imu(header: Header, _: Any, trial: Trial) -> Imu:
    return sensor_messages.imu(header, trial.rig.imu(trial.history))


def _scan(header: Header, sensor: Any, trial: Trial) -> LaserScan:
    return sensor_messages.scan(header, sensor, _ranges("scan", trial))


def _points(header: Header, sensor: Any, trial: Trial) -> PointCloud2:
    ranges = _ranges("points", trial)
    hit = np.isfinite(ranges)
    return sensor_messages.cloud(
        header, (beams(sensor)[hit] * ranges[hit, None]).astype(np.float32)
    )


def _depth(name: str, header: Header, _: Any, trial: Trial) -> Image:
    return sensor_messages.image(header, _ranges(name, trial))


def _camera_info(header: Header, sensor: Any, _: Trial) -> CameraInfo:
    return sensor_messages.camera_info(header, lens(sensor))


@dataclass(frozen=True)
class Stream:
    topic: str
    kind: Any
    make: Callable[[Header, Any, Trial], Any] | None
    """None for RGB, which Gazebo renders."""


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
            (kind, sensor, stream, Outlet(node, stream.kind, f"{name}/{stream.topic}"))
            for kind, sensor in robot.settings.sensors.mounted().items()
            for stream in STREAMS[kind]
        ]

    def publish(self, trial: Trial, stamp: Time) -> list[Order]:
        """Returns the pictures that are due."""
        orders = []
        for kind, sensor, stream, outlet in self._streams:
            if not outlet.heard or trial.now.step % sensor.period:
                continue
            header = Header(
                stamp=stamp,
                frame_id=optical_frame(kind) if isinstance(sensor, RgbdCamera) else frame(kind),
            )
            if stream.make:
                outlet.publish(stream.make(header, sensor, trial))
            else:
                camera = Camera(trial.rig.pose(kind, trial.body), lens(sensor))  # type: ignore[arg-type]
                orders.append(Order(camera, header, outlet))
        return orders

"""Builds standard ROS messages with rclpy's classes, and reads point clouds and queues."""

import array
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from moonyard.errors import MoonyardError
from moonyard.pose import Vector
from moonyard.sensors.ros_messages import MessageBuilder

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class RclpyMessages(MessageBuilder):
    def make(self, kind: str, **fields: Any) -> Any:
        return _message_class(kind)(**fields)

    def sequence(self, values: np.ndarray) -> Any:
        """Return an `array.array`, because rclpy would validate a list item by item."""
        return array.array(values.dtype.char, values.tobytes())


ros = RclpyMessages()


@cache
def _message_class(kind: str) -> Any:
    package, name = kind.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def cloud_points(message: PointCloud2) -> np.ndarray:
    """Return the x, y and z of a cloud's points as an array of shape (k, 3)."""
    kinds, order = {PointField.FLOAT32: "f4", PointField.FLOAT64: "f8"}, "<>"[message.is_bigendian]
    fields = {field.name: field for field in message.fields}
    shape, strides = (message.height, message.width), (message.row_step, message.point_step)
    try:
        columns = [
            np.ndarray(shape, order + kinds[field.datatype], message.data, field.offset, strides)
            for field in map(fields.__getitem__, "xyz")
        ]
    except (KeyError, TypeError, ValueError):
        raise MoonyardError(
            "a point cloud needs the float fields x, y and z, and data that matches its layout."
        ) from None
    return np.stack(columns, -1).reshape(-1, 3).astype(float)


def occupancy_grid(header: Header, cells: np.ndarray, cell: float, corner: Vector) -> OccupancyGrid:
    """Return a grid of values [y, x], whose cells are `cell` metres wide and start at `corner`."""
    grid = OccupancyGrid(header=header, data=array.array("b", cells.astype(np.int8).tobytes()))
    grid.info.map_load_time, grid.info.resolution = header.stamp, cell
    grid.info.height, grid.info.width = cells.shape
    grid.info.origin.position.x, grid.info.origin.position.y = map(float, corner)
    return grid


def queued(subscription: Subscription) -> Iterator[Any]:
    """Take the messages that have arrived on a subscription, and that no executor has taken yet."""
    with subscription.handle:
        while taken := subscription.handle.take_message(subscription.msg_type, False):
            yield taken[0]


def deliver(subscription: Subscription) -> None:
    """Pass a subscription's queued messages to its callback, without waiting for an executor."""
    for message in queued(subscription):
        subscription.callback(message)

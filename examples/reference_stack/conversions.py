"""Conversions between ROS messages and arrays."""

import array
from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def nanoseconds(message: Any) -> int:
    """Return a message's stamp as a whole number, whose differences are exact."""
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def xyz(vector: Any) -> np.ndarray:
    return np.array([vector.x, vector.y, vector.z])


def matrix(position: Any, turn: Quaternion) -> np.ndarray:
    transform = np.eye(4)
    transform[:3, :3] = Rotation.from_quat([*xyz(turn), turn.w]).as_matrix()
    transform[:3, 3] = xyz(position)
    return transform


def points_of(cloud: PointCloud2) -> np.ndarray:
    """Return the points of a cloud whose first fields are x, y and z, as float32."""
    return np.ndarray((cloud.width * cloud.height, 3), "f4", cloud.data, 0, (cloud.point_step, 4))


def cloud_of(header: Header, points: np.ndarray) -> PointCloud2:
    fields = [
        PointField(name=name, offset=4 * k, datatype=PointField.FLOAT32, count=1)
        for k, name in enumerate("xyz")
    ]
    data = array.array("B", points.astype(np.float32).tobytes())
    layout = {"height": 1, "width": len(points), "point_step": 12, "row_step": len(data)}
    return PointCloud2(header=header, fields=fields, data=data, **layout)

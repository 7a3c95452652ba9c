"""Readings as the standard messages."""

import array
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image, Imu, LaserScan, PointCloud2, PointField
from std_msgs.msg import Header

from moonyard.errors import MoonyardError
from moonyard.robots import sensors
from moonyard.sensors.rig import ImuReading, azimuths
from moonyard.state import CONTROL_PERIOD, Pose, Vector
from moonyard.world.camera import Lens
from moonyard_ros.messages import fill, fill_pose


def transform(header: Header, child: str, pose: Pose) -> TransformStamped:
    message = TransformStamped(header=header, child_frame_id=child)
    fill(message.transform.translation, pose.position)
    fill(message.transform.rotation, pose.orientation)
    return message


def odometry(
    header: Header,
    child: str,
    pose: Pose,
    linear: Vector,
    angular: Vector,
    deviations: Vector = (0,) * 6,
) -> Odometry:
    """Velocities are along the child frame's axes, and `deviations` are theirs."""
    message = Odometry(header=header, child_frame_id=child)
    fill_pose(message.pose.pose, pose)
    fill(message.twist.twist.linear, linear)
    fill(message.twist.twist.angular, angular)
    message.twist.covariance[::7] = np.square(deviations)
    return message


def imu(header: Header, reading: ImuReading) -> Imu:
    message = Imu(header=header)
    fill(message.orientation, reading.orientation)
    fill(message.angular_velocity, reading.angular_velocity)
    fill(message.linear_acceleration, reading.specific_force)
    message.angular_velocity_covariance[::4] = reading.gyroscope_noise**2
    message.linear_acceleration_covariance[::4] = reading.accelerometer_noise**2
    return message


def scan(header: Header, sensor: sensors.Scanner, ranges: np.ndarray) -> LaserScan:
    angles = azimuths(sensor)
    return LaserScan(
        header=header,
        angle_min=float(angles[0]),
        angle_max=float(angles[-1]),
        angle_increment=float(angles[1] - angles[0]),
        scan_time=sensor.period * CONTROL_PERIOD,
        range_min=sensor.min_range,
        range_max=sensor.max_range,
        ranges=_packed(ranges, "f"),
    )


def cloud(
    header: Header, points: np.ndarray, names: tuple[str, ...] = ("x", "y", "z")
) -> PointCloud2:
    """From float32 [point, field]."""
    return PointCloud2(
        header=header,
        height=1,
        width=len(points),
        fields=[
            PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
            for index, name in enumerate(names)
        ],
        point_step=4 * len(names),
        row_step=points.nbytes,
        data=_packed(points),
        is_dense=True,
    )


def cloud_points(message: PointCloud2) -> np.ndarray:
    """x, y and z as (k, 3)."""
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
            "a point cloud needs the float fields x, y and z, and data to fit."
        ) from None
    return np.stack(columns, -1).reshape(-1, 3).astype(float)


def image(header: Header, pixels: np.ndarray) -> Image:
    """From RGB as uint8, or depth as float32 metres."""
    return Image(
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding="rgb8" if pixels.ndim == 3 else "32FC1",
        step=pixels[0].nbytes,
        data=_packed(pixels),
    )


def camera_info(header: Header, lens: Lens) -> CameraInfo:
    return CameraInfo(
        header=header,
        height=lens.height,
        width=lens.width,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=lens.intrinsics().ravel(),
        r=np.eye(3).ravel(),
        p=(lens.intrinsics() @ np.eye(3, 4)).ravel(),
    )


def _packed(values: np.ndarray, code: str = "B") -> Any:
    """rclpy checks a list item by item, and takes an array as it is."""
    return array.array(code, values.tobytes())

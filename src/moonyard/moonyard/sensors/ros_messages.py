"""Standard ROS 2 messages, built in the same way for live topics and for recorded bags.

This package does not import ROS, so a subclass of `MessageBuilder` supplies the message classes.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from moonyard.robots.sensors import Scanner
from moonyard.sensors.suite import ImuReading, azimuths
from moonyard.state import CONTROL_PERIOD, BodyState, Pose, Vector
from moonyard.world.camera import Lens

FLOAT32 = 7
"""The value of `sensor_msgs/PointField.FLOAT32`."""


class MessageBuilder(ABC):
    """Builds ROS messages. A subclass implements `make` and `sequence` for its message library."""

    @abstractmethod
    def make(self, kind: str, **fields: Any) -> Any:
        """Construct one message. It is called for nested messages too.

        Args:
            kind: The message type, as `package/Name`.
            **fields: A value for every field of that type.

        Returns:
            The message.
        """

    @abstractmethod
    def sequence(self, values: np.ndarray) -> Any:
        """Convert an array for use in a variable-length field.

        Args:
            values: A one-dimensional array.

        Returns:
            The values, in the container that the message library expects.
        """

    def time(self, nanoseconds: int) -> Any:
        seconds, rest = divmod(nanoseconds, 10**9)
        return self.make("builtin_interfaces/Time", sec=seconds, nanosec=rest)

    def header(self, stamp: Any, frame: str) -> Any:
        return self.make("std_msgs/Header", stamp=stamp, frame_id=frame)

    def vector(self, values: Vector, kind: str = "Vector3") -> Any:
        """Return a Vector3 or a Point from three numbers, or a Quaternion from four."""
        parts = zip("xyzw", map(float, values), strict=False)
        return self.make(f"geometry_msgs/{kind}", **dict(parts))

    def transform(self, header: Any, child: str, pose: Pose) -> Any:
        transform = self.make(
            "geometry_msgs/Transform",
            translation=self.vector(pose.position),
            rotation=self.vector(pose.orientation, "Quaternion"),
        )
        return self.make(
            "geometry_msgs/TransformStamped",
            header=header,
            child_frame_id=child,
            transform=transform,
        )

    def odometry(
        self,
        header: Any,
        child: str,
        pose: Pose,
        linear: Vector,
        angular: Vector,
        deviations: Vector = (0,) * 6,
    ) -> Any:
        """Return an Odometry message.

        The velocities are along the child frame's axes. `deviations` holds their six standard
        deviations, linear first.
        """
        place = self.make(
            "geometry_msgs/Pose",
            position=self.vector(pose.position, "Point"),
            orientation=self.vector(pose.orientation, "Quaternion"),
        )
        twist = self.make(
            "geometry_msgs/Twist", linear=self.vector(linear), angular=self.vector(angular)
        )
        covariance = np.diag(np.square(deviations, dtype=float)).ravel()
        return self.make(
            "nav_msgs/Odometry",
            header=header,
            child_frame_id=child,
            pose=self.make("geometry_msgs/PoseWithCovariance", pose=place, covariance=np.zeros(36)),
            twist=self.make(
                "geometry_msgs/TwistWithCovariance", twist=twist, covariance=covariance
            ),
        )

    def ground_truth(self, header: Any, child: str, body: BodyState) -> Any:
        axes = body.pose.rotation
        velocities = body.linear_velocity @ axes, body.angular_velocity @ axes
        return self.odometry(header, child, body.pose, *velocities)

    def joint_state(self, header: Any, names: Sequence[str], body: BodyState) -> Any:
        return self.make(
            "sensor_msgs/JointState",
            header=header,
            name=list(names),
            position=self.sequence(body.joint_positions),
            velocity=self.sequence(body.joint_velocities),
            effort=self.sequence(np.zeros(0)),
        )

    def imu(self, header: Any, reading: ImuReading) -> Any:
        return self.make(
            "sensor_msgs/Imu",
            header=header,
            orientation=self.vector(reading.orientation, "Quaternion"),
            orientation_covariance=np.zeros(9),
            angular_velocity=self.vector(reading.angular_velocity),
            angular_velocity_covariance=np.eye(3).ravel() * reading.gyroscope_noise**2,
            linear_acceleration=self.vector(reading.specific_force),
            linear_acceleration_covariance=np.eye(3).ravel() * reading.accelerometer_noise**2,
        )

    def scan(self, header: Any, sensor: Scanner, ranges: np.ndarray) -> Any:
        angles = azimuths(sensor)
        return self.make(
            "sensor_msgs/LaserScan",
            header=header,
            angle_min=float(angles[0]),
            angle_max=float(angles[-1]),
            angle_increment=float(angles[1] - angles[0]),
            time_increment=0.0,
            scan_time=sensor.period * CONTROL_PERIOD,
            range_min=sensor.min_range,
            range_max=sensor.max_range,
            ranges=self.sequence(ranges),
            intensities=self.sequence(np.zeros(0, np.float32)),
        )

    def cloud(self, header: Any, points: np.ndarray, names: Sequence[str] = ("x", "y", "z")) -> Any:
        """Return a PointCloud2 from a float32 array indexed [point, field]."""
        fields = [
            self.make("sensor_msgs/PointField", name=name, offset=4 * k, datatype=FLOAT32, count=1)
            for k, name in enumerate(names)
        ]
        return self.make(
            "sensor_msgs/PointCloud2",
            header=header,
            height=1,
            width=len(points),
            fields=fields,
            is_bigendian=False,
            point_step=4 * len(names),
            row_step=points.nbytes,
            data=self.sequence(points.ravel().view(np.uint8)),
            is_dense=True,
        )

    def image(self, header: Any, pixels: np.ndarray) -> Any:
        """Return an Image from uint8 RGB [row, column, 3] or float32 depth in m [row, column]."""
        return self.make(
            "sensor_msgs/Image",
            header=header,
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding="rgb8" if pixels.ndim == 3 else "32FC1",
            is_bigendian=0,
            step=pixels[0].nbytes,
            data=self.sequence(pixels.ravel().view(np.uint8)),
        )

    def camera_info(self, header: Any, lens: Lens) -> Any:
        whole = self.make(
            "sensor_msgs/RegionOfInterest",
            x_offset=0,
            y_offset=0,
            height=0,
            width=0,
            do_rectify=False,
        )
        return self.make(
            "sensor_msgs/CameraInfo",
            header=header,
            height=lens.height,
            width=lens.width,
            distortion_model="plumb_bob",
            d=self.sequence(np.zeros(5)),
            k=lens.intrinsics().ravel(),
            r=np.eye(3).ravel(),
            p=(lens.intrinsics() @ np.eye(3, 4)).ravel(),
            binning_x=0,
            binning_y=0,
            roi=whole,
        )

    def array(self, values: np.ndarray) -> Any:
        """Return a Float32MultiArray from an array of any shape."""
        strides = np.cumprod(values.shape[::-1])[::-1].tolist()
        dimensions = [
            self.make("std_msgs/MultiArrayDimension", label="", size=size, stride=stride)
            for size, stride in zip(values.shape, strides, strict=True)
        ]
        return self.make(
            "std_msgs/Float32MultiArray",
            layout=self.make("std_msgs/MultiArrayLayout", dim=dimensions, data_offset=0),
            data=self.sequence(values.astype(np.float32).ravel()),
        )

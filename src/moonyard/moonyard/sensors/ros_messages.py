"""Standard ROS 2 messages, built in the same way for live topics and for recorded bags.

This package does not import ROS, so a subclass of `MessageBuilder` supplies the message classes.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from moonyard.pose import Pose, Vector
from moonyard.robots.parts import Part
from moonyard.robots.sensors import Lidar, Scanner
from moonyard.sensors.beams import azimuths, beam_times, beams
from moonyard.sensors.imu import ImuReading
from moonyard.sensors.suite import Returns
from moonyard.state import BodyState, Mode
from moonyard.world.camera import Lens

FIELD_TYPES = {"u2": 4, "f4": 7}
"""The `sensor_msgs/PointField` constant of each NumPy type in a point."""
LIDAR_POINT = np.dtype(
    [*((name, "<f4") for name in ("x", "y", "z", "intensity", "time")), ("ring", "<u2")], align=True
)
"""A lidar's point, with the fields that the Velodyne driver gives."""
EXACT = 1e-6
"""The standard deviation that is given for an exact value, since a variance of 0 means unknown."""


def covariance(deviations: Vector) -> np.ndarray:
    """Return a flat diagonal covariance matrix, in which no variance is 0."""
    return np.diag(np.maximum(deviations, EXACT) ** 2).ravel()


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
        deviations: Vector = (0,) * 12,
    ) -> Any:
        """Return an Odometry message.

        The velocities are along the child frame's axes. `deviations` holds the six standard
        deviations of the pose and then those of the velocities, each with the linear ones first.
        """
        place = self.make(
            "geometry_msgs/Pose",
            position=self.vector(pose.position, "Point"),
            orientation=self.vector(pose.orientation, "Quaternion"),
        )
        twist = self.make(
            "geometry_msgs/Twist", linear=self.vector(linear), angular=self.vector(angular)
        )
        of_pose, of_twist = covariance(deviations[:6]), covariance(deviations[6:])
        return self.make(
            "nav_msgs/Odometry",
            header=header,
            child_frame_id=child,
            pose=self.make("geometry_msgs/PoseWithCovariance", pose=place, covariance=of_pose),
            twist=self.make("geometry_msgs/TwistWithCovariance", twist=twist, covariance=of_twist),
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
            effort=self.sequence(body.joint_efforts),
        )

    def command(self, header: Any, part: Part, values: Sequence[float]) -> Any:
        """Return the message that commands a part with these values of its controls, if any does."""
        if part.message == "Bool":
            return self.make("std_msgs/Bool", data=bool(values[0] > 0)) if values[0] else None
        if part.message == "JointState":
            modes = np.array(list(part.motors.values()))
            arrays = {
                k: self.sequence(np.where(modes == k, values, np.nan)) for k in get_args(Mode)
            }
            return self.make("sensor_msgs/JointState", header=header, name=[*part.motors], **arrays)
        named = dict(zip((control.name for control in part.controls), values, strict=True))
        halves = ("force", "torque") if part.message == "Wrench" else ("linear", "angular")
        vectors = {k: self.vector([named.get(f"{k}.{axis}", 0) for axis in "xyz"]) for k in halves}
        return self.make(f"geometry_msgs/{part.message}", **vectors)

    def imu(self, header: Any, reading: ImuReading) -> Any:
        orientation, certainty = reading.orientation, covariance([0] * 3)
        if orientation is None:  # The message's own definition prescribes the -1.
            orientation, certainty = np.array([0, 0, 0, 1]), np.append(-1.0, np.zeros(8))
        return self.make(
            "sensor_msgs/Imu",
            header=header,
            orientation=self.vector(orientation, "Quaternion"),
            orientation_covariance=certainty,
            angular_velocity=self.vector(reading.angular_velocity),
            angular_velocity_covariance=covariance([reading.gyroscope_noise] * 3),
            linear_acceleration=self.vector(reading.specific_force),
            linear_acceleration_covariance=covariance([reading.accelerometer_noise] * 3),
        )

    def scan(self, header: Any, sensor: Scanner, returns: Returns) -> Any:
        angles = azimuths(sensor)
        return self.make(
            "sensor_msgs/LaserScan",
            header=header,
            angle_min=float(angles[0]),
            angle_max=float(angles[-1]),
            angle_increment=float(angles[1] - angles[0]),
            time_increment=float(beam_times(sensor)[1]),
            scan_time=1 / sensor.rate,
            range_min=sensor.min_range,
            range_max=sensor.max_range,
            ranges=self.sequence(returns.ranges),
            intensities=self.sequence(np.asarray(returns.intensities)),
        )

    def lidar_cloud(self, header: Any, sensor: Lidar, returns: Returns) -> Any:
        """Return a PointCloud2 of the beams that hit, each in the sensor's frame at its own time."""
        hit = np.flatnonzero(np.isfinite(returns.ranges))
        rings, columns = np.divmod(hit, returns.ranges.shape[1])
        directions = beams(sensor).reshape(-1, 3).take(hit, axis=0)
        points = np.zeros(len(rings), LIDAR_POINT)
        points["x"], points["y"], points["z"] = directions.T * returns.ranges.take(hit)
        points["intensity"] = np.asarray(returns.intensities).take(hit)
        points["time"], points["ring"] = beam_times(sensor)[columns], rings
        return self._cloud(header, points)

    def cloud(self, header: Any, points: np.ndarray, names: Sequence[str] = ("x", "y", "z")) -> Any:
        """Return a PointCloud2 from a float32 array indexed [point, field]."""
        return self._cloud(header, points.ravel().view([(name, "<f4") for name in names]))

    def _cloud(self, header: Any, points: np.ndarray) -> Any:
        """Return a PointCloud2 from a structured array."""
        fields = [
            self.make(
                "sensor_msgs/PointField",
                name=name,
                offset=offset,
                datatype=FIELD_TYPES[kind.str[1:]],
                count=1,
            )
            for name, (kind, offset, *_) in (points.dtype.fields or {}).items()
        ]
        return self.make(
            "sensor_msgs/PointCloud2",
            header=header,
            height=1,
            width=len(points),
            fields=fields,
            is_bigendian=False,
            point_step=points.itemsize,
            row_step=points.nbytes,
            data=self.sequence(points.view(np.uint8)),
            is_dense=True,
        )

    def image(self, header: Any, pixels: np.ndarray) -> Any:
        """Return an Image from uint8 [row, column, channel], or from float32 depth in m [row, column]."""
        return self.make(
            "sensor_msgs/Image",
            header=header,
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding={(3,): "rgb8", (1,): "mono8", (): "32FC1"}[pixels.shape[2:]],
            is_bigendian=0,
            step=pixels[0].nbytes,
            data=self.sequence(pixels.ravel().view(np.uint8)),
        )

    def camera_info(self, header: Any, lens: Lens, baseline: float = 0.0) -> Any:
        """Return a CameraInfo. The right camera of a stereo pair has its `baseline`, in m."""
        from_left = np.column_stack([np.eye(3), (-baseline, 0, 0)])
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
            d=self.sequence(np.array(lens.distortion or [0.0] * 5, float)),
            k=lens.intrinsics().ravel(),
            r=np.eye(3).ravel(),
            p=(lens.intrinsics() @ from_left + 0.0).ravel(),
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

"""The node that estimates the rover's pose, and gathers what its sensors see of the ground."""

from functools import partial
from typing import Any

import cv2
import numpy as np
from conversions import LATCHED, cloud_of, matrix, nanoseconds, points_of, xyz
from geometry_msgs.msg import Point, PoseWithCovarianceStamped, Quaternion
from nav_msgs.msg import Odometry
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, Imu, PointCloud2
from std_msgs.msg import Header
from std_srvs.srv import Empty
from tf2_msgs.msg import TFMessage
from visual_odometry import VisualOdometry, unproject

CAMERA_PERIOD = 200_000_000  # ns
EVERY_STEP = {"imu": Imu, "odom": Odometry}
WITH_IMAGES = {
    "camera/color/image_raw": Image,
    "camera/depth/image_raw": Image,
    "camera/color/camera_info": CameraInfo,
    "points": PointCloud2,
}


def moved(transform: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ transform[:3, :3].T + transform[:3, 3]


class Localizer(Node):
    def __init__(self) -> None:
        super().__init__("localizer")
        self.frames: dict[str, tuple[str, np.ndarray]] = {}
        self.reset()
        self.poses = self.create_publisher(Odometry, "pose", 10)
        self.clouds = self.create_publisher(PointCloud2, "terrain_points", 10)
        for topic, kind in (EVERY_STEP | WITH_IMAGES).items():
            self.create_subscription(kind, topic, partial(self.receive, topic), 10)
        self.create_subscription(
            PoseWithCovarianceStamped, "initialpose", partial(self.receive, "start"), LATCHED
        )
        self.create_subscription(TFMessage, "tf_static", self.on_frames, LATCHED)
        self.create_service(Empty, "~/reset", lambda _, response: self.reset() or response)

    def reset(self) -> None:
        self.latest: dict[str, Any] = {}
        self.odometry: VisualOdometry | None = None
        self.time = self.image_time = -CAMERA_PERIOD

    def is_heard(self) -> bool:
        """Return whether both outputs have a subscriber."""
        return all(one.get_subscription_count() for one in (self.poses, self.clouds))

    def on_frames(self, message: TFMessage) -> None:
        for one in message.transforms:
            own = matrix(one.transform.translation, one.transform.rotation)
            self.frames[one.child_frame_id] = one.header.frame_id, own
        self.step()

    def mount(self, frame: str) -> np.ndarray:
        """Return the transform from a sensor's frame to the base."""
        if frame not in self.frames:
            return np.eye(4)
        parent, transform = self.frames[frame]
        return self.mount(parent) @ transform

    def receive(self, topic: str, message: Any) -> None:
        self.latest[topic] = message
        self.step()

    def step(self) -> None:
        """Advance the estimate, if every message for a new stamp has arrived."""
        latest = self.latest
        stamps = {topic: nanoseconds(one) for topic, one in latest.items()}
        now = stamps.get("imu", self.time)
        has_images = now >= self.image_time + CAMERA_PERIOD
        needed = EVERY_STEP | (WITH_IMAGES if has_images else {})
        if now <= self.time or any(stamps.get(topic) != now for topic in needed):
            return
        if not (self.frames and "start" in latest):
            return
        if self.odometry:
            rate, force = (
                xyz(latest["imu"].angular_velocity),
                xyz(latest["imu"].linear_acceleration),
            )
            speed = latest["odom"].twist.twist.linear.x
            self.odometry.predict(rate, force, speed, (now - self.time) / 1e9)
        else:
            start, camera = latest["start"].pose.pose, latest["camera/color/camera_info"]
            pose, mount = (
                matrix(start.position, start.orientation),
                self.mount(camera.header.frame_id),
            )
            self.odometry = VisualOdometry(pose, mount, np.reshape(camera.k, (3, 3)))
        self.time, stamp = now, latest["imu"].header.stamp
        if has_images:
            self.image_time = now
            points = self.look(self.odometry)
            self.clouds.publish(cloud_of(Header(stamp=stamp, frame_id="base_link"), points))
        estimate = Odometry(header=Header(stamp=stamp, frame_id="map"), child_frame_id="base_link")
        x, y, z = self.odometry.pose[:3, 3]
        estimate.pose.pose.position = Point(x=x, y=y, z=z)
        x, y, z, w = Rotation.from_matrix(self.odometry.pose[:3, :3]).as_quat()
        estimate.pose.pose.orientation = Quaternion(x=x, y=y, z=z, w=w)
        self.poses.publish(estimate)

    def look(self, odometry: VisualOdometry) -> np.ndarray:
        """Correct the pose by the images, and return the camera's and the lidar's points."""
        colour, depth, _, cloud = (self.latest[topic] for topic in WITH_IMAGES)
        rgb = np.frombuffer(colour.data, np.uint8).reshape(colour.height, colour.width, 3)
        depths = np.frombuffer(depth.data, np.float32).reshape(depth.height, depth.width)
        odometry.correct(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), depths)
        rows, columns = np.isfinite(depths[::2, ::2]).nonzero()
        pixels = 2 * np.column_stack([columns, rows])
        seen = unproject(pixels, depths[2 * rows, 2 * columns], odometry.intrinsics)
        swept = moved(self.mount(cloud.header.frame_id), points_of(cloud))
        return np.vstack([moved(odometry.mount, seen), swept])

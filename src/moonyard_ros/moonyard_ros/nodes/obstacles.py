"""The node that turns point clouds into a map of rocks and slopes, relative to the ground."""

from collections import deque
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header
from std_srvs.srv import Empty
from tf2_msgs.msg import TFMessage

from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard_ros.elevation_map import ROCK, ElevationMap, fenced
from moonyard_ros.messages import to_nanoseconds, to_pose, xyz
from moonyard_ros.nodes.base import InstanceNode, run
from moonyard_ros.standard_messages import LATCHED, cloud_points, deliver, occupancy_grid, ros

PARAMETERS = {
    "size": (32.0, "The width in m of the square around the origin that the robot must stay in."),
    "cell": (0.1, "A cell's width, in m."),
    "reach": (4.5, "Points that are further from the sensor are ignored, in m."),
    "step": (0.08, "The tallest rock that the robot can cross, in m."),
    "slope": (20.0, "The steepest slope that it can drive on, in degrees."),
    "body_radius": (0.65, "Points that are nearer to the base, seen from above, are the robot's."),
    "period": (0.5, "The least seconds between two maps."),
}
MAX_CELLS, MIN_STEP = 4096, 0.05
MAX_POSE_AGE = 10**8
"""The most nanoseconds between a cloud and the pose that it is placed by."""


class Obstacles(InstanceNode):
    """It uses message stamps and no clock, so it also works in lockstep."""

    def __init__(self) -> None:
        super().__init__("obstacles")
        values = {
            name: self.declare(name, *one, dynamic_typing=True) for name, one in PARAMETERS.items()
        }
        for name, value in values.items():
            if not (isinstance(value, int | float) and 0 < value < 1e6):
                raise MoonyardError(f"{name}: should be a number above 0, not {value!r}.")
        if not 4 <= values["size"] / values["cell"] <= MAX_CELLS:
            raise MoonyardError(f"size: should be from 4 to {MAX_CELLS:,} cells.")
        if values["step"] < MIN_STEP:
            self.get_logger().warning(
                f"step: under {MIN_STEP:g} m, the sensor's noise and rough ground count as rocks."
            )
        self._radius, self._period = values.pop("body_radius"), round(values.pop("period") * 1e9)
        self._layout = values
        clouds = self.declare("points_topic", "points", "A lidar's or a stereo matcher's cloud.")
        poses = self.declare("odometry_topic", "ground_truth", "The base's pose, with its tilt.")
        is_lossy = self.declare(
            "best_effort", False, "Subscribe as best-effort, as some drivers need."
        )
        self._frames: dict[str, tuple[str, Pose]] = {}
        """Each frame's parent, and its latest pose in it."""
        self._clear()
        self._grid = self.create_publisher(OccupancyGrid, "obstacle_map", LATCHED)
        self._cloud = self.create_publisher(PointCloud2, "obstacles", 10)
        qos = qos_profile_sensor_data if is_lossy else 10
        every = QoSProfile(depth=100, durability=LATCHED.durability)
        self._static = self.create_subscription(TFMessage, "tf_static", self._on_tf, every)
        self.create_subscription(TFMessage, "tf", self._on_tf, 100)
        self.create_subscription(PointCloud2, clouds, self._on_cloud, qos)
        self.create_subscription(Odometry, poses, self._on_pose, qos)
        self.create_service(Empty, "~/clear", lambda _, response: self._clear() or response)

    def _clear(self) -> Any:
        self._map, self._published = ElevationMap(**self._layout), -self._period
        self._clouds: deque[PointCloud2] = deque(maxlen=10)
        self._poses: deque[Odometry] = deque(maxlen=100)

    def _on_tf(self, message: TFMessage) -> None:
        for one in message.transforms:
            turn = one.transform.rotation
            pose = Pose(xyz(one.transform.translation), (*xyz(turn), turn.w))
            self._frames[one.child_frame_id] = one.header.frame_id, pose

    def _on_cloud(self, cloud: PointCloud2) -> None:
        self._clouds.append(cloud)
        self._work()

    def _on_pose(self, odometry: Odometry) -> None:
        self._poses.append(odometry)
        self._work()

    def _work(self) -> None:
        """Add each cloud once a pose has arrived that is at least as new."""
        while self._clouds and self._poses and _time(self._poses[-1]) >= _time(self._clouds[0]):
            cloud = self._clouds.popleft()
            odometry = min(self._poses, key=lambda one: abs(_time(one) - _time(cloud)))
            try:
                self._add(cloud, odometry)
            except MoonyardError as error:
                self.get_logger().warning(f"a cloud is ignored: {error}", throttle_duration_sec=5)

    def _add(self, cloud: PointCloud2, odometry: Odometry) -> None:
        base = to_pose(odometry.pose.pose)
        if (
            abs(_time(odometry) - _time(cloud)) > MAX_POSE_AGE
            or not np.isfinite([*base.position, *base.orientation]).all()
        ):
            raise MoonyardError("there is no pose for its stamp.")
        mount, points = (
            self._mount(cloud.header.frame_id, odometry.child_frame_id),
            cloud_points(cloud),
        )
        points = mount.transform(points[np.isfinite(points).all(axis=1)])
        sensor = base.transform(np.array(mount.position, float))
        self._map.add(base.transform(points[np.hypot(*points[:, :2].T) > self._radius]), sensor)
        if 0 <= _time(cloud) - self._published < self._period:
            return
        self._published, grid = _time(cloud), self._map
        grid.classify(sensor)
        header = Header(stamp=cloud.header.stamp, frame_id=odometry.header.frame_id)
        self._grid.publish(
            occupancy_grid(header, fenced(grid.costs), grid.cell, (grid.corner,) * 2)
        )
        if self._cloud.get_subscription_count():
            self._cloud.publish(
                ros.cloud(header, grid.points(grid.costs == ROCK).astype(np.float32))
            )

    def _mount(self, frame: str, base: str) -> Pose:
        """Return a frame's pose in the base's, by the latest transforms."""
        deliver(self._static)
        pose, name = Pose(), frame
        for _ in range(len(self._frames) + 1):
            if name == base:
                return pose
            name, own = self._frames.get(name, (name, Pose()))
            pose = own @ pose
        raise MoonyardError(f"tf does not lead from '{base}' to '{frame}'.")


def _time(message: PointCloud2 | Odometry) -> int:
    return to_nanoseconds(message.header.stamp)


def main() -> None:
    run(Obstacles)


if __name__ == "__main__":
    main()

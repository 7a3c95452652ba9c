"""Standard ROS 2 messages as rosbags builds them, with their fields in order."""

from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_typestore

from moonyard.state import BodyState, Pose, Vector
from moonyard.world.camera import Lens

TYPES = get_typestore(Stores.ROS2_JAZZY)


def make(kind: str, *fields: Any) -> Any:
    """`kind` is package/Name."""
    return TYPES.types[kind.replace("/", "/msg/")](*fields)


def header(nanoseconds: int, frame: str) -> Any:
    return make(
        "std_msgs/Header", make("builtin_interfaces/Time", *divmod(nanoseconds, 10**9)), frame
    )


def vector(values: Vector, kind: str = "Vector3") -> Any:
    return make(f"geometry_msgs/{kind}", *map(float, values))


def transform(header: Any, child: str, pose: Pose) -> Any:
    parts = vector(pose.position), vector(pose.orientation, "Quaternion")
    return make(
        "geometry_msgs/TransformStamped", header, child, make("geometry_msgs/Transform", *parts)
    )


def odometry(header: Any, child: str, body: BodyState) -> Any:
    """Exact, with the velocities along the body's own axes."""
    place = vector(body.pose.position, "Point"), vector(body.pose.orientation, "Quaternion")
    speeds = [vector(v @ body.pose.rotation) for v in (body.linear_velocity, body.angular_velocity)]
    exact = (
        make(
            f"geometry_msgs/{kind}WithCovariance",
            make(f"geometry_msgs/{kind}", *parts),
            np.zeros(36),
        )
        for kind, parts in (("Pose", place), ("Twist", speeds))
    )
    return make("nav_msgs/Odometry", header, child, *exact)


def array(values: np.ndarray) -> Any:
    dimensions = [
        make("std_msgs/MultiArrayDimension", "", size, int(np.prod(values.shape[axis:])))
        for axis, size in enumerate(values.shape)
    ]
    layout = make("std_msgs/MultiArrayLayout", dimensions, 0)
    return make("std_msgs/Float32MultiArray", layout, values.astype(np.float32).ravel())


def image(header: Any, pixels: np.ndarray) -> Any:
    """From RGB as uint8, or depth as float32 metres."""
    encoding, data = "rgb8" if pixels.ndim == 3 else "32FC1", pixels.ravel().view(np.uint8)
    return make("sensor_msgs/Image", header, *pixels.shape[:2], encoding, 0, pixels[0].nbytes, data)


def camera_info(header: Any, lens: Lens) -> Any:
    k, whole = lens.intrinsics(), make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    matrices = (matrix.ravel() for matrix in (k, np.eye(3), k @ np.eye(3, 4)))
    size = lens.height, lens.width
    return make(
        "sensor_msgs/CameraInfo", header, *size, "plumb_bob", np.zeros(5), *matrices, 0, 0, whole
    )

"""Runs a policy for any task, from the `observation` topic and any cameras that it takes."""

import math
from functools import partial
from typing import Any

import numpy as np
from moonyard_interfaces.msg import Observation
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from moonyard.agents.shipped import AnyPolicy
from moonyard.envs.camera_observer import CameraObserver
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.sensors.ros_names import image_topics
from moonyard_ros.messages import to_seconds
from moonyard_ros.policy.commands import CommandPublishers
from moonyard_ros.policy.from_scan import SLACK

ENCODINGS = {"32FC1": ("f4", 1), "rgb8": ("u1", 3), "mono8": ("u1", 1)}


class ObservationDriver:
    """Publishes one command for each observation, once the images for its stamp have arrived."""

    def __init__(self, node: Node, policy: AnyPolicy, robot: Robot, is_stamped: bool) -> None:
        self._node, self._policy = node, policy
        self._commands = CommandPublishers(node, robot, is_stamped)
        self._is_visual = policy.header.senses.get("observations") == "visual"
        self._sensors: dict[str, Any] = {}
        self._images: dict[str, Image] = {}
        for key in policy.shapes.keys() - {"state"}:
            topic, self._sensors[key] = _camera_of(key, robot)
            receive = partial(self._on_image, key)
            node.create_subscription(Image, topic, receive, qos_profile_sensor_data)
        self._waiting: Observation | None = None
        self._step, self._began, self._decided = math.inf, 0.0, -math.inf
        self._action = np.zeros(0)
        node.create_subscription(Observation, "observation", self._on_observation, 10)

    def _on_image(self, key: str, image: Image) -> None:
        self._images[key] = image
        self._act()

    def _on_observation(self, observation: Observation) -> None:
        if observation.step <= self._step:
            self._policy.reset()
            self._decided = -math.inf
            self._began = to_seconds(observation.stamp) if observation.step == 0 else 0.0
        self._step, self._waiting = observation.step, observation
        self._act()

    def _act(self) -> None:
        if (observation := self._waiting) is None:
            return
        now = to_seconds(observation.stamp)
        if not 0 <= now - self._decided < self._policy.hold - SLACK:
            if not all(self._is_fresh(key, now) for key in self._sensors):
                return
            try:
                self._action, self._decided = self._policy(self._inputs(observation)), now
            except MoonyardError as error:
                self._action = np.zeros(0)
                self._node.get_logger().warning(f"stopped: {error}", throttle_duration_sec=5)
        self._waiting = None
        self._commands.publish(self._action, observation.stamp)

    def _is_fresh(self, key: str, now: float) -> bool:
        """Return whether a camera's latest image is of this episode, and no newer one is due."""
        taken = to_seconds(self._images[key].header.stamp) if key in self._images else -math.inf
        return taken > max(now - 1 / self._sensors[key].rate + SLACK, self._began - SLACK)

    def _inputs(self, observation: Observation) -> dict[str, np.ndarray]:
        state = np.array(observation.visual_state if self._is_visual else observation.state)
        if not np.isfinite(state).all():
            raise MoonyardError("the observation must be finite.")
        sized = ((key, one, self._policy.shapes[key]) for key, one in self._sensors.items())
        return {"state": state} | {k: _pixels(self._images[k], one, size) for k, one, size in sized}


def _camera_of(key: str, robot: Robot) -> tuple[str, Any]:
    """Return the topic and the sensor that give one of a policy's inputs, such as `body_depth`."""
    name, _, kind = key.rpartition("_")
    cameras = CameraObserver.of(robot, "visual", [], 8, False)
    assert cameras
    own, eye = cameras.mounts.get(name, ("", ""))
    sensor = robot.settings.sensors.mounted().get(own)
    if (
        sensor is None
        or kind not in ("rgb", "depth")
        or (kind == "depth" and sensor.type != "camera")
    ):
        raise MoonyardError(f"policy: takes '{key}', and no topic of {robot.source} has that.")
    if sensor.width != sensor.height:  # type: ignore[attr-defined]
        raise MoonyardError(
            f"policy: was trained on square images. Give sensors.{own} of {robot.source} an equal "
            "width and height, in a robot file that extends it."
        )
    stream = eye if sensor.type != "camera" else "depth" if kind == "depth" else "color"
    return image_topics(own, stream)[0], sensor


def _pixels(image: Image, sensor: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Return an image as an environment gives it, by taking the nearest pixels."""
    try:
        kind, channels = ENCODINGS[image.encoding]
        dtype = np.dtype("<>"[image.is_bigendian] + kind)
        strides = image.step, channels * dtype.itemsize, dtype.itemsize
        pixels = np.ndarray((image.height, image.width, channels), dtype, image.data, 0, strides)
        rows, columns = (
            ((np.arange(count) + 0.5) * side / count).astype(int)
            for count, side in zip(shape[:2], pixels.shape[:2], strict=True)
        )
        pixels = pixels[rows[:, None], columns]
    except (KeyError, IndexError, TypeError, ValueError):
        raise MoonyardError(
            f"an image should be whole, in one of {', '.join(ENCODINGS)}."
        ) from None
    if len(shape) == 3:
        return np.broadcast_to(pixels, shape)
    depths = pixels[..., 0]
    return np.nan_to_num(depths, nan=sensor.max_range).clip(sensor.min_range, sensor.max_range)

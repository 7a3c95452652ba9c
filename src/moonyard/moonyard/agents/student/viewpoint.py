"""Where the cells of a robot's camera look."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from moonyard.agents.student.weights import CELL
from moonyard.envs.camera_observer import CameraObserver
from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.robots.sensors import ImageSensor


@dataclass(frozen=True, eq=False)
class Viewpoint:
    rays: np.ndarray
    """The unit ray through each cell in the camera's frame, as [row, column, xyz]."""
    mount: Pose
    """The camera's pose in the base frame."""
    optics: dict[str, Any]
    """The settings that decide both."""

    @classmethod
    def of(cls, robot: Robot, camera: str, size: int) -> Self:
        observer = CameraObserver.of(robot, "visual", [camera], size, False)
        assert observer
        sensor, lens = observer.cameras[camera], observer.lens(camera)
        mount = Pose(sensor.position)
        if isinstance(sensor, ImageSensor):
            if sensor.link not in (None, robot.model.links[0].name):
                raise MoonyardError(f"robot: a student needs its camera '{camera}' on the base.")
            mount = sensor.pose @ Pose((0, sensor.eyes[observer.mounts[camera][1]], 0))
        rays = replace(lens, width=lens.width // CELL, height=lens.height // CELL).rays()
        keys = {"position", "roll", "pitch", "yaw", "fov", "lowest", "highest"}
        optics = sensor.model_dump(mode="json", include=keys)
        return cls(rays / np.linalg.norm(rays, axis=2, keepdims=True), mount, optics)

    def levelled(self, up: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rays and the camera's place in a level frame with the robot's heading.

        Args:
            up: The world's vertical in the base frame, as [step, xyz].

        Returns:
            Rays as [step, xyz, row, column], and for each step the place as ahead + i * left.
        """
        up = up / np.linalg.norm(up, axis=1, keepdims=True)
        ahead = (1, 0, 0) - up[:, :1] * up
        ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
        axes = np.stack([ahead, np.cross(up, ahead), up], 1)
        rays = np.einsum("tij,yxj->tiyx", axes @ self.mount.rotation, self.rays)
        return rays.astype(np.float32), (axes[:, :2] @ self.mount.position) @ (1, 1j)

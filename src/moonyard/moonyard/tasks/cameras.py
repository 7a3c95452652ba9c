"""Third-person cameras."""

import numpy as np

from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.tasks.ground.surface import around, surface_heights
from moonyard.world import World
from moonyard.world.camera import Camera


def chase_camera(world: World, robot: Robot, pose: Pose, distance: float = 1.0) -> Camera:
    """Return a camera behind and to the left of the robot, high enough to see over the ground."""
    scale = robot.radius * distance
    x, y = around(pose, scale * np.linspace((-4.2, 1.8), (2.0, -0.3), 7))
    z = max(surface_heights(world, x[:4], y[:4], scale).max(), pose.position[2]) + 1.9 * scale
    return Camera.looking((x[0], y[0], z), (x[-1], y[-1], pose.position[2]))


def external_camera(frame: Pose, centre: Vector, radius: float, direction: Vector) -> Camera:
    """Return a camera that keeps a sphere in view.

    The sphere's `centre`, and the `direction` from it to the camera, are given in `frame`.
    """
    eye = np.add(centre, np.multiply(direction, 2.2 * radius / np.linalg.norm(direction)))
    return Camera(frame @ Camera.looking(eye, centre).pose)

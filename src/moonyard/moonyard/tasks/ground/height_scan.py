"""The height scan: a grid of points that travels and turns with a robot."""

import math

import numpy as np
from scipy import ndimage

from moonyard.errors import MoonyardError
from moonyard.robots import Rover
from moonyard.state import Moment, Pose
from moonyard.tasks.ground.surface import around, surface_heights
from moonyard.world import World

SCAN_SPACING = 0.2
"""Much coarser, and a rock that ends the episode cannot be told from a crater's rim."""
SCAN_SHAPE = 17, 15
SCAN = SCAN_SPACING * (np.indices(SCAN_SHAPE).reshape(2, -1).T - (4, 7))
"""Metres ahead of and to the left of the robot."""
REACH = SCAN_SPACING / math.sqrt(2)
"""Leaves no gap between the points in which a rock could hide."""
RANGE = float(np.hypot(*SCAN.T).max())
EDGE_DROP = 1.0
"""Metres that the ground seems to drop where the world ends."""


def height_scan(world: World, robot: Rover, now: Moment) -> np.ndarray:
    """The height at each point, above the ground under the robot."""
    pose = now.body.pose
    x, y = around(pose, SCAN)
    scan = surface_heights(world, x, y, REACH, now.props)
    if max(abs(pose.position[0]), abs(pose.position[1])) > world.size / 2 - RANGE:
        scan[np.maximum(abs(x), abs(y)) > world.size / 2] -= EDGE_DROP
    for ox, oy, oz in (other.pose.position for other in now.others):
        covered = np.hypot(x - ox, y - oy) < robot.radius + REACH
        scan[covered] = np.maximum(scan[covered], oz + robot.hull[:, 2].max())
    return scan - (pose.position[2] - robot.ride_height)


def cloud_of_scan(scan: np.ndarray, robot: Rover, pose: Pose) -> np.ndarray:
    """Points (k, 3) in the world."""
    return np.column_stack([*around(pose, SCAN), scan + pose.position[2] - robot.ride_height])


def scan_of_cloud(points: np.ndarray, robot: Rover, pose: Pose) -> np.ndarray:
    """From any points in the world: the highest in each cell, or else the nearest cell's."""
    level = Pose.from_angles(pose.position, yaw=pose.heading)
    local = level.inverse().transform(points[np.isfinite(points).all(axis=1)])
    cells = ((local[:, :2] - SCAN[0]) / SCAN_SPACING).round()
    inside = ((cells >= 0) & (cells < SCAN_SHAPE)).all(axis=1)
    if not inside.any():
        raise MoonyardError("the height scan has no point near the robot.")
    scan = np.full(SCAN_SHAPE, -np.inf)
    np.maximum.at(scan, tuple(cells[inside].astype(int).T), local[inside, 2])
    _, nearest = ndimage.distance_transform_edt(np.isinf(scan), return_indices=True)
    return scan[tuple(nearest)].ravel() + robot.ride_height

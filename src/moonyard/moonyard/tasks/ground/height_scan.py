"""The height scan: a grid of terrain heights that moves and turns with a robot."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.soil.ground import DeformableGround
from moonyard.state import BodyState, Moment
from moonyard.tasks.ground.surface import around, surface_heights
from moonyard.tasks.readings import Reading
from moonyard.world import World

SCAN_SPACING = 0.2
"""The grid spacing, in metres. On a much coarser grid, a rock that ends the episode cannot be
distinguished from a crater's rim."""
SCAN_SHAPE = 17, 15
SCAN = SCAN_SPACING * (np.indices(SCAN_SHAPE).reshape(2, -1).T - (4, 7))
"""The scan points (255, 2), in metres ahead of and to the left of the robot."""
HEIGHT_SCAN = Reading("height_scan", len(SCAN), 0.005, privileged=True)
"""The reading whose values `Task.height_scan` returns."""
REACH = SCAN_SPACING / math.sqrt(2)
"""The radius that each point covers, in metres. It leaves no gap in which to miss a rock."""
RANGE = float(np.hypot(*SCAN.T).max())
EDGE_DROP = 1.0
"""The apparent drop in height beyond the edge of the world, in metres."""


def height_scan(
    world: World, robot: Robot, now: Moment, ground: DeformableGround | None = None
) -> np.ndarray:
    """Return the height at each scan point above the ground under the robot, in metres."""
    pose = now.body.pose
    x, y = around(pose, SCAN)
    scan = surface_heights(world, x, y, REACH, now.props, ground)
    east, north, up = pose.position
    if max(abs(east), abs(north)) > world.size / 2 - RANGE:
        scan[np.maximum(abs(x), abs(y)) > world.size / 2] -= EDGE_DROP
    add_robots(scan, x, y, REACH, robot, now.others)
    scan -= up - robot.locomotion.ride_height
    return scan


def add_robots(
    heights: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    reach: float,
    robot: Robot,
    bodies: Sequence[BodyState],
) -> None:
    """Raise the heights at the points that are within `reach` of some robots to their tops."""
    for body in bodies:
        east, north, up = body.pose.position
        covered = np.hypot(x - east, y - north) < robot.radius + reach
        heights[covered] = np.maximum(heights[covered], up + robot.hull[:, 2].max())


def cloud_of_scan(scan: np.ndarray, robot: Robot, pose: Pose) -> np.ndarray:
    """Convert a height scan to a point cloud (k, 3) in the world frame."""
    return np.column_stack(
        [*around(pose, SCAN), scan + pose.position[2] - robot.locomotion.ride_height]
    )


def scan_of_cloud(points: np.ndarray, robot: Robot, pose: Pose) -> np.ndarray:
    """Convert a point cloud in the world frame to a height scan.

    Each cell takes its highest point. An empty cell takes the value of the nearest filled cell.
    """
    level = Pose.from_angles(pose.position, yaw=pose.heading)
    local = level.inverse().transform(points[np.isfinite(points).all(axis=1)])
    cells = ((local[:, :2] - SCAN[0]) / SCAN_SPACING).round()
    inside = ((cells >= 0) & (cells < SCAN_SHAPE)).all(axis=1)
    if not inside.any():
        raise MoonyardError("the height scan has no point near the robot.")
    scan = np.full(SCAN_SHAPE, -np.inf)
    np.maximum.at(scan, tuple(cells[inside].astype(int).T), local[inside, 2])
    _, nearest = ndimage.distance_transform_edt(np.isinf(scan), return_indices=True)
    return scan[tuple(nearest)].ravel() + robot.locomotion.ride_height

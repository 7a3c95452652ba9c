"""Checks of whether a rover is stable at its start pose, or would drop or tip over."""

import math
from functools import lru_cache

import numpy as np

from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.tasks.ground.surface import pose_on_ground
from moonyard.world import World
from moonyard.world.conditions import Offset

HEADINGS = 12
MAX_DROP = 0.025
"""The largest mean gap under the wheels at the start, in metres. One wheel may have twice this."""
MIN_TIPPING_ANGLE = math.radians(3)
"""The smallest tipping margin of a start pose, since the rover tilts a little as it settles."""
SUPPORT_BAND = 0.3
"""A collider supports the rover if it is within this fraction of a wheel radius of level ground."""
_TURNS = np.radians(np.arange(0, 360, 2))
DIRECTIONS = np.array([np.cos(_TURNS), np.sin(_TURNS)])
NO_OFFSET, LEVEL = Offset(), Pose()


def tipping_angle(robot: Robot, offset: Offset = NO_OFFSET, pose: Pose = LEVEL) -> float:
    """Return how much further a resting rover can tilt in the worst direction, in radians.

    `offset` shifts its centre of mass. The angle is negative if the rover already tips over.
    """
    x, y, z = np.add(robot.inertial.centre, (offset.x, offset.y, offset.z))
    reach = ((_supports(robot) - (x, y)) @ DIRECTIONS).max(axis=0)
    up = pose.rotation[2]
    leaning = np.arctan2(-up[:2] @ DIRECTIONS, up[2])
    return float((np.arctan2(reach, z + robot.locomotion.ride_height) - leaning).min())


def steady_start(
    world: World, robot: Robot, x: float, y: float, heading: float
) -> tuple[Pose, float]:
    """Return a stable pose at a position, trying `heading` first and then other headings.

    The second result measures the pose's instability, and is 0 for a stable pose. If no heading is
    stable, the least unstable pose is returned.
    """
    tried = []
    for turn in range(HEADINGS):
        pose = pose_on_ground(world, robot, x, y, heading + turn * math.tau / HEADINGS)
        tried.append((pose, _unsteadiness(world, robot, pose)))
        if not tried[-1][1]:
            break
    return min(tried, key=lambda pair: pair[1])


def _unsteadiness(world: World, robot: Robot, pose: Pose) -> float:
    """Return the excess drop in metres plus the shortfall in tipping angle in radians."""
    x, y, z = pose.transform(robot.locomotion.centres).T
    gaps = z - world.height_at(x, y) - robot.locomotion.contact_radius / math.cos(pose.tilt)
    drop = max(gaps.mean(), gaps.max() / 2)
    spare = tipping_angle(robot, world.settings.physics.centre_of_mass, pose)
    # Rounded, so that the choice is the same whichever BLAS kernel ran.
    return round(max(float(drop) - MAX_DROP, 0) + max(MIN_TIPPING_ANGLE - spare, 0), 6)


@lru_cache(16)
def _supports(robot: Robot) -> np.ndarray:
    """Return the x and y, in the base frame, of the points that support a rover on level ground."""
    poses, points = robot.model.link_poses(positions=robot.home), []
    axles = robot.drive.sizes if robot.has("drive") else ()
    wheels = {robot.model.joint(name).child for name in axles}
    for link in robot.model.links:
        for shape in link.collisions:
            if shape.kind == "sphere" or link.name in wheels:
                centre = poses[link.name].transform(np.array([shape.pose.position]))
                points.append(centre - (0, 0, shape.size[0]))
            else:
                points.append(poses[link.name].transform(shape.outline()))
    every = np.concatenate(points)
    return every[
        every[:, 2] + robot.locomotion.ride_height < SUPPORT_BAND * robot.locomotion.contact_radius,
        :2,
    ]

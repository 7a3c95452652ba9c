"""Height and contact queries on the ground and its rocks."""

import math

import numpy as np

from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.soil.ground import DeformableGround
from moonyard.state import NO_PROPS, PropStates
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.world import World

DROP = 0.002
"""The height above the surface at which a robot spawns, in metres, so it never starts inside."""
SUNK = 0.03
"""The greatest depth under the ground from which an engine still lifts a robot out, in metres."""
RUN = 16
CONTACT = 0.03
"""Robots closer than this, in m, count as touching; they may bounce apart within a step."""


def around(pose: Pose, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the world x and y of points (k, 2) given as ahead of and to the left of a pose."""
    return _around(float(pose.position[0]), float(pose.position[1]), pose.heading, points)


def surface_heights(
    world: World,
    x: np.ndarray,
    y: np.ndarray,
    reach: float,
    props: PropStates = NO_PROPS,
    ground: DeformableGround | None = None,
) -> np.ndarray:
    """Return the ground height at each point, or the top of the highest rock or prop in `reach`.

    The ground is undisturbed, unless an episode's `ground` is given.
    """
    heights = ground.heights_at(x, y) if ground else world.height_at(x, y)
    raise_to_rocks(world, heights, x, y, reach)
    if world.props:
        _raise_to_tops(heights, outlines(world, props), x, y, reach)
    return heights


def raise_to_rocks(
    world: World, heights: np.ndarray, x: np.ndarray, y: np.ndarray, reach: float = 0.0
) -> None:
    """Raise the height at each point to the top of the highest rock in `reach`."""
    _raise_to_tops(heights, world.rocks_near(x, y, reach), x, y, reach)


def check_outline(pose: Pose, outline: np.ndarray, rocks: np.ndarray) -> tuple[float, bool]:
    """Return an outline's greatest world |x| or |y|, and whether it meets any rock's ellipse."""
    return _survey_outline(
        float(pose.position[0]), float(pose.position[1]), pose.heading, outline, rocks
    )


def pose_on_ground(world: World, robot: Robot, x: float, y: float, heading: float) -> Pose:
    """Return the pose in which a robot's wheels or feet just clear the surface."""
    level = Pose.from_angles((x, y, 0), yaw=heading)
    ground = world.height_at(*around(level, robot.footprint))
    design = np.column_stack([robot.footprint, np.ones(len(ground))])
    # Rounded, so that the pose is the same whichever BLAS kernel ran.
    ahead, left, _ = np.linalg.lstsq(design, ground, rcond=None)[0].round(6).tolist()
    roll = math.atan2(left, math.hypot(1, ahead))
    pose = Pose.from_angles((x, y, 0), roll, -math.atan(ahead), heading)
    wx, wy, wz = pose.transform(robot.locomotion.centres).T.copy()
    radius = robot.locomotion.contact_radius
    wheels = surface_heights(world, wx, wy, radius) + radius * math.hypot(1, ahead, left) - wz
    hx, hy, hz = pose.transform(robot.hull).T  # casters and undriven wheels
    lift = max(wheels.max(), (world.height_at(hx, hy) - hz).max())
    return Pose((x, y, round(float(lift) + DROP, 6)), pose.orientation)


def clearance(world: World, robot: Robot, pose: Pose) -> float:
    """Return the smallest vertical gap between a robot and the ground or a rock, in metres."""
    return lowest_gap(world, robot.hull, pose, 0.0)


def lowest_gap(
    world: World, points: np.ndarray, pose: Pose, reach: float, props: PropStates = NO_PROPS
) -> float:
    """Return the least height of some points (k, 3) of a frame above `surface_heights`."""
    x, y, z = pose.rotation.dot(points.T) + np.array(pose.position)[:, None]
    return _least_difference(z, surface_heights(world, x, y, reach, props))


def check_start(world: World, robot: Robot, start: Pose) -> None:
    """Raise MoonyardError if a start pose is off the terrain or too deep under it."""
    if not world.settings.terrain.surface:
        return
    x, y, z = start.transform(robot.hull).T
    if max(np.abs(x).max(), np.abs(y).max()) > world.size / 2:
        raise MoonyardError(f"starts: keep the robot within {world.size / 2:g} m of the origin.")
    if (depth := (world.height_at(x, y) - z).max()) > SUNK:
        raise MoonyardError(
            f"starts: the robot is under the ground. Raise z to {start.position[2] + depth:.2f}."
        )


def touch(robot: Robot, first: Pose, second: Pose) -> bool:
    """Return whether the outlines of two identical robots touch, seen from above."""
    if math.dist(first.position[:2], second.position[:2]) > 2 * robot.radius + CONTACT:
        return False
    x, y = around(second.inverse() @ first, robot.footprint)
    sides = robot.outline.equations
    return bool(
        (np.column_stack([x, y]) @ sides[:, :2].T + sides[:, 2]).max(axis=1).min() < CONTACT
    )


@compiled
def _least_difference(first: np.ndarray, second: np.ndarray) -> float:
    return (first - second).min()


@compiled
def _around(
    x: float, y: float, heading: float, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = math.cos(heading), math.sin(heading)
    return x + cos * points[:, 0] - sin * points[:, 1], y + sin * points[:, 0] + cos * points[:, 1]


@compiled
def _bounds(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float, float]:
    left, right, bottom, top = math.inf, -math.inf, math.inf, -math.inf
    for k in range(len(x)):
        left, right, bottom, top = (
            min(left, x[k]),
            max(right, x[k]),
            min(bottom, y[k]),
            max(top, y[k]),
        )
    return left, right, bottom, top


@compiled
def _raise_to_tops(
    heights: np.ndarray, rocks: np.ndarray, x: np.ndarray, y: np.ndarray, reach: float
) -> None:
    """Neighbours in the arrays tend to be near each other, so runs of them are ruled out at once."""
    whole, starts = _bounds(x, y), range(0, len(x), RUN)
    runs = [_bounds(x[start : start + RUN], y[start : start + RUN]) for start in starts]
    for rock in rocks:
        near = rock["diameter"] / 2 + reach
        for run in range(len(runs) if _is_near(whole, rock["x"], rock["y"], near) else 0):
            if _is_near(runs[run], rock["x"], rock["y"], near):
                for k in range(run * RUN, min(run * RUN + RUN, len(x))):
                    if (x[k] - rock["x"]) ** 2 + (y[k] - rock["y"]) ** 2 < near**2:
                        heights[k] = max(heights[k], rock["top"])


@compiled(inline="always")
def _is_near(bounds: tuple[float, float, float, float], x: float, y: float, reach: float) -> bool:
    left, right, bottom, top = bounds
    return left - reach < x < right + reach and bottom - reach < y < top + reach


@compiled
def _survey_outline(
    x0: float, y0: float, heading: float, points: np.ndarray, rocks: np.ndarray
) -> tuple[float, bool]:
    x, y = _around(x0, y0, heading, points)
    left, right, bottom, top = _bounds(x, y)
    extent = max(-left, right, -bottom, top)
    for rock in rocks:
        long, short = rock["diameter"] / 2, rock["width"] / 2
        if left - long < rock["x"] < right + long and bottom - long < rock["y"] < top + long:
            cos, sin = math.cos(rock["yaw"]), math.sin(rock["yaw"])
            for k in range(len(x)):
                dx, dy = x[k] - rock["x"], y[k] - rock["y"]
                if ((cos * dx + sin * dy) / long) ** 2 + ((cos * dy - sin * dx) / short) ** 2 < 1:
                    return extent, True
    return extent, False

"""The ground that an episode is set on, in the terms of a rover team's test matrix."""

import math

import numpy as np

from moonyard.robots import Robot
from moonyard.tasks.base import Task

HALF_WIDTH, HALF_SQUARE, MAX_LENGTH = 2.0, 5.0, 200.0
"""In metres: half the width of the strip from a start to a goal, half that of the square around a
start without a goal, and the most that a strip extends."""
BASELINE = 1.0
"""The distance over which a slope is measured, in metres."""


def travels(robot: Robot) -> bool:
    return any(map(robot.has, ("drive", "legs", "rotor", "thrusters")))


def site_of(task: Task) -> dict[str, float]:
    """Describe the ground between a task's start and its goal, whichever way the robot then goes.

    Returns:
        The mean `slope` in degrees, the share of the ground under rocks as `rock_cover`, and for a
        robot on the ground the number of `obstacles` in its straight way. It is empty for a robot
        that does not travel over ground.
    """
    world, robot = task.world, task.robot
    if not (world.settings.terrain.surface and travels(robot)):
        return {}
    start, goal = complex(*task.start.position[:2]), task.start_and_goal.get("goal")
    line = complex(goal["x"], goal["y"]) - start if goal else 0j
    length, half = min(abs(line), MAX_LENGTH), HALF_WIDTH if line else HALF_SQUARE
    ahead = line / abs(line) if line else 1
    along, across = np.arange(0.25 - half, length + half, 0.5), np.arange(0.25 - half, half, 0.5)
    points = start + ahead * (along + 1j * across[:, None]).ravel()
    points = points[np.maximum(abs(points.real), abs(points.imag)) < (world.size - BASELINE) / 2]
    if not len(points):
        return {}
    ends = points + BASELINE / 2 * np.array([1, -1, 1j, -1j])[:, None]
    east, west, north, south = world.height_at(ends.real, ends.imag)
    slopes = np.arctan(np.hypot(east - west, north - south) / BASELINE)
    rocks = world.rocks_near(points.real, points.imag, BASELINE)
    places = (rocks["x"] + 1j * rocks["y"] - start) / ahead
    is_inside = (abs(places.imag) < half) & (abs(places.real - length / 2) < length / 2 + half)
    covered = math.pi / 4 * (rocks["diameter"] * rocks["width"])[is_inside].sum()
    site = {
        "slope": round(math.degrees(slopes.mean()), 2),
        "rock_cover": round(min(float(covered) / (0.25 * len(points)), 1.0), 5),
    }
    if robot.is_mobile:
        gaps = abs(places - places.real.clip(0, length)) - rocks["diameter"] / 2
        is_tall = rocks["exposed"] > robot.locomotion.max_step
        site["obstacles"] = int((is_tall & (gaps < (robot.radius if line else half))).sum())
    return site

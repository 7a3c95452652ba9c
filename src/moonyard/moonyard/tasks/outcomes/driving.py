"""Detection of a rover that has tipped over, left the world or collided."""

import math
from dataclasses import replace

import numpy as np

from moonyard.robots import Robot
from moonyard.state import Moment
from moonyard.tasks.ground.hazard_map import Obstacles
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.tasks.ground.surface import check_outline, touch
from moonyard.world import World
from moonyard.world.props import Prop

TIPPED = math.radians(50)


class HazardCheck:
    def __init__(self, world: World, robot: Robot, fixed: tuple[Prop, ...] = ()) -> None:
        """`fixed` holds props of the task's own that never move, and count as obstacles too."""
        self._world, self._robot, self._obstacles = world, robot, Obstacles(world, robot)
        self._fixed = self._tall(outlines(replace(world, props=fixed))) if fixed else None

    def failure(self, now: Moment) -> str | None:
        """Return "tipped", "out_of_bounds", "collision" or None."""
        world, robot, pose = self._world, self._robot, now.body.pose
        if pose.tilt > TIPPED:
            return "tipped"
        extent, on_rock = check_outline(pose, robot.footprint, self._obstacles.near(pose.position))
        if extent > world.size / 2:
            return "out_of_bounds"
        if self._fixed is not None and not on_rock:
            _, on_rock = check_outline(pose, robot.footprint, self._fixed)
        if world.props and not on_rock:
            _, on_rock = check_outline(
                pose, robot.footprint, self._tall(outlines(world, now.props))
            )
        if on_rock or (now.others and any(touch(robot, pose, one.pose) for one in now.others)):
            return "collision"
        return None

    def _tall(self, rows: np.ndarray) -> np.ndarray:
        return rows[rows["exposed"] > self._robot.drive.max_step]

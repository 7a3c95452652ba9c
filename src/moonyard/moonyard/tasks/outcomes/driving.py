"""Detection of a rover that has tipped over, left the world or collided."""

import math

from moonyard.robots import Robot
from moonyard.state import Moment
from moonyard.tasks.ground.hazard_map import Obstacles
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.tasks.ground.surface import check_outline, touch
from moonyard.world import World

TIPPED = math.radians(50)


class HazardCheck:
    def __init__(self, world: World, robot: Robot) -> None:
        self._world, self._robot, self._obstacles = world, robot, Obstacles(world, robot)

    def failure(self, now: Moment) -> str | None:
        """Return "tipped", "out_of_bounds", "collision" or None."""
        world, robot, pose = self._world, self._robot, now.body.pose
        if pose.tilt > TIPPED:
            return "tipped"
        extent, on_rock = check_outline(pose, robot.footprint, self._obstacles.near(pose.position))
        if extent > world.size / 2:
            return "out_of_bounds"
        if world.props and not on_rock:
            rows = outlines(world, now.props)
            tall = rows[rows["exposed"] > robot.drive.max_step]
            _, on_rock = check_outline(pose, robot.footprint, tall)
        if on_rock or any(touch(robot, pose, other.pose) for other in now.others):
            return "collision"
        return None

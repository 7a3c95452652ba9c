"""Detection of a rover that has tipped over, left the world or collided."""

import math
from dataclasses import replace

import numpy as np

from moonyard.pose import floats
from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.state import GROUND, ROCK, SELF, Contact, Moment
from moonyard.tasks.ground.hazard_map import Obstacles
from moonyard.tasks.ground.margins import TIPPED
from moonyard.tasks.ground.prop_outlines import outlines
from moonyard.tasks.ground.surface import around, check_outline, touch
from moonyard.tasks.memo import per_moment
from moonyard.world import World
from moonyard.world.props import Prop

NEAR, SKIN = 0.05, 0.02
"""The margins, in m, on how far a robot can move in a step, and on the outline of a rock."""


class HazardCheck:
    """Finds collisions from outlines, as they are seen from above."""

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
        return rows[rows["exposed"] > self._robot.locomotion.max_step]


class ContactCheck:
    """Finds collisions from the engine's contacts."""

    def __init__(self, world: World, robot: Robot, pushed: str = "") -> None:
        """`pushed` names a prop that the robot may touch."""
        self._world, self._robot, self._obstacles = world, robot, Obstacles(world, robot)
        self._pushed, self._counts = pushed, [prop.name != pushed for prop in world.props]

    @per_moment
    def may_touch(self, now: Moment) -> bool:
        """Return whether the robot could reach an obstacle in the next control step."""
        robot, (x, y, _) = self._robot, floats(now.body.pose.position)
        speed = max(math.hypot(*now.body.linear_velocity.tolist()), robot.locomotion.limits.speed)
        reach = robot.radius + NEAR + speed * now.period
        others = (math.dist((x, y), one.pose.position[:2]) for one in now.others)
        return bool(
            _is_within(self._obstacles.near((x, y)), float(x), float(y), reach)
            or (
                now.props
                and _is_within(outlines(self._world, now.props)[self._counts], x, y, reach)
            )
            or (now.others and min(others) < 2 * reach)
        )

    def failure(self, before: Moment, now: Moment) -> str | None:
        """Return "tipped", "out_of_bounds", "collision" or None."""
        pose, half = now.body.pose, self._world.size / 2
        if pose.tilt > TIPPED:
            return "tipped"
        is_near_edge = max(map(abs, floats(pose.position)[:2])) + self._robot.radius > half
        if is_near_edge and np.abs(around(pose, self._robot.footprint)).max() > half:
            return "out_of_bounds"
        if self.may_touch(before) and any(self._is_obstacle(one, now) for one in now.contacts):
            return "collision"
        return None

    def _is_obstacle(self, contact: Contact, now: Moment) -> bool:
        if contact.other in (GROUND, SELF, self._pushed):
            return False
        if contact.other == ROCK:
            rocks = self._obstacles.near(now.body.pose.position)
            return bool(_is_on(rocks, contact.position[0], contact.position[1]))
        if contact.other not in now.props:
            return True  # It is another robot.
        prop = outlines(self._world, now.props)[now.props.names.index(contact.other)]
        return bool(prop["exposed"] > self._robot.locomotion.max_step)


@compiled
def _is_within(things: np.ndarray, x: float, y: float, reach: float) -> bool:
    for thing in things:
        if (thing.x - x) ** 2 + (thing.y - y) ** 2 < (reach + thing.diameter / 2) ** 2:
            return True
    return False


@compiled
def _is_on(rocks: np.ndarray, x: float, y: float) -> bool:
    for rock in rocks:
        cos, sin, east, north = math.cos(rock.yaw), math.sin(rock.yaw), x - rock.x, y - rock.y
        along = (cos * east + sin * north) / (rock.diameter / 2 + SKIN)
        across = (cos * north - sin * east) / (rock.width / 2 + SKIN)
        if along**2 + across**2 < 1:
            return True
    return False

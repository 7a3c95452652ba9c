"""The base class and reward terms of the manipulation tasks."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.state import Moment
from moonyard.tasks.base import Task
from moonyard.tasks.cameras import external_camera
from moonyard.tasks.ground.sites import SiteCriteria
from moonyard.tasks.memo import per_moment
from moonyard.tasks.readings import Reading, seen_from
from moonyard.tasks.settings import Rewards
from moonyard.world.camera import Camera

BASE_HEIGHT = 0.15
"""The height of an arm's base above the ground, in metres."""
SLOPE, BUMP = 8.0, 0.03


class HandRewards(Rewards):
    reach: float = 5.0
    """The reward per metre that the empty gripper moves towards the object."""
    grasp: float = 2.0
    """The reward for grasping. It is subtracted again if the object is released elsewhere than at
    its destination."""


class ArmTask(Task):
    """A manipulation task. Its layout scales with the arm's length, so any arm can reach it."""

    robot: Robot

    @abstractmethod
    def update_progress(self, history: Sequence[Moment]) -> None:
        """Update the task's progress from `history[-1]`. `track` calls this once per step."""

    @abstractmethod
    def progress_terms(self, now: Moment) -> dict[str, float]:
        """Return the cumulative progress for each reward term.

        A step is rewarded for the change in each value, so a cycle of actions earns nothing.
        """

    def track(self, history: Sequence[Moment]) -> None:
        before = self.progress_terms(history[-2])
        self.update_progress(history)
        self._gains = {
            term: now - before[term] for term, now in self.progress_terms(history[-1]).items()
        }

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return self._gains

    def stand(self, rng: np.random.Generator) -> None:
        """Sample `self.start` with a random heading, on open ground or at the origin in space."""
        heading = rng.uniform(-math.pi, math.pi)
        self.start = Pose.from_angles((0, 0, 0), yaw=heading)
        if self.world.settings.terrain.surface:
            site_criteria = SiteCriteria(0.55 * self.robot.arm.chain.length, SLOPE, BUMP)
            x, y, _ = site_criteria.require(self.world, rng)
            x, y, heading = self.start_or(x, y, heading)
            place = np.array([x, y, self.world.height_at(x, y)])
            ground = site_criteria.standing(self.world, place, heading)
            pose = ground @ Pose((-0.3 * self.robot.arm.chain.length, 0, BASE_HEIGHT))
            self.start = Pose(pose.position.round(6), pose.orientation)

    def around(self, reach: float, bearing: float, height: float) -> np.ndarray:
        """Return a point (3,) in the base frame from cylindrical coordinates.

        `reach` is a fraction of the arm's length, `bearing` is in radians and `height` in metres.
        """
        distance = reach * self.robot.arm.chain.length
        return np.array([distance * math.cos(bearing), distance * math.sin(bearing), height])

    @classmethod
    def own_readings(cls, robot: Robot) -> tuple[Reading, ...]:
        """Return the proprioceptive readings that all arm tasks share."""
        count = len(robot.arm.chain.joints)
        return (
            Reading("joint_positions", count, 0.0002),
            Reading("joint_velocities", count, 0.002),
            Reading("tool", 9, 0.0002),
            Reading("gap", 1, 0.0002),
            Reading("holding", 1, 0.0),
        )

    def own_measures(self, now: Moment) -> list[Any]:
        """Return the true value of each of `own_readings`."""
        robot, body = self.robot, now.body
        angles = robot.arm.angles(body)
        return [
            angles,
            body.joint_velocities[robot.arm.rows],
            seen_from(Pose(), robot.arm.chain.tool(angles)),
            robot.gripper.gap(body),
            bool(body.holding),
        ]

    @per_moment
    def tool(self, now: Moment) -> Pose:
        """Return the tool's pose in the world frame."""
        return self.robot.arm.tool(now.body)

    def offset(self, now: Moment, pose: Pose) -> np.ndarray:
        """Return a pose's offset from the tool, its x axis and its z axis (9,), in base axes."""
        return seen_from(Pose(self.tool(now).position, now.body.pose.orientation), pose)

    def distance(self, now: Moment, point: Vector) -> float:
        """Return the distance from the tool to a point in the world, in metres."""
        return math.dist(self.tool(now).position, point)

    def view(self, now: Moment) -> Camera:
        """Return a camera in front of the arm, on the sunlit side."""
        length = self.robot.arm.chain.length
        side = math.copysign(1, self.world.settings.sun.direction @ self.start.rotation[:, 1])
        return external_camera(
            self.start, (0.35 * length, 0, 0.14 * length), 0.66 * length, (1.3, side, 0.9)
        )


def admitted(was: bool, within: bool, depth: float, held: bool, mouth: float) -> bool:
    """Return whether an object is in a container and was carried in through the opening.

    An object that is thrown in or pressed through a wall does not count.

    Args:
        was: The result at the previous step.
        within: Whether the object is between the walls.
        depth: Its distance below the rim, in metres.
        held: Whether the gripper holds it.
        mouth: The distance from the rim within which it must be held, in metres.
    """
    return within and depth > -mouth and (was or (held and depth < mouth))

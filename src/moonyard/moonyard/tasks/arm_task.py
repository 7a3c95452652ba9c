"""What the tasks for an arm share."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from moonyard.robots import Arm
from moonyard.state import Moment, Pose, Vector
from moonyard.tasks.base import Reading, Rewards, Task, seen_from
from moonyard.tasks.cameras import external_camera
from moonyard.tasks.ground.sites import SiteCriteria
from moonyard.world.camera import Camera

DECK = 0.15
"""Metres from the ground up to an arm's base."""
SLOPE, BUMP = 8.0, 0.03


class HandRewards(Rewards):
    reach: float = 5.0
    """For each metre that the empty hand comes nearer to what it should take."""
    grasp: float = 2.0
    """For taking hold. Letting go anywhere but in the right place takes it back."""


class ArmTask(Task):
    """Lengths in the arm's surroundings are given in units of its own, so that any arm reaches."""

    robot: Arm

    @abstractmethod
    def note(self, history: Sequence[Moment]) -> None:
        """Keep what a step has achieved."""

    @abstractmethod
    def progress_terms(self, now: Moment) -> dict[str, float]:
        """How far the job has come, by reward term. A step earns the change, so no cycle pays."""

    def track(self, history: Sequence[Moment]) -> None:
        before = self.progress_terms(history[-2])
        self.note(history)
        self._gains = {
            term: now - before[term] for term, now in self.progress_terms(history[-1]).items()
        }

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return self._gains

    def stand(self, rng: np.random.Generator) -> None:
        """Choose the start: on open ground, or in space anywhere."""
        heading = rng.uniform(-math.pi, math.pi)
        self.start = Pose.from_angles((0, 0, 0), yaw=heading)
        if self.world.settings.terrain.surface:
            site_criteria = SiteCriteria(0.55 * self.robot.chain.length, SLOPE, BUMP)
            ground = site_criteria.standing(
                self.world, site_criteria.require(self.world, rng), heading
            )
            pose = ground @ Pose((-0.3 * self.robot.chain.length, 0, DECK))
            self.start = Pose(pose.position.round(6), pose.orientation)

    def around(self, reach: float, bearing: float, height: float) -> np.ndarray:
        """A point in the base frame. `reach` is a share of the arm's length, and `height` is in m."""
        distance = reach * self.robot.chain.length
        return np.array([distance * math.cos(bearing), distance * math.sin(bearing), height])

    @classmethod
    def own_readings(cls, robot: Arm) -> tuple[Reading, ...]:
        count = len(robot.chain.joints)
        return (
            Reading("joint_positions", count, 0.0002),
            Reading("joint_velocities", count, 0.002),
            Reading("tool", 9, 0.0002),
            Reading("gap", 1, 0.0002),
            Reading("holding", 1, 0.0),
        )

    def own_measures(self, now: Moment) -> list[Any]:
        robot, body = self.robot, now.body
        angles = robot.angles(body)
        return [
            angles,
            body.joint_velocities[robot.joint_rows],
            seen_from(Pose(), robot.chain.tool(angles)),
            robot.gap(body),
            bool(body.holding),
        ]

    def offset(self, now: Moment, pose: Pose) -> np.ndarray:
        """Nine numbers along the base's axes: the way from the tool to a pose, and its x and z."""
        return seen_from(Pose(self.robot.tool(now.body).position, now.body.pose.orientation), pose)

    def distance(self, now: Moment, point: Vector) -> float:
        """From the tool."""
        return math.dist(self.robot.tool(now.body).position, point)

    def view(self, now: Moment) -> Camera:
        """From in front, on the side that the Sun is on."""
        length = self.robot.chain.length
        side = math.copysign(1, self.world.settings.sun.direction @ self.start.rotation[:, 1])
        return external_camera(
            self.start, (0.35 * length, 0, 0.14 * length), 0.66 * length, (1.3, side, 0.9)
        )


def admitted(was: bool, within: bool, depth: float, held: bool, mouth: float) -> bool:
    """Whether a thing is in a container that a hand has brought it into, through the opening.

    `within` says that it is between the walls, `depth` how far below the rim, and `mouth` how near
    the rim it must be held. So it counts neither if thrown in, nor if pressed through a wall.
    """
    return within and depth > -mouth and (was or (held and depth < mouth))

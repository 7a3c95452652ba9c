"""Catch tumbling debris, and bring it to rest. docs/tasks/debris_capture.md is its manual."""

import math
import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import BodyState, Moment
from moonyard.tasks import needs
from moonyard.tasks.arm_task import ArmTask, HandRewards
from moonyard.tasks.base import Task
from moonyard.tasks.cameras import external_camera
from moonyard.tasks.memo import per_moment
from moonyard.tasks.outcomes.settling import SETTLED, recent_moments
from moonyard.tasks.props import fixtures
from moonyard.tasks.props.tumbling import any_direction, tumbling
from moonyard.tasks.readings import Reading
from moonyard.tasks.settings import Seconds, TaskSettings
from moonyard.world.camera import Camera

DEBRIS = "debris_0"
PASSING = 6.0
"""The time after the start at which the handle is easiest to reach, in seconds."""
STILL_SPEED, STILL_SPIN = 0.01, math.radians(1)
"""The speeds relative to the arm's base, in m/s and rad/s, below which debris is at rest."""


class CaptureRewards(HandRewards):
    calm: float = 10.0
    """The reward per rad/s by which the debris's spin is reduced."""


class CaptureSettings(TaskSettings):
    tumble: Annotated[float, Field(ge=4, le=90)] = 10.0
    """The maximum spin of the debris, in degrees per second. It spins at 50% to 100% of this."""
    drift: Annotated[float, Field(ge=0, le=0.08)] = 0.015
    """The maximum drift, in arm lengths per second. The debris drifts at 50% to 100% of this."""
    time_limit: Seconds = 30.0
    rewards: CaptureRewards = CaptureRewards()


class DebrisCapture(ArmTask):
    """An arm in free fall must grasp tumbling debris by its handle and bring it to rest."""

    Settings = CaptureSettings
    goal_moves = True
    needs = (needs.arm, needs.free_fall)

    settings: CaptureSettings

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        rng, robot, length = seed.rng(), self.robot, self.robot.arm.chain.length
        self.stand(rng)
        if math.radians(self.settings.tumble) > robot.arm.limits.turn_rate:
            warnings.warn(
                f"{robot.source}: the tool turns at {math.degrees(robot.arm.limits.turn_rate):.3g}°/s, "
                "so it cannot follow the debris. Lower task.tumble and task.drift.",
                stacklevel=1,
            )
        # The handle must fit inside a gripper, whereas a latch can hold any size.
        scale = (
            0.3 * robot.gripper.opening / fixtures.HANDLE_WIDTH
            if robot.gripper.fingers
            else 0.35 * length
        )
        self.scale = scale * rng.uniform(0.8, 1.2)
        draft = fixtures.debris(seed.child("debris"), self.scale)
        self._handle = Pose(self.scale * (fixtures.HANDLE + np.array([0, 0, 0.008])))

        spin = math.radians(self.settings.tumble) * rng.uniform(0.5, 1) * any_direction(rng)
        drift = self.settings.drift * length * rng.uniform(0.5, 1) * any_direction(rng)
        ahead = length * (np.array([0, 0, 0.16]) + rng.uniform(-0.06, 0.06, 3))
        askew = Pose.from_angles(ahead, *rng.uniform(-1, 1, 3) * (0.25, 0.25, math.pi))
        passing = self.start @ robot.arm.rest @ askew @ self._handle.inverse()
        centre = passing.transform(draft.solid.centre) - PASSING * drift
        attitude = Pose.from_turn(-PASSING * spin) @ Pose(orientation=passing.orientation)
        self.props = (tumbling(draft, DEBRIS, centre, attitude, drift, spin),)
        self.goal = np.array((self.props[0].pose @ self._handle).position)

    @per_moment
    def handle(self, now: Moment) -> BodyState:
        """Return the state of the handle's end, with z pointing along it into the debris."""
        debris = now.props[DEBRIS]
        pose = debris.pose @ self._handle
        return debris.updated(pose=pose, linear_velocity=debris.velocity_at(pose.position))

    @per_moment
    def relative_twist(self, now: Moment) -> np.ndarray:
        """Return the handle's linear and angular velocity (2, 3) relative to the base frame."""
        handle, base = self.handle(now), now.body
        linear = handle.linear_velocity - base.velocity_at(handle.pose.position)
        return (
            np.array([linear, handle.angular_velocity - base.angular_velocity]) @ base.pose.rotation
        )

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return (
            *cls.own_readings(robot),
            Reading("handle", 9, 0.001, privileged=True),
            Reading("handle_velocities", 6, 0.001, privileged=True),
        )

    def measure(self, now: Moment) -> list[Any]:
        handle = self.offset(now, self.handle(now).pose)
        return [*self.own_measures(now), handle, self.relative_twist(now).ravel()]

    def update_progress(self, history: Sequence[Moment]) -> None:
        self.goal = np.array(self.handle(history[-1]).pose.position)

    def judge(self, history: Sequence[Moment]) -> str | None:
        now, recent = history[-1], recent_moments(history, SETTLED)
        if recent and all(map(self._calm, reversed(recent))):
            return "success"
        shoulder = now.body.pose.transform(self.robot.arm.chain.shoulder)
        gone = (
            math.dist(self.handle(now).pose.position, shoulder) > 1.3 * self.robot.arm.chain.length
        )
        return "lost" if gone else None

    def progress_terms(self, now: Moment) -> dict[str, float]:
        held, distance = (
            now.body.holding == DEBRIS,
            self.distance(now, self.handle(now).pose.position),
        )
        return {
            "reach": 0 if held else -distance / self.robot.arm.chain.length,
            "grasp": held,
            "calm": -math.hypot(*now.props[DEBRIS].angular_velocity),
        }

    def view(self, now: Moment) -> Camera:
        length, sun = (
            self.robot.arm.chain.length,
            self.world.settings.sun.direction @ self.start.rotation,
        )
        middle = 0.55 * self.robot.arm.rest.transform(np.array([0, 0, 0.2 * length]))
        direction = (0.5, math.copysign(1, sun[1]), 0.25)
        return external_camera(self.start, middle, 0.8 * length, direction)

    def _calm(self, now: Moment) -> bool:
        """Return whether the debris is held and at rest relative to the base."""
        if now.body.holding != DEBRIS:
            return False
        linear, angular = np.linalg.norm(self.relative_twist(now), axis=1)
        return bool(linear < STILL_SPEED and angular < STILL_SPIN)

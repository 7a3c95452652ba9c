"""Match pose with a tumbling target. docs/tasks/rendezvous.md is its manual."""

import math
from collections.abc import Sequence
from operator import lt, sub
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from moonyard.config import Length
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.robots.parts.thrusters import WRENCH
from moonyard.seed import Seed
from moonyard.state import BodyState, Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.cameras import external_camera
from moonyard.tasks.memo import per_moment
from moonyard.tasks.outcomes.settling import SETTLED
from moonyard.tasks.props import fixtures
from moonyard.tasks.props.tumbling import any_attitude, any_direction, tumbling
from moonyard.tasks.readings import Reading, seen_from
from moonyard.tasks.settings import Rewards, Seconds, TaskSettings
from moonyard.world.camera import Camera

TARGET = "target_0"
STANDOFF = 0.6
"""The gap between the two spacecraft's bounding spheres at the berth, in metres."""
LOST = 4
"""The range at which the robot is out of bounds, as a multiple of the `distance` setting."""
Positive = Annotated[float, Field(gt=0)]


class RendezvousRewards(Rewards):
    progress: float = 1.0
    """The reward per metre towards the berth."""
    alignment: float = 1.0
    """The reward per radian by which the attitude error is reduced."""
    fuel: float = -3.0
    """The reward per full tank of fuel used."""


class RendezvousSettings(TaskSettings):
    distance: Annotated[float, Field(ge=5, le=20)] = 8.0
    """The initial distance to the target, in metres. It varies by up to 25%."""
    tumble: Annotated[float, Field(ge=0, le=90)] = 4.0
    """The maximum spin of the target, in degrees per second. It spins at 50% to 100% of this."""
    position_tolerance: Length = 0.1
    angle_tolerance: Positive = 5.0
    """The largest attitude error that counts as success, in degrees."""
    speed_tolerance: Positive = 0.03
    spin_tolerance: Positive = 1.0
    """The largest angular velocity error that counts as success, in degrees per second."""
    time_limit: Seconds = 90.0
    rewards: RendezvousRewards = RendezvousRewards()


class Rendezvous(Task):
    """A spacecraft must reach and hold a pose in front of a tumbling satellite's port."""

    Settings = RendezvousSettings
    goal_moves = True
    needs = (needs.thrusters, needs.free_fall, needs.control(*WRENCH))

    robot: Robot
    settings: RendezvousSettings

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        rng, target = seed.rng(), fixtures.satellite(seed.child("target"))
        spin = math.radians(self.settings.tumble) * rng.uniform(0.5, 1) * any_direction(rng)
        self.props = (tumbling(target, TARGET, np.zeros(3), any_attitude(rng), np.zeros(3), spin),)
        self.keep_out = target.solid.radius + self.robot.extent
        """The distance from the target's centre within which the two could touch, in metres."""
        self._centre = target.solid.centre
        self._berth = Pose.from_angles(
            np.add(self._centre, (self.keep_out + STANDOFF, 0, 0)), yaw=math.pi
        )
        self.goal = np.array((self.props[0].pose @ self._berth).position)
        distance = self.keep_out + self.settings.distance * rng.uniform(0.75, 1.25)
        facing = Camera.looking(distance * any_direction(rng), (0, 0, 0)).pose
        self.start = facing @ Pose.from_angles(
            (0, 0, 0), rng.uniform(-3, 3), *rng.uniform(-0.3, 0.3, 2)
        )
        self.velocity = (*rng.uniform(-0.05, 0.05, 3), *rng.uniform(-0.02, 0.02, 3))
        self._tank = self.robot.thrusters.tank(self.world.settings.physics.mass_scale)

    @per_moment
    def berth(self, now: Moment) -> BodyState:
        """Return the robot's desired state: facing the port, and turning with it."""
        target = now.props[TARGET]
        pose = target.pose @ self._berth
        return target.updated(pose=pose, linear_velocity=target.velocity_at(pose.position))

    @per_moment
    def centre(self, now: Moment) -> np.ndarray:
        """Return the world position of the target's centre of mass."""
        return now.props[TARGET].pose.transform(self._centre)

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return (
            Reading("linear_velocity", 3, 0.002),
            Reading("angular_velocity", 3, 0.001),
            Reading("fuel", 1, 0.001),
            Reading("berth", 9, 0.005, privileged=True),
            Reading("berth_velocities", 6, 0.002, privileged=True),
            Reading("target", 3, 0.005, privileged=True),
        )

    def measure(self, now: Moment) -> list[Any]:
        body, berth, axes = now.body, self.berth(now), now.body.pose.rotation
        return [
            body.linear_velocity.dot(axes),
            body.angular_velocity.dot(axes),
            body.fuel / self._tank,
            seen_from(body.pose, berth.pose),
            (berth.linear_velocity - body.linear_velocity).dot(axes),
            (berth.angular_velocity - body.angular_velocity).dot(axes),
            body.pose.inverse().transform(self.centre(now)),
        ]

    def track(self, history: Sequence[Moment]) -> None:
        self.goal = np.array(self.berth(history[-1]).pose.position)

    def judge(self, history: Sequence[Moment]) -> str | None:
        settings, now = self.settings, history[-1]
        distance = math.dist(now.body.pose.position, self.centre(now))
        if distance < self.keep_out:
            return "collision"
        if distance > LOST * settings.distance:
            return "out_of_bounds"
        tolerances = (
            settings.position_tolerance,
            math.radians(settings.angle_tolerance),
            settings.speed_tolerance,
            math.radians(settings.spin_tolerance),
        )
        recent = history[-now.steps(2 * SETTLED) :]
        if all(all(map(lt, self._errors(moment), tolerances)) for moment in reversed(recent)):
            return "success"
        return None if now.body.fuel else "out_of_fuel"

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        progress, alignment, *_ = map(sub, self._errors(before), self._errors(now))
        fuel = (before.body.fuel - now.body.fuel) / self._tank
        return {"progress": progress, "alignment": alignment, "fuel": fuel}

    def view(self, now: Moment) -> Camera:
        """Return a camera behind the robot and to its sunlit side, which shows both spacecraft."""
        centre, place = self.centre(now), now.body.pose.position
        outward = (place - centre) / math.dist(place, centre)
        sun = self.world.settings.sun.direction
        aside = sun - outward * (sun @ outward)
        direction = 0.5 * outward + aside / max(math.hypot(*aside), 0.05)
        radius = 0.55 * math.dist(place, centre) + 0.5 * self.keep_out
        return external_camera(Pose(), (centre + place) / 2, radius, direction)

    @per_moment
    def _errors(self, now: Moment) -> tuple[float, ...]:
        """Return the errors in position, attitude, linear velocity and angular velocity."""
        body, berth = now.body, self.berth(now)
        errors = (
            berth.pose.position - body.pose.position,
            body.pose.turn_to(berth.pose),
            berth.linear_velocity - body.linear_velocity,
            berth.angular_velocity - body.angular_velocity,
        )
        return tuple(math.hypot(*one.tolist()) for one in errors)

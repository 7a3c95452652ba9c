"""Follow velocity commands on legs. docs/tasks/walk.md is its manual."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from moonyard.control import gait
from moonyard.pose import Vector
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.walk.commands import CommandSource
from moonyard.tasks.built_in.walk.mirror import mirror
from moonyard.tasks.built_in.walk.rewards import TERMS, WalkRewards, amounts, feet_in_world
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.tasks.ground.places import safe_pose_on
from moonyard.tasks.ground.surface import raise_to_rocks
from moonyard.tasks.memo import per_moment
from moonyard.tasks.readings import Reading
from moonyard.tasks.settings import Seconds, TaskSettings

AREA = 32.0
"""The side of the square within which the commands keep the robot, in metres."""
FALLEN_TILT, FALLEN_HEIGHT = math.radians(60), 0.5
"""The tilt, and the share of its standing height, beyond which a robot has fallen."""
SWING = 1.2
"""The height to which a foot should be lifted, as a multiple of the robot's `limits.step`."""
DRIFT = 0.2
"""The integral of the speed error that is allowed however little is commanded, in metres."""
PUSH_INTERVALS, PUSH_DURATION = (3.0, 7.0), 0.1


class WalkSettings(TaskSettings):
    time_limit: Seconds = 20.0
    tolerance: Annotated[float, Field(gt=0)] = 0.15
    """The largest mean speed error of a successful episode, in m/s. It must also be under half of
    the mean commanded speed."""
    turn_tolerance: Annotated[float, Field(gt=0)] = 0.2
    """The largest mean error of the turn rate in a successful episode, in rad/s."""
    standing: Annotated[float, Field(ge=0, le=1)] = 0.07
    """The share of the commands that are to stand still."""
    push: Annotated[float, Field(ge=0, le=10)] = 0.3
    """The largest change in speed that a random push causes, in m/s."""
    rewards: WalkRewards = WalkRewards()


class Walk(Task):
    """A robot with legs must follow changing commands without falling, though it is pushed."""

    Settings = WalkSettings
    needs = (needs.legs, needs.ground)
    control_rate, truncations, scene_camera = gait.RATE, ("timeout", "success"), False

    robot: Robot
    settings: WalkSettings

    @classmethod
    def prepare_robot(cls, robot: Robot) -> Robot:
        return robot.with_direct_legs()

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        world, robot, rng = self.world, self.robot, seed.child("start").rng()
        size = min(world.size, AREA)
        centre = rng.uniform(-0.5, 0.5, 2) * (world.size - size)
        if (fixed := world.settings.start) and abs(centre - (fixed.x, fixed.y)).max() > size / 2:
            centre = np.clip((fixed.x, fixed.y), (size - world.size) / 2, (world.size - size) / 2)
        hazards = HazardMap.survey(world, robot, centre, size)
        self.start = self._fixed_start_or(safe_pose_on(hazards, world, robot, rng, ()))
        self._commands = CommandSource(
            robot, hazards, self.settings.standing, seed.child("commands").rng()
        )
        self.command = self._followed = self._commands.command(0.0, self.start)
        """The speeds forwards and to the left in m/s, and the turn rate in rad/s."""
        self._targets = self._earlier_targets = robot.legs.stance
        """The joints' targets in the last control step."""
        self._pushes = seed.child("pushes").rng()
        self._next_push, self._push = self._pushes.uniform(*PUSH_INTERVALS), (0.0, 0.0)
        efforts = [robot.model.joint(name).effort for name in robot.legs.motors]
        self._limits = world.settings.physics.motor_strength * np.array(efforts)
        sides = robot.legs.centres[:, 1]
        self._outwards = np.sign(sides - sides.mean()) / robot.legs.ride_height
        self._sums = [0.0, 0.0, 0.0]
        """The integrals of the speed error, the turn rate's error and the commanded speed."""

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return tuple(Reading(*segment) for segment in gait.segments(robot.legs))

    def measure(self, now: Moment) -> Sequence[Any]:
        return [self._observation(now, self.command)]

    @classmethod
    def critic_readings(cls, robot: Robot) -> tuple[Reading, ...]:
        feet = len(robot.legs.feet)
        return *cls.readings(robot), Reading("heights", feet + 1, 0), Reading("slips", feet, 0)

    def measure_critic(self, now: Moment) -> Sequence[Any]:
        heights, speeds = self._heights(now)
        return [self._observation(now, self.command), heights, speeds[:-1]]

    @classmethod
    def mirror(cls, robot: Robot) -> dict[str, np.ndarray] | None:
        return mirror(robot)

    def disturbance(self, now: Moment) -> Vector | None:
        steps, since = now.steps(PUSH_DURATION), now.step - round(self._next_push / now.period)
        if since < 0:
            return None
        if not since:
            mass = self.robot.model.mass * self.world.settings.physics.mass_scale
            speed, angle = self._pushes.uniform((0, 0), (self.settings.push, math.tau))
            force = mass * speed / (steps * now.period)
            self._push = force * math.cos(angle), force * math.sin(angle)
        if since == steps - 1:
            self._next_push += max(self._pushes.uniform(*PUSH_INTERVALS), 2 * now.period)
        return *self._push, 0.0, 0.0, 0.0, 0.0

    def track(self, history: Sequence[Moment]) -> None:
        now, self._followed = history[-1], self.command
        self._earlier_targets, self._targets = self._targets, self._commanded(now)
        self._true = self._observation(now, self._followed)
        (ahead, left, turn_rate), (x, y, _, _, _, turning) = self._followed, self._true[:6].tolist()
        self._sums[0] += now.period * math.hypot(x - ahead, y - left)
        self._sums[1] += now.period * abs(turning - turn_rate)
        self._sums[2] += now.period * math.hypot(ahead, left)
        self.command = self._commands.command(now.time, now.body.pose)

    def judge(self, history: Sequence[Moment]) -> str | None:
        now, pose = history[-1], history[-1].body.pose
        is_low = self._heights(now)[0][-1] < FALLEN_HEIGHT * self.robot.legs.ride_height
        if is_low or pose.tilt > FALLEN_TILT:
            return "fell"
        if max(abs(pose.position[0]), abs(pose.position[1])) > self.world.size / 2:
            return "out_of_bounds"
        error, turn_error, distance = self._sums
        has_kept_up = error <= min(self.settings.tolerance * now.time, max(distance / 2, DRIFT))
        has_kept_up &= turn_error <= self.settings.turn_tolerance * now.time
        return "success" if has_kept_up and now.time > self.time_limit - 1e-6 else None

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        legs, (heights, speeds) = self.robot.legs, self._heights(now)
        phase = gait.phase(legs, self._followed, now.time)
        values = amounts(
            self._true,
            self._earlier_targets - legs.stance,
            now.body.joint_efforts[legs.rows] / self._limits,
            (heights[:-1] - legs.contact_radius) / (SWING * legs.max_step),
            speeds,
            (legs.centres[:, 1] - self._motions(now)[:, 1]) * self._outwards,
            np.zeros(len(legs.feet)) if phase is None else legs.phases + phase,
            heights[-1] / legs.ride_height,
        )
        return dict(zip(TERMS, (now.period * values).tolist(), strict=True))

    def margins(self, history: Sequence[Moment]) -> dict[str, float]:
        now = history[-1]
        height = self._heights(now)[0][-1] / self.robot.legs.ride_height
        return {
            "tilt": 1 - now.body.pose.tilt / FALLEN_TILT,
            "height": (height - FALLEN_HEIGHT) / (1 - FALLEN_HEIGHT),
            "speed_error": 1 - self._sums[0] / (self.settings.tolerance * self.time_limit),
        }

    def episode_metrics(self) -> dict[str, float]:
        names, time = ("speed_error", "turn_rate_error", "commanded_speed"), self.latest.time
        return {name: total / (time or 1) for name, total in zip(names, self._sums, strict=True)}

    def _observation(self, now: Moment, command: Vector) -> np.ndarray:
        known = command, self._targets, self.latest.time, self.world.settings.physics.gravity
        return gait.observation(self.robot.legs, now.body, *known)

    def _commanded(self, now: Moment) -> np.ndarray:
        """Return the joints' targets in the step that led to a moment."""
        command, legs, targets = now.command, self.robot.legs, self._targets
        if len(command.controls) and legs in self.robot.spans:
            targets = np.array(command.controls[self.robot.spans[legs]], float)
        if command.joints:
            given = {k: one.target for k, one in command.joints.items() if one.mode == "position"}
            targets = np.array(
                [given.get(*pair) for pair in zip(legs.motors, targets, strict=True)]
            )
        return targets

    @per_moment
    def _motions(self, now: Moment) -> np.ndarray:
        """Return each foot's position and velocity in the base's frame."""
        return self.robot.legs.chains.motions(now.body.joint_positions, now.body.joint_velocities)

    @per_moment
    def _heights(self, now: Moment) -> tuple[np.ndarray, np.ndarray]:
        """Return the height above the ground of each foot and of the base, and the feet's speeds."""
        body, pose = now.body, now.body.pose
        velocities = body.linear_velocity, body.angular_velocity
        x, y, z, speeds = feet_in_world(
            self._motions(now), np.array(pose.position), pose.rotation, *velocities
        )
        ground = self.episode_ground.heights_at(x, y)
        raise_to_rocks(self.world, ground[:-1], x[:-1], y[:-1])  # One may pass under the base.
        return z - ground, speeds

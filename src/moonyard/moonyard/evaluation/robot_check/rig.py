"""A robot on flat, rigid ground, and what has been found out about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from moonyard.engines.engine import Engine
from moonyard.envs.episode import EpisodeLoop
from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import BRAKE, BodyState, Command, Moment
from moonyard.tasks.arm_task import BASE_HEIGHT
from moonyard.tasks.base import Task
from moonyard.tasks.readings import Reading
from moonyard.world import World, generate

SETTLING = 3.0
"""The seconds for which the robot is left alone after it is put down."""


class Measurement(NamedTuple):
    name: str
    value: float
    unit: str
    expected: float | None = None


@dataclass
class Findings:
    measurements: list[Measurement] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What looks wrong, each with a remedy."""

    def measure(self, name: str, value: Any, unit: str, expected: Any = None) -> None:
        expected = None if expected is None else float(expected)
        self.measurements.append(Measurement(name, float(value), unit, expected))


class Standing(Task):
    """A task that puts the robot in the middle of the world, and judges nothing."""

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        is_anchored = self.robot.has("arm") and self.robot.arm.anchored
        if not self.world.settings.terrain.surface:
            self.start = Pose()
        elif is_anchored:
            self.start = Pose((0, 0, BASE_HEIGHT - min(self.robot.hull[:, 2].min(), 0)))
        else:
            self.start = self.pose_on_ground(0, 0)

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return (Reading("time", 1, 0.0),)

    def measure(self, now: Moment) -> list[float]:
        return [now.time]

    def judge(self, history: Sequence[Moment]) -> None:
        return None

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return {}


def flat_world(robot: Robot, gravity: float) -> World:
    """Return level, rigid ground with room for the robot, or open space if there is no gravity."""
    rates = [sensor.rate for sensor in robot.settings.sensors.mounted().values()]
    overrides = {
        "terrain.size": max(32, 8 * np.ceil(robot.radius)),
        "terrain.surface": bool(gravity),
        "physics.gravity": gravity,
        "physics.step": 0.1 / np.ceil(max(100, *rates, 0) / 10),
        "air.density": robot.rotor.disc.design_density if robot.has("rotor") else 0,
        "soil": None,
    }
    return generate("flat", 0, overrides)


class Rig:
    """One episode in which the robot is put down, and left to settle."""

    def __init__(self, engine: Engine, world: World, robot: Robot) -> None:
        self.robot, self.world = robot, world
        self._episode = EpisodeLoop(engine, world, robot, Standing, ["robot"])
        self.start = self.body
        self.hold(BRAKE, SETTLING)

    @property
    def body(self) -> BodyState:
        return self._episode.robot_episodes["robot"].body

    def hold(self, command: Command, seconds: float) -> BodyState:
        """Hold a command for some time, and return the robot's state then."""
        for _ in range(max(round(seconds / self._episode.period), 1)):
            self._episode.advance({"robot": command})
        return self.body

    def command(self, seconds: float, **parts: Vector) -> BodyState:
        """Hold the values of some parts' controls for some time, and return the state then."""
        return self.hold(self.robot.command(*self.robot.values(**parts)), seconds)

"""Take a peg from its stand, and insert it. docs/tasks/peg_in_hole.md is its manual."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.arm_task import BASE_HEIGHT, ArmTask, HandRewards, admitted
from moonyard.tasks.base import Task
from moonyard.tasks.props import fixtures
from moonyard.tasks.readings import Reading
from moonyard.tasks.settings import Seconds, TaskSettings
from moonyard.world.props import Prop

PEG = "peg_0"
WIDTHS, LENGTHS = (0.025, 0.04), (0.11, 0.14)
HOLE_DEPTH, STAND_DEPTH, STAND_GAP = 0.04, 0.015, 0.002
HEAD = 0.05
MOUTH = 0.015
SEATED = 0.003
"""The distance from the hole's floor within which the peg counts as inserted, in metres."""
GIVE = 0.001
"""The depth to which an engine may let the peg penetrate a wall, in metres."""
FOOT = 0.04
"""The minimum height of the stand and the hole's block above the bench, in metres."""


class PegRewards(HandRewards):
    carry: float = 5.0
    """The reward per metre that the peg's lower end moves towards the hole's opening."""
    insert: float = 100.0
    """The reward per metre of insertion."""


class PegSettings(TaskSettings):
    profile: Literal["any", "square", "rectangle", "hexagon", "octagon", "dodecagon", "cross"] = (
        "any"
    )
    clearance: Annotated[float, Field(ge=0.0004, le=0.002)] = 0.002
    """The maximum clearance, in metres. The hole is wider than the peg by 50% to 100% of this."""
    tilt: Annotated[float, Field(ge=0, le=30)] = 12.0
    """The maximum tilt of the hole, in degrees."""
    time_limit: Seconds = 40.0
    rewards: PegRewards = PegRewards()


class PegInHole(ArmTask):
    """An arm must take a peg from its stand and insert it into a hole of the same profile."""

    Settings = PegSettings
    needs = (needs.arm, needs.gripper(0.06))

    settings: PegSettings

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        rng, settings, length = seed.rng(), self.settings, self.robot.arm.chain.length
        self.stand(rng)
        drawn = str(rng.choice(fixtures.PROFILES))
        self.profile = drawn if settings.profile == "any" else settings.profile
        self.width, self.length = rng.uniform(*WIDTHS), rng.uniform(*LENGTHS)
        self.clearance = settings.clearance * rng.uniform(0.5, 1)
        side, lean = rng.choice([-1, 1]), math.radians(settings.tilt)
        stand, self.hole = self._place(rng, side, 0), self._place(rng, -side, lean)
        """The pose of the centre of the hole's floor."""
        self.goal = self.hole.transform(np.array([0, 0, HOLE_DEPTH]))

        peg, tight = fixtures.section(self.profile, self.width, self.clearance / 2)
        _, loose = fixtures.section(self.profile, self.width, STAND_GAP)
        body = fixtures.extruded(peg, 0, self.length, "gold_foil")
        if self.profile == "cross":  # its fins would slip between a finger's small colliders
            head = [(0, 0, 0, self.width, self.width)]
            body += fixtures.extruded(head, self.length - HEAD, self.length + 0.001, "gold_foil")
        top = [(0, 0.5 * length, 0, 0.4 * length, 0.75 * length)]
        parts = {
            "peg": (
                body,
                stand @ Pose((0, 0, 2e-4)),
            ),
            "hole": (fixtures.cup(tight, HOLE_DEPTH, 3 * FOOT, "plastic"), self.hole),
            "stand": (fixtures.cup(loose, STAND_DEPTH, 3 * FOOT, "rubber"), stand),
            "bench": (
                fixtures.extruded(top, -BASE_HEIGHT - FOOT, -0.03, "painted_metal"),
                self.start,
            ),
        }
        self.props = tuple(
            Prop.of(
                fixtures.build_asset(name, blocks, seed.child(name), 1000),
                f"{name}_0",
                pose,
                fixed=name != "peg",
                machined=True,
            )
            for name, (blocks, pose) in parts.items()
        )
        self._admitted = False
        self._depths = 0.0, 0.0
        """The insertion depth before and after the last step, in metres."""

    def _place(self, rng: np.random.Generator, side: int, lean: float) -> Pose:
        reach, bearing = rng.uniform(0.42, 0.58), side * rng.uniform(0.22, 0.5)
        towards, angle = rng.uniform(0, math.tau), rng.uniform(0, lean)
        position = self.around(reach, bearing, rng.uniform(0.01, 0.05))
        leaning = Pose.from_turn(
            (angle * math.cos(towards), angle * math.sin(towards), 0), position
        )
        return self.start @ leaning @ Pose.from_angles((0, 0, 0), yaw=rng.uniform(0, math.tau))

    def grip(self, now: Moment) -> np.ndarray:
        """Return the world position at which to grasp the peg."""
        return now.props[PEG].pose.transform(np.array([0, 0, self.length - 0.03]))

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return (
            *cls.own_readings(robot),
            Reading("peg", 9, 0.0002, privileged=True),
            Reading("hole", 9, 0.0002, privileged=True),
            Reading("shape", 3, 0.0, privileged=True),
        )

    def measure(self, now: Moment) -> list[Any]:
        return [
            *self.own_measures(now),
            self.offset(now, now.props[PEG].pose),
            self.offset(now, self.hole),
            (self.width, self.length, fixtures.symmetry(self.profile)),
        ]

    def update_progress(self, history: Sequence[Moment]) -> None:
        now = history[-1]
        peg = self.hole.inverse() @ now.props[PEG].pose
        x, y, z = peg.position
        within = math.hypot(x, y) < self.clearance + GIVE and z > -SEATED and peg.tilt < 0.1
        depth, held = HOLE_DEPTH - z, now.body.holding == PEG
        self._admitted = admitted(self._admitted, within, depth, held, MOUTH)
        self._depths = self._depths[1], max(depth, 0) * self._admitted

    def judge(self, history: Sequence[Moment]) -> str | None:
        now = history[-1]
        if min(self._depths) > HOLE_DEPTH - SEATED:
            return "success"
        place = self.start.inverse().transform(self.grip(now))
        gone = place[2] < -BASE_HEIGHT / 2 or math.hypot(*place) > 1.2 * self.robot.arm.chain.length
        return "lost" if gone else None

    def progress_terms(self, now: Moment) -> dict[str, float]:
        taken, depth = now.body.holding == PEG or self._admitted, self._depths[1]
        return {
            "reach": 0 if taken else -self.distance(now, self.grip(now)),
            "grasp": float(taken),
            "carry": 0 if depth else -math.dist(now.props[PEG].pose.position, self.goal),
            "insert": depth,
        }

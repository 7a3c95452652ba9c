"""Pick rocks and tubes from the ground, and stow them. docs/tasks/sample_collection.md is its manual."""

import bisect
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from moonyard.config import Document
from moonyard.errors import DrawError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.arm_task import ArmTask, HandRewards, admitted
from moonyard.tasks.base import Task
from moonyard.tasks.outcomes.settling import SETTLED
from moonyard.tasks.props import fixtures
from moonyard.tasks.readings import Reading
from moonyard.tasks.settings import Seconds, TaskSettings
from moonyard.world.prop_placement import place_props
from moonyard.world.props import Prop, PropGroup

ATTEMPTS = 20
BIN_SIDE, BIN_DEPTH, MOUTH = 0.2, 0.07, 0.04
DENT = 0.03
"""The depth to which a falling sample may briefly penetrate the bin's floor, in metres."""
ROCK_SIZES = 0.05, 0.075
"""The range of a rock's length along its longest side, in metres."""
SPACING = 0.04
"""The minimum gap between samples, in metres, which leaves room for a finger."""


class SampleRewards(HandRewards):
    carry: float = 5.0
    """The reward per metre that a sample moves towards the bin."""
    stow: float = 5.0


class SampleSettings(TaskSettings):
    samples: Annotated[int, Field(ge=1, le=4)] = 1
    kind: Literal["rock", "tube", "any"] = "any"
    time_limit: Seconds = 30.0
    """The time limit per sample, in simulated seconds."""
    rewards: SampleRewards = SampleRewards()


class SampleCollection(ArmTask):
    """An arm must pick rocks and sample tubes from the ground and place them in a bin."""

    Settings = SampleSettings
    needs = (needs.arm, needs.gripper(0.08), needs.ground)
    max_physics_step = 0.005  # with more, Gazebo's fingers sink into a tube

    settings: SampleSettings

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        rng, settings = seed.rng(), self.settings
        self.stand(rng)
        bearing = rng.choice([-1, 1]) * rng.uniform(1.0, 1.4)
        self.bin = self.start @ Pose.from_angles(self.around(0.4, bearing, -0.06), yaw=bearing)
        """The pose of the centre of the bin's floor."""
        self.goal = self.bin.transform(np.array([0, 0, BIN_DEPTH]))
        walls = fixtures.cup(fixtures.fence(BIN_SIDE, BIN_SIDE), BIN_DEPTH, 0.14, "painted_metal")
        draft = fixtures.build_asset(
            "bin", walls, seed.child("bin"), 900, colour__base=[0.2, 0.42, 0.75]
        )
        groups = {f"sample{index}": self._group(rng) for index in range(settings.samples)}
        self.samples = self._scatter(groups, seed)
        self.props = (*self.samples, Prop.of(draft, "bin_0", self.bin, fixed=True, machined=True))
        self._admitted: set[str] = set()
        self._dropped = False
        self._times, self._left = [0.0], [self.samples]
        """`_left[k]` holds the samples that are not yet stowed from time `_times[k]` on."""

    @property
    def time_limit(self) -> float:
        return self.settings.time_limit * self.settings.samples

    def _scatter(self, groups: dict[str, PropGroup], seed: Seed) -> tuple[Prop, ...]:
        for attempt in range(ATTEMPTS):
            with suppress(DrawError):
                return place_props(
                    groups, self.world.ground, True, Document("task"), seed.child(attempt)
                )
        raise DrawError(f"seed {self.world.seed}: no room for the samples. Lower task.samples.")

    def _group(self, rng: np.random.Generator) -> PropGroup:
        tube = rng.random() < 0.5 if self.settings.kind == "any" else self.settings.kind == "tube"
        rock = {
            "geometry": {"size": rng.uniform(*ROCK_SIZES), "scale": 1},
            "colour": {"base": self.world.settings.appearance.colour("rocks")},
        }
        x, y, _ = self.start.transform(self.around(0.52, 0, 0))
        return PropGroup(
            base="sample_tube" if tube else str(rng.choice(["lunar_rock", "martian_rock"])),
            centre=(x, y),
            radius=0.18 * self.robot.arm.chain.length,
            spacing=SPACING,
            vary={"geometry": {"scale": 1}} if tube else rock,
        )

    def left(self, now: Moment) -> tuple[Prop, ...]:
        """Return the samples that had not yet been stowed at `now`."""
        return self._left[bisect.bisect(self._times, now.time) - 1]

    def wanted(self, now: Moment) -> Prop | None:
        """Return the sample that is held, or else the nearest remaining one, or else None."""
        held = [prop for prop in self.samples if prop.name == now.body.holding]
        tool = self.tool(now).position
        return min(
            held or self.left(now),
            key=lambda one: math.dist(tool, self.centre(now, one)),
            default=None,
        )

    def centre(self, now: Moment, sample: Prop) -> np.ndarray:
        return now.props[sample.name].pose.transform(sample.solid.centre)

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return (
            *cls.own_readings(robot),
            Reading("samples_left", 1, 0.0),
            Reading("sample", 9, 0.001, privileged=True),
            Reading("sample_extents", 3, 0.001, privileged=True),
            Reading("bin", 3, 0.001, privileged=True),
        )

    def measure(self, now: Moment) -> list[Any]:
        sample = self.wanted(now) or self.samples[-1]
        pose = Pose(self.centre(now, sample), now.props[sample.name].pose.orientation)
        return [
            *self.own_measures(now),
            len(self.left(now)),
            self.offset(now, pose),
            sample.record["extents"],
            self.offset(now, Pose(self.goal))[:3],
        ]

    def update_progress(self, history: Sequence[Moment]) -> None:
        now, left = history[-1], []
        for sample in self.samples:
            x, y, z = self.bin.inverse().transform(self.centre(now, sample))
            within, held = (
                max(abs(x), abs(y)) < BIN_SIDE / 2 and z > -DENT,
                now.body.holding == sample.name,
            )
            was = sample.name in self._admitted
            inside = admitted(was, within, BIN_DEPTH - z, held, MOUTH)
            (self._admitted.add if inside else self._admitted.discard)(sample.name)
            released = all(
                one.body.holding != sample.name for one in history[-now.steps(SETTLED) :]
            )
            self._dropped |= within and not inside and z < BIN_DEPTH - MOUTH and released
            if not (inside and 0 < z < BIN_DEPTH and released):
                left.append(sample)
        if tuple(left) != self._left[-1]:
            self._times.append(now.time)
            self._left.append(tuple(left))

    def judge(self, history: Sequence[Moment]) -> str | None:
        now = history[-1]
        if not (left := self.left(now)):
            return "success"
        if self._dropped:
            return "dropped"
        distances = (math.dist(self.centre(now, one), self.start.position) for one in left)
        return "lost" if max(distances) > 1.2 * self.robot.arm.chain.length else None

    def progress_terms(self, now: Moment) -> dict[str, float]:
        holding = now.body.holding
        outside = [self.centre(now, one) for one in self.samples if one.name not in self._admitted]
        return {
            "reach": 0 if holding else -min((self.distance(now, at) for at in outside), default=0),
            "grasp": sum(one.name in (holding, *self._admitted) for one in self.samples),
            "carry": -sum(math.dist(place, self.goal) for place in outside),
            "stow": -len(self.left(now)),
        }

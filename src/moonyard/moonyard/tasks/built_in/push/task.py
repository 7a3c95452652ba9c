"""Push a crate to the landmark that an instruction names. docs/tasks/push.md is its manual."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from moonyard.config import Length
from moonyard.config.model import refusal
from moonyard.errors import DrawError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.push.instructions import (
    COLOURS,
    KINDS,
    Name,
    Split,
    compose,
    draw_names,
)
from moonyard.tasks.built_in.push.landmarks import REACH, make_crate, make_landmark
from moonyard.tasks.built_in.push.layout import Depot, lay_out
from moonyard.tasks.cameras import external_camera
from moonyard.tasks.ground.places import STEADY_ATTEMPTS
from moonyard.tasks.ground.sites import SiteCriteria
from moonyard.tasks.ground.stability import steady_start
from moonyard.tasks.ground.surface import DROP
from moonyard.tasks.memo import per_moment
from moonyard.tasks.outcomes.driving import HazardCheck
from moonyard.tasks.outcomes.stuck import StuckCheck
from moonyard.tasks.readings import MOTION, Reading, motion
from moonyard.tasks.referents import EXAMPLES, Referent
from moonyard.tasks.settings import Rewards, Seconds, TaskSettings
from moonyard.world import World
from moonyard.world.camera import Camera
from moonyard.world.props import Prop

MAX_LANDMARKS = 5
CRATE = "crate_0"
CRATE_SIDES, CRATE_HEIGHTS = (0.32, 0.38), (0.24, 0.3)
"""Metres."""

READINGS = (
    *MOTION,
    Reading("heading", 2, 0.005),
    Reading("crate", 2, 0.005, privileged=True),
    Reading("crate_turn", 2, 0.01, privileged=True),
    Reading("landmarks", 2 * MAX_LANDMARKS, 0.005, privileged=True),
    Reading("names", 2 * MAX_LANDMARKS, 0.0, privileged=True),
)
_ENDS = np.cumsum([reading.size for reading in READINGS]).tolist()
SPANS = {one.name: slice(end - one.size, end) for one, end in zip(READINGS, _ENDS, strict=True)}
"""Each reading's slice. Privileged ones come last, so the rest suit visual observations too."""


class PushRewards(Rewards):
    approach: float = 0.5
    """The reward per metre that the robot moves towards the crate."""
    progress: float = 2.0
    """The reward per metre that the crate moves towards the target."""


class PushSettings(TaskSettings):
    landmarks: Annotated[int, Field(ge=2, le=MAX_LANDMARKS)] = 4
    min_distance: Length = 4.0
    """The minimum distance from the crate to each landmark's centre, in metres."""
    max_distance: Annotated[float, Field(gt=0, le=50)] = 5.0
    goal_radius: Annotated[float, Field(ge=REACH + 0.3)] = 1.5
    """The radius of the goal region around a landmark's centre, in metres."""
    crate_mass: Annotated[float, Field(ge=0.1, le=1000)] = 4.0
    """The nominal mass, in kg. Each crate's mass and friction vary by up to 25%."""
    crate_friction: Annotated[float, Field(ge=0, le=0.8)] = 0.45
    wordings: Split = "training"
    pairs: Split = "training"
    misleading: bool = False
    """If true, the instruction names a landmark other than the target, as a control experiment."""
    time_limit: Seconds = 60.0
    rewards: PushRewards = PushRewards()

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        # Landmarks are 50° apart, so from this distance on no two goals overlap.
        if not (least := 2.4 * self.goal_radius) <= self.min_distance <= self.max_distance:
            limits = f"2.4 times goal_radius ({least:g}) and max_distance ({self.max_distance:g})"
            raise refusal("min_distance", f"should lie between {limits}.")
        return self


class Push(Task):
    """A rover must push a crate to the landmark that a natural-language instruction names."""

    Settings = PushSettings
    needs = (needs.drive, needs.ground)
    instruction = "push the crate to the landmark that is named here"

    robot: Robot
    settings: PushSettings

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        world, settings, rng = self.world, self.settings, seed.child("layout").rng()
        depot, start = self._draw_layout(rng)
        self.start = self._fixed_start_or(start)
        self.places = np.column_stack([depot.landmarks, world.height_at(*depot.landmarks.T)])

        count, self._examples = settings.landmarks, seed.child("examples")
        self.names, self.target = draw_names(count, settings.pairs, seed.child("names").rng())
        self.goal = self.places[self.target]
        shift = seed.child("control").rng().integers(1, count) if settings.misleading else 0
        named = self.names[(self.target + shift) % count]
        self.instruction = compose(named, settings.wordings, seed.child("words").rng())

        standing = (
            Prop.of(
                make_landmark(name, seed.child("landmark", index)),
                f"{name.kind}_{index}",
                Pose.from_angles(tuple(place.tolist()), yaw=rng.uniform(0, math.tau)),
                fixed=True,
            )
            for index, (name, place) in enumerate(zip(self.names, self.places, strict=True))
        )
        self.props = (self._crate(depot.crate, seed.child("crate")), *standing)
        self._codes = np.zeros((MAX_LANDMARKS, 2))
        self._codes[:count] = [(COLOURS.index(c) + 1, KINDS.index(k) + 1) for c, k in self.names]
        self._hazard_check = HazardCheck(world, self.robot, self.props[1:])
        self._stuck_check = StuckCheck(self.robot)
        self._centre = np.array([*depot.crate, world.height_at(*depot.crate)])

    def _draw_layout(self, rng: np.random.Generator) -> tuple[Depot, Pose]:
        """Draw layouts until the robot rests at its start, or else take the steadiest."""
        world, settings = self.world, self.settings
        tried: list[tuple[Depot, Pose, float]] = []
        distances = settings.min_distance, settings.max_distance
        for _ in range(STEADY_ATTEMPTS):
            try:
                depot = lay_out(world, self.robot.radius, settings.landmarks, distances, rng)
            except DrawError:
                if not tried:
                    raise
                break
            x, y = depot.robot.tolist()
            start, unsteadiness = steady_start(world, self.robot, x, y, rng.uniform(0, math.tau))
            tried.append((depot, start, unsteadiness))
            if not unsteadiness:
                break
        return min(tried, key=lambda one: one[2])[:2]

    def _crate(self, place: np.ndarray, seed: Seed) -> Prop:
        world, settings, rng = self.world, self.settings, seed.rng()
        side, height = rng.uniform(*CRATE_SIDES), rng.uniform(*CRATE_HEIGHTS)
        mass, friction = rng.uniform(0.75, 1.25, 2) * (settings.crate_mass, settings.crate_friction)
        draft = make_crate(seed, side, height, float(mass), float(friction))
        pose = resting_box(world, place, side, rng.uniform(0, math.tau))
        return Prop.of(draft, CRATE, pose, machined=True)

    @per_moment
    def crate(self, now: Moment) -> np.ndarray:
        """Return the world position of the crate's centre of mass."""
        return now.props[CRATE].pose.transform(self.props[0].solid.centre)

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return READINGS

    def measure(self, now: Moment) -> list[Any]:
        pose, heading = now.body.pose, now.body.pose.heading
        turn = 4 * (now.props[CRATE].pose.heading - heading)
        places = np.zeros((MAX_LANDMARKS, 2))
        places[: len(self.places)] = relative(pose, self.places)
        return [
            *motion(now.body),
            (math.cos(heading), math.sin(heading)),
            relative(pose, self.crate(now)),
            (math.cos(turn), math.sin(turn)),
            places.ravel(),
            self._codes.ravel(),
        ]

    def judge(self, history: Sequence[Moment]) -> str | None:
        now = history[-1]
        failure, (x, y, _) = self._hazard_check.failure(now), self.crate(now).tolist()
        if failure != "tipped" and max(abs(x), abs(y)) > self.world.size / 2:
            return "out_of_bounds"
        if failure:
            return failure
        gaps = [math.hypot(east - x, north - y) for east, north, _ in self.places.tolist()]
        if min(gaps) <= self.settings.goal_radius:
            return "success" if gaps.index(min(gaps)) == self.target else "wrong_landmark"
        return "stuck" if self._stuck_check.is_stuck(history) else None

    def referents(self, now: Moment) -> list[Referent]:
        return [Referent("crate", self.crate(now), CRATE_SIDES[0] / 2), *self._landmarks]

    @cached_property
    def _landmarks(self) -> list[Referent]:
        rng, wordings = self._examples.rng(), self.settings.wordings
        words = (
            tuple(compose(name, wordings, rng) for _ in range(EXAMPLES)) for name in self.names
        )
        middles = self.places + np.array([0, 0, 0.7])
        return [Referent("landmark", at, 0.5, own) for at, own in zip(middles, words, strict=True)]

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return pushing_progress(before, now, self.crate, self.goal)

    def view(self, now: Moment) -> Camera:
        """Return a camera over the whole depot, from a side that does not reveal the target."""
        return external_camera(
            Pose(self._centre), (0, 0, 0), self.settings.max_distance + 1, (0, -1, 0.9)
        )


def resting_box(world: World, place: np.ndarray, side: float, heading: float) -> Pose:
    """Return the pose of a square box that follows the slope, just above the ground."""
    pose = SiteCriteria(side / 2, 90, 0).standing(world, np.r_[place, 0], heading)
    sole = side * np.dstack([*(np.indices((5, 5)) / 4 - 0.5), np.zeros((5, 5))])
    x, y, z = pose.transform(sole.reshape(-1, 3)).T
    lift = round(float((world.height_at(x, y) - z).max()) + DROP, 6)
    return Pose((*place.tolist(), lift), pose.orientation)


def pushing_progress(
    before: Moment, now: Moment, load: Callable[[Moment], np.ndarray], goal: np.ndarray
) -> dict[str, float]:
    """Return the amounts of `PushRewards`, given a function for the position of what is pushed."""
    first, second = load(before)[:2], load(now)[:2]
    was, here = before.body.pose.position[:2], now.body.pose.position[:2]
    return {
        "approach": math.dist(was, first) - math.dist(here, second),
        "progress": math.dist(first, goal[:2]) - math.dist(second, goal[:2]),
    }


def decode(codes: np.ndarray) -> list[Name]:
    """Return the landmarks' names, given the values of the `names` reading."""
    pairs = codes.round().astype(int).reshape(-1, 2)
    return [Name(COLOURS[colour - 1], KINDS[kind - 1]) for colour, kind in pairs if colour]


def relative(pose: Pose, points: np.ndarray) -> np.ndarray:
    """Convert world points (..., 3) to horizontal metres ahead of and to the left of a pose."""
    cos, sin = math.cos(pose.heading), math.sin(pose.heading)
    return (points - pose.position)[..., :2].dot(np.array([[cos, -sin], [sin, cos]]))

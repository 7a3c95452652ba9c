"""Push a cart to a named object in a cluttered outpost. docs/tasks/push_v1.md is its manual."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from moonyard.config.model import refusal
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.tasks import needs
from moonyard.tasks.base import Task
from moonyard.tasks.built_in.push.instructions import Split
from moonyard.tasks.built_in.push.task import PushRewards, pushing_progress, relative, resting_box
from moonyard.tasks.built_in.push_v1 import props
from moonyard.tasks.built_in.push_v1.instructions import (
    FINISHES,
    KINDS,
    SAME_KIND,
    compose,
    draw_things,
)
from moonyard.tasks.built_in.push_v1.yard import lay_out
from moonyard.tasks.cameras import external_camera
from moonyard.tasks.ground.margins import TIPPED
from moonyard.tasks.ground.stability import steady_start
from moonyard.tasks.memo import per_moment
from moonyard.tasks.outcomes.driving import ContactCheck
from moonyard.tasks.outcomes.stuck import StuckCheck
from moonyard.tasks.readings import MOTION, Reading, motion, progress, progress_readings
from moonyard.tasks.referents import EXAMPLES, Referent
from moonyard.tasks.settings import Seconds, TaskSettings
from moonyard.world.camera import Camera
from moonyard.world.props import Prop

CART, OBJECTS, MAX_OBSTACLES = "cart_0", len(SAME_KIND), 8
Distance = Annotated[float, Field(ge=3.5, le=12)]


class PushV1Settings(TaskSettings):
    obstacles: Annotated[int, Field(ge=0, le=MAX_OBSTACLES)] = 4
    min_distance: Distance = 4.0
    """The minimum distance from the cart to each object's centre, in metres."""
    max_distance: Distance = 5.0
    goal_margin: Annotated[float, Field(ge=0.3, le=1)] = 0.5
    """How near the cart's centre must come to the circle around an object, in metres."""
    cart_mass: Annotated[float, Field(ge=0.1, le=1000)] = 5.0
    """The nominal mass, in kg. Each cart's mass and friction vary by up to 25%."""
    cart_friction: Annotated[float, Field(ge=0.22, le=0.8)] = 0.28
    wordings: Split = "training"
    kinds: Split = "training"
    misleading: bool = False
    """If true, the instruction names an object other than the target, as a control experiment."""
    time_limit: Seconds = 90.0
    rewards: PushRewards = PushRewards()

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.min_distance > self.max_distance:
            raise refusal("min_distance", f"should be at most max_distance, {self.max_distance:g}.")
        return self


class PushV1(Task):
    """A robot must find the object that an instruction names, and push a cart to it past obstacles."""

    Settings = PushV1Settings
    needs = (needs.drive, needs.ground)
    instruction, scene_camera = "push the cart to the object that is named here", False

    robot: Robot
    settings: PushV1Settings

    def set_up(self, seed: Seed, others: Sequence[Task]) -> None:
        world, settings, rng = self.world, self.settings, seed.child("layout").rng()
        self._seed = seed
        self.things, self.target = draw_things(settings.kinds, seed.child("things").rng())
        shift = seed.child("control").rng().integers(1, OBJECTS) if settings.misleading else 0
        named, words = int(self.target + shift) % OBJECTS, seed.child("words").rng()
        self.instruction, self.form = compose(self.things, named, settings.wordings, words)

        objects = [props.make_object(k, seed.child("object", n)) for n, k in enumerate(self.things)]
        rocks = [props.make_obstacle(seed.child("obstacle", n)) for n in range(settings.obstacles)]
        radii = list(map(props.radius, objects)), list(map(props.radius, rocks))
        distances = settings.min_distance, settings.max_distance
        self.yard = yard = lay_out(world, self.robot, radii, distances, settings.goal_margin, rng)
        x, y = yard.start
        start, _ = steady_start(world, self.robot, x, y, rng.uniform(0, math.tau))
        self.start = self._fixed_start_or(start)

        names = [f"{thing.kind}_{n}" for n, thing in enumerate(self.things)]
        names += [f"obstacle_{n}" for n in range(len(rocks))]
        circles = np.vstack([yard.objects, yard.obstacles])
        self.places = np.column_stack([circles[:, :2], world.height_at(*circles[:, :2].T)])
        """The points on the ground under the objects, and then under the obstacles."""
        self.goal = self.places[self.target]
        raised = self.places + np.outer(np.arange(len(names)) >= OBJECTS, (0, 0, 0.1))
        standing = (
            Prop.of(draft, name, Pose.from_angles(at, yaw=rng.uniform(0, math.tau)), fixed=True)
            for draft, name, at in zip(objects + rocks, names, raised.tolist(), strict=True)
        )
        self.props = (self._cart(seed.child("cart")), *standing)
        self._stuck_check = StuckCheck(self.robot)

    def _cart(self, seed: Seed) -> Prop:
        settings, rng = self.settings, seed.rng()
        mass, friction = rng.uniform(0.75, 1.25, 2) * (settings.cart_mass, settings.cart_friction)
        pose = resting_box(self.world, self.yard.cart, props.CART_SIDE, rng.uniform(0, math.tau))
        return Prop.of(
            props.make_cart(seed, float(mass), float(friction)), CART, pose, machined=True
        )

    @cached_property
    def _contact_check(self) -> ContactCheck:
        return ContactCheck(self.world_with_props, self.robot, CART)

    @per_moment
    def cart(self, now: Moment) -> np.ndarray:
        """Return the world position of the cart's middle."""
        return now.props[CART].pose.transform(np.array([0, 0, props.CART_HEIGHT / 2]))

    @classmethod
    def readings(cls, robot: Robot) -> tuple[Reading, ...]:
        return (
            *MOTION,
            Reading("heading", 2, 0.005),
            *progress_readings(robot),
            Reading("cart", 2, 0.005, privileged=True),
            Reading("places", 2 * (OBJECTS + MAX_OBSTACLES), 0.005, privileged=True),
            Reading("names", 2 * OBJECTS, 0.0, privileged=True),
        )

    def measure(self, now: Moment) -> list[Any]:
        pose, places = now.body.pose, np.zeros((OBJECTS + MAX_OBSTACLES, 2))
        places[: len(self.places)] = relative(pose, self.places[self._order])
        things = (self.things[index] for index in self._order[:OBJECTS])
        return [
            *motion(now.body),
            (math.cos(pose.heading), math.sin(pose.heading)),
            progress(self.robot, self.latest, self.time_limit),
            relative(pose, self.cart(now)),
            places,
            [(KINDS.index(one.kind) + 1, FINISHES.index(one.finish) + 1) for one in things],
        ]

    @cached_property
    def _order(self) -> list[int]:
        """The order in which `places` are observed, which tells nothing about the objects."""
        shuffled = self._seed.child("order").rng().permutation(OBJECTS).tolist()
        return [*shuffled, *range(OBJECTS, len(self.places))]

    def referents(self, now: Moment) -> list[Referent]:
        top = self.cart(now) + np.array([0, 0, props.CART_HEIGHT / 4])
        return [Referent("cart", top, props.CART_SIDE / 2), *self._fixed_referents]

    @cached_property
    def _fixed_referents(self) -> list[Referent]:
        rng, yard, found = self._seed.child("examples").rng(), self.yard, []
        for index, prop in enumerate(self.props[1 : 1 + OBJECTS]):
            words = (
                compose(self.things, index, self.settings.wordings, rng) for _ in range(EXAMPLES)
            )
            middle = self.places[index] + (0, 0, prop.visual.shape.vertices[:, 2].max() / 2)
            found.append(Referent("object", middle, 0.4, tuple(text for text, _ in words)))
        for x, y, radius in np.vstack([yard.obstacles, yard.rocks]).tolist():
            found.append(
                Referent("obstacle", (x, y, self.world.height_at(x, y) + radius / 3), radius)
            )
        return found

    def may_touch(self, now: Moment) -> bool:
        return self._contact_check.may_touch(now)

    def judge(self, history: Sequence[Moment]) -> str | None:
        now, objects = history[-1], self.yard.objects
        if failure := self._contact_check.failure(history[-2], now):
            return failure
        if now.props[CART].pose.tilt > TIPPED:
            return "cart_tipped"
        if abs(self.cart(now)[:2]).max() > self.world.size / 2:
            return "out_of_bounds"
        gaps = np.hypot(*(objects[:, :2] - self.cart(now)[:2]).T) - objects[:, 2]
        if gaps.min() <= self.settings.goal_margin:
            return "success" if gaps.argmin() == self.target else "wrong_object"
        return "stuck" if self._stuck_check.is_stuck(history) else None

    def shaping(self, before: Moment, now: Moment) -> dict[str, float]:
        return pushing_progress(before, now, self.cart, self.goal)

    def view(self, now: Moment) -> Camera:
        """Return a camera over the whole yard, from a side that does not reveal the target."""
        centre = Pose((*self.yard.cart, self.places[:, 2].mean()))
        return external_camera(centre, (0, 0, 0), self.settings.max_distance + 1, (0, -1, 0.9))

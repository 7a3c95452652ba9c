"""What every task offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from pydantic import Field

from moonyard.config import Config, Document
from moonyard.config.values import SizeLimit, plain
from moonyard.errors import MoonyardError
from moonyard.robots import Robot, Rover
from moonyard.runtime.compiled import compiled
from moonyard.seed import Seed
from moonyard.state import CONTROL_PERIOD, BodyState, Moment, Pose
from moonyard.tasks.cameras import chase_camera
from moonyard.tasks.ground import places, sites, surface
from moonyard.tasks.ground.height_scan import SCAN, height_scan
from moonyard.tasks.needs import Need
from moonyard.world import World
from moonyard.world.camera import Camera
from moonyard.world.prop_placement import place_props
from moonyard.world.props import Prop, PropGroup

Seconds = Annotated[float, Field(gt=0)]
FAILURE_MARGIN = 10.0
"""A failed episode returns this much less than waiting would, unless the `failure` weight is
smaller. A wider margin would make learners needlessly timid."""
SETTLED = 10
"""Steps for which something must stay as it is to count as at rest."""


class Reading(NamedTuple):
    """A part of an observation."""

    name: str
    size: int
    deviation: float
    """The usual error, which `sensing` scales."""
    privileged: bool = False
    """It tells of things around the robot, and so gives way to cameras."""


HEIGHT_SCAN = Reading("height_scan", len(SCAN), 0.005, privileged=True)
"""The reading that `Task.height_scan` measures."""


class Rewards(Config):
    """The weight of each term. Tasks add their own."""

    time: float = -0.1
    """For each second."""
    success: float = 10.0
    failure: float = -10.0
    forfeit: float = -1.0
    """After a failure, for each unit by which the return is too close to that of waiting."""


class TaskSettings(Config):
    type: str | None = None
    """Your own subclass of the task, as package.module:Class."""
    time_limit: Seconds = 60.0
    """Simulated."""
    rewards: Rewards = Rewards()


class Task(ABC):
    """One robot's job in one world. It names no engine, no robot and no planet."""

    Settings: ClassVar[type[TaskSettings]] = TaskSettings
    """The keys of a scenario's `task` section."""
    needs: ClassVar[tuple[Need, ...]] = ()
    shared: ClassVar[bool] = False
    """Whether several robots can each have such a job in one world."""
    longest_update: ClassVar[float] = math.inf
    """Seconds. A longer `physics.step` is cut to this."""
    bound: ClassVar[float] = 100.0
    """Of every number of an observation."""

    world: World
    robot: Any
    settings: Any
    start: Pose
    velocity: tuple[float, ...] = (0.0,) * 6
    """The robot's at the start: linear, then angular."""
    props: tuple[Prop, ...] = ()
    """What it adds to the world."""
    goal: np.ndarray
    """The place to make for: x, y and z in the world, in metres, as an array of shape (3,)."""
    instruction = ""
    """The job in words, for a task that tells its goal in no other way. Its class has a sample."""
    shortest_path: float | None = None
    """The least distance, in m, in which the job can safely be done, if that is known."""

    def __init__(self, world: World, robot: Any, seed: Seed, others: Sequence["Task"] = ()) -> None:
        """`others` are the jobs of the robots that were placed in this world before."""
        self.world, self.robot = world, robot
        self.settings = self.Settings.model_validate(world.settings.task)
        self._size = sum(reading.size for reading in self.readings(robot))
        self._earned = 0.0
        """The episode's return so far."""
        self._others = others
        self.world_with_props = world
        """The world with every task's props, which the episode sets once it knows them all."""
        self.set_up(seed, others)
        if not isinstance(getattr(self, "start", None), Pose):
            raise MoonyardError(
                f"{type(self).__name__}.set_up must set self.start to a Pose, such as "
                "self.pose_on_ground(x=0, y=0, heading=0)."
            )
        if not hasattr(self, "goal"):
            self.goal = np.array(self.start.position)

    @abstractmethod
    def set_up(self, seed: Seed, others: Sequence["Task"]) -> None:
        """Draw the start, the goal and any props."""

    @classmethod
    @abstractmethod
    def readings(cls, robot: Any) -> tuple[Reading, ...]:
        """In their order in an observation."""

    @abstractmethod
    def measure(self, now: Moment) -> Sequence[Any]:
        """The true value of each reading."""

    def track(self, history: Sequence[Moment]) -> None:  # noqa: B027
        """Note what a step has achieved. It is called once for each, before the step is judged."""

    @abstractmethod
    def judge(self, history: Sequence[Moment]) -> str | None:
        """How the episode has ended, if it has for any reason but time."""

    @abstractmethod
    def shaping(self, before: Moment, now: Moment) -> Mapping[str, float]:
        """The amounts of its own reward terms in one step. One with no weight counts as it is."""

    def pose_on_ground(self, x: float, y: float, heading: float = 0.0) -> Pose:
        """Return the pose in which the robot stands on the ground at a place.

        Args:
            x, y: The place, in metres from the middle of the world.
            heading: Radians anticlockwise from +x.
        """
        if isinstance(self.robot, Rover):
            return surface.pose_on_ground(self.world, self.robot, x, y, heading)
        return sites.standing_pose(self.world, self.robot, x, y, heading)

    def safe_pose(self, seed: Seed) -> Pose:
        """Draw a pose in which a rover rests, clear of hazards and of the robots placed before it.

        Raises:
            DrawError: If the world has no such place.
        """
        taken = [other.start.position for other in self._others]
        return places.safe_pose(self.world, self._rover("safe_pose"), seed.rng(), taken)

    def reachable_point(self, seed: Seed, min_distance: float, max_distance: float) -> np.ndarray:
        """Draw a point on the ground to which a rover can safely drive from `self.start`.

        Args:
            seed: The stream to draw from, such as `seed.child("goal")`.
            min_distance, max_distance: Metres from the start, in a straight line.

        Returns:
            x, y and z in the world, as an array of shape (3,).

        Raises:
            DrawError: If there is no such point.
        """
        robot, distances = self._rover("reachable_point"), (min_distance, max_distance)
        return places.reachable_point(self.world, robot, seed.rng(), self.start, distances)

    def height_scan(self, now: Moment) -> np.ndarray:
        """Return Navigate's height scan around a rover: 255 heights in metres, as HEIGHT_SCAN names."""
        return height_scan(self.world_with_props, self._rover("height_scan"), now)

    def add_props(self, name: str, seed: Seed, **keys: Any) -> tuple[Prop, ...]:
        """Add a group of props to the world. Call it from `set_up`.

        Args:
            name: The group's name. Its props are `name_0`, `name_1` and so on in `now.props`.
            seed: The stream from which their shapes and places are drawn.
            **keys: The keys of a scenario's prop group, such as `base`, `count`, `centre`, `radius`
                and `fixed`. They are not kept clear of the robot or of other groups.

        Returns:
            The new props, each with its `name` and its starting `pose`.

        Raises:
            DrawError: If they find no room.
        """
        source = Document(f"{type(self).__name__}.add_props")
        group = source.validate(PropGroup, plain(keys, (), source.source, SizeLimit()), name)
        ground, has_ground = self.world.ground, self.world.settings.terrain.surface
        added = place_props({name: group}, ground, has_ground, source, seed)
        self.props = (*self.props, *added)
        return added

    def _rover(self, method: str) -> Rover:
        if not isinstance(self.robot, Rover):
            raise MoonyardError(f"{method} needs {Rover.noun}, and {self.robot.source} is not one.")
        return self.robot

    @property
    def time_limit(self) -> float:
        return float(self.settings.time_limit)

    def view(self, now: Moment) -> Camera:
        """What films and the scene camera show."""
        return chase_camera(self.world, self.robot, now.body.pose)

    @classmethod
    def observation_space(cls, robot: Robot) -> Box:
        size = sum(reading.size for reading in cls.readings(robot))
        return Box(-cls.bound, cls.bound, (size,), np.float32)

    @classmethod
    def column(cls, robot: Robot, field: str) -> np.ndarray:
        """One field of the readings, for each number of an observation."""
        readings = cls.readings(robot)
        return np.repeat([getattr(one, field) for one in readings], [one.size for one in readings])

    def observe(self, now: Moment, error: np.ndarray | None = None) -> np.ndarray:
        """With `error` added, and within the observation space."""
        values = np.concatenate(self.measure(now), axis=None, dtype=float)
        if len(values) != self._size:
            raise MoonyardError(
                f"{type(self).__name__}.measure gives {len(values)} numbers, and its readings "
                f"name {self._size}. Make them agree."
            )
        return bounded(values, error, self.bound)

    def outcome(self, history: Sequence[Moment]) -> str | None:
        """How the episode has ended, if it has. "timeout" truncates; all else terminates."""
        late = history[-1].time > self.time_limit - 1e-6
        return self.judge(history) or ("timeout" if late else None)

    def reward(self, history: Sequence[Moment], outcome: str | None) -> dict[str, float]:
        """The last step's reward, term by term. Call it once for each step.

        A failure forfeits whatever would put the return less than FAILURE_MARGIN below the cost
        of the whole time limit. Otherwise a quick crash near the goal would earn more than waiting.
        """
        failed = outcome not in (None, "success", "timeout")
        amounts = {
            "time": CONTROL_PERIOD,
            "success": outcome == "success",
            "failure": failed,
        }
        own = self.shaping(history[-2], history[-1])
        for term, amount in own.items():
            if term in amounts or not math.isfinite(amount):
                fault = "is taken. Rename it" if term in amounts else f"is {amount}. Keep it finite"
                raise MoonyardError(f"{type(self).__name__}.shaping: the term '{term}' {fault}.")
        weights = dict(vars(self.settings.rewards))
        forfeit_weight = weights.pop("forfeit")  # a user's own term of that name counts as it is
        # Adding 0 turns -0.0 into 0.0.
        terms = {
            term: weights.get(term, 1) * float(x) + 0.0 for term, x in {**own, **amounts}.items()
        }
        self._earned += sum(terms.values())
        waiting = min(weights["time"], 0) * self.time_limit
        most = waiting + max(terms["failure"], -FAILURE_MARGIN)
        excess = max(self._earned - most, 0.0) if failed else 0.0
        terms["forfeit"] = terms.get("forfeit", 0.0) + forfeit_weight * excess
        return terms


@compiled
def bounded(values: np.ndarray, error: np.ndarray | None, bound: float) -> np.ndarray:
    """An observation. Compiled, since it is made at every step."""
    if error is not None:
        values = values + error
    return np.minimum(np.maximum(values, -bound), bound).astype(np.float32)


MOTION = (
    Reading("linear_velocity", 3, 0.01),
    Reading("angular_velocity", 3, 0.01),
    Reading("up", 3, 0.005),
)


def motion(body: BodyState) -> tuple[np.ndarray, ...]:
    """The MOTION readings, along the robot's own axes."""
    axes = body.pose.rotation
    return body.linear_velocity @ axes, body.angular_velocity @ axes, axes[2]


def seen_from(frame: Pose, pose: Pose) -> np.ndarray:
    """Nine numbers: a pose's position, x axis and z axis in another frame."""
    local = frame.inverse() @ pose
    return np.concatenate([local.position, local.rotation[:, 0], local.rotation[:, 2]])

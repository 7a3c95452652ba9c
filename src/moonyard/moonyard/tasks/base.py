"""The `Task` base class."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box

from moonyard.config import Document
from moonyard.config.values import SizeLimit, plain
from moonyard.errors import MoonyardError
from moonyard.pose import Pose, Vector
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.soil.ground import DeformableGround
from moonyard.state import DEFAULT_RATE, Moment
from moonyard.tasks.cameras import chase_camera
from moonyard.tasks.ground import margins, places, sites, surface
from moonyard.tasks.ground.coarse_map import CoarseMap
from moonyard.tasks.ground.height_scan import SCAN_SHAPE, height_scan
from moonyard.tasks.needs import Need
from moonyard.tasks.placement import Placement, warn_of_rocks_under
from moonyard.tasks.readings import Reading, bounded
from moonyard.tasks.referents import Referent
from moonyard.tasks.settings import TaskSettings
from moonyard.world import World
from moonyard.world.camera import Camera
from moonyard.world.prop_placement import place_props
from moonyard.world.props import Prop, PropGroup

FAILURE_MARGIN = 10.0
"""How far a failed episode's return is kept below that of waiting for the time limit, unless the
`failure` weight is smaller in size. A wider margin would make policies needlessly cautious."""
RESERVED = ("time", "success", "failure")
"""The reward terms that every task has."""


class Task(ABC):
    """One robot's objective in one episode, independent of the engine, robot model and planet.

    A subclass implements `set_up`, `readings`, `measure`, `judge` and `shaping`. A new instance is
    created for each robot at every reset, and `set_up` is called on it. After each control step,
    `track`, `judge` and `shaping` are called in that order, until the episode ends.

    Attributes:
        world: The episode's world, without the props that tasks add.
        episode_ground: The ground with its ruts and digging, which `world` does not have.
        robot: The robot's description.
        settings: The scenario's `task` section, as an instance of `Settings`.
        start: The initial pose of the robot's base in the world frame.
        goal: The target position (3,) in the world frame, in metres. It defaults to the start.
    """

    Settings: ClassVar[type[TaskSettings]] = TaskSettings
    """The model that validates a scenario's `task` section."""
    needs: ClassVar[tuple[Need, ...]] = ()
    """The task's requirements on the robot and the scenario, from `moonyard.tasks.needs`."""
    shared: ClassVar[bool] = False
    """Whether several robots can each run this task in the same world."""
    goal_moves: ClassVar[bool] = False
    """Whether `goal` follows a moving object. A ROS 2 stack then gets only its first value."""
    max_physics_step: ClassVar[float] = math.inf
    """The largest physics step, in seconds. A longer `physics.step` is reduced to this."""
    control_rate: ClassVar[float] = DEFAULT_RATE
    """The rate of control steps in Hz, for a scenario that sets no `control.rate`. It is read from
    the registered class, and not from a scenario's `task.type`."""
    truncations: ClassVar[tuple[str, ...]] = ("timeout",)
    """The outcomes that truncate an episode. Every other one terminates it."""
    bound: ClassVar[float] = 100.0
    """Every value of an observation is clipped to plus or minus this bound."""
    grids: ClassVar[Mapping[str, tuple[int, int]]] = MappingProxyType({"height_scan": SCAN_SHAPE})
    """The rows and columns of each reading that is a grid, by name, for a convolutional encoder."""
    scene_camera: ClassVar[bool] = True
    """Whether visual observations include the external `scene` camera unless told otherwise."""

    world: World
    episode_ground: DeformableGround
    robot: Any
    settings: Any
    start: Pose
    velocity: tuple[float, ...] = (0.0,) * 6
    """The robot's initial velocity: linear in m/s, then angular in rad/s."""
    props: tuple[Prop, ...] = ()
    """The props that the task adds to the world."""
    goal: np.ndarray
    latest: Moment
    """The current true state. Unlike the moment that `measure` is given, it is never delayed."""
    instruction = ""
    """The natural-language instruction, for a task that states its goal in no other way. Such a
    task also sets an example on its class, which adds the instruction to the observation space."""
    marked_zones: Mapping[str, tuple[float, float, float]] = MappingProxyType({})
    """Circles on the ground that the robot is told about, each as x, y and radius, by name."""
    shortest_path: float | None = None
    """The length of the shortest safe path that completes the task, in metres, if it is known."""

    def __init__(self, world: World, robot: Any, seed: Seed, others: Sequence["Task"] = ()) -> None:
        """Validate the settings and call `set_up`.

        Args:
            world: The episode's world.
            robot: The robot's description.
            seed: The random stream that is passed to `set_up`.
            others: The tasks of the robots that were already placed in this world.

        Raises:
            MoonyardError: If `set_up` does not set `self.start` to a `Pose`.
        """
        self.world, self.robot = world, robot
        self.settings = self.Settings.model_validate(world.settings.task)
        self._size = sum(reading.size for reading in self.readings(robot))
        self._earned = 0.0
        """The episode's return so far."""
        self._others = others
        self.world_with_props = world
        """The world with every task's props. The episode loop sets it after creating the tasks."""
        self.episode_ground = DeformableGround(world)  # The episode loop replaces it.
        self._placement = Placement(world)
        self._sampled_places: list[str] = []
        """Which of the start and the goal `safe_pose` and `reachable_point` have been asked for."""
        self.set_up(seed, others)
        if not isinstance(getattr(self, "start", None), Pose):
            raise MoonyardError(
                f"{type(self).__name__}.set_up must set self.start to a Pose, such as "
                "self.pose_on_ground(x=0, y=0, heading=0)."
            )
        if not hasattr(self, "goal"):
            self.goal = np.array(self.start.position)
        for key in self._sampled_places:
            x, y, *_ = self.goal if key == "goal" else self.start.position
            self._placement.forget_unless_at(key, x, y)
        self._placement.check(type(self).__name__)
        if world.settings.start and world.settings.terrain.surface:
            warn_of_rocks_under(world, robot, self.start)

    @classmethod
    def prepare_robot(cls, robot: Robot) -> Robot:
        """Return the robot as this task takes it. The default leaves it as it was loaded.

        It is called on the registered class, and not on a scenario's `task.type`.
        """
        return robot

    @abstractmethod
    def set_up(self, seed: Seed, others: Sequence["Task"]) -> None:
        """Sample the episode's start pose, goal and props.

        This is called once per episode, before the engine is reset. It must set `self.start`, and
        may set `self.goal` and call `add_props`.

        Args:
            seed: The source of all randomness. Use `seed.rng()` or `seed.child(name)`.
            others: The tasks of the robots that were already placed in this world.

        Raises:
            DrawError: If the world has no room for a start, a goal or a prop.
        """

    @classmethod
    @abstractmethod
    def readings(cls, robot: Any) -> tuple[Reading, ...]:
        """Return the segments of the observation vector, in order.

        This is called before any episode exists, to build the observation space.

        Args:
            robot: The robot's description, on which the sizes may depend.
        """

    @abstractmethod
    def measure(self, now: Moment) -> Sequence[Any]:
        """Return the noise-free value of each reading.

        This is called for every observation. Noise is added afterwards.

        Args:
            now: The state to observe. With a sensing delay it is older than the latest state.

        Returns:
            Numbers or arrays in the order of `readings`. They are flattened and concatenated, and
            their total size must equal that of the readings.
        """

    @classmethod
    def critic_readings(cls, robot: Any) -> tuple[Reading, ...]:
        """Return the segments of the privileged state that `critic=True` adds to observations.

        By default they are the task's `readings`. Their `deviation` is not used.
        """
        return cls.readings(robot)

    def measure_critic(self, now: Moment) -> Sequence[Any]:
        """Return the value of each of `critic_readings` in the current true state."""
        return self.measure(now)

    @classmethod
    def mirror(cls, robot: Any) -> Mapping[str, np.ndarray] | None:
        """Return the task's left-right symmetry for `network.symmetric`. The default is None.

        Returns:
            A square matrix for each of "state", "critic" and "action", which turns that vector into
            its mirror image. It is None if the task has no symmetry with this robot.
        """
        return None

    def track(self, history: Sequence[Moment]) -> None:  # noqa: B027
        """Update the task's own state, such as the waypoints passed. The default does nothing.

        This is called once after each control step, before `judge` and `shaping`.

        Args:
            history: The episode's recent true states, oldest first. The last is the current one.
        """

    @abstractmethod
    def judge(self, history: Sequence[Moment]) -> str | None:
        """Decide whether the episode has terminated. The time limit is checked separately.

        This is called once after each control step, between `track` and `shaping`.

        Args:
            history: The episode's recent true states, oldest first. The last is the current one.

        Returns:
            None to continue, "success", or the name of a failure, such as "collision".
        """

    @abstractmethod
    def shaping(self, before: Moment, now: Moment) -> Mapping[str, float]:
        """Return the task's own reward terms for one control step.

        This is called once after each control step, after `judge`.

        Args:
            before: The true state before the step.
            now: The true state after the step.

        Returns:
            A finite, unweighted amount for each term, by name. It is multiplied by the weight of
            that name in `settings.rewards`, or by 1 if there is none. The names "time", "success"
            and "failure" are reserved.
        """

    def episode_metrics(self) -> Mapping[str, float]:
        """Return figures by which the episode is scored so far, such as the energy used, by name.

        The last step's are in its `info`, and `moonyard evaluate` reports their means.
        """
        return {}

    def report_data(self) -> dict[str, object]:
        """Return what an evaluation's report needs to map a long route, as JSON values, or nothing."""
        return {}

    def coarse_maps(self, now: Moment) -> tuple[CoarseMap, np.ndarray] | None:
        """Return the coarse map that the robot is given and its present sunlight, or None."""
        return None

    def margins(self, history: Sequence[Moment]) -> Mapping[str, float]:
        """Return how far the robot is from each way of failing, which guides `moonyard search`.

        It is called after every step of a searched episode, and each margin's least value counts.

        Args:
            history: The episode's recent true states, oldest first. The last is the current one.

        Returns:
            A number for each name, which is 0 at a failure and about 1 when there is no danger. By
            default they are `time`, `clearance`, `tilt`, `slip` and `charge`, where those apply.
        """
        world, robot, now, found = self.world, self.robot, history[-1], {}
        if "success" not in self.truncations:
            found["time"] = 1 - now.time / self.time_limit
        if world.settings.terrain.surface and robot.is_mobile:
            found["clearance"] = margins.clearance(world, robot, now)
        if world.settings.terrain.surface:
            found["tilt"] = 1 - now.body.pose.tilt / margins.TIPPED
        if world.settings.terrain.surface and robot.has("drive"):
            found["slip"] = margins.grip(robot, history)
        if robot.has("power"):
            found["charge"] = now.body.battery.charge
        return found

    def referents(self, now: Moment) -> Sequence[Referent]:
        """Return the things that a student of `moonyard distill` should learn to see, or none.

        `moonyard record` stores them with every image. Only their positions may change in an episode.
        """
        return ()

    def may_touch(self, now: Moment) -> bool:
        """Return whether to look for contacts at every physics step of the next control step.

        The next moment's `contacts` then include any that began and ended within the step. That is
        slower, so the default is False.
        """
        return False

    def disturbance(self, now: Moment) -> Vector | None:
        """Return a wrench that pushes the robot during the next control step. The default is None.

        It is a force in N and a torque in N·m at the base's origin, along the world's axes. This is
        called once before each control step.
        """
        return None

    def start_or(self, x: float, y: float, heading: float) -> tuple[float, float, float]:
        """Return the scenario's `start` if it has one, or else these values. Call it from `set_up`.

        A scenario can fix the start only of a task that calls this or `safe_pose`.

        Args:
            x, y: The start that the task has drawn, in metres from the centre of the world.
            heading: Its yaw, in radians anticlockwise from +x.
        """
        return self._placement.start(x, y, heading)

    def goal_or(self, x: float, y: float) -> tuple[float, float]:
        """Return the scenario's `goal` if it has one, or else these values. Call it from `set_up`.

        A scenario can fix the goal only of a task that calls this or `reachable_point`.
        """
        return self._placement.goal(x, y)

    def _fixed_start_or(self, drawn: Pose) -> Pose:
        """Return the pose on the ground at the scenario's `start`, or else the one that was drawn."""
        x, y, heading = self.start_or(drawn.position[0], drawn.position[1], drawn.heading)
        return self.pose_on_ground(x, y, heading) if self.world.settings.start else drawn

    def pose_on_ground(self, x: float, y: float, heading: float = 0.0) -> Pose:
        """Return the world-frame pose in which the robot stands on the ground at a position.

        Args:
            x, y: The position, in metres from the centre of the world.
            heading: The yaw, in radians anticlockwise from +x.
        """
        if self.robot.is_mobile:
            return surface.pose_on_ground(self.world, self.robot, x, y, heading)
        return sites.standing_pose(self.world, self.robot, x, y, heading)

    def safe_pose(self, seed: Seed) -> Pose:
        """Sample a stable pose for a rover, clear of hazards, and of robots and props placed so far.

        The first call gives the scenario's `start`, if it has one.

        Args:
            seed: The random stream to sample from, such as `seed.child("start")`.

        Returns:
            The pose of the base in the world frame.

        Raises:
            DrawError: If the world has no such place.
            MoonyardError: If the robot is not a rover.
        """
        taken = [other.start.position for other in self._others]
        world, robot = self._world_so_far(), self._rover("safe_pose")
        find = partial(places.safe_pose, world, robot, seed.rng(), taken)
        pose = places.with_soil_fallback(world, find)
        if "start" in self._placement.values:
            return pose
        self._sampled_places.append("start")
        return self._fixed_start_or(pose)

    def reachable_point(self, seed: Seed, min_distance: float, max_distance: float) -> np.ndarray:
        """Sample a point on the ground to which a rover can safely drive from `self.start`.

        The first call gives the scenario's `goal`, if it has one.

        Args:
            seed: The random stream to sample from, such as `seed.child("goal")`.
            min_distance, max_distance: The straight-line distance from the start, in metres.

        Returns:
            The position (3,) in the world frame, in metres.

        Raises:
            DrawError: If there is no such point.
            MoonyardError: If the robot is not a rover.
        """
        if not hasattr(self, "start"):
            raise MoonyardError(f"{type(self).__name__}: set self.start before reachable_point.")
        robot, distances = self._rover("reachable_point"), (min_distance, max_distance)
        world = self._world_so_far()
        find = partial(places.reachable_point, world, robot, seed.rng(), self.start, distances)
        if "goal" in self._placement.values:
            return places.with_soil_fallback(world, find)
        self._sampled_places.append("goal")
        x, y = (0, 0) if world.settings.goal else places.with_soil_fallback(world, find)[:2]
        x, y = self.goal_or(x, y)
        return np.array([x, y, world.height_at(x, y)])

    def height_scan(self, now: Moment) -> np.ndarray:
        """Return the height scan around a rover, which is the value of the HEIGHT_SCAN reading.

        Args:
            now: The state at which to scan.

        Returns:
            The heights (255,) above the ground under the robot, in metres, including ruts, rocks,
            props and other robots. They form a flattened 17×15 grid with 0.2 m spacing that turns with
            the robot. Rows run from 0.8 m behind to 2.4 m ahead, and columns from right to left.

        Raises:
            MoonyardError: If the robot is not a rover.
        """
        return height_scan(
            self.world_with_props, self._rover("height_scan"), now, self.episode_ground
        )

    def add_props(self, name: str, seed: Seed, **keys: Any) -> tuple[Prop, ...]:
        """Add a group of props to the world. Call it from `set_up`.

        Args:
            name: The group's name. Its props are `name_0`, `name_1` and so on in `now.props`.
            seed: The random stream from which their shapes and positions are sampled.
            **keys: The keys of a scenario's prop group, such as `base`, `count`, `centre`, `radius`
                and `fixed`. The props are not kept clear of the robot or of other groups.

        Returns:
            The new props, each with its `name` and its initial `pose`.

        Raises:
            DrawError: If there is no room for them.
            MoonyardError: If the world or another call already has a group of this name.
        """
        if any(prop.group == name for prop in self._world_so_far().props):
            raise MoonyardError(
                f"{type(self).__name__}.add_props: there are already props named '{name}'. Give "
                "each group a name of its own, also where several robots share a world."
            )
        source = Document(f"{type(self).__name__}.add_props")
        group = source.validate(PropGroup, plain(keys, (), source.source, SizeLimit()), name)
        ground, has_ground = self.world.ground, self.world.settings.terrain.surface
        added = place_props({name: group}, ground, has_ground, source, seed)
        self.props = (*self.props, *added)
        return added

    def _world_so_far(self) -> World:
        """Return the world with the props that this task and the earlier ones have added."""
        added = [prop for task in (*self._others, self) for prop in task.props]
        return replace(self.world, props=(*self.world.props, *added)) if added else self.world

    def _rover(self, method: str) -> Robot:
        """Return the robot, or raise MoonyardError naming `method` without wheels or legs."""
        if not self.robot.is_mobile:
            raise MoonyardError(f"{method} needs wheels or legs, and {self.robot.summary}.")
        return self.robot

    @property
    def start_and_goal(self) -> dict[str, dict[str, float]]:
        """The scenario's `start` and `goal` that give this episode, as far as the task takes them."""
        return self._placement.values

    @property
    def drawn_layout(self) -> dict[str, Any]:
        """The dotted keys under `task` that would fix what else the task has laid out by chance."""
        return {}

    @property
    def time_limit(self) -> float:
        """The episode's time limit, in simulated seconds."""
        return float(self.settings.time_limit)

    def view(self, now: Moment) -> Camera:
        """Return the camera for videos and `scene` images. The default follows the robot.

        Args:
            now: The state that is about to be rendered.
        """
        return chase_camera(self.world, self.robot, now.body.pose)

    @classmethod
    def observation_space(cls, robot: Robot) -> Box:
        """Return the space of the task's state vector for a robot."""
        size = sum(reading.size for reading in cls.readings(robot))
        return Box(-cls.bound, cls.bound, (size,), np.float32)

    @classmethod
    def column(cls, robot: Robot, field: str) -> np.ndarray:
        """Return one field of `Reading`, repeated for each value of the observation vector."""
        readings = cls.readings(robot)
        return np.repeat([getattr(one, field) for one in readings], [one.size for one in readings])

    def observe(self, now: Moment, error: np.ndarray | None = None) -> np.ndarray:
        """Return the float32 observation vector, with the noise `error` added, clipped to `bound`.

        Raises:
            MoonyardError: If `measure` and `readings` disagree about the size.
        """
        values = np.concatenate(self.measure(now), axis=None, dtype=float)
        if len(values) != self._size:
            raise MoonyardError(
                f"{type(self).__name__}.measure gives {len(values)} numbers, and its readings "
                f"name {self._size}. Make the two sizes equal."
            )
        return bounded(values, error, self.bound)

    def outcome(self, history: Sequence[Moment]) -> str | None:
        """Return the episode's outcome, or None."""
        late = history[-1].time > self.time_limit - 1e-6
        outcome = self.judge(history)
        if outcome and not isinstance(outcome, str):
            raise MoonyardError(
                f"{type(self).__name__}.judge returned {outcome}. Return None, 'success' or the "
                "name of a failure."
            )
        return outcome or ("timeout" if late else None)

    def reward(self, history: Sequence[Moment], outcome: str | None) -> dict[str, float]:
        """Return the weighted reward terms of the last step. Call this once per step.

        On a failure, the `forfeit` term lowers the return to FAILURE_MARGIN below the time penalty
        for the whole time limit. Otherwise a quick crash near the goal would earn more than
        waiting.
        """
        failed = outcome not in (None, "success", "timeout")
        weights, terms = vars(self.settings.rewards), {}
        for term, amount in self.shaping(history[-2], history[-1]).items():
            if term in RESERVED or not math.isfinite(amount):
                fault = (
                    "is taken. Rename it" if term in RESERVED else f"is {amount}. Keep it finite"
                )
                raise MoonyardError(f"{type(self).__name__}.shaping: the term '{term}' {fault}.")
            weight = 1 if term == "forfeit" else weights.get(term, 1)
            terms[term] = weight * float(amount) + 0.0  # Adding 0 turns -0.0 into 0.0.
        terms["time"] = weights["time"] * history[-1].period + 0.0
        terms["success"] = float(weights["success"]) if outcome == "success" else 0.0
        terms["failure"] = float(weights["failure"]) if failed else 0.0
        self._earned += sum(terms.values())
        terms.setdefault("forfeit", 0.0)
        if failed:
            waiting = min(weights["time"], 0) * self.time_limit
            most = waiting + max(terms["failure"], -FAILURE_MARGIN)
            terms["forfeit"] += weights["forfeit"] * max(self._earned - most, 0.0)
        return terms

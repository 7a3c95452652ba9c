"""The only episode loop. Gymnasium, PettingZoo and the ROS simulator all run it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from moonyard.control import RobotController
from moonyard.control.randomized_body import build_body, raised_start
from moonyard.engines.engine import Engine
from moonyard.engines.remote import RemoteEngine
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.robots.sensors import Mounted
from moonyard.seed import Seed
from moonyard.sensors import timing
from moonyard.sensors.observation_noise import ObservationNoise
from moonyard.sensors.suite import SensorSuite
from moonyard.state import BRAKE, BodyState, Command, Contact, LazyContacts, Moment
from moonyard.tasks.base import Task
from moonyard.tasks.ground.surface import check_start
from moonyard.tasks.selection import check_fit
from moonyard.world import World

MAX_ROBOTS = 16


def robot_names(count: object) -> list[str]:
    if not isinstance(count, int) or not 1 <= count <= MAX_ROBOTS:
        raise MoonyardError(
            f"robots: should be a whole number from 1 to {MAX_ROBOTS}, not {count!r}."
        )
    return ["robot"] if count == 1 else [f"robot{index}" for index in range(count)]


def first_task(world: World, robot: Robot, task: type[Task]) -> Task:
    """Set up the task that a lone robot would get in an episode, without an engine."""
    return task(_fitted(world, robot, task, 1), robot, Seed(world.seed).child("robot", 0, "task"))


def _fitted(world: World, robot: Robot, task: type[Task], robots: int) -> World:
    """Return the world with a physics step that suits a task and a robot, if it suits them at all."""
    world = world.refined(min(task.max_physics_step, robot.max_physics_step))
    check_fit(task, robot, world.settings, robots)
    return world


class EpisodeLoop:
    """Runs one episode of a task for all robots in a world. Creating it resets the engine."""

    def __init__(
        self,
        engine: Engine,
        world: World,
        robot: Robot,
        task: type[Task],
        names: Sequence[str],
        starts: Sequence[Pose] = (),
        sampled: Iterable[Mounted] = (),
    ) -> None:
        """`sampled` holds the sensors that will be read at their own rates."""
        if len(starts) not in (0, len(names)):
            raise MoonyardError(f"starts: give 0 or {len(names)} poses, not {len(starts)}.")
        world = _fitted(world, robot, task, len(names))
        settings = world.settings
        for start in starts:
            check_start(world, robot, start)
        seeds = [Seed(world.seed).child("robot", index) for index in range(len(names))]
        tasks: list[Task] = []
        for seed in seeds:
            tasks.append(task(world, robot, seed.child("task"), tuple(tasks)))
        self.engine, self.world = engine, _with_task_props(world, tasks)
        for robot_task in tasks:
            robot_task.world_with_props = self.world
        self.bodies = []
        for index, (name, robot_task) in enumerate(zip(names, tasks, strict=True)):
            pose = starts[index] if starts else raised_start(robot, robot_task.start, settings)
            self.bodies.append(
                replace(build_body(robot, name, pose, settings), velocity=robot_task.velocity)
            )
        self._controllers = {
            one.name: RobotController(robot, one, self.world) for one in self.bodies
        }
        self.period, self._updates = settings.control.period, settings.updates
        self.stride = timing.stride(sampled, settings)
        """The number of physics steps in one tick, after which the sensors get a state."""
        inner = self._controllers[names[0]].inner_period
        self._inner = max(round(inner / settings.physics.step), 1) if inner else 0
        """The number of physics steps between the controllers' inner steps, or 0 for none."""
        self._simulated = 0
        """The number of physics steps since the reset."""
        self.state = engine.reset(self.world, self.bodies)
        self.ground = engine.ground
        self.robot_episodes: dict[str, RobotEpisode] = {}
        for name, seed, robot_task in zip(names, seeds, tasks, strict=True):
            robot_task.episode_ground = self.ground
            noise = ObservationNoise(
                settings, seed.child("observation"), task.column(robot, "deviation")
            )
            sensors = SensorSuite(self.world, robot, seed.child("sensors"), self.ground)
            self.robot_episodes[name] = RobotEpisode(robot, robot_task, seed, sensors, noise)
        self._record({}, False)
        if isinstance(engine, RemoteEngine):  # Its simulator controls the robots from here on.
            self._controllers, self._inner = {}, 0

    def advance(self, commands: Mapping[str, Command], steps: int = 1) -> None:
        """Hold the commands for some control steps, or until every robot has finished."""
        if self.world.settings.delay.action:
            self.engine.check(commands)  # now, and not when the delay has passed
        for step in range(steps):
            if step and all(
                robot_episode.outcome for robot_episode in self.robot_episodes.values()
            ):
                break
            for _ in self.ticks(commands, step > 0):
                pass

    def ticks(self, commands: Mapping[str, Command], repeated: bool = False) -> Iterator[None]:
        """Take one control step, and pause after each tick of it.

        After every tick, `state` and each robot's `samples` are up to date. After the last, so are
        the histories, rewards and outcomes.
        """
        episodes = self.robot_episodes
        computed, watch = dict(commands), False
        # A remote engine's simulator has the controllers, and watches for brief contacts itself.
        for name, controller in self._controllers.items():
            task, history = episodes[name].task, episodes[name].history
            command = commands.get(name, BRAKE)
            if (wrench := task.disturbance(history[-1])) is not None:
                command = replace(command, wrench=np.add(command.wrench, wrench))
            computed[name] = controller.compute_command(command, history)
            watch = watch or task.may_touch(history[-1])
        self.engine.begin_step(computed, watch)
        self._tick()
        for _ in range(self.stride, self._updates, self.stride):
            bodies = self._with_lights()
            for name, robot_episode in episodes.items():
                robot_episode.samples.append(self._moment(name, bodies, commands))
            yield
            self._tick()
        self._record(commands, repeated)
        yield

    def _tick(self) -> None:
        """Take the physics steps of one tick, with any inner steps of the controllers among them."""
        if not self._inner:
            self.state = self.engine.resume(self.stride)
            return
        end = self._simulated + self.stride
        while self._simulated < end:
            if not (late := self._simulated % self._inner):
                bodies, time = self.state.bodies, self.state.time
                pairs = self._controllers.items()
                self.engine.retarget({k: one.inner_step(bodies[k], time) for k, one in pairs})
            updates = min(end - self._simulated, self._inner - late)
            self.state, self._simulated = self.engine.resume(updates), self._simulated + updates

    def _with_lights(self) -> Mapping[str, BodyState]:
        """Return the engine's bodies within a control step, with the lights as at its start."""
        bodies = self.state.bodies.items()
        return {
            k: one.updated(lights=True) if self.robot_episodes[k].body.lights else one
            for k, one in bodies
        }

    def _record(self, commands: Mapping[str, Command], repeated: bool) -> None:
        bodies = dict(self.state.bodies)
        for index, (name, controller) in enumerate(self._controllers.items()):
            bodies[name] = body = controller.report(bodies[name], self.state.props)
            if watched := self.engine.watched:
                earlier = [contacts[index] for contacts in watched]
                bodies[name] = body.updated(contacts=WatchedContacts(body.contacts, earlier))
        for name, robot_episode in self.robot_episodes.items():
            robot_episode.record(self._moment(name, bodies, commands), repeated)

    def _moment(
        self, name: str, bodies: Mapping[str, BodyState], commands: Mapping[str, Command]
    ) -> Moment:
        state, command = self.state, commands.get(name, BRAKE)
        others = tuple(bodies[k] for k in bodies if k != name) if len(bodies) > 1 else ()
        return Moment(state.time, bodies[name], command, others, state.props, self.period)


class WatchedContacts(LazyContacts):
    """The contacts at the end of a step, and the strongest of each that ended within it."""

    def __init__(self, last: Sequence[Contact], earlier: Sequence[Sequence[Contact]]) -> None:
        super().__init__(_with_brief_contacts, last, earlier)
        self._last = last

    def __bool__(self) -> bool:
        return bool(self._last) or bool(len(self))


def _with_brief_contacts(
    last: Sequence[Contact], earlier: Sequence[Sequence[Contact]]
) -> list[Contact]:
    lasting = {(contact.link, contact.other) for contact in last}
    every = (contact for contacts in earlier for contact in contacts)
    ended = sorted((one for one in every if (one.link, one.other) not in lasting), key=_strength)
    return [*last, *{(contact.link, contact.other): contact for contact in ended}.values()]


def _strength(contact: Contact) -> float:
    return float(contact.force @ contact.force)


def _with_task_props(world: World, tasks: Sequence[Task]) -> World:
    """Return the world with the tasks' props added."""
    brought = [prop for robot_task in tasks for prop in robot_task.props]
    for group in {prop.group for prop in brought} & {prop.group for prop in world.props}:
        raise MoonyardError(f"props.{group}: the task has props of that name. Rename the group.")
    return replace(world, props=(*world.props, *brought)) if brought else world

"""The only episode loop. Gymnasium, PettingZoo and the ROS simulator all run it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from moonyard.control import make_controller
from moonyard.control.randomized_body import build_body, raised_start
from moonyard.engines.engine import Engine
from moonyard.engines.remote import RemoteEngine
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.seed import Seed
from moonyard.sensors.observation_noise import ObservationNoise
from moonyard.sensors.suite import SensorSuite
from moonyard.state import BRAKE, BodyState, Command, Moment, Pose
from moonyard.tasks.base import Task
from moonyard.tasks.ground.surface import check_start
from moonyard.tasks.selection import check_fit
from moonyard.world import World

HISTORY = 200
"""The minimum number of recent steps that are kept in a task's history."""
MAX_ROBOTS = 16


def robot_names(count: object) -> list[str]:
    if not isinstance(count, int) or not 1 <= count <= MAX_ROBOTS:
        raise MoonyardError(
            f"robots: should be a whole number from 1 to {MAX_ROBOTS}, not {count!r}."
        )
    return ["robot"] if count == 1 else [f"robot{index}" for index in range(count)]


@dataclass
class RobotEpisode:
    """The state of one robot in an episode: its task, sensors, history and outcome."""

    robot: Robot
    task: Task
    seed: Seed
    sensors: SensorSuite
    noise: ObservationNoise
    history: list[Moment] = field(default_factory=list)
    outcome: str | None = None
    rewards: dict[str, float] = field(default_factory=dict)
    """The terms of the last step's reward."""

    @property
    def now(self) -> Moment:
        return self.history[-1]

    @property
    def body(self) -> BodyState:
        return self.now.body

    @property
    def reward(self) -> float:
        return float(sum(self.rewards.values()))

    @property
    def truncated(self) -> bool:
        return self.outcome == "timeout"

    @property
    def terminated(self) -> bool:
        return self.outcome is not None and not self.truncated

    def observe(self) -> np.ndarray:
        then = self.noise.measured(self.history)
        return self.task.observe(then, self.noise.error(then))

    def info(self) -> dict[str, Any]:
        info: dict[str, Any] = {"position": np.array(self.body.pose.position)}
        if self.now.step:
            info["reward_terms"] = dict(self.rewards)
        else:
            world = self.sensors.world
            drawn = {"episode_seed": world.seed, "parameters": dict(world.parameters)}
            info |= {**drawn, "goal": np.array(self.task.goal, float)}
        if self.outcome:
            info |= {"outcome": self.outcome, "is_success": self.outcome == "success"}
        return info

    def record(self, moment: Moment, repeated: bool = False) -> None:
        """Append a state, and update the outcome and the reward.

        After its episode ends, the robot may keep moving but earns no reward. If the command is
        `repeated`, its reward is added to that of the previous step.
        """
        earlier = self.rewards if repeated else {}
        self.history.append(moment)
        imu = self.robot.settings.sensors.imu
        if len(self.history) > HISTORY + max(HISTORY, imu.period if imu else 0):
            del self.history[:HISTORY]
        if self.outcome:
            self.rewards = earlier or dict.fromkeys(self.rewards, 0.0)
        elif moment.step:
            self.task.track(self.history)
            self.outcome = self.task.outcome(self.history)
            self.rewards = self.task.reward(self.history, self.outcome)
            for term, value in earlier.items():
                self.rewards[term] = self.rewards.get(term, 0.0) + value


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
    ) -> None:
        if len(starts) not in (0, len(names)):
            raise MoonyardError(f"starts: give 0 or {len(names)} poses, not {len(starts)}.")
        world = world.refined(task.max_physics_step)
        settings = world.settings
        check_fit(task, robot, settings, len(names))
        for start in starts:
            check_start(world, robot, start)
        seeds = [Seed(world.seed).child("robot", index) for index in range(len(names))]
        tasks: list[Task] = []
        for seed in seeds:
            tasks.append(task(world, robot, seed.child("task"), tuple(tasks)))
        self.engine, self.world = engine, _with_task_props(world, tasks)
        for robot_task in tasks:
            robot_task.world_with_props = self.world
        self.robot_episodes: dict[str, RobotEpisode] = {}
        self.bodies = []
        for index, (name, seed, robot_task) in enumerate(zip(names, seeds, tasks, strict=True)):
            noise = ObservationNoise(
                settings, seed.child("observation"), task.column(robot, "deviation")
            )
            sensors = SensorSuite(self.world, robot, seed.child("sensors"))
            self.robot_episodes[name] = RobotEpisode(robot, robot_task, seed, sensors, noise)
            pose = starts[index] if starts else raised_start(robot, robot_task.start, settings)
            self.bodies.append(
                replace(build_body(robot, name, pose, settings), velocity=robot_task.velocity)
            )
        local = () if isinstance(engine, RemoteEngine) else self.bodies
        self._controllers = {body.name: make_controller(robot, body, self.world) for body in local}
        self.state = engine.reset(self.world, self.bodies)
        self._record({})

    def advance(self, commands: Mapping[str, Command], steps: int = 1) -> None:
        """Hold the commands for some control steps, or until every robot has finished."""
        if self.world.settings.delay.action:
            self.engine.check(commands)  # now, and not when the delay has passed
        for step in range(steps):
            if step and all(
                robot_episode.outcome for robot_episode in self.robot_episodes.values()
            ):
                break
            computed = {
                name: controller.compute_command(
                    commands.get(name, BRAKE), self.robot_episodes[name].history
                )
                for name, controller in self._controllers.items()
            }
            self.state = self.engine.step({**commands, **computed})
            self._record(commands, step > 0)

    def _record(self, commands: Mapping[str, Command], repeated: bool = False) -> None:
        bodies, props = dict(self.state.bodies), self.state.props
        for name, controller in self._controllers.items():
            bodies[name] = controller.report(bodies[name], props)
        for name, robot_episode in self.robot_episodes.items():
            others = tuple(body for other, body in bodies.items() if other != name)
            moment = Moment(self.state.time, bodies[name], commands.get(name, BRAKE), others, props)
            robot_episode.record(moment, repeated)


def _with_task_props(world: World, tasks: Sequence[Task]) -> World:
    """Return the world with the tasks' props added."""
    brought = [prop for robot_task in tasks for prop in robot_task.props]
    for group in {prop.group for prop in brought} & {prop.group for prop in world.props}:
        raise MoonyardError(f"props.{group}: the task has props of that name. Rename the group.")
    return replace(world, props=(*world.props, *brought)) if brought else world

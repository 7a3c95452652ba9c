"""The node that runs the episodes, stepped either by a service client or by its own timer."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time
from moonyard_interfaces import msg, srv

from moonyard.agents import Agent
from moonyard.engines import make_engine
from moonyard.envs import EpisodeLoop
from moonyard.envs.actions import to_command
from moonyard.envs.episode import robot_names
from moonyard.errors import MoonyardError
from moonyard.robots import load_robot
from moonyard.runtime.scratch import Scratch
from moonyard.seed import Seed
from moonyard.state import Command, Pose
from moonyard.tasks.scenario_check import check_scenario
from moonyard.tasks.selection import chosen_task
from moonyard.world import load_world
from moonyard_ros import messages
from moonyard_ros.client.service_client import ServiceClient
from moonyard_ros.launch.namespace_lock import claim
from moonyard_ros.nodes.base import InstanceNode, run
from moonyard_ros.nodes.step_mode import StepMode
from moonyard_ros.topics.cameras import ImageThread
from moonyard_ros.topics.commands import CommandTopics
from moonyard_ros.topics.instance import InstanceTopics
from moonyard_ros.topics.robot import RobotTopics
from moonyard_ros.topics.sensors import SensorTopics

START_UP = 120.0
"""Seconds to wait for the other nodes, which may be compiling on a busy machine."""
REPORT_PERIOD = 2.0
MAX_FAILURES = 5


class Simulator(InstanceNode):
    def __init__(self) -> None:
        super().__init__("simulator")
        self._claim = claim(self.get_namespace(), "simulator", patience=1.0)
        if self._claim is None:
            raise MoonyardError(
                f"{self.get_namespace()} already has a simulator. "
                "End it, or set another ROS_DOMAIN_ID."
            )
        declare = self.declare
        self._scenario = self.declare_scenario()
        usual = self.spec.robot
        self._robot = robot = load_robot(
            declare("robot", usual, "A built-in robot or a YAML file.")
        )
        self._names = names = robot_names(
            declare("robots", 1, "The number of robots in the world.")
        )
        own = self._scenario("")
        period = check_scenario(
            chosen_task(self.task, own.document), robot, own, len(names)
        ).control.period
        self._seeds = Seed(
            declare("seed", 0, "The first episode's seed. Later ones derive from it.")
        )
        self._autostart = declare("autostart", True, "Begin an episode without a `reset`.")
        map_frame = declare("publish_map_frame", True, "Put the true map → odom on tf.")
        stamped = declare("enable_stamped_cmd_vel", False, "Expect stamped twists and wrenches.")
        meaning = "Simulated seconds after which a robot with no new command stops."
        timeout = declare("cmd_vel_timeout", 0.5, meaning, dynamic_typing=True)
        if not (isinstance(timeout, int | float) and period <= timeout <= 1e6):
            raise MoonyardError(
                f"cmd_vel_timeout: should be from {period:g} to 1e6 s, not {timeout!r}."
            )

        renderer = declare(
            "renderer", "moonyard", "What renders colour images: moonyard or gazebo."
        )
        self._images = ImageThread(
            renderer, partial(self.get_logger().error, throttle_duration_sec=30)
        )
        self._step_mode = StepMode(
            self, self._on_timer, lambda agent: agent.check(self.spec, self.task, robot)
        )
        self._episode: EpisodeLoop | None = None
        self._ticks: Iterator[None] | None = None
        """The rest of the control step that is under way in real time."""
        self._agents: dict[str, Agent] = {}
        self._seeds_used = self._failures = 0
        self._failure = ""
        self._task_world_folder = Scratch()
        self._engine = make_engine("gazebo")
        self._client = ServiceClient(self.context, self.get_namespace())
        self._topics = InstanceTopics(self, robot)
        self._commands = {
            name: CommandTopics(self, name, robot, stamped, timeout) for name in names
        }
        self._robot_topics = {name: RobotTopics(self, name, robot, map_frame) for name in names}
        self._sensor_topics = {name: SensorTopics(self, name, robot) for name in names}

    def start(self) -> None:
        self._client.connect(srv.GenerateWorld, "generate_world", START_UP)
        self._client.connect(srv.DrawPhysics, "draw_physics", START_UP)
        self._client.connect(srv.PublishPhysics, "publish_physics", START_UP)
        if self._autostart:
            self._begin()
        self.serve(srv.Reset, "reset", self._on_reset)
        self.serve(srv.Step, "step", self._on_step)
        self.serve(srv.Act, "act", self._on_act)
        self.create_timer(
            REPORT_PERIOD, lambda: self._topics.report(self._step_mode.realtime, self._failure)
        )

    def destroy_node(self) -> None:
        self._images.close()
        self._engine.close()
        self._client.close()
        self._task_world_folder.close()
        super().destroy_node()

    def _on_reset(self, request: srv.Reset.Request, response: srv.Reset.Response) -> None:
        self._scenario(request.scenario)  # Validate first, so a bad request consumes no seed.
        seed = None if request.seed == -1 else request.seed
        starts = [messages.to_pose(start) for start in request.starts]
        response.physics = self._begin(seed, request.scenario, starts)
        response.episode, response.robots = self._topics.episode, self._states()
        response.props = messages.prop_messages(self._running().state.props)

    def _on_step(self, request: srv.Step.Request, response: srv.Step.Response) -> None:
        actions = [messages.to_action(command, self._robot) for command in request.commands]
        self._step_once(request.episode, actions, response)

    def _on_act(self, request: srv.Act.Request, response: srv.Act.Response) -> None:
        self._step_once(request.episode, request.actions, response)
        episodes = self._running().robot_episodes.values()
        response.loads = [messages.loads_message(robot_episode.body) for robot_episode in episodes]

    def _step_once(self, episode: int, actions: Sequence[msg.RobotAction], response: Any) -> None:
        if not self._step_mode.lockstep:
            raise MoonyardError(
                "the simulator steps itself, in real time or for an agent. "
                "Set its `realtime` parameter false and its `agent` to none."
            )
        if episode not in (0, number := self._topics.episode.number):
            raise MoonyardError(
                f"this step is for episode {episode}, but {number} is running. Reset."
            )
        unnamed = "robot" if len(self._names) == 1 else ""
        commands = {
            action.name or unnamed: messages.to_command(action, self._robot) for action in actions
        }
        if len(commands) < len(actions):
            raise MoonyardError("two commands name the same robot. Give each robot one.")
        self._running()
        self._engine.check(commands)  # Validate before any state changes.
        for _ in self._ticks or ():  # Real time may have been switched off within a control step.
            pass
        for _ in self._control_step(commands):
            pass
        response.time, response.robots = self._running().state.time, self._states()
        response.props = messages.prop_messages(self._running().state.props)

    def _on_timer(self) -> float:
        """Advance by one tick, or begin the next episode if an agent has finished this one.

        An agent also continues after an error, until `MAX_FAILURES` errors occur in a row. Returns
        the simulated seconds that have passed within the episode.
        """
        episode, agent = self._episode, self._step_mode.agent
        try:
            if agent and (
                episode is None
                or all(robot_episode.outcome for robot_episode in episode.robot_episodes.values())
            ):
                self._begin()
            elif episode:
                before = episode.state.time
                self._ticks = self._ticks or self._control_step(self._agents_commands(agent))
                next(self._ticks, None)
                self._failures = 0
                return episode.state.time - before
        except MoonyardError as error:
            self._episode, self._failure, self._failures = None, str(error), self._failures + 1
            self.get_logger().error(self._failure)
            if not agent or self._failures >= MAX_FAILURES:
                self.get_logger().error("stopped. Call `reset` to go on.")
                self._step_mode.halt()
        return 0.0

    def _agents_commands(self, kind: type[Agent] | None) -> dict[str, Command]:
        commands: dict[str, Command] = {}
        if kind is None:
            return commands
        for name, robot_episode in self._running().robot_episodes.items():
            if type(self._agents.get(name)) is not kind:
                self._agents[name] = kind(lambda robot_episode=robot_episode: robot_episode)  # type: ignore[misc]
                self._agents[name].check(self.spec, type(robot_episode.task), self._robot)
                self._agents[name].step_duration = robot_episode.now.period
            if not robot_episode.outcome:
                commands[name] = to_command(
                    self._robot, self._agents[name](robot_episode.observe())
                )
        return commands

    def _begin(
        self, seed: int | None = None, scenario_text: str = "", starts: Sequence[Pose] = ()
    ) -> msg.PhysicsParameters:
        """Start an episode: sample the physics, generate the world and reset the engine.

        The episode and its physics are published only after all of that has succeeded.
        """
        if seed is None:
            seed, self._seeds_used = self._seeds.episode(self._seeds_used), self._seeds_used + 1
        call = self._client.call
        drawn = call(srv.DrawPhysics, "draw_physics", seed=seed, scenario=scenario_text, hold=True)
        scenario = messages.pinned(self._scenario(drawn.scenario), drawn.physics)
        task = chosen_task(self.task, scenario.document)
        bundle = call(
            srv.GenerateWorld, "generate_world", seed=seed, scenario=scenario.to_text()
        ).bundle
        world = load_world(bundle).with_dem_of(scenario)
        self._images.check(self._robot, world.settings)
        sensors = self._robot.settings.sensors.mounted().values()
        self._episode = EpisodeLoop(
            self._engine, world, self._robot, task, self._names, starts, sensors
        )
        if self._episode.world is not world:  # the task has added props
            bundle = str(self._episode.world.save(self._task_world_folder.path / "world"))

        self._images.begin(self._episode)
        self._agents, self._failure, self._ticks = {}, "", None
        self._step_mode.tick = self._episode.stride * self._episode.world.settings.physics.step
        self._step_mode.resume()
        for topics in self._commands.values():
            topics.forget()
        call(srv.PublishPhysics, "publish_physics", physics=drawn.physics)
        stamp = self._topics.restart(self._episode.period)
        self._topics.begin(self._episode, self.spec.name, bundle, stamp)
        self._publish(stamp)
        self.get_logger().info(
            f"episode {self._topics.episode.number}: seed {seed}, "
            f"gravity {drawn.physics.gravity:.2f} m/s^2, friction {drawn.physics.friction:.2f}"
        )
        return drawn.physics

    def _control_step(self, commands: Mapping[str, Command]) -> Iterator[None]:
        """Take and publish one control step, with a pause between each tick and the next."""
        episode = self._running()
        unfinished = {
            name: robot_episode
            for name, robot_episode in episode.robot_episodes.items()
            if not robot_episode.outcome
        }
        for name in commands:
            self._commands[name].release_joints()
        asked = {
            name: topics.next_command(episode.robot_episodes[name].now, self._topics.clock)
            for name, topics in self._commands.items()
        }
        asked |= commands
        latest = episode.robot_episodes[self._names[0]]
        for _ in episode.ticks(asked):
            stamp = self._topics.tick(episode.state.time)
            if latest.samples[-1] is not latest.now:
                self._publish_sensors()
                yield
        self._ticks = None
        self._publish(stamp)
        for name, robot_episode in unfinished.items():
            if robot_episode.outcome:
                self.get_logger().info(
                    f"{name}: {robot_episode.outcome} after {robot_episode.now.time:.1f} s"
                )

    def _publish(self, stamp: Time) -> None:
        self._topics.show_props(self._running().state.props, stamp)
        for name, robot_episode in self._running().robot_episodes.items():
            self._robot_topics[name].publish(robot_episode, stamp)
        self._publish_sensors()

    def _publish_sensors(self) -> None:
        shots = []
        for name, robot_episode in self._running().robot_episodes.items():
            shots += self._sensor_topics[name].publish(robot_episode, self._topics.stamp)
        self._images.submit(shots, wait=not self._step_mode.realtime)

    def _states(self) -> list[msg.RobotState]:
        return [messages.state_message(*entry) for entry in self._running().robot_episodes.items()]

    def _running(self) -> EpisodeLoop:
        if self._episode is None:
            raise MoonyardError("no episode is running. Call `reset` first.")
        return self._episode


def main() -> None:
    run(Simulator)


if __name__ == "__main__":
    main()

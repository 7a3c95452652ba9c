"""The node that runs the episodes, stepped either by a service client or by its own timer."""

import time
from array import array
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

from moonyard_interfaces import msg, srv

from moonyard.agents import Agent
from moonyard.config import Document
from moonyard.engines import LOCAL_ENGINES, make_engine
from moonyard.envs import EpisodeLoop
from moonyard.envs.actions import to_command
from moonyard.envs.episode import robot_names
from moonyard.errors import MoonyardError, suggest
from moonyard.pose import Pose
from moonyard.runtime.scratch import Scratch
from moonyard.seed import Seed
from moonyard.state import Command
from moonyard.tasks.scenario_check import check_scenario
from moonyard.tasks.selection import chosen_task
from moonyard.world import World, load_world
from moonyard_ros import messages
from moonyard_ros.client.service_client import ServiceClient
from moonyard_ros.launch.namespace_lock import claim
from moonyard_ros.nodes.base import InstanceNode, run
from moonyard_ros.nodes.step_mode import StepMode
from moonyard_ros.topics.cameras import ImageThread
from moonyard_ros.topics.commands import CommandTopics
from moonyard_ros.topics.diagnostics import Diagnostics
from moonyard_ros.topics.episode import EpisodeTopics
from moonyard_ros.topics.publishers import Publishers, subscriber_count
from moonyard_ros.topics.settings import TopicSettings, robot_prefix

START_UP = 120.0
"""Seconds to wait for the other nodes, which may be compiling on a busy machine."""
REPORT_PERIOD = 2.0
MAX_FAILURES = 5
COMMAND_WAIT = 20.0
"""The seconds for which a step waits for commands, with `wait_for_commands`."""
SETTLING = 1.0
"""The seconds that a late node gets to finish connecting, and then to answer a repeated start."""
TOPIC_PARAMETERS = {
    "cmd_vel_timeout": "Simulated seconds after which a robot with no new command stops.",
    "enable_stamped_cmd_vel": "Expect stamped twists and wrenches.",
    "publish_map_frame": "Put the true map → odom on tf.",
    "planar_map_frame": "Give map → odom only x, y and yaw.",
    "publish_odom_frame": "Put the wheels' odom → base_link on tf.",
}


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
        self._robot = robot = self.spec.load_robot(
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
        settings = self._declare_topic_settings()
        settings.check(period)
        plain_names = declare("plain_names", False, "Leave the robot's name out of its topics.")
        if plain_names and len(names) > 1:
            raise MoonyardError("plain_names: several robots would share their topics. Use one.")
        meaning = "In lockstep, a step waits for a new command on each robot's topics."
        self._waits = declare("wait_for_commands", False, meaning)
        if (engine := declare("engine", "gazebo", "gazebo or mujoco.")) not in LOCAL_ENGINES:
            raise MoonyardError(f"engine: there is no '{engine}'. {suggest(engine, LOCAL_ENGINES)}")
        renderer = declare(
            "renderer", "moonyard", "What renders colour images: moonyard or gazebo."
        )
        self._images = ImageThread(
            renderer, partial(self.get_logger().error, throttle_duration_sec=30)
        )
        self.step_mode = StepMode(
            self, self._on_timer, lambda agent: agent.check(self.spec, self.task, robot)
        )
        self._episode: EpisodeLoop | None = None
        self._ticks: Iterator[None] | None = None
        """The rest of the control step that is under way in real time."""
        self._agents: dict[str, Agent] = {}
        self._seeds_used = self._failures = 0
        self._failure = ""
        self._task_world_folder = Scratch()
        self._engine = make_engine(engine)
        self._client = ServiceClient(self.context, self.get_namespace())
        publishers = Publishers(self.create_publisher)
        self.topics = EpisodeTopics(publishers, robot, names, settings, self._images, plain_names)
        self._diagnostics = Diagnostics(self, self.topics.instance, engine)
        self._commands = {
            name: CommandTopics(self, robot_prefix(name, plain_names), robot, settings)
            for name in names
        }
        self._counts = dict.fromkeys(names, 0)
        """The number of each robot's commands when the latest step was published."""
        self._subscribers = 0
        """The number of subscribers when the episode's start was last published."""
        self._request: tuple[int, str, Sequence[Pose]] | None = None

    def _declare_topic_settings(self) -> TopicSettings:
        values = {
            name: self.declare(
                name,
                TopicSettings.model_fields[name].default,
                meaning,
                dynamic_typing=name == "cmd_vel_timeout",
            )
            for name, meaning in TOPIC_PARAMETERS.items()
        }
        return Document("simulator").validate(TopicSettings, values)

    def start(self) -> None:
        self._client.connect(srv.GenerateWorld, "generate_world", START_UP)
        self._client.connect(srv.DrawPhysics, "draw_physics", START_UP)
        self._client.connect(srv.PublishPhysics, "publish_physics", START_UP)
        if self._autostart:
            self._begin()
        self.serve(srv.Reset, "reset", self._on_reset)
        self.serve(srv.Step, "step", self._on_step)
        self.serve(srv.Act, "act", self._on_act)
        if find_spec("simulation_interfaces"):
            from moonyard_ros.nodes.standard_services import StandardServices

            StandardServices(self)
        mode = self.step_mode
        self.create_timer(
            REPORT_PERIOD,
            lambda: self._diagnostics.report(mode.factor if mode.realtime else None, self._failure),
        )

    def replay(self) -> None:
        """Begin the latest episode again, or else the first."""
        self._begin(*self._request or ())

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
        response.episode, response.robots = self.topics.instance.episode, self._states()
        response.props = messages.prop_messages(self.running().state.props)

    def _on_step(self, request: srv.Step.Request, response: srv.Step.Response) -> None:
        actions = [messages.to_action(command, self._robot) for command in request.commands]
        self._answer_step(request.episode, actions, response)

    def _on_act(self, request: srv.Act.Request, response: srv.Act.Response) -> None:
        self._answer_step(request.episode, request.actions, response)
        episodes = self.running().robot_episodes.values()
        response.loads = [messages.loads_message(robot_episode.body) for robot_episode in episodes]
        if request.ground_clock > 0:
            ground = self.running().ground
            response.ground_changes = array("B", ground.changes(request.ground_clock))
            response.ground_clock = ground.clock

    def _answer_step(self, episode: int, actions: Sequence[msg.RobotAction], response: Any) -> None:
        self.step_once(episode, actions)
        response.time, response.robots = self.running().state.time, self._states()
        response.props = messages.prop_messages(self.running().state.props)

    def step_once(self, episode: int = 0, actions: Sequence[msg.RobotAction] = ()) -> None:
        """Take one control step in lockstep. `episode` is the number that it is meant for, or 0."""
        if not self.step_mode.lockstep:
            raise MoonyardError(
                "the simulator steps itself, in real time or for an agent. "
                "Set its `realtime` parameter false and its `agent` to none."
            )
        if episode not in (0, number := self.topics.instance.episode.number):
            raise MoonyardError(
                f"this step is for episode {episode}, but {number} is running. Reset."
            )
        unnamed = "robot" if len(self._names) == 1 else ""
        commands = {
            action.name or unnamed: messages.to_command(action, self._robot) for action in actions
        }
        if len(commands) < len(actions):
            raise MoonyardError("two commands name the same robot. Give each robot one.")
        self.running()
        self._engine.check(commands)  # Validate before any state changes.
        for _ in self._ticks or ():  # Real time may have been switched off within a control step.
            pass
        for name in self._commands.keys() - commands.keys() if self._waits else ():
            self._wait_for_command(name)
        for _ in self._control_step(commands):
            pass

    def _wait_for_command(self, name: str) -> None:
        deadline = time.monotonic() + COMMAND_WAIT
        is_start = not self.running().robot_episodes[name].now.step
        while not self._is_commanded(name):
            if time.monotonic() > deadline:
                raise MoonyardError(
                    f"{name}: got no command in {COMMAND_WAIT:g} s, and wait_for_commands is set."
                )
            if is_start and subscriber_count(self) > self._subscribers:
                self._repeat_start(name)
            time.sleep(0.0005)

    def _is_commanded(self, name: str) -> bool:
        self._commands[name].drain()
        return self._commands[name].counts.total() > self._counts[name]

    def _repeat_start(self, name: str) -> None:
        """Publish the episode's start again, for a robot whose node subscribed too late for it."""
        time.sleep(SETTLING)
        if not self._is_commanded(name):
            self._subscribers = subscriber_count(self)
            self.topics.publish()
            time.sleep(SETTLING)  # Another robot's second answer must not count for the next step.

    def _on_timer(self) -> float:
        """Advance by one tick, or begin the next episode if an agent has finished this one.

        An agent also continues after an error, until `MAX_FAILURES` errors occur in a row. Returns
        the simulated seconds that have passed within the episode.
        """
        episode, agent = self._episode, self.step_mode.agent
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
                self.step_mode.halt()
        return 0.0

    def _agents_commands(self, kind: type[Agent] | None) -> dict[str, Command]:
        commands: dict[str, Command] = {}
        if kind is None:
            return commands
        for name, robot_episode in self.running().robot_episodes.items():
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
        if scenario.resolve(seed)[0].terrain.is_streamed:  # The bundle holds only its middle.
            world = World.draw(scenario, seed)
        else:
            world = load_world(bundle).with_dem_of(scenario)
        if world.settings.sky:
            sun = world.settings.sun
            drawn.physics.sun_elevation, drawn.physics.sun_azimuth = sun.elevation, sun.azimuth
        self._images.check(self._robot, world.settings)
        sensors = self._robot.settings.sensors.mounted().values()
        self._episode = EpisodeLoop(
            self._engine, world, self._robot, task, self._names, starts, sensors
        )
        if self._episode.world is not world:  # The task has added props.
            bundle = str(self._episode.world.central.save(self._task_world_folder.path / "world"))

        self._request = seed, scenario_text, starts
        self._agents, self._failure, self._ticks = {}, "", None
        self.step_mode.tick = self._episode.stride * self._episode.world.settings.physics.step
        self.step_mode.resume()
        for topics in self._commands.values():
            topics.forget()
        call(srv.PublishPhysics, "publish_physics", physics=drawn.physics)
        self._before_publishing()
        self._subscribers = subscriber_count(self)
        self.topics.begin(self._episode, self.spec.name, bundle)
        self.get_logger().info(
            f"episode {self.topics.instance.episode.number}: seed {seed}, "
            f"gravity {drawn.physics.gravity:.2f} m/s^2, friction {drawn.physics.friction:.2f}"
        )
        return drawn.physics

    def _control_step(self, commands: Mapping[str, Command]) -> Iterator[None]:
        """Take and publish one control step, with a pause between each tick and the next."""
        episode = self.running()
        unfinished = {
            name: robot_episode
            for name, robot_episode in episode.robot_episodes.items()
            if not robot_episode.outcome
        }
        for name, topics in self._commands.items():
            topics.drain()
            if name in commands:
                topics.release_joints()
        asked = {
            name: topics.next_command(episode.robot_episodes[name].now, self.topics.instance.clock)
            for name, topics in self._commands.items()
        }
        self._before_publishing()
        yield from self.topics.control_step({**asked, **commands})
        self._ticks = None
        self.topics.publish()
        for name, robot_episode in unfinished.items():
            if robot_episode.outcome:
                self.get_logger().info(
                    f"{name}: {robot_episode.outcome} after {robot_episode.now.time:.1f} s"
                )

    def _before_publishing(self) -> None:
        self._counts = {name: topics.counts.total() for name, topics in self._commands.items()}
        self.topics.waits_for_images = not self.step_mode.realtime

    def _states(self) -> list[msg.RobotState]:
        return [messages.state_message(*entry) for entry in self.running().robot_episodes.items()]

    def running(self) -> EpisodeLoop:
        if self._episode is None:
            raise MoonyardError("no episode is running. Call `reset` first.")
        return self._episode


def main() -> None:
    run(Simulator)


if __name__ == "__main__":
    main()

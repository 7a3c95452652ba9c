"""Steps an episode and publishes it, for the simulator node, for a stack, and into a bag."""

from collections.abc import Iterator, Mapping, Sequence

from moonyard.envs import EpisodeLoop
from moonyard.robots import Robot
from moonyard.state import Command
from moonyard_ros.topics.cameras import ImageThread
from moonyard_ros.topics.instance import InstanceTopics
from moonyard_ros.topics.publishers import Publishers
from moonyard_ros.topics.robot import RobotTopics
from moonyard_ros.topics.sensors import SensorTopics
from moonyard_ros.topics.settings import TopicSettings, robot_prefix


class EpisodeTopics:
    """Every topic that is published.

    The clock is published last, so that a timer on it finds the step's other messages waiting.
    """

    def __init__(
        self,
        publishers: Publishers,
        robot: Robot,
        names: Sequence[str],
        settings: TopicSettings,
        images: ImageThread,
        plain_names: bool,
    ) -> None:
        self.instance, self._images = InstanceTopics(publishers, robot), images
        self.waits_for_images = True
        """If not, a camera that is still busy drops its frame."""
        own = {name: publishers.under(robot_prefix(name, plain_names)) for name in names}
        self._robots = {name: RobotTopics(own[name], name, robot, settings) for name in names}
        self._sensors = {name: SensorTopics(own[name], robot) for name in names}

    def begin(self, episode: EpisodeLoop, task: str, bundle: str = "") -> None:
        """Publish the start of an episode, one control period after the last stamp."""
        self._episode = episode
        self._images.begin(episode)
        self.instance.restart(episode.period)
        self.instance.begin(episode, task, bundle)
        for name, robot_episode in episode.robot_episodes.items():
            self._robots[name].begin(robot_episode, self.instance.stamp(0))
        self.publish()

    def hold(self) -> None:
        """Let the clock pass one control period, and publish the episode's start again."""
        self.instance.restart(self._episode.period)
        self.publish()

    def control_step(self, commands: Mapping[str, Command]) -> Iterator[None]:
        """Take one control step. Publish each tick but the last, and pause after it.

        Call `publish` afterwards for the last one.
        """
        latest = next(iter(self._episode.robot_episodes.values()))
        for _ in self._episode.ticks(commands):
            self.instance.advance(self._episode.state.time)
            if latest.samples[-1] is not latest.now:
                self._publish_tick()
                yield

    def publish(self) -> None:
        """Publish the state at the end of a control step."""
        stamp = self.instance.stamp(self._episode.state.time)
        self.instance.publish_props(self._episode.state.props, stamp)
        self.instance.maps.publish(stamp)
        for name, robot_episode in self._episode.robot_episodes.items():
            self._robots[name].publish(robot_episode, stamp)
        self._publish_tick()

    def _publish_tick(self) -> None:
        samples = []
        for name, robot_episode in self._episode.robot_episodes.items():
            samples += self._sensors[name].publish(robot_episode, self.instance.stamp)
        self._images.submit(samples, self.waits_for_images)
        self.instance.publish_clock()

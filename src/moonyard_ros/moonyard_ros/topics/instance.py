"""Publishes the topics that belong to the whole instance and not to one robot."""

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose
from moonyard_interfaces import msg
from rosgraph_msgs.msg import Clock

from moonyard.envs import EpisodeLoop
from moonyard.robots import Robot
from moonyard.state import PropStates
from moonyard_ros.messages import fill, fill_pose, prop_messages
from moonyard_ros.standard_messages import LATCHED, ros
from moonyard_ros.topics.maps import MapTopics
from moonyard_ros.topics.publishers import BURST, Publishers


class InstanceTopics:
    def __init__(self, publishers: Publishers, robot: Robot) -> None:
        self._clock = publishers.onboard(Clock, "clock", BURST)
        self._props = publishers.truth(msg.Props, "props")
        self._episode = publishers.truth(msg.Episode, "episode", LATCHED)
        self.maps = MapTopics(publishers, robot)
        self.start = self.nanoseconds = 0
        """The clock's reading at the start of the episode and now, in nanoseconds."""
        self.episode = msg.Episode()

    @property
    def clock(self) -> float:
        """The clock's reading, in seconds."""
        return self.nanoseconds / 1e9

    def stamp(self, seconds: float) -> Time:
        """Return the stamp of a time since the start of the episode."""
        return ros.time(self.start + round(seconds * 1e9))

    def advance(self, seconds: float) -> None:
        """Advance the clock to a time since the start of the episode."""
        self.nanoseconds = self.start + round(seconds * 1e9)

    def restart(self, period: float) -> None:
        """Start an episode one control `period` later, so that no stamp belongs to two episodes."""
        self.start = self.nanoseconds = self.nanoseconds + round(period * 1e9)

    def publish_clock(self) -> None:
        self._clock.offer(lambda: Clock(clock=ros.time(self.nanoseconds)))

    def begin(self, episode: EpisodeLoop, task: str, bundle: str) -> None:
        """Publish the latched topics of a new episode."""
        stamp = self.stamp(0)
        self.episode = msg.Episode(
            stamp=stamp,
            number=self.episode.number + 1,
            seed=episode.world.seed,
            bundle=bundle,
            task=task,
            instruction=next(iter(episode.robot_episodes.values())).task.instruction,
            robots=list(episode.robot_episodes),
            starts=[fill_pose(Pose(), body.pose) for body in episode.bodies],
            goals=[
                fill(Point(), robot_episode.task.goal)
                for robot_episode in episode.robot_episodes.values()
            ],
        )
        self.maps.begin(episode, stamp)
        self._episode.publish(self.episode)

    def publish_props(self, props: PropStates, stamp: Time) -> None:
        if props:
            number = self.episode.number
            self._props.offer(
                lambda: msg.Props(stamp=stamp, episode=number, props=prop_messages(props))
            )

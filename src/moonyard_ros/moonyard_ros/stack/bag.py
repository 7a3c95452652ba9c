"""The bag of a failed episode.

Computing every sensor in every episode would be slow. The episode is therefore simulated again from
its commands, and published into the bag in the same way as to a stack.
"""

import logging
from array import array
from collections import deque
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ament_index_python import get_package_share_directory
from rclpy.qos import DurabilityPolicy

from moonyard.datasets.formats.mcap import TYPES, add_topic, open_bag, register_types
from moonyard.envs.env import MoonyardEnv
from moonyard_ros.stack.runner import StackRun
from moonyard_ros.topics.cameras import ImageThread
from moonyard_ros.topics.episode import EpisodeTopics
from moonyard_ros.topics.publishers import Publishers
from moonyard_ros.topics.settings import TopicSettings

logger = logging.getLogger(__name__)


class BagPublisher(NamedTuple):
    publish: Any

    def get_subscription_count(self) -> int:
        return 1


def write_bag(
    path: Path, env: MoonyardEnv, seed: int, run: StackRun, settings: TopicSettings
) -> None:
    """Write every topic, the privileged ones too, and what the stack sent."""
    register_types(Path(get_package_share_directory("moonyard_interfaces")))
    core, connections, received = env.core, dict[str, Any](), deque(run.received)
    core.begin(seed)
    with open_bag(path) as bag, closing(ImageThread("moonyard", logger.warning)) as images:

        def write(topic: str, is_latched: bool, message: Any, time: int | None = None) -> None:
            kind = _type_name(type(message))
            if topic not in connections:
                connections[topic] = add_topic(bag, f"/{topic}", kind, is_latched)
            content = TYPES.serialize_cdr(_converted(message), kind)
            bag.write(connections[topic], time or instance_time(), content)

        def create(kind: Any, topic: str, qos: Any) -> BagPublisher:
            is_latched = getattr(qos, "durability", None) == DurabilityPolicy.TRANSIENT_LOCAL
            return BagPublisher(partial(write, topic, is_latched))

        def instance_time() -> int:
            return topics.instance.nanoseconds if topics else start

        def write_received() -> None:
            while received and received[0][0] <= instance_time():
                time, topic, message = received.popleft()
                write(topic, False, message, max(time, start))

        period = round(core.episode.period * 1e9)
        start, topics = run.start or period, None
        topics = EpisodeTopics(Publishers(create), core.robot, ["robot"], settings, images, True)
        topics.instance.nanoseconds = start - period
        topics.begin(core.episode, core.spec.name)
        for command in run.commands:
            write_received()
            deque(topics.control_step({"robot": command}), 0)
            topics.publish()
        write_received()
    if tuple(env.now.body.pose.position) != tuple(run.poses[-1].position):
        logger.warning(f"moonyard: the bag of seed {seed} does not repeat its episode exactly.")


def _converted(value: Any) -> Any:
    """Return an rclpy message as one of rosbags.

    rclpy's own serializer may add bytes after an empty array, which rosbags then refuses to read.
    """
    if hasattr(value, "get_fields_and_field_types"):
        fields = {k: _converted(getattr(value, k)) for k in value.get_fields_and_field_types()}
        return TYPES.types[_type_name(type(value))](**fields)
    if isinstance(value, list):
        return list(map(_converted, value))
    return np.asarray(value) if isinstance(value, array) else value


def _type_name(kind: Any) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"

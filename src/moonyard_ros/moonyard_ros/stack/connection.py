"""A running stack, and the node that talks to it."""

import difflib
import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from importlib import import_module
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from moonyard.robots import Robot
from moonyard_ros.launch.shm_cleanup import adopt_segments
from moonyard_ros.stack.process import StackProcess
from moonyard_ros.stack.settings import Stack
from moonyard_ros.standard_messages import deliver
from moonyard_ros.topics.cameras import ImageThread
from moonyard_ros.topics.commands import CommandTopics
from moonyard_ros.topics.episode import EpisodeTopics
from moonyard_ros.topics.publishers import BURST, Publishers, subscriber_count

logger = logging.getLogger(__name__)

CRASHED, HUNG, SILENT = "stack_crashed", "stack_hung", "stack_silent"
POLL = 0.05
QUIET, MAX_SETTLING = 0.3, 10.0
"""A stack has started once it has been idle, and has subscribed to nothing new, for QUIET seconds."""
IDLE = 0.3
"""The share of a core below which a stack counts as idle."""
POSES = (
    "nav_msgs/msg/Odometry",
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
)


class StackFailure(Exception):
    """The stack has failed its episode, with an outcome of its own."""

    def __init__(self, outcome: str, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


class Connection:
    """Each start gets a new ROS context, because an old one remembers killed nodes for 20 s."""

    def __init__(self, stack: Stack, robot: Robot, echo: bool) -> None:
        self.stack, settings = stack, stack.settings
        self.received: list[tuple[int, str, Any]] = []
        """The clock's nanoseconds, the topic and the message of each command and pose estimate."""
        self._estimate: Any = None
        with ExitStack() as resources:
            context = rclpy.Context()
            rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
            resources.callback(context.destroy)
            self._node = node = rclpy.create_node(
                "simulator", context=context, start_parameter_services=False, enable_rosout=False
            )
            resources.callback(node.destroy_node)
            adopt_segments()
            self._executor = SingleThreadedExecutor(context=context)
            resources.callback(self._executor.shutdown)
            self._executor.add_node(node)
            images = resources.enter_context(closing(ImageThread("moonyard", logger.warning)))
            publishers = Publishers(node.create_publisher, settings.privileged)
            self.topics = EpisodeTopics(publishers, robot, ["robot"], settings, images, True)
            self.topics.waits_for_images = settings.pace == "lockstep"
            self.commands = CommandTopics(node, "", robot, settings, self._keep, self._warn)
            self.process = resources.enter_context(closing(StackProcess(stack, echo)))
            self.close = resources.pop_all().close

    def wait(self, condition: Callable[[], object], seconds: float) -> bool:
        """Take messages until a condition holds, and return False if some seconds pass first."""
        deadline = time.monotonic() + seconds
        while not condition():
            if (status := self.process.status) is not None:
                raise StackFailure(CRASHED, f"its command exited, with status {status}.")
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self._executor.spin_once(min(left, POLL))
        return True

    def wait_until_started(self) -> None:
        """Wait until the stack has advertised a command, and seems to have all its subscriptions."""
        if not self.wait(lambda: self.commands.is_advertised, self.stack.settings.start_timeout):
            raise self.silence("advertised no usable command")
        self.settle()

    def settle(self) -> None:
        deadline, before = time.monotonic() + MAX_SETTLING, (-1, 0.0)
        while time.monotonic() < deadline:
            subscribers, (used, is_running) = self.subscribers(), self.process.activity()
            if subscribers == before[0] and used < before[1] + IDLE * QUIET and not is_running:
                break
            before = subscribers, used
            self.wait(lambda: False, QUIET)
        self.process.adopt_segments()
        self.find_estimate()

    def subscribers(self) -> int:
        return subscriber_count(self._node)

    def reset(self) -> None:
        """Call each of the stack's reset services with an empty request."""
        timeout = self.stack.settings.start_timeout
        for name in ("/" + name.lstrip("/") for name in self.stack.settings.reset):
            kinds = dict(self._node.get_service_names_and_types()).get(name)
            if not kinds:
                raise StackFailure(HUNG, f"it offers no reset service {name}.")
            clients = [one for one in self._node.clients if one.srv_name == name]
            client: Any = (
                clients[0] if clients else self._node.create_client(_interface(kinds[0]), name)
            )
            if not clients:  # A server drops its answer to a client that it has not discovered yet.
                self.wait(client.service_is_ready, timeout)
                self.wait(lambda: False, QUIET)
            answer = client.call_async(client.srv_type.Request())
            if not self.wait(answer.done, timeout):
                raise StackFailure(HUNG, f"{name} gave no answer in {timeout:g} s.")
            if not getattr(answer.result(), "success", True):
                raise StackFailure(HUNG, f"{name} reported a failure.")

    def missing_resets(self) -> list[str]:
        offered = dict(self._node.get_service_names_and_types())
        kinds = {name: offered.get("/" + name.lstrip("/")) for name in self.stack.settings.reset}
        return [name for name, kind in kinds.items() if not (kind and _interface(kind[0]))]

    def silence(self, what: str) -> StackFailure:
        """Return the failure of a stack that never commanded, with the likely causes."""
        node, seconds = self._node, self.stack.settings.start_timeout
        hints = [f"it {what} in {seconds:g} s. The robot takes {', '.join(self.commands.names)}."]
        for subscription in node.subscriptions:
            name = subscription.topic_name
            kind: Any = subscription.msg_type
            for other in (
                node.get_publishers_info_by_topic(name) if name in self.commands.names else ()
            ):
                if _interface(other.topic_type) is not kind:
                    hints.append(
                        f"It publishes {other.topic_type} on {name}, which takes "
                        f"{kind.__name__}. See enable_stamped_cmd_vel."
                    )
                elif other.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                    hints.append(f"Its publisher on {name} is best-effort, and must be reliable.")
        topics = dict(node.get_topic_names_and_types())
        own = {one.topic_name for one in node.publishers}
        own |= {one.topic_name for one in node.subscriptions}
        hints += [
            f"It uses {name}, which the robot does not take."
            for name in sorted(topics.keys() - own)
            if difflib.get_close_matches(name, self.commands.names)
        ]
        unserved = [
            name
            for name in topics
            if not node.count_publishers(name) and name not in self.commands.names
        ]
        if unserved:
            hints.append(f"Nothing publishes {', '.join(unserved)}.")
            if not self.stack.settings.privileged:
                hints.append("Ground truth needs `privileged: true`.")
            hints.append("A sensor's topics need that sensor in the robot file.")
        return StackFailure(SILENT, " ".join(hints))

    def is_commanded(self, before: Counter[str]) -> bool:
        """Return whether a step's commands have come, since `commands.counts` was `before`."""
        new = self.commands.counts - before
        return bool(new) and self.stack.wait_for <= new.keys()

    def drain(self) -> None:
        """Take every command and estimate that has arrived."""
        self.commands.drain()
        if self._estimate:
            deliver(self._estimate)

    def find_estimate(self) -> None:
        topic = self.stack.settings.estimate.lstrip("/")
        for other in (
            () if self._estimate else self._node.get_publishers_info_by_topic(f"/{topic}")[:1]
        ):
            if other.topic_type in POSES:
                qos = QoSProfile(depth=BURST, reliability=other.qos_profile.reliability)
                kind, keep = _interface(other.topic_type), partial(self._keep, topic)
                self._estimate = self._node.create_subscription(kind, topic, keep, qos)

    def _warn(self, text: str) -> None:
        logger.warning(f"moonyard: the stack's {text}")
        self.process.note(text)

    def _keep(self, topic: str, message: Any) -> None:
        self.received.append((self.topics.instance.nanoseconds, topic, message))


def _interface(name: str) -> Any:
    """Return the class of a type such as std_srvs/srv/Empty, or None if it is not installed."""
    module, _, kind = name.replace("/", ".").rpartition(".")
    try:
        return getattr(import_module(module), kind, None)
    except ImportError:
        return None

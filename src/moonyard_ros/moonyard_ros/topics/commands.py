"""The topics on which one robot is commanded."""

import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs import msg as geometry
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from trajectory_msgs.msg import JointTrajectory

from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.robots.parts import Part
from moonyard.sensors.ros_names import command_topics
from moonyard.state import BRAKE, Command, JointCommand, Moment
from moonyard_ros.messages import part_values
from moonyard_ros.standard_messages import deliver, queued
from moonyard_ros.topics.joint_commands import JointCommands
from moonyard_ros.topics.settings import TopicSettings

QUIET = 5.0
"""The seconds for which a warning is not repeated."""
QUEUE = 32
"""The queue length. Several controllers may each command some of the joints."""


def continuous_topics(robot: Robot) -> list[str]:
    """Return a robot's command topics that are not switches."""
    own = [
        topic
        for part, topic in command_topics(robot).items()
        if part.message not in ("Bool", "JointState")
    ]
    return own + ["joint_commands", "joint_trajectory"] * bool(robot.motors)


class CommandTopics:
    """Subscribes to one robot's command topics.

    The timeout counts from a message's arrival and not from its stamp, because teleop nodes stamp
    messages with the wall clock. A joint follows whichever topic last had a command for it.
    """

    def __init__(
        self,
        node: Node,
        prefix: str,
        robot: Robot,
        settings: TopicSettings,
        listener: Callable[[str, Any], None] = lambda topic, message: None,
        warn: Callable[[str], object] | None = None,
    ) -> None:
        """`prefix` starts each topic's name, `listener` gets each message, and `warn` each refusal."""
        self._node, self._prefix, self._robot, self._listener = node, prefix, robot, listener
        self._timeout, stamped = settings.cmd_vel_timeout, settings.enable_stamped_cmd_vel
        self._warn = warn or node.get_logger().warning
        self.counts: Counter[str] = Counter()
        """The number of messages so far on each topic that is not a switch."""
        self._asked: dict[Part, tuple[list[float], float]] = {}
        """Each part's latest values, and the simulated seconds until they expire."""
        self._joints = JointCommands(robot)
        self._logged: dict[str, float] = {}
        """When each recent warning was logged."""
        self._subscriptions: list[Any] = []
        for part, topic in command_topics(robot).items():
            if part.message == "Bool":
                self._subscribe(Bool, topic, partial(self._on_switch, part))
            elif part.message != "JointState":
                kind = getattr(geometry, part.message + "Stamped" * stamped)
                self._subscribe(kind, topic, partial(self._on_vectors, part))
        if robot.motors:
            self._subscribe(JointState, "joint_commands", self._joints.take_state)
            self._subscribe(JointTrajectory, "joint_trajectory", self._joints.take_trajectory)

    def forget(self) -> None:
        """Discard the previous episode's commands, including any that are still queued."""
        self._asked = {}
        self.release_joints()
        for subscription in self._subscriptions:
            deque(queued(subscription), 0)

    def drain(self) -> None:
        """Take every command that has arrived, without waiting for the executor."""
        for subscription in self._subscriptions:
            deliver(subscription)

    @property
    def is_advertised(self) -> bool:
        """Whether anything has a publisher on a topic that is not a switch."""
        return any(
            one.msg_type is not Bool and one.get_publisher_count() for one in self._subscriptions
        )

    @property
    def names(self) -> list[str]:
        return [subscription.topic_name for subscription in self._subscriptions]

    @property
    def fresh(self) -> bool:
        """Whether a command has been received that still applies to the next step."""
        return bool(self._asked or self._joints)

    def release_joints(self) -> None:
        """Forget the joints' own commands, since another source commands the whole robot."""
        self._joints.release(self._robot.motors)

    def next_command(self, now: Moment, clock: float) -> Command:
        """Return the command for the step that starts at `now`, when the clock reads `clock`."""
        values = self.next_values(now.period)
        command = self._robot.command(*values) if values else BRAKE
        return (
            replace(command, joints=self._joints.targets(now, clock)) if self._joints else command
        )

    def next_values(self, period: float) -> list[float]:
        """Return every control for the next `period` seconds, or none if all have expired."""
        parts = {part.name: values for part, (values, _) in self._asked.items()}
        remaining = ((part, values, left - period) for part, (values, left) in self._asked.items())
        self._asked = {
            part: (values, left) for part, values, left in remaining if left > period / 2
        }
        return self._robot.values(**parts) if parts else []

    @property
    def held_targets(self) -> dict[str, JointCommand]:
        """The latest target of each joint that was commanded through `joint_commands`."""
        return self._joints.held

    def _subscribe(self, kind: Any, topic: str, take: Callable[[Any], None]) -> None:
        def receive(message: Any) -> None:
            self._listener(topic, message)
            if kind is not Bool:
                self.counts[topic] += 1
            try:
                take(message)
            except MoonyardError as error:
                text, now = f"{topic}: {error}", time.monotonic()
                self._logged = {
                    one: then for one, then in self._logged.items() if then > now - QUIET
                }
                if text not in self._logged and len(self._logged) < QUEUE:
                    self._logged[text] = now
                    self._warn(text)

        path = self._prefix + topic
        self._subscriptions.append(self._node.create_subscription(kind, path, receive, QUEUE))

    def _on_vectors(self, part: Part, message: Any) -> None:
        values = part_values(part, getattr(message, "twist", getattr(message, "wrench", message)))
        self._asked.pop(part, None)
        if not np.isfinite(values).all():
            raise MoonyardError("a command must be finite, with no NaN.")
        self._joints.release(part.motors)
        self._asked[part] = values, self._timeout

    def _on_switch(self, part: Part, message: Bool) -> None:
        self._joints.release(part.motors)
        self._asked[part] = [1.0 if message.data else -1.0], 0.0

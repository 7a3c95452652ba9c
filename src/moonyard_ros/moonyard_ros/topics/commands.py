"""The topics on which one robot is commanded."""

from functools import partial
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Wrench, WrenchStamped
from moonyard_interfaces.msg import RobotCommand
from rclpy.node import Node
from std_msgs.msg import Bool

from moonyard.errors import MoonyardError
from moonyard.robots import Arm, Robot, Spacecraft
from moonyard.sensors.ros_names import GRIPPER, command_topic
from moonyard.state import BRAKE, CONTROL_PERIOD, Command
from moonyard_ros.messages import to_command


class CommandTopics:
    """Subscribes to one robot's command topics.

    The timeout counts from a message's arrival and not from its stamp, because teleop nodes stamp
    messages with the wall clock.
    """

    def __init__(self, node: Node, name: str, robot: Robot, stamped: bool, timeout: float) -> None:
        self._node, self._robot, self._lifetime = node, robot, round(timeout / CONTROL_PERIOD)
        self._asked, self._steps_left, self._grip = RobotCommand(), 0, 0.0
        self._topic = command_topic(robot)
        if isinstance(robot, Spacecraft):
            field, kind = "thrust", WrenchStamped if stamped else Wrench
        else:
            field, kind = "twist", TwistStamped if stamped else Twist
        receive = partial(self._receive, field)
        self._subscriptions = [node.create_subscription(kind, f"{name}/{self._topic}", receive, 1)]
        if isinstance(robot, Arm):
            self._subscriptions.append(
                node.create_subscription(Bool, f"{name}/{GRIPPER}", self._on_gripper, 1)
            )

    def forget(self) -> None:
        """Discard the previous episode's commands, including any that are still queued."""
        self._steps_left, self._grip = 0, 0.0
        for subscription in self._subscriptions:
            with subscription.handle:
                subscription.handle.take_message(subscription.msg_type, False)

    @property
    def names(self) -> list[str]:
        return [subscription.topic_name for subscription in self._subscriptions]

    @property
    def fresh(self) -> bool:
        """Whether a command has been received that still applies to the next step."""
        return self._steps_left > 0 or bool(self._grip)

    def next_message(self) -> RobotCommand:
        """Return the latest message for the next step, or an empty one if it has timed out."""
        asked = self._asked if self._steps_left > 0 else RobotCommand()
        asked.grip, self._grip, self._steps_left = self._grip, 0.0, self._steps_left - 1
        return asked

    def next_command(self) -> Command:
        return to_command(self.next_message(), self._robot) if self.fresh else BRAKE

    def _receive(self, field: str, message: Any) -> None:
        bare = getattr(message, "twist", getattr(message, "wrench", message))
        self._asked, self._steps_left = RobotCommand(**{field: bare}), self._lifetime
        try:
            to_command(self._asked, self._robot)
        except MoonyardError as error:
            self._steps_left = 0
            self._node.get_logger().warning(f"{self._topic}: {error}", throttle_duration_sec=5)

    def _on_gripper(self, shut: Bool) -> None:
        self._grip = 1.0 if shut.data else -1.0

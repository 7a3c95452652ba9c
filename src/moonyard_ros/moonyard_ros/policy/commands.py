"""Publishes an action on a robot's command topics."""

import math
from typing import Any, get_args

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Header

from moonyard.robots import Robot
from moonyard.robots.parts import Part
from moonyard.sensors.ros_names import command_topics
from moonyard.state import Mode

PLAIN = {"Bool": Bool, "JointState": JointState}


class CommandPublishers:
    def __init__(self, node: Node, robot: Robot, is_stamped: bool) -> None:
        self._robot, self._is_stamped = robot, is_stamped
        # A simulator in lockstep does not wait for switches, so those are sent first.
        topics = sorted(command_topics(robot).items(), key=lambda pair: pair[0].message != "Bool")
        self._publishers = {
            part: node.create_publisher(self._kind(part), topic, 1) for part, topic in topics
        }

    def publish(self, action: np.ndarray, stamp: Time) -> None:
        """Publish each part's share of an action. Any controls beyond its end are neutral."""
        missing = len(self._robot.controls) - len(action)
        values = self._robot.scaled([*action.tolist(), *[0.0] * missing])
        for part, publisher in self._publishers.items():
            own = values[self._robot.spans[part]]
            if part.message != "Bool":
                publisher.publish(self._message(part, own, Header(stamp=stamp)))
            elif own[0]:  # 0 leaves a switch as it is.
                publisher.publish(Bool(data=own[0] > 0))

    def _kind(self, part: Part) -> Any:
        return PLAIN.get(part.message) or getattr(
            geometry, part.message + "Stamped" * self._is_stamped
        )

    def _message(self, part: Part, values: list[float], header: Header) -> Any:
        if part.message == "JointState":
            pairs = list(zip(part.motors.values(), values, strict=True))
            arrays = {
                k: [x if mode == k else math.nan for mode, x in pairs] for k in get_args(Mode)
            }
            return JointState(header=header, name=list(part.motors), **arrays)
        message = getattr(geometry, part.message)()
        for control, value in zip(part.controls, values, strict=True):
            vector, axis = control.name.split(".")
            setattr(getattr(message, vector), axis, float(value))
        if self._is_stamped:
            return self._kind(part)(header=header, **{part.message.lower(): message})
        return message

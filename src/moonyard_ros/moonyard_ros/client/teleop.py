"""Reads actions from the command topics under /teleop, for `moonyard record --agent teleop-ros`."""

import os
from functools import partial

import numpy as np
import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from moonyard.datasets.teleop.input import DiscardEpisode, TeleopInput
from moonyard.robots import Robot
from moonyard_ros.launch.processes import DISCOVERY
from moonyard_ros.topics.commands import CommandTopics
from moonyard_ros.topics.settings import TopicSettings

NAMESPACE = "/teleop"
SPINS = 10
"""Executor spins per action: one for each topic and service that may have a pending message."""


class TopicInput(TeleopInput):
    def __init__(self, robot: Robot, step_duration: float) -> None:
        os.environ.setdefault(DISCOVERY, "LOCALHOST")
        self._robot, self._context = robot, Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = Node("recorder", namespace=NAMESPACE, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        self._step_duration = step_duration
        self._topics = CommandTopics(self._node, f"{NAMESPACE}/", robot, TopicSettings())
        self._end_signal: type[Exception] | None = None
        for name, verdict in {"finish": StopIteration, "retake": DiscardEpisode}.items():
            self._node.create_service(Trigger, name, partial(self._note, verdict))
        topics = " and ".join(self._topics.names)
        self.help = f"Publish {topics}. Call {NAMESPACE}/finish or {NAMESPACE}/retake."

    def forget(self) -> None:
        self._topics.forget()

    def wait(self) -> None:
        while not self._topics.fresh:
            self._executor.spin_once(0.1)
        self._end_signal = None

    def action(self) -> np.ndarray:
        if self._end_signal:
            raise self._end_signal
        for _ in range(SPINS):
            self._executor.spin_once(0)
        robot = self._robot
        values = self._topics.next_values(self._step_duration) or robot.values()
        for name, (mode, target) in self._topics.held_targets.items():
            if (control := f"{name}.{mode}") in robot.controls:
                values[robot.controls.index(control)] = target
        return robot.action(values)

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()
        self._context.try_shutdown()

    def _note(self, verdict: type[Exception], _: object, response: Trigger.Response) -> object:
        self._end_signal, response.success = verdict, True
        return response

"""Publishes a simulator's real-time factor, or why it has stopped."""

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from moonyard_ros.standard_messages import ros
from moonyard_ros.topics.instance import InstanceTopics

SLOW = 0.9
"""The share of the real-time factor that was asked for, below which the diagnostics warn."""


class Diagnostics:
    def __init__(self, node: Node, instance: InstanceTopics, engine: str) -> None:
        self._name, self._instance, self._engine = node.get_fully_qualified_name(), instance, engine
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._last = time.monotonic(), 0.0

    def report(self, pace: float | None, failure: str) -> None:
        """Publish the factor since the last report. `pace` is the one asked for, in real time."""
        (then, before), clock = self._last, self._instance.clock
        self._last = time.monotonic(), clock
        factor = (clock - before) / (self._last[0] - then)
        slow = pace is not None and factor < SLOW * pace
        values = {
            "real_time_factor": f"{factor:.3f}",
            "episode": self._instance.episode.number,
            "seed": self._instance.episode.seed,
        }
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if slow else DiagnosticStatus.OK,
            name=self._name,
            message="slower than real time" if slow else "real time" if pace else "not paced",
            hardware_id=self._engine,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        if failure:
            status.level, status.message = DiagnosticStatus.ERROR, failure
        header = Header(stamp=ros.time(self._instance.nanoseconds))
        self._publisher.publish(DiagnosticArray(header=header, status=[status]))

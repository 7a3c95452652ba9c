"""A publisher that builds its messages only while the topic has a subscriber."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node

DEPTH = 10
BURST = 1000
"""The queue length for small messages, many of which may be published in one control step."""


class LazyPublisher:
    """A publisher with reliable QoS, which matches both reliable and best-effort subscribers."""

    def __init__(self, node: Node, kind: Any, topic: str, depth: int = DEPTH) -> None:
        self._publisher = node.create_publisher(kind, topic, depth)
        self.publish = self._publisher.publish

    @property
    def has_subscribers(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def offer(self, make: Callable[[], Any]) -> None:
        """Call `make` and publish its result, but only if the topic has a subscriber."""
        if self.has_subscribers:
            self.publish(make())

"""A topic whose messages are made only while someone listens."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node

DEPTH = 10


class LazyPublisher:
    """Reliable, so that both reliable and best-effort subscribers match."""

    def __init__(self, node: Node, kind: Any, topic: str) -> None:
        self._publisher = node.create_publisher(kind, topic, DEPTH)
        self.publish = self._publisher.publish

    @property
    def has_subscribers(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def offer(self, make: Callable[[], Any]) -> None:
        if self.has_subscribers:
            self.publish(make())

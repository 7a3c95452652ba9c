"""Publishers that build their messages only while a topic has a subscriber."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

DEPTH = 10
BURST = 1000
"""The queue length for small messages, many of which may be published in one control step."""


def subscriber_count(node: Node) -> int:
    """Return the number of subscriptions to all of a node's topics."""
    return sum(one.get_subscription_count() for one in node.publishers)


class LazyPublisher:
    """A publisher with reliable QoS, which matches both reliable and best-effort subscribers."""

    def __init__(self, publisher: Any | None) -> None:
        """Without a publisher, the topic is withheld, and its messages are discarded."""
        self._publisher, self.is_withheld = publisher, publisher is None

    @property
    def has_subscribers(self) -> bool:
        return bool(self._publisher and self._publisher.get_subscription_count())

    def publish(self, message: Any) -> None:
        if self._publisher:
            self._publisher.publish(message)

    def offer(self, make: Callable[[], Any]) -> None:
        """Call `make` and publish its result, but only if the topic has a subscriber."""
        if self.has_subscribers:
            self.publish(make())


@dataclass(frozen=True)
class Publishers:
    """Creates publishers on a node, or on anything else with its `create_publisher`, such as a bag."""

    create: Callable[[Any, str, QoSProfile | int], Any]
    privileged: bool = True
    """Whether to publish what a real robot could not know."""
    prefix: str = ""

    def under(self, prefix: str) -> "Publishers":
        return replace(self, prefix=prefix)

    def onboard(self, kind: Any, topic: str, qos: QoSProfile | int = DEPTH) -> LazyPublisher:
        """Return the publisher of something that a real robot has."""
        return LazyPublisher(self.create(kind, self.prefix + topic, qos))

    def truth(self, kind: Any, topic: str, qos: QoSProfile | int = DEPTH) -> LazyPublisher:
        """Return the publisher of something that only a simulator knows."""
        return self.onboard(kind, topic, qos) if self.privileged else LazyPublisher(None)

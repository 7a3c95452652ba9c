"""A ROS client that knows moonyard only by its names and messages."""

import time
from collections import defaultdict

import rclpy
from moonyard_interfaces.srv import Reset, Step
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile


class Client:
    def __init__(self):
        self.context = rclpy.Context()
        self.context.init([])
        self.node = rclpy.create_node("tester", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.received = defaultdict(list)
        self.services = {}

    def close(self):
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.destroy()

    def until(self, condition, timeout=120):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            self.executor.spin_once(0.02)

    def idle(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def listen(self, kind, topic, latched=False):
        """The list that a topic's messages are added to, once it is connected."""
        durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        quality = QoSProfile(depth=1000, durability=durability)
        subscription = self.node.create_subscription(
            kind, topic, self.received[topic].append, quality
        )
        self.until(subscription.get_publisher_count)
        self.idle(0.15)  # the publisher learns of the match a moment later
        return self.received[topic]

    def publisher(self, kind, topic):
        publisher = self.node.create_publisher(kind, topic, 10)
        self.until(publisher.get_subscription_count)
        self.idle(0.15)
        return publisher

    def call(self, kind, service, /, **fields):
        if service not in self.services:
            self.services[service] = self.node.create_client(kind, service)
            self.until(self.services[service].service_is_ready)
            self.greet(kind, service)
        future = self.services[service].call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()

    def greet(self, kind, service):
        """A busy server drops its answers until it has discovered the client, so ask for refusals."""
        harmless = {Reset: {"seed": -2}, Step: {"episode": 2**64 - 1}, SetParameters: {}}
        futures = []
        while kind in harmless and len(futures) < 120 and not any(one.done() for one in futures):
            futures.append(self.services[service].call_async(kind.Request(**harmless[kind])))
            end = time.monotonic() + 1
            self.until(lambda end=end: futures[-1].done() or time.monotonic() > end)

    def reset(self, namespace, **fields):
        response = self.call(Reset, f"{namespace}/reset", **fields)
        assert response.success, response.message
        return response

    def step(self, namespace, count=1, **fields):
        for _ in range(count):
            response = self.call(Step, f"{namespace}/step", **fields)
            assert response.success, response.message
        return response

    def set(self, node, name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0]


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9

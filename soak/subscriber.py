"""The program that launches an instance, subscribes to its sensors and resets it now and then.

Its arguments are the seconds to go on for, a seed, and the launch command. It prints JSON lines, as
`driver` does, and ends the instance with Ctrl-C.
"""

import signal
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from random import Random
from typing import Any

import rclpy
from moonyard_interfaces.msg import Episode
from moonyard_interfaces.srv import Reset
from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, Imu, PointCloud2

from driver import SAMPLES, report
from leaks import sample
from moonyard_ros.client.service_client import ServiceClient
from moonyard_ros.messages import to_seconds
from moonyard_ros.standard_messages import LATCHED

NAMESPACE = "/env0"
TOPICS = {
    "clock": Clock,
    "robot/imu": Imu,
    "robot/points": PointCloud2,
    "robot/camera/color/image_raw": Image,
    "robot/camera/depth/image_raw": Image,
    "robot/front/left/image_raw": Image,
    "robot/front/right/image_raw": Image,
}
RESET_PERIOD = 40.0
"""The mean seconds between two requests for a reset. Episodes also end by themselves."""


class Arrivals:
    """Counts the messages on each topic, and finds the longest wait for one."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.stamps: dict[str, float] = {}
        self.pauses = dict.fromkeys(TOPICS, 0.0)
        self._times: dict[str, float] = {}

    def take(self, topic: str, message: Any) -> None:
        stamp = to_seconds(message.clock if topic == "clock" else message.header.stamp)
        if stamp < self.stamps.get(topic, 0):
            report(backwards=topic)
        self.stamps[topic] = stamp
        self.counts[topic] += 1
        self.end_pause(topic)

    def end_pause(self, topic: str) -> None:
        now = time.monotonic()
        self.pauses[topic] = max(self.pauses[topic], now - self._times.get(topic, now))
        self._times[topic] = now


def watch(launch: subprocess.Popen[bytes], seconds: float, rng: Random) -> None:
    rclpy.init()
    node, executor = rclpy.create_node("soak", namespace=NAMESPACE), SingleThreadedExecutor()
    executor.add_node(node)
    arrivals, client = Arrivals(), ServiceClient(node.context, NAMESPACE)
    for topic, kind in TOPICS.items():
        node.create_subscription(kind, topic, partial(arrivals.take, topic), 10)
    node.create_subscription(Episode, "episode", lambda one: report(episode=one.seed), LATCHED)
    while len(arrivals.counts) < len(TOPICS) and launch.poll() is None:
        executor.spin_once(0.1)
    arrivals.pauses = dict.fromkeys(TOPICS, 0.0)
    started, first, resets = time.monotonic(), arrivals.stamps["clock"], 0
    next_reset, next_sample = RESET_PERIOD / 2, 0.0
    while (age := time.monotonic() - started) < seconds and launch.poll() is None:
        executor.spin_once(0.1)
        if age > next_reset:
            client.call(Reset, "reset", seed=rng.randrange(10**9))
            next_reset, resets = age + rng.uniform(0, 2 * RESET_PERIOD), resets + 1
        if age > next_sample:
            report(sample=sample(launch.pid))
            next_sample += seconds / SAMPLES
    for topic in TOPICS:
        arrivals.end_pause(topic)
    images = sum(count for topic, count in arrivals.counts.items() if TOPICS[topic] is Image)
    totals = {"seconds": age, "factor": (arrivals.stamps["clock"] - first) / age, "resets": resets}
    report(pauses=arrivals.pauses, totals={**totals, "images": images, **arrivals.counts})
    client.close()
    rclpy.shutdown()


def main(seconds: float, seed: int, words: list[str]) -> None:
    with subprocess.Popen(words) as launch:
        try:
            watch(launch, seconds, Random(seed))
            if launch.poll() is not None:
                sys.exit(f"error: the launch ended by itself, with status {launch.returncode}.")
        finally:
            launch.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])

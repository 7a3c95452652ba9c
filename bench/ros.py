"""What ROS costs: lockstep against direct Gazebo, and the real-time factor with lidar on."""

import statistics
import time
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan, PointCloud2

from moonyard_ros.launch.processes import Instance
from table import NAVIGATE, Row, at_least

ROUNDS, STEPS, SECONDS = 7, 300, 20.0


def step_rate(env: gymnasium.Env[Any, Any], seed: int) -> float:
    env.reset(seed=seed)
    action = np.array([0.4, 0.5], np.float32)
    env.step(action)
    started = time.perf_counter()
    for _ in range(STEPS):
        env.step(action)
    return STEPS / (time.perf_counter() - started)


def lockstep() -> tuple[float, float, float]:
    """Median steps a second, direct and over ROS, and the median of their ratio round by round."""
    with (
        gymnasium.make(NAVIGATE, engine="gazebo") as direct,
        gymnasium.make(NAVIGATE, engine="ros") as ros,
    ):
        rounds = [(step_rate(direct, seed), step_rate(ros, seed)) for seed in range(ROUNDS)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    return ours, theirs, statistics.median(slow / fast for fast, slow in rounds)


def real_time() -> tuple[float, float]:
    """Simulated seconds and point clouds for each second, as a subscriber sees them."""
    instance = Instance(realtime=True, agent="expert")
    rclpy.init()
    node, executor = (
        rclpy.create_node("bench", namespace=instance.namespace),
        SingleThreadedExecutor(),
    )
    executor.add_node(node)
    ticks: list[tuple[float, float]] = []
    clouds: list[float] = []

    def on_clock(tick: Clock) -> None:
        ticks.append((time.perf_counter(), tick.clock.sec + tick.clock.nanosec / 1e9))

    node.create_subscription(Clock, "clock", on_clock, 10)
    node.create_subscription(LaserScan, "robot/scan", lambda _: None, 10)
    node.create_subscription(
        PointCloud2, "robot/points", lambda _: clouds.append(time.perf_counter()), 10
    )
    while not clouds or time.perf_counter() < clouds[0] + SECONDS:
        instance.check()
        executor.spin_once(0.1)
    instance.close()
    rclpy.shutdown()
    (start, first), *_, (end, last) = (tick for tick in ticks if tick[0] > clouds[0])
    return (last - first) / (end - start), (len(clouds) - 1) / (clouds[-1] - clouds[0])


def rows() -> Iterator[Row]:
    direct, ros, share = lockstep()
    yield Row("Direct Gazebo on two cores, steps/s", direct)
    yield Row("Lockstep over ROS, steps/s", ros)
    yield at_least("ROS over direct", share, 0.4)
    factor, clouds = real_time()
    yield at_least("Real-time factor with both lidars", factor, 0.95)
    yield Row("Point clouds received a second", clouds)

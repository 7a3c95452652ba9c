"""What ROS costs: lockstep against direct Gazebo, and the real-time factor with lidar on."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, LaserScan, PointCloud2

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


def real_time(**arguments: str) -> tuple[float, float, float]:
    """Simulated seconds, point clouds and IMU samples for each second, as a subscriber sees them."""
    instance = Instance(realtime=True, agent="expert", **arguments)
    rclpy.init()
    node, executor = (
        rclpy.create_node("bench", namespace=instance.namespace),
        SingleThreadedExecutor(),
    )
    executor.add_node(node)
    ticks: list[tuple[float, float]] = []
    clouds: list[float] = []
    samples: list[float] = []

    def on_clock(tick: Clock) -> None:
        ticks.append((time.perf_counter(), tick.clock.sec + tick.clock.nanosec / 1e9))

    node.create_subscription(Clock, "clock", on_clock, 10)
    node.create_subscription(Imu, "robot/imu", lambda _: samples.append(time.perf_counter()), 100)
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
    cloud_rate, imu_rate = ((len(one) - 1) / (one[-1] - one[0]) for one in (clouds, samples))
    return (last - first) / (end - start), cloud_rate, imu_rate


def rows() -> Iterator[Row]:
    direct, ros, share = lockstep()
    yield Row("Direct Gazebo on two cores, steps/s", direct)
    yield Row("Lockstep over ROS, steps/s", ros)
    yield at_least("ROS over direct", share, 0.4)
    factor, clouds, _ = real_time()
    yield at_least("Real-time factor with both lidars", factor, 0.95)
    yield Row("Point clouds received a second", clouds)
    here = Path(__file__).parent
    files = {"robot": here / "fast_imu.yaml", "scenario": here / "fast_control.yaml"}
    factor, clouds, samples = real_time(**{key: str(path) for key, path in files.items()})
    yield at_least("The same factor at 50 Hz, with a 100 Hz IMU", factor, 0.95)
    yield Row("Its point clouds received a second", clouds)
    yield Row("Its IMU samples received a second", samples)

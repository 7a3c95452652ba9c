"""The renderer, beside the first release's ray tracer, Gazebo's Ogre and Embree's primary rays."""

import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import rclpy
from embreex import mesh_construction, rtcore_scene
from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from moonyard.terrain.catalogues.rocks import rock_triangles
from moonyard_ros.launch.processes import Instance
from releases import least_times
from table import NAVIGATE, Row, at_least, at_most, one_core

HERE, SECONDS = Path(__file__).parent, 20.0


def embree(seed: int) -> float:
    """Return the seconds that Embree needs for the unshaded primary rays of the same view."""
    with gymnasium.make(NAVIGATE, engine="mujoco") as env:
        env.reset(seed=seed)
        own: Any = env.unwrapped
        ground, camera = own.world.ground, own.robot_episode.task.view(own.now)
    points = np.dstack([*np.meshgrid(ground.grid.axis, ground.grid.axis), ground.heights])
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, :-1], points[1:, 1:]
    faces = np.stack([a, b, d], 2), np.stack([a, d, c], 2)
    faces += (rock_triangles(ground.rocks, ground.rock_shapes),)
    scene = rtcore_scene.EmbreeScene()
    triangles = np.concatenate([one.reshape(-1, 3, 3) for one in faces], dtype=np.float32)
    mesh_construction.TriangleMesh(scene, triangles)
    rays = (camera.lens.rays().reshape(-1, 3) @ camera.pose.rotation.T).astype(np.float32)
    origins = np.full(rays.shape, camera.pose.position, np.float32)
    return min(timed(lambda: scene.run(origins, rays, query="DISTANCE")) for _ in range(4))


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def stereo_over_ros() -> tuple[float, float]:
    """Return the simulated seconds and the stereo pairs that a subscriber gets in each second."""
    instance = Instance(realtime=True, agent="expert", robot=str(HERE / "stereo.yaml"))
    rclpy.init()
    node, executor = (
        rclpy.create_node("bench", namespace=instance.namespace),
        SingleThreadedExecutor(),
    )
    executor.add_node(node)
    ticks: list[tuple[float, float]] = []
    images: dict[str, list[float]] = {"left": [], "right": []}

    def on_clock(tick: Clock) -> None:
        ticks.append((time.perf_counter(), tick.clock.sec + tick.clock.nanosec / 1e9))

    node.create_subscription(Clock, "clock", on_clock, 10)
    for eye, times in images.items():
        node.create_subscription(
            Image,
            f"robot/front/{eye}/image_raw",
            lambda _, own=times: own.append(time.perf_counter()),
            10,
        )
    while not images["right"] or time.perf_counter() < images["right"][0] + SECONDS:
        instance.check()
        executor.spin_once(0.1)
    instance.close()
    rclpy.shutdown()
    (start, first), *_, (end, last) = (tick for tick in ticks if tick[0] > images["right"][0])
    rates = ((len(one) - 1) / (one[-1] - one[0]) for one in images.values())
    return (last - first) / (end - start), min(rates)


def rows() -> Iterator[Row]:
    both = least_times("camera_times.py", ("frame", "step", "vector_step"), ("first_frame", "ogre"))
    new, old = ({name: 1000 * seconds for name, seconds in times.items()} for times in both)
    with one_core():
        rays = statistics.median(map(embree, range(5)))
    yield Row("A 640×480 frame, ms", new["frame"])
    yield Row("The first release's ray tracer, ms", old["frame"])
    yield Row("Gazebo's Ogre in software, ms", new["ogre"])
    yield Row("Embree's primary rays alone, ms", 1000 * rays)
    yield at_least("The ray tracer's time over the frame's", old["frame"] / new["frame"], 8)
    yield at_least("Ogre's time over the frame's", new["ogre"] / new["frame"], 30)
    for name, title in ("step", "one environment"), ("vector_step", "64 in one worker"):
        yield Row(f"A step with a 64×64 camera, {title}, ms each", new[name])
        yield at_least("The first release's over that", old[name] / new[name], 3)
    yield at_most("The extra cost of a new world's first frame, s", new["first_frame"] / 1000, 0.3)
    factor, pairs = stereo_over_ros()
    yield at_least("Real-time factor with 640×480 stereo over ROS", factor, 0.95)
    yield at_least("Stereo pairs received a second", pairs, 9.5)

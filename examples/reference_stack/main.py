"""Runs the stack's three nodes, as a launch file would. It needs no `ros2` command.

localizer: camera, imu, odom and points → pose, terrain_points
obstacles: pose, terrain_points → obstacle_map
navigator: pose, obstacle_map, goal → cmd_vel

Each waits for all of its inputs for a step before it answers, so a run in lockstep repeats exactly.
"""

import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import cv2
import rclpy
from ament_index_python import get_package_prefix
from localizer import Localizer
from navigator import MAP_PERIOD, Navigator
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor

OBSTACLES = Path(get_package_prefix("moonyard_ros"), "lib/moonyard_ros/obstacles")
WIRING = f"-p points_topic:=terrain_points -p odometry_topic:=pose -p period:={MAP_PERIOD / 1e9}"


def main() -> None:
    obstacles = subprocess.Popen([OBSTACLES, "--ros-args", *WIRING.split()])
    rclpy.init()
    cv2.setNumThreads(1)
    executor, localizer = SingleThreadedExecutor(), Localizer()
    executor.add_node(localizer)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        # The episode starts once cmd_vel is advertised, so the navigator must come last.
        while obstacles.poll() is None and not localizer.is_heard():
            executor.spin_once(0.05)
        executor.add_node(Navigator())
        while obstacles.poll() is None:
            executor.spin_once(0.5)
    obstacles.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()

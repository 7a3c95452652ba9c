"""The node that plans a route over the obstacle map, and sends one command for each pose."""

import math
from functools import partial
from typing import Any

import numpy as np
from conversions import LATCHED, matrix, nanoseconds, xyz
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from route import Follower, plan
from std_srvs.srv import Empty

MAP_PERIOD, LOG_PERIOD = 600_000_000, 5_000_000_000  # ns


class Navigator(Node):
    def __init__(self) -> None:
        super().__init__("navigator")
        self.reset()
        self.commands = self.create_publisher(Twist, "cmd_vel", 10)
        self.create_subscription(Odometry, "pose", partial(self.receive, "pose"), 10)
        self.create_subscription(
            OccupancyGrid, "obstacle_map", partial(self.receive, "map"), LATCHED
        )
        self.create_subscription(PoseStamped, "goal", partial(self.receive, "goal"), LATCHED)
        self.create_service(Empty, "~/reset", lambda _, response: self.reset() or response)

    def reset(self) -> None:
        self.latest: dict[str, Any] = {}
        self.follower, self.route = Follower(), np.zeros((0, 2))
        self.time = self.map_time = self.log_time = 0

    def receive(self, name: str, message: Any) -> None:
        self.latest[name] = message
        if len(self.latest) == 3:
            now, mapped = (nanoseconds(self.latest[k]) for k in ("pose", "map"))
            # An older map means that a new one is on its way.
            if self.time < now and 0 <= now - mapped < MAP_PERIOD:
                self.step(now, mapped)

    def step(self, now: int, mapped: int) -> None:
        pose = self.latest["pose"].pose.pose
        base = matrix(pose.position, pose.orientation)
        place, heading = base[:2, 3], math.atan2(base[1, 0], base[0, 0])
        if mapped > self.map_time:
            self.map_time, self.route = mapped, self.plan(place)
        period, self.time = (now - (self.time or now)) / 1e9, now
        command = Twist()
        command.linear.x, command.angular.z = self.follower.command(
            self.route, place, heading, period
        )
        self.commands.publish(command)
        if now - self.log_time >= LOG_PERIOD:
            self.log_time, length = now, np.linalg.norm(np.diff(self.route, axis=0), axis=1).sum()
            self.get_logger().info(
                f"At {place.round(1)}, with {length:.1f} m to go, and at {command.linear.x:.2f} m/s."
            )

    def plan(self, place: np.ndarray) -> np.ndarray:
        grid, goal = self.latest["map"], xyz(self.latest["goal"].pose.position)[:2]
        costs = np.array(grid.data, np.int8).reshape(grid.info.height, grid.info.width)
        corner, cell = xyz(grid.info.origin.position)[:2], grid.info.resolution
        return plan(costs, corner, cell, place, goal)

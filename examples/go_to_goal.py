"""A ROS 2 node of one's own: it asks for a new world, plans around its hazards, and drives.

It uses only topics and a service, and suits any robot on wheels. `./run launch` starts its /env0.
"""

import heapq
import math
import sys
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, Twist
from moonyard_interfaces.srv import Reset
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.ndimage import distance_transform_edt
from std_msgs.msg import String

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SPEED = 0.5  # m/s
MARGIN = 1.0  # m; nearer than this to a hazard costs extra
LOOKAHEAD = 4  # cells

Cell = tuple[int, int]


class Routes:
    """The cheapest way to the goal from every cell, by Dijkstra's search."""

    def __init__(self, hazards: OccupancyGrid, goal: np.ndarray) -> None:
        info = hazards.info
        self.goal, self.spacing = goal, info.resolution
        self.corner = np.array([info.origin.position.x, info.origin.position.y])
        free = np.reshape(hazards.data, (info.height, info.width)).T < 50
        room = distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1] * self.spacing
        costs = dict(np.ndenumerate(1 + 1000 * np.clip(1 - room / MARGIN, 0, 1) ** 3))
        self.next: dict[Cell, Cell] = {}
        queue = [(0.0, self.cell(goal), self.cell(goal))]
        while queue:
            cost, cell, onward = heapq.heappop(queue)
            if cell in self.next:
                continue
            self.next[cell] = onward
            for x, y in np.ndindex(3, 3):
                near = (cell[0] + x - 1, cell[1] + y - 1)
                if near in costs and near not in self.next:
                    heapq.heappush(queue, (cost + costs[near] * math.dist(cell, near), near, cell))

    def cell(self, place: np.ndarray) -> Cell:
        x, y = (place - self.corner) // self.spacing
        return int(x), int(y)

    def ahead_of(self, place: np.ndarray) -> np.ndarray:
        cell = self.cell(place)
        for _ in range(LOOKAHEAD):
            cell = self.next.get(cell, cell)
        return self.corner + (np.array(cell) + 0.5) * self.spacing


class Driver(Node):
    def __init__(self) -> None:
        super().__init__("go_to_goal", namespace="/env0")
        self.cmd_vel = self.create_publisher(Twist, "robot/cmd_vel", 1)
        self.outcome = ""

    def new_world(self) -> None:
        client = self.create_client(Reset, "reset")
        while not client.wait_for_service(5):
            self.get_logger().info(f"waiting for {self.get_namespace()}")
        # A busy server can drop its first answer to a new client, so ask again if none comes.
        while True:
            answer = client.call_async(Reset.Request())
            rclpy.spin_until_future_complete(self, answer, timeout_sec=20)
            if answer.done():
                break
        if not answer.result().success:
            sys.exit(answer.result().message)

    def latest(self, kind: type, topic: str) -> Any:
        received: list[Any] = []
        subscription = self.create_subscription(kind, topic, received.append, LATCHED)
        while not received:
            rclpy.spin_once(self)
        self.destroy_subscription(subscription)
        return received[0]

    def drive(self) -> None:
        goal = self.latest(PoseStamped, "robot/goal").pose.position
        self.routes = Routes(self.latest(OccupancyGrid, "hazard_map"), np.array([goal.x, goal.y]))
        self.get_logger().info(f"driving to ({goal.x:.1f}, {goal.y:.1f})")
        self.create_subscription(Odometry, "robot/ground_truth", self.steer, 1)
        self.create_subscription(String, "robot/outcome", self.on_outcome, 10)
        while not self.outcome:
            rclpy.spin_once(self)
        self.cmd_vel.publish(Twist())

    def steer(self, truth: Odometry) -> None:
        position, q = truth.pose.pose.position, truth.pose.pose.orientation
        place = np.array([position.x, position.y])
        x, y = self.routes.ahead_of(place) - place
        yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))
        bearing = math.remainder(math.atan2(y, x) - yaw, math.tau)
        command = Twist()
        command.linear.x = SPEED * max(math.cos(bearing), 0.3)  # a car turns only while it rolls
        command.angular.z = 2 * bearing
        self.cmd_vel.publish(command)

    def on_outcome(self, outcome: String) -> None:
        self.outcome = outcome.data


def main() -> None:
    rclpy.init()
    driver = Driver()
    driver.new_world()
    driver.drive()
    if driver.outcome != "success":
        sys.exit(f"The episode ended in '{driver.outcome}'.")
    print("Reached the goal.")


if __name__ == "__main__":
    main()

"""The driver that overlooks low rocks, as a ROS 2 node."""

from contextlib import suppress

import numpy as np
import rclpy
from drivers import LowRocks
from geometry_msgs.msg import Twist
from moonyard_interfaces.msg import Observation
from std_srvs.srv import Empty

SPEED, TURN_RATE = 0.6, 1.0


def drive(observation: Observation) -> None:
    speed, turn = np.clip(driver(np.array(observation.state)), -1, 1)
    command = Twist()
    command.linear.x, command.angular.z = SPEED * float(speed), TURN_RATE * float(turn)
    commands.publish(command)


def reset(_: Empty.Request, response: Empty.Response) -> Empty.Response:
    driver.reset()
    return response


rclpy.init()
node, driver = rclpy.create_node("driver"), LowRocks()
driver.reset()
node.create_service(Empty, "~/reset", reset)
node.create_subscription(Observation, "observation", drive, 10)
commands = node.create_publisher(Twist, "cmd_vel", 10)
with suppress(KeyboardInterrupt):
    rclpy.spin(node)

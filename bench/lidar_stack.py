"""A stack that takes the lidar, the IMU, odometry and tf, and drives in a circle, for stacks.py."""

import os
from contextlib import suppress

import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, PointCloud2
from tf2_msgs.msg import TFMessage

# On the simulator's core, this would interrupt each publish, and count as the simulator's time.
os.sched_setaffinity(0, set(range(os.cpu_count())) - os.sched_getaffinity(0) or {0})
rclpy.init()
node, command = rclpy.create_node("lidar_stack"), Twist()
command.linear.x, command.angular.z = 0.2, 0.5
commands = node.create_publisher(Twist, "cmd_vel", 10)
for topic, kind in {"imu": Imu, "odom": Odometry, "tf": TFMessage, "clock": Clock}.items():
    node.create_subscription(kind, topic, lambda _: None, 10)
node.create_subscription(PointCloud2, "points", lambda _: commands.publish(command), 10)
with suppress(KeyboardInterrupt):
    rclpy.spin(node)

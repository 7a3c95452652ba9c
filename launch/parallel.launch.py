"""Several moonyard instances side by side, in /env0, /env1 and so on. `--show-args` lists the arguments."""

from launch import LaunchDescription
from moonyard_ros.launch.description import describe


def generate_launch_description() -> LaunchDescription:
    return describe(instances="2")

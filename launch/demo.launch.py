"""One moonyard instance, in the namespace /env0. `--show-args` lists the arguments."""

from launch import LaunchDescription
from moonyard_ros.launch.description import describe


def generate_launch_description() -> LaunchDescription:
    return describe()

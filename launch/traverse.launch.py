"""The polar rover visits waypoints near the lunar south pole. With `agent:=none` it is yours to command."""

from launch import LaunchDescription
from moonyard_ros.launch.description import describe


def generate_launch_description() -> LaunchDescription:
    return describe(task="traverse", agent="expert")

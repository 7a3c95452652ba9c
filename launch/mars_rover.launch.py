"""The six-wheel rover drives over Martian plains. With `agent:=none` it is yours to command."""

from launch import LaunchDescription
from moonyard_ros.launch.description import describe


def generate_launch_description() -> LaunchDescription:
    return describe(robot="rocker_bogie", scenario="mars_plains", agent="expert")

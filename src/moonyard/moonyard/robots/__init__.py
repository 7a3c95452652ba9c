"""Robots, described once for every engine."""

from moonyard.robots.loading import load_mobile_robot, load_robot
from moonyard.robots.model import Body, Model
from moonyard.robots.robot import Robot
from moonyard.robots.robot_file import robots

__all__ = ["Body", "Model", "Robot", "load_mobile_robot", "load_robot", "robots"]

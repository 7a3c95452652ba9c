"""Robots, described once for every engine."""

from moonyard.robots.loading import load_robot, load_rover
from moonyard.robots.model import Body, Model
from moonyard.robots.robot import Robot
from moonyard.robots.robot_file import robots

__all__ = ["Body", "Model", "Robot", "load_robot", "load_rover", "robots"]

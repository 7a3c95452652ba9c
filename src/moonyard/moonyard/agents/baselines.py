"""Agents that know nothing of the terrain."""

import math

import numpy as np

from moonyard.agents.agent import Agent
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.tasks.base import Task
from moonyard.tasks.experts.steering import steer
from moonyard.tasks.registry import TaskSpec


class Zero(Agent):
    """Does nothing."""

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        return np.zeros(len(self._robot_episode().robot.controls), np.float32)


class Random(Agent):
    """Acts at random, the same way for the same seed."""

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        robot_episode = self._robot_episode()
        seed = robot_episode.seed.child("random agent", robot_episode.now.step)
        return seed.rng().uniform(-1, 1, len(robot_episode.robot.controls)).astype(np.float32)


class Straight(Agent):
    """Drives at the goal, whatever lies between."""

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:
        if not robot.is_driven:
            raise MoonyardError(
                f"agent: straight needs wheels or a walking policy, and {robot.summary}."
            )

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        robot_episode = self._robot_episode()
        pose = robot_episode.body.pose
        x, y, _ = robot_episode.task.goal - pose.position
        return steer(robot_episode.robot, math.atan2(y, x) - pose.heading)

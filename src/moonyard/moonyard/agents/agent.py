"""What every agent offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from moonyard.envs.episode import RobotEpisode
from moonyard.robots import Robot
from moonyard.tasks.base import Task
from moonyard.tasks.registry import TaskSpec


class Agent(ABC):
    def __init__(self, robot_episode: Callable[[], RobotEpisode]) -> None:
        """`robot_episode` gives the robot's part in whichever episode is running."""
        self._robot_episode = robot_episode

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:  # noqa: B027
        """Refuse a job that it cannot even try."""

    def reset(self) -> None:  # noqa: B027
        """Forget the last episode."""

    @abstractmethod
    def __call__(self, observation: np.ndarray) -> np.ndarray: ...

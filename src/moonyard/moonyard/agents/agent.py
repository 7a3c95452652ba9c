"""The base class of agents."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from moonyard.envs.robot_episode import RobotEpisode
from moonyard.robots import Robot
from moonyard.state import DEFAULT_RATE
from moonyard.tasks.base import Task
from moonyard.tasks.registry import TaskSpec


class Agent(ABC):
    """Maps observations to actions for one robot. Create one with `moonyard.make_agent`."""

    step_duration = 1 / DEFAULT_RATE
    """The simulated seconds between two calls. Whatever runs the agent sets it."""

    def __init__(self, robot_episode: Callable[[], RobotEpisode]) -> None:
        """Create the agent.

        Args:
            robot_episode: A function that returns the robot's state in the current episode.
        """
        self._robot_episode = robot_episode

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:  # noqa: B027
        """Check that the agent supports a task and a robot. The default accepts all.

        This is called once, when the agent is bound to an environment.

        Args:
            spec: The registered task.
            task: The task class in use, which may be a subclass that `task.type` names.
            robot: The robot's description.

        Raises:
            MoonyardError: If the agent cannot run with them.
        """

    def reset(self) -> None:  # noqa: B027
        """Clear any state from the previous episode. Call this after each `env.reset()`."""

    @abstractmethod
    def __call__(self, observation: np.ndarray) -> np.ndarray:
        """Return the action for one step.

        Args:
            observation: The latest observation from the environment's `reset` or `step`.

        Returns:
            An array with one number from -1 to 1 for each of the robot's controls.
        """

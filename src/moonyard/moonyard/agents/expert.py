"""The agent that runs a task's scripted expert."""

import inspect
from typing import Any

import numpy as np

from moonyard.agents.agent import Agent
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.tasks.base import Task
from moonyard.tasks.registry import TaskSpec


class ExpertAgent(Agent):
    """Follows the task's script, which knows the true state."""

    _task: Task | None = None
    _script: Any

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:
        self._expert = spec.expert
        if self._expert is None:
            raise MoonyardError(
                f"agent: {spec.env_id} has no expert. Choose another agent, such as random, or give "
                "register_task an `expert`."
            )

    def __call__(self, observation: Any) -> np.ndarray:
        episode = self._robot_episode()
        if episode.task is not self._task:
            self._task = episode.task
            self._script = self._expert() if inspect.isclass(self._expert) else self._expert
        return np.asarray(self._script(episode.task, episode.history), np.float32)

"""The agent that runs a task's scripted expert."""

from typing import Any

import numpy as np

from moonyard.agents.agent import Agent
from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.tasks.base import Task
from moonyard.tasks.experts.base import ExpertRunner
from moonyard.tasks.registry import TaskSpec


class ExpertAgent(Agent):
    """Follows the task's script, which knows the true state."""

    def check(self, spec: TaskSpec, task: type[Task], robot: Robot) -> None:
        if spec.expert is None:
            raise MoonyardError(
                f"agent: {spec.env_id} has no expert. Choose another agent, such as random, or give "
                "register_task an `expert`."
            )
        self._expert = ExpertRunner(spec.expert)

    def __call__(self, observation: Any) -> np.ndarray:
        episode = self._robot_episode()
        return self._expert(episode.task, episode.history)

"""The base class of the built-in tasks' experts."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from moonyard.state import Moment
from moonyard.tasks.base import Task


class Expert(ABC):
    """A scripted policy that reads the true state. One instance is created for each episode."""

    def __call__(self, task: Task, history: Sequence[Moment]) -> np.ndarray:
        self.task, self.history, self.now, self.body = task, history, history[-1], history[-1].body
        self.robot: Any = task.robot
        return self.act()

    @abstractmethod
    def act(self) -> np.ndarray:
        """Return the action for the current step."""


class ExpertRunner:
    """Calls a registered expert. If that is a class, each episode gets an instance of its own."""

    def __init__(self, expert: Any) -> None:
        self._expert = self._script = expert
        self._task: Task | None = None

    def __call__(self, task: Task, history: Sequence[Moment]) -> np.ndarray:
        if task is not self._task:
            self._task = task
            self._script = self._expert() if inspect.isclass(self._expert) else self._expert
        return np.asarray(self._script(task, history), np.float32)

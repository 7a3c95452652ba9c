"""The base class of the built-in tasks' experts."""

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

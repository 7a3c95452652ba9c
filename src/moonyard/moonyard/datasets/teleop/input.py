"""What every source of a person's commands offers."""

from abc import ABC, abstractmethod

import numpy as np


class DiscardEpisode(Exception):
    """The operator wants this episode thrown away and begun again."""


class TeleopInput(ABC):
    """One is made from the robot, and the control steps for which an action is held."""

    help: str
    """How to drive, in a line."""

    @abstractmethod
    def forget(self) -> None:
        """Drop what was meant for the last episode."""

    @abstractmethod
    def wait(self) -> None:
        """Return at the first command."""

    @abstractmethod
    def action(self) -> np.ndarray:
        """For the coming step. Raises StopIteration to end the episode here, or Retake."""

    @abstractmethod
    def close(self) -> None: ...

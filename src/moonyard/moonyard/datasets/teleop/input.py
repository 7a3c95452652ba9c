"""The interface of an input device for teleoperation."""

from abc import ABC, abstractmethod

import numpy as np


class DiscardEpisode(Exception):
    """Raised when the operator asks to discard the current episode and start it again."""


class TeleopInput(ABC):
    """A source of an operator's commands.

    A subclass is constructed from the robot and the seconds for which an action is held.
    """

    help: str
    """One line of instructions for the operator."""

    @abstractmethod
    def forget(self) -> None:
        """Discard any input left from the previous episode. Called before each episode starts."""

    @abstractmethod
    def wait(self) -> None:
        """Block until the operator gives the first command of an episode."""

    @abstractmethod
    def action(self) -> np.ndarray:
        """Return the action for the next step, with a value from -1 to 1 for each control.

        Raises:
            StopIteration: The operator wants to end the episode here.
            DiscardEpisode: The operator wants to discard the episode and start it again.
        """

    @abstractmethod
    def close(self) -> None:
        """Release the input device."""

"""The keys of a scenario's `task` section that every task has."""

from typing import Annotated

from pydantic import Field

from moonyard.config import Config

Seconds = Annotated[float, Field(gt=0)]


class Rewards(Config):
    """The weight of each reward term. Tasks add their own terms."""

    time: float = -0.1
    """The reward per second."""
    success: float = 10.0
    failure: float = -10.0
    forfeit: float = -1.0
    """The reward, after a failure, per unit of return above the most that a failure may earn. That
    limit lies below the return of waiting for the time limit."""


class TaskSettings(Config):
    type: str | None = None
    """Your own subclass of the task, as package.module:Class."""
    time_limit: Seconds = 60.0
    """The time limit, in simulated seconds."""
    rewards: Rewards = Rewards()

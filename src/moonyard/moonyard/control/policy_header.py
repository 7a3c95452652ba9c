"""What the header of every trained network's file holds."""

from typing import Annotated

from pydantic import ConfigDict, Field

from moonyard.config import Config
from moonyard.state import DEFAULT_RATE

MAX_BYTES = 200_000_000


class HeldActions(Config):
    """The part of a header that says for how long a network's actions were held in training.

    It ignores unknown keys, since a later release may add optional ones.
    """

    model_config = ConfigDict(extra="ignore")

    action_repeat: Annotated[int, Field(ge=1, le=50)]
    """The number of control steps for which each action was held."""
    control_rate: Annotated[float, Field(ge=1, le=1000)] = DEFAULT_RATE
    """The rate of those control steps, in Hz."""

    @property
    def hold(self) -> float:
        """The seconds for which each action was held."""
        return self.action_repeat / self.control_rate

"""What every curriculum offers."""

from copy import deepcopy
from typing import Any, ClassVar, NamedTuple

from moonyard.config import Config
from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.world import Scenario

LEVELS = Seed(0, ("levels",))


class EpisodeSpec(NamedTuple):
    seed: int
    parameters: dict[str, Any]
    """Scenario values for this episode, by dotted key."""
    note: str | None = None
    """For the curriculum that set it."""


class Curriculum:
    """Sets the scenario as it is written. It lives beside the learner, never in a worker."""

    Settings: ClassVar[type[Config]] = Config

    def __init__(self, settings: Any, scenario: Scenario, levels: int | None) -> None:
        self.settings, self._levels = settings, levels
        self._memory: dict[str, Any] = {}
        """All that it has learned, as JSON can hold it."""

    def episode_spec(self, seed: int) -> EpisodeSpec:
        """The episode to run in place of a seed's own. All chance follows from that seed."""
        if self._levels is not None:
            level = Seed(seed).child("level").integer() % self._levels
            seed = LEVELS.episode(1 + level)
        return EpisodeSpec(seed, {})

    def learn(self, episode_spec: EpisodeSpec, success: bool) -> None:
        """Hear how an episode ended."""

    def progress(self) -> dict[str, float]:
        """Figures for a log."""
        return {}

    def state(self) -> dict[str, Any]:
        """For a checkpoint. JSON can hold it."""
        return deepcopy(self._memory)

    def restore(self, state: dict[str, Any]) -> None:
        if state.keys() != self._memory.keys():
            raise MoonyardError("curriculum: that state is of another kind or another scenario.")
        self._memory = deepcopy(state)

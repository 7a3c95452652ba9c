"""The base class of curricula."""

from copy import deepcopy
from typing import Any, ClassVar, NamedTuple

from moonyard.config import Config
from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.world import Scenario

LEVELS = Seed(0, ("levels",))


class EpisodeSpec(NamedTuple):
    """The seed and scenario values that a curriculum chose for one episode."""

    seed: int
    parameters: dict[str, Any]
    """Scenario values for this episode, by dotted key."""
    note: str | None = None
    """A tag that the curriculum gets back in `learn`."""


class Curriculum:
    """Chooses each episode's seed and parameters. This base class leaves the scenario unchanged.

    A curriculum runs in the learner's process, never in a worker.
    """

    Settings: ClassVar[type[Config]] = Config

    def __init__(self, settings: Any, scenario: Scenario, levels: int | None) -> None:
        """Create a curriculum that has seen no episodes.

        Args:
            settings: An instance of `Settings`.
            scenario: The environment's scenario.
            levels: The number of distinct episode seeds to use, or None for no limit.
        """
        self.settings, self._levels = settings, levels
        self._memory: dict[str, Any] = {}
        """All of the curriculum's mutable state. It must be JSON-serializable."""

    def episode_spec(self, seed: int) -> EpisodeSpec:
        """Choose the next episode. This is called before each episode starts.

        Args:
            seed: The next seed in the environment's sequence. All randomness must derive from it.

        Returns:
            The seed to run in its place, and the scenario values to set.
        """
        if self._levels is not None:
            level = Seed(seed).child("level").integer() % self._levels
            seed = LEVELS.episode(1 + level)
        return EpisodeSpec(seed, {})

    def learn(self, episode_spec: EpisodeSpec, success: bool) -> None:
        """Update the curriculum from a finished episode, when its environment is next reset.

        Args:
            episode_spec: The value that `episode_spec` returned for that episode.
            success: Whether the outcome was "success".
        """

    def progress(self) -> dict[str, float]:
        """Return metrics to log, by name."""
        return {}

    def state(self) -> dict[str, Any]:
        """Return a JSON-serializable copy of the curriculum's state, for a checkpoint."""
        return deepcopy(self._memory)

    def restore(self, state: dict[str, Any]) -> None:
        """Restore the curriculum from a checkpoint.

        Args:
            state: A value that `state` returned.

        Raises:
            MoonyardError: If its keys show that it is from another type of curriculum or scenario.
        """
        if state.keys() != self._memory.keys():
            raise MoonyardError("curriculum: the state is from another curriculum or scenario.")
        self._memory = deepcopy(state)

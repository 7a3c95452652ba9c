"""The sequence of episodes that an environment runs."""

import secrets

from moonyard.envs.curricula import Curriculum, EpisodeSpec
from moonyard.seed import SEED_LIMIT, Seed

MAX_SKIPPED_SEEDS = 10
"""The maximum number of consecutive seeds to skip because their worlds cannot be generated."""


class EpisodeSampler:
    """Derives one environment's episodes from its last seed, through a curriculum."""

    episode_spec: EpisodeSpec
    """The specification of the most recently started episode."""

    def __init__(self, curriculum: Curriculum) -> None:
        self._curriculum = curriculum
        self.restart(secrets.randbelow(SEED_LIMIT))

    def restart(self, seed: int) -> None:
        self._seeds, self._count = Seed(seed), 0

    def advance(self) -> EpisodeSpec:
        self.episode_spec = self._curriculum.episode_spec(self._seeds.episode(self._count))
        self._count += 1
        return self.episode_spec

    def report(self, success: bool) -> None:
        """Tell the curriculum how the last episode went."""
        self._curriculum.learn(self.episode_spec, success)

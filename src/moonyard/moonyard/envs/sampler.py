"""Which episode comes next."""

import secrets

from moonyard.envs.curricula import Curriculum, EpisodeSpec
from moonyard.seed import SEED_LIMIT, Seed

MAX_SKIPPED_SEEDS = 10
"""Seeds in a row that a schedule may pass over, if their worlds cannot be made."""


class EpisodeSampler:
    """One environment's episodes: those that follow from its last seed, as a curriculum sets them."""

    episode_spec: EpisodeSpec
    """Of the episode that was begun last."""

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

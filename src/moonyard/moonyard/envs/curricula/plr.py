"""Prioritized level replay."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import Field

from moonyard.config import Config, Share
from moonyard.envs.curricula.curriculum import Curriculum, EpisodeSpec
from moonyard.seed import Seed
from moonyard.world import Scenario


class PlrSettings(Config):
    replay: Share = 0.5
    """The fraction of episodes that are replays, once a tenth of the capacity is filled."""
    capacity: Annotated[int, Field(ge=1, le=100_000)] = 500
    temperature: Annotated[float, Field(ge=0.01)] = 1.0
    """A level's sampling weight is (1 / rank) ** (1 / temperature)."""
    staleness: Share = 0.3
    """The fraction of replays that are chosen by time since the last visit instead of by score."""


class LevelReplay(Curriculum):
    """Replays the levels (episode seeds) with the highest learning potential.

    Until a learner calls `rate`, a failed level scores highest, and its score falls with each
    consecutive failure.
    """

    Settings = PlrSettings

    def __init__(self, settings: PlrSettings, scenario: Scenario, levels: int | None) -> None:
        super().__init__(settings, scenario, levels)
        self._memory = {"clock": 0, "rated": False, "levels": {}}

    def episode_spec(self, seed: int) -> EpisodeSpec:
        levels, rng = self._memory["levels"], Seed(seed).child("plr").rng()
        self._memory["clock"] += 1
        filled = min(len(levels) / min(self.settings.capacity, self._levels or np.inf) * 10, 1)
        if rng.random() >= self.settings.replay * filled:
            return super().episode_spec(seed)
        if rng.random() < self.settings.staleness:
            weights = np.array([self._memory["clock"] - one["seen"] for one in levels.values()])
        else:
            from scipy.stats import rankdata  # slow to import

            ranks = rankdata([-one["score"] for one in levels.values()])
            weights = (ranks.min() / ranks) ** (1 / self.settings.temperature)
        chosen = list(levels)[rng.choice(len(levels), p=weights / weights.sum())]
        levels[chosen]["seen"] = self._memory["clock"]
        return EpisodeSpec(int(chosen), {})

    def learn(self, episode_spec: EpisodeSpec, success: bool) -> None:
        if not self._memory["rated"]:
            last = self._memory["levels"].get(str(episode_spec.seed), {}).get("score")
            self._keep(episode_spec.seed, 0.0 if success else last / (1 + last) if last else 1.0)

    def rate(self, scores: Mapping[int, float]) -> None:
        """Set the replay scores of levels. Those with higher scores are replayed more often.

        The first call discards the scores based on success, and turns that scoring off.

        Args:
            scores: A score for each episode seed, such as the episode's mean absolute advantage.
        """
        if not self._memory["rated"]:
            self._memory |= {"rated": True, "levels": {}}
        for seed, score in scores.items():
            self._keep(seed, float(score))

    def progress(self) -> dict[str, float]:
        return {"levels": len(self._memory["levels"])}

    def _keep(self, seed: int, score: float) -> None:
        """Store a level's score, and evict the lowest-scoring level if over capacity."""
        levels = self._memory["levels"]
        levels[str(seed)] = {"score": score, "seen": self._memory["clock"]}
        if len(levels) > self.settings.capacity:
            del levels[min(levels, key=lambda name: levels[name]["score"])]

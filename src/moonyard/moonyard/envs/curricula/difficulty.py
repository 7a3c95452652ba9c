"""Difficulty by success rate."""

from moonyard.config import Config, Share
from moonyard.envs.curricula.curriculum import Curriculum, EpisodeSpec
from moonyard.world import Scenario


class DifficultySettings(Config):
    target: Share = 0.7
    """The success rate at which the difficulty holds still."""
    rate: Share = 0.01
    """An episode moves it by this, times its success less the target."""
    start: Share = 0.1
    ceiling: Share = 1.0


class DifficultyCurriculum(Curriculum):
    """Steps up after a success and down after a failure."""

    Settings = DifficultySettings

    def __init__(
        self, settings: DifficultySettings, scenario: Scenario, levels: int | None
    ) -> None:
        super().__init__(settings, scenario, levels)
        scenario.overridden({"difficulty": settings.ceiling}, "curriculum")  # within the limits?
        self._memory["difficulty"] = min(settings.start, settings.ceiling)

    def episode_spec(self, seed: int) -> EpisodeSpec:
        return EpisodeSpec(super().episode_spec(seed).seed, self.progress())

    def learn(self, episode_spec: EpisodeSpec, success: bool) -> None:
        moved = self._memory["difficulty"] + self.settings.rate * (success - self.settings.target)
        self._memory["difficulty"] = min(max(moved, 0.0), self.settings.ceiling)

    def progress(self) -> dict[str, float]:
        return dict(self._memory)

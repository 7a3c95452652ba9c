"""A curriculum that adjusts the difficulty to hold a target success rate."""

from moonyard.config import Config, Share
from moonyard.envs.curricula.curriculum import Curriculum, EpisodeSpec
from moonyard.world import Scenario


class DifficultySettings(Config):
    target: Share = 0.7
    """The success rate at which the difficulty stays constant on average."""
    rate: Share = 0.01
    """The step size. An episode adds rate * (success - target) to the difficulty."""
    start: Share = 0.1
    ceiling: Share = 1.0


class DifficultyCurriculum(Curriculum):
    """Raises the difficulty after a success and lowers it after a failure."""

    Settings = DifficultySettings

    def __init__(
        self, settings: DifficultySettings, scenario: Scenario, levels: int | None
    ) -> None:
        super().__init__(settings, scenario, levels)
        scenario.overridden({"difficulty": settings.ceiling}, "curriculum")  # validates the ceiling
        self._memory["difficulty"] = min(settings.start, settings.ceiling)

    def episode_spec(self, seed: int) -> EpisodeSpec:
        return EpisodeSpec(super().episode_spec(seed).seed, self.progress())

    def learn(self, episode_spec: EpisodeSpec, success: bool) -> None:
        moved = self._memory["difficulty"] + self.settings.rate * (success - self.settings.target)
        self._memory["difficulty"] = min(max(moved, 0.0), self.settings.ceiling)

    def progress(self) -> dict[str, float]:
        return dict(self._memory)

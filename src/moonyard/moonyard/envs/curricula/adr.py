"""Automatic domain randomization."""

from statistics import fmean
from typing import Annotated, Any

from pydantic import Field

from moonyard.config import Config, Share
from moonyard.envs.curricula.curriculum import Curriculum, EpisodeSpec
from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.world import Scenario

SECTIONS = ("physics", "soil", "air", "delay", "sensing", "fault", "difficulty")
SIDES = {"low": -1, "high": 1}


class AdrSettings(Config):
    probes: Share = 0.5
    """The fraction of episodes in which one parameter is fixed at a boundary of its range."""
    trials: Annotated[int, Field(ge=1)] = 10
    """The number of such episodes at a boundary before the boundary may move."""
    widen: Share = 0.7
    """The success rate at a boundary at or above which it moves outwards."""
    narrow: Share = 0.3
    """The success rate at a boundary at or below which it moves inwards."""
    step: Share = 0.1
    """How far a boundary moves, in quantiles of the scenario's distribution."""


class AutomaticRandomization(Curriculum):
    """Starts each range at its median, and widens each boundary while the agent succeeds there.

    Ranges are stored as quantiles, so they suit any distribution and never exceed the scenario's.
    """

    Settings = AdrSettings

    def __init__(self, settings: AdrSettings, scenario: Scenario, levels: int | None) -> None:
        super().__init__(settings, scenario, levels)
        found = scenario.document.distributions().items()
        self._ranges = {key: d for key, d in found if key.partition(".")[0] in SECTIONS}
        if not self._ranges:
            raise MoonyardError(
                "curriculum: adr needs ranges to widen. Give the scenario's physics a distribution."
            )
        self._ends = [f"{key} {side}" for key in self._ranges for side in SIDES]
        self._memory = {end: {"reach": 0.0, "outcomes": []} for end in self._ends}

    def episode_spec(self, seed: int) -> EpisodeSpec:
        shares, end = {}, self._probed(seed)
        for key in self._ranges:
            rng = Seed(seed).child("adr", key).rng()
            shares[key] = rng.uniform(self._quantile(f"{key} low"), self._quantile(f"{key} high"))
        if end:
            shares[end.rpartition(" ")[0]] = self._quantile(end)
        values = {key: self._ranges[key].quantile(share) for key, share in shares.items()}
        return EpisodeSpec(super().episode_spec(seed).seed, values, end)

    def learn(self, episode_spec: EpisodeSpec, success: bool) -> None:
        if episode_spec.note is None:
            return
        record: dict[str, Any] = self._memory[episode_spec.note]
        record["outcomes"].append(success)
        if len(record["outcomes"]) >= self.settings.trials:
            rate, record["outcomes"] = fmean(record["outcomes"]), []
            move = (rate >= self.settings.widen) - (rate <= self.settings.narrow)
            record["reach"] = min(max(record["reach"] + move * self.settings.step, 0.0), 0.5)

    def progress(self) -> dict[str, float]:
        return {"width": 2 * fmean(record["reach"] for record in self._memory.values())}

    def _quantile(self, end: str) -> float:
        return float(0.5 + SIDES[end.rpartition(" ")[2]] * self._memory[end]["reach"])

    def _probed(self, seed: int) -> str | None:
        """Return the boundary that this seed's episode tests, or None."""
        rng = Seed(seed).child("adr").rng()
        probing = rng.random() < self.settings.probes
        return self._ends[rng.integers(len(self._ends))] if probing else None

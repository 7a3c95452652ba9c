"""Curricula, which choose each episode from earlier outcomes. See docs/guides/learning.md."""

from collections.abc import Mapping
from typing import Any

from moonyard.config import Document
from moonyard.envs.curricula.adr import AutomaticRandomization
from moonyard.envs.curricula.curriculum import Curriculum, EpisodeSpec
from moonyard.envs.curricula.difficulty import DifficultyCurriculum
from moonyard.envs.curricula.plr import LevelReplay
from moonyard.errors import MoonyardError, shown, suggest
from moonyard.world import Scenario

__all__ = ["CURRICULA", "Curriculum", "EpisodeSpec", "make_curriculum"]

CURRICULA: dict[str, type[Curriculum]] = {
    "none": Curriculum,
    "difficulty": DifficultyCurriculum,
    "adr": AutomaticRandomization,
    "plr": LevelReplay,
}


def make_curriculum(
    choice: str | Mapping[str, Any] | None, scenario: Scenario, levels: int | None = None
) -> Curriculum:
    """Build a curriculum from its name, or from its settings with the name under "type"."""
    options = dict(choice) if isinstance(choice, Mapping) else {"type": choice or "none"}
    name = options.pop("type", None)
    if not isinstance(name, str) or name not in CURRICULA:
        raise MoonyardError(f"curriculum: there is no {shown(name)}. {suggest(name, CURRICULA)}")
    if levels is not None and not (type(levels) is int and 1 <= levels <= 10**9):
        raise MoonyardError(f"levels: should be a whole number from 1 up, not {levels!r}.")
    kind = CURRICULA[name]
    return kind(Document("curriculum").validate(kind.Settings, options), scenario, levels)

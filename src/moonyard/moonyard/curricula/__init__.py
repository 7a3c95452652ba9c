"""Choosing each episode from how the earlier ones went. docs/learning.md is the manual."""

from collections.abc import Mapping
from typing import Any

from moonyard.config import Document
from moonyard.curricula.adr import AutomaticRandomization
from moonyard.curricula.curriculum import Curriculum, Lesson
from moonyard.curricula.difficulty import Staircase
from moonyard.curricula.plr import LevelReplay
from moonyard.errors import MoonyardError, shown, suggest
from moonyard.world import Scenario

__all__ = ["CURRICULA", "Curriculum", "Lesson", "make_curriculum"]

CURRICULA: dict[str, type[Curriculum]] = {
    "none": Curriculum,
    "difficulty": Staircase,
    "adr": AutomaticRandomization,
    "plr": LevelReplay,
}


def make_curriculum(
    choice: str | Mapping[str, Any] | None, scenario: Scenario, levels: int | None = None
) -> Curriculum:
    """From a name, or from its settings with the name under "type"."""
    options = dict(choice) if isinstance(choice, Mapping) else {"type": choice or "none"}
    name = options.pop("type", None)
    if not isinstance(name, str) or name not in CURRICULA:
        raise MoonyardError(f"curriculum: there is no {shown(name)}. {suggest(name, CURRICULA)}")
    if levels is not None and not (type(levels) is int and 1 <= levels <= 10**9):
        raise MoonyardError(f"levels: should be a whole number from 1 up, not {levels!r}.")
    kind = CURRICULA[name]
    return kind(Document("curriculum").validate(kind.Settings, options), scenario, levels)

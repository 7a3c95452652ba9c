"""Suites: fixed sets of held-out episodes.

The built-in ones have scenario files of their own, so that a change to a preset cannot move them.
"""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from moonyard.errors import MoonyardError, suggest
from moonyard.seed import HELD_OUT
from moonyard.tasks.registry import TaskSpec, load_task

if TYPE_CHECKING:
    from moonyard.world import Scenario

NAMES = {
    "validation": "For tuning",
    "test": "Like validation, for the final score",
    "test-highlands": "On the lunar highlands",
    "test-mars": "On Mars",
    "test-faults": "With one wheel weak or stuck",
    "test-orbit": "In free fall",
    "test-wordings": "With instructions in words that training never uses",
    "test-pairs": "With a target whose colour and kind training never puts together",
    "test-terrain": "Like test, on rougher terrain",
    "test-rocks": "Like test, among more rocks",
    "test-soil": "Like test, on weaker soil",
    "test-gravity": "Like test, in gravity that makes the task harder",
    "test-light": "Like test, under a low Sun",
    "test-kinds": "With a target of a kind that training never shows",
}
"""The description of each standard suite. The order determines the seeds, so add new ones last."""
SIZE, STRIDE = 10_000, 1_000_000

FIRST_OWN_SLOT = 100
"""The first seed slot for suites with other names. A hash of the name selects the slot."""

FROZEN = Path(__file__).parent / "suite_scenarios"
LUNAR = {
    "validation": FROZEN / "lunar-craters.yaml",
    "test": FROZEN / "lunar-craters.yaml",
    "test-mars": FROZEN / "mars.yaml",
}
ORBITAL = dict.fromkeys(("validation", "test"), FROZEN / "orbit.yaml")


def shifted_suites(module: str, *shifts: str) -> dict[str, Path]:
    """Return the suites whose files lie beside a task's module: the usual two, and some shifted."""
    folder = Path(module).parent
    usual = dict.fromkeys(("validation", "test"), folder / "test.yaml")
    return usual | {f"test-{shift}": folder / f"test-{shift}.yaml" for shift in shifts}


@dataclass(frozen=True)
class Suite:
    """A held-out set of episodes: a scenario and the seeds to run it with."""

    scenario: "Scenario"
    """The value to pass as `scenario` to `gymnasium.make` or `moonyard.generate`."""
    seeds: range
    """The 10,000 seeds of its episodes, none of which training ever uses."""


def load_suite(env_id: str, name: str = "test") -> Suite:
    """Return one of a task's held-out suites.

    Args:
        env_id: An environment's id, such as "Navigate-v0" or "module:me/Spin-v0".
        name: The suite's name, such as "validation" or "test".

    Raises:
        MoonyardError: If there is no such environment or suite.
    """
    return suite_of(load_task(env_id), name)


def suite_of(spec: TaskSpec, name: str) -> Suite:
    from moonyard.world import Scenario  # which is slow to import

    if name not in spec.suites:
        raise MoonyardError(f"suite: {spec.name} has no '{name}'. {suggest(name, spec.suites)}")
    if name in NAMES:
        slot = list(NAMES).index(name)
    else:
        slots = range(FIRST_OWN_SLOT, len(HELD_OUT) // STRIDE)
        slot = slots[zlib.crc32(name.encode()) % len(slots)]
    return Suite(Scenario.load(spec.suites[name]), HELD_OUT[slot * STRIDE :][:SIZE])

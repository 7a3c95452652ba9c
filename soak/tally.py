"""What a job did and found, and the table of all jobs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class Problem(StrEnum):
    HANG = "Hangs"
    ORPHAN = "Orphan processes"
    DAMAGE = "Half-written outputs"
    DIFFERENCE = "Results unlike an undisturbed run's"
    LEFTOVER = "Leftover temporary files"
    TRACEBACK = "Tracebacks"
    ENDING = "Wrong exit statuses or messages"
    GROWTH = "Growing memory or file descriptors"


@dataclass
class Tally:
    section: str = ""
    title: str = ""
    episodes: int = 0
    steps: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    """Only those that struck."""
    measured: str = ""
    problems: list[tuple[Problem, str]] = field(default_factory=list)

    def note(self, kind: Problem, detail: str) -> None:
        self.problems.append((kind, detail))


def table(tallies: Sequence[Tally], setting: str, duration: str) -> str:
    """In Markdown."""
    whole = Tally("**all**", setting, measured=duration)
    for tally in tallies:
        whole.episodes += tally.episodes
        whole.steps += tally.steps
        whole.faults += tally.faults
        whole.problems += tally.problems
    found = Counter(kind for kind, _ in whole.problems)
    rows = [
        ("Section", "Job", "Episodes", "Steps", "Faults", "Measured", "Problems"),
        ("---", "---", "---:", "---:", "---", "---", "---:"),
        *map(_row, (*tallies, whole)),
        *(("", kind, "", "", "", "", found[kind]) for kind in Problem),
    ]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def _row(tally: Tally) -> tuple[object, ...]:
    faults = ", ".join(f"{count} {name}" for name, count in sorted(tally.faults.items()))
    counts = (f"{count:,}" if count else "" for count in (tally.episodes, tally.steps))
    return tally.section, tally.title, *counts, faults, tally.measured, len(tally.problems)

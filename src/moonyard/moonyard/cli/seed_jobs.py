"""Options and progress of the commands that fill a folder seed by seed."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moonyard.cli import progress

if TYPE_CHECKING:
    from moonyard.runtime.jobs import SeedJob

Out = Annotated[Path, typer.Option(help="A folder. Repeat the command to resume, or to add more.")]
FirstSeed = Annotated[int, typer.Option(help="The first; the rest count up.")]
Share = Annotated[float, typer.Option(help="The share of worlds for this split.")]


def watch(noun: str, job: "SeedJob", finished: Iterator[int], quiet: bool = False) -> None:
    """Show a job's progress. `quiet` leaves the terminal to whatever produces the results."""
    if job.missing < job.count:
        done = job.count - job.missing
        print(f"Resuming: {done} of {job.count} {noun} are done.", file=sys.stderr)
    for _ in finished if quiet else progress.track(finished, noun.title(), job.missing):
        pass


def watch_dataset(noun: str, job: "SeedJob", finished: Iterator[int], quiet: bool = False) -> None:
    """As `watch`, with advice after Ctrl-C, and a warning for each seed that was passed over."""
    try:
        watch(noun, job, finished, quiet)
    except KeyboardInterrupt:
        done = job.count - job.missing
        finish = f", or add --{noun} {done} to finish the set as it is" if done else ""
        print(
            f"{done} of {job.count} {noun} are kept. Repeat the command to resume{finish}.",
            file=sys.stderr,
        )
        raise
    for seed, error in job.errors.items():
        print(f"warning: seed {seed} was passed over: {error}", file=sys.stderr)


def listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())

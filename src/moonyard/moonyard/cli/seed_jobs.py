"""Options and progress display for the commands that fill a folder seed by seed."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moonyard.cli import progress

if TYPE_CHECKING:
    from moonyard.runtime.jobs import SeedJob

Out = Annotated[
    Path, typer.Option(help="The output folder. Repeat the command to resume, or to add more.")
]
FirstSeed = Annotated[int, typer.Option(help="The first of consecutive seeds.")]
Share = Annotated[float, typer.Option(help="The fraction of worlds for this split.")]


def watch(noun: str, job: "SeedJob", finished: Iterator[int], quiet: bool = False) -> None:
    """Show a job's progress. `quiet` hides the bar, for a job that uses the terminal itself."""
    if job.missing < job.count:
        done = job.count - job.missing
        print(f"Resuming: {done} of {job.count} {noun} are done.", file=sys.stderr)
    for _ in finished if quiet else progress.track(finished, noun.title(), job.missing):
        pass


def watch_dataset(noun: str, job: "SeedJob", finished: Iterator[int], quiet: bool = False) -> None:
    """Call `watch`, explain how to resume after Ctrl-C, and warn about each skipped seed."""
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
        print(f"warning: seed {seed} was skipped: {error}", file=sys.stderr)


def listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())

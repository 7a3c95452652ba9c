"""Options and progress of the commands that fill a folder seed by seed."""

import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moonyard.cli import progress

if TYPE_CHECKING:
    from moonyard.datasets.harvest import Harvest, Source
    from moonyard.datasets.journal import Journal

Out = Annotated[Path, typer.Option(help="A folder. Repeat the command to resume, or to add more.")]
FirstSeed = Annotated[int, typer.Option(help="The first; the rest count up.")]
Share = Annotated[float, typer.Option(help="The share of worlds for this split.")]


def gather(harvest: "Harvest", source: "Source", noun: str, quiet: bool = False) -> None:
    """`quiet` leaves the terminal to the source."""
    total = harvest.count
    if harvest.missing < total:
        print(f"Resuming: {total - harvest.missing} of {total} {noun} are done.", file=sys.stderr)
    try:
        with closing(harvest.run(source)) as kept:
            for _ in kept if quiet else progress.track(kept, noun.title(), harvest.missing):
                pass
    except KeyboardInterrupt:
        done = total - harvest.missing
        finish = f", or add --{noun} {done} to finish the set as it is" if done else ""
        print(
            f"{done} of {total} {noun} are kept. Repeat the command to resume{finish}.",
            file=sys.stderr,
        )
        raise
    for seed, error in harvest.errors.items():
        print(f"warning: seed {seed} was passed over: {error}", file=sys.stderr)


def split_sizes(journal: "Journal") -> dict[str, int]:
    from moonyard.datasets.splits import SPLITS

    splits = [line["split"] for line in journal.kept]
    return {name: splits.count(name) for name in SPLITS}


def listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())

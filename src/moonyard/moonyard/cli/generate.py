import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from moonyard.cli import options, progress


def generate(
    scenario: Annotated[str, typer.Argument(help="A preset's name or a YAML file.")],
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
    seed: Annotated[int, typer.Option(help="The same seed gives the same bytes.")] = 0,
    count: Annotated[
        int | None,
        typer.Option(
            min=1, max=100_000, help="Write this many bundles, with consecutive seeds, to OUT/SEED."
        ),
    ] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Write a world as a bundle that Gazebo opens."""
    from moonyard.cli.bundle_batch import generate_all
    from moonyard.runtime.workers.executor import Executor

    source = options.scenario(scenario, sets)
    if "task" in source.document.tree:
        from moonyard.tasks.selection import check_task_keys

        check_task_keys(source.document)
    folders = {one: out / str(one) if count else out for one in options.seeds(seed, count or 1)}
    written = generate_all(source, folders, Executor(ray, workers))
    with redirect_stdout(sys.stderr):  # Ray reports a lost node on standard output
        rows = list(progress.track(written, "Generating", len(folders)))
    rows.sort(key=lambda row: row["seed"])
    if as_json:
        options.print_json({"worlds": rows})
    else:
        options.print_table(list(rows[0]), (row.values() for row in rows))

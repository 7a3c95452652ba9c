from pathlib import Path
from typing import Annotated

import typer

from moonyard.cli import options, sources


def inspect(
    source: sources.Source,
    out: Annotated[
        Path | None, typer.Option(help="The report with its plots: an .html file, or a .png.")
    ] = None,
    seed: sources.FirstSeed = None,
    count: Annotated[
        int, typer.Option(min=1, help="Pool the statistics of this many consecutive seeds.")
    ] = 1,
    robot: sources.RobotName = "rover",
    sets: options.Sets = None,
    force: sources.Force = False,
    as_json: options.Json = False,
) -> None:
    """Compare terrain with its size distributions, and show where a robot can drive."""
    from moonyard.evaluation.reports import TerrainStatistics, write_report
    from moonyard.evaluation.reports.terrain_page import check_destination
    from moonyard.robots import load_rover

    if out:
        check_destination(out, force)
    statistics = TerrainStatistics.survey(
        sources.worlds(source, seed, count, sets), load_rover(robot)
    )
    if out:
        write_report(statistics, out, Path(source).name, force)
    if as_json:
        options.print_json({**statistics.summary(), "report": out and str(out)})
    else:
        report = ("report", str(out or "add --out report.html for plots"))
        options.print_table(["Measure", "Found"], [*statistics.headlines(), report])

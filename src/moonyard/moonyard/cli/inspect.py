from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from moonyard.cli import options, sources
from moonyard.errors import MoonyardError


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
    maps: Annotated[
        Path | None,
        typer.Option(help="A folder for maps of slope, sunlight and Earth visibility."),
    ] = None,
    start: Annotated[
        str | None, typer.Option(help="The maps' first date or time, in UTC. Defaults to sky.time.")
    ] = None,
    end: Annotated[
        str | None, typer.Option(help="Their last. Defaults to one solar day after the start.")
    ] = None,
    height: Annotated[
        float, typer.Option(min=0, max=1000, help="The panel's or antenna's height, in m.")
    ] = 1.0,
    cells: Annotated[int, typer.Option(min=8, max=2048, help="The maps' cells across.")] = 256,
    sets: options.Sets = None,
    force: sources.Force = False,
    as_json: options.Json = False,
) -> None:
    """Compare terrain with its size distributions, and map where a robot can drive and see."""
    from moonyard.config.times import format_time
    from moonyard.evaluation.reports.site_maps import SiteMaps, file_names
    from moonyard.evaluation.reports.terrain_page import check_destination, write_report
    from moonyard.evaluation.reports.terrain_statistics import TerrainStatistics
    from moonyard.robots import load_mobile_robot
    from moonyard.storage.folders import check_new, replace_file

    if out:
        check_destination(out, force)
    span = _time("--start", start), _time("--end", end)
    if maps:
        if count > 1:
            raise MoonyardError("--maps: maps one world. Drop --count.")
        check_new([maps / name for name in file_names()], force)
    elif start or end:
        raise MoonyardError("--start and --end are the dates of the maps. Add --maps FOLDER.")
    if span[0] and not sources.is_bundle(source):  # This gives a georeferenced site its `sky`.
        sets = [*(sets or ()), f"sky.time={format_time(span[0])}"]
    rover, worlds = load_mobile_robot(robot), sources.worlds(source, seed, count, sets)
    site = None
    if maps:
        world = next(worlds)
        site, worlds = SiteMaps(world, *span, height, cells), iter([world])
        for path, content in site.files(maps).items():
            replace_file(path, content)
    statistics = TerrainStatistics.survey(worlds, rover)
    if out:
        write_report(statistics, out, Path(source).name, force)
    if as_json:
        mapped = {"maps": {"folder": str(maps), **site.summary()}} if site else {}
        options.print_json({**statistics.summary(), **mapped, "report": out and str(out)})
    else:
        report = ("report", str(out or "add --out report.html for plots"))
        rows = [*statistics.headlines(), *(site.headlines() if site else ()), report]
        if statistics.is_partial:
            rows.insert(0, ("measured on", f"the middle {statistics.world.size:g} m"))
        options.print_table(["Measure", "Found"], rows)


def _time(option: str, text: str | None) -> datetime | None:
    from moonyard.config.times import parse_time

    try:
        return None if text is None else parse_time(text)
    except ValueError as error:
        raise MoonyardError(f"{option}: {error}") from None

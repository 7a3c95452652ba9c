"""The terrain report, written as one HTML or PNG file."""

from pathlib import Path

from moonyard.errors import MoonyardError
from moonyard.evaluation.reports.html import add_image, add_table, new_page, page_bytes
from moonyard.evaluation.reports.terrain_plots import plots
from moonyard.evaluation.reports.terrain_statistics import TerrainStatistics
from moonyard.storage.folders import check_new, replace_file
from moonyard.storage.xmltree import add


def check_destination(path: Path, replace: bool) -> None:
    if path.suffix.lower() not in (".html", ".png"):
        raise MoonyardError(f"{path}: should end in .html, or in .png for the plots alone.")
    check_new([path], replace)


def write_report(
    statistics: TerrainStatistics, path: Path, title: str, replace: bool = False
) -> None:
    check_destination(path, replace)
    image = plots(statistics)
    replace_file(path, image if path.suffix.lower() == ".png" else _page(statistics, image, title))


def _page(statistics: TerrainStatistics, image: bytes, title: str) -> bytes:
    world, seeds = statistics.world, statistics.seeds
    html, body = new_page(title)
    add(body, "p", world.settings.description)
    pooled = f"Seeds {seeds[0]} to {seeds[-1]}, pooled" if len(seeds) > 1 else f"Seed {seeds[0]}"
    add(
        body, "p", f"{pooled}. {world.size:g} m at {world.ground.grid.spacing:g} m between samples."
    )
    add_table(body, statistics.headlines())
    add_image(body, image, "png", "Counts, crater depths, slopes, roughness and hazards")
    add(body, "h2", f"Drawn for seed {world.seed}")
    drawn = world.parameters.items()
    add_table(body, [(key, f"{v:.4g}" if isinstance(v, float) else str(v)) for key, v in drawn])
    return page_bytes(html)

from pathlib import Path
from typing import Annotated

import typer

from moonyard.cli import options, sources


def export(
    source: sources.Source,
    out: Annotated[
        Path, typer.Option(help="A .tif for the heights, .glb for the scene, .yaml for a Nav2 map.")
    ],
    seed: sources.FirstSeed = None,
    robot: sources.RobotName = "rover",
    sets: options.Sets = None,
    force: sources.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a world as GeoTIFF, GLB or a Nav2 map."""
    from moonyard.cli import exports

    (world,) = sources.worlds(source, seed, 1, sets)
    files = [str(path) for path in exports.export(world.exported, out, robot, force)]
    if as_json:
        options.print_json({"files": files})
    else:
        print(*files, sep="\n")

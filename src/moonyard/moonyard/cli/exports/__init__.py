"""Exporting a world to other tools' formats."""

import os
from pathlib import Path

from moonyard.cli.exports.geotiff import geotiff
from moonyard.cli.exports.gltf import glb
from moonyard.cli.exports.nav2 import nav2_map
from moonyard.errors import MoonyardError
from moonyard.robots import load_mobile_robot
from moonyard.storage.folders import check_new, replace_file
from moonyard.world import World

__all__ = ["export"]


def export(
    world: World, file: str | os.PathLike[str], robot: str = "rover", replace: bool = False
) -> list[Path]:
    """Write heights to a .tif, the scene to a .glb, or a robot's hazards to a Nav2 .yaml."""
    path = Path(file).expanduser()
    if not world.settings.terrain.surface:
        raise MoonyardError("terrain.surface: this world has no ground to export. Choose another.")
    match path.suffix.lower():
        case ".tif" | ".tiff":
            files = {path: geotiff(world)}
        case ".glb":
            files = {path: glb(world)}
        case ".yaml" | ".yml":
            image = path.with_suffix(".pgm")
            files = dict(
                zip(
                    (image, path),
                    nav2_map(world, load_mobile_robot(robot), image.name),
                    strict=True,
                )
            )
        case _:
            raise MoonyardError(
                f"{path}: should end in .tif (heights), .glb (scene) or .yaml (Nav2 map)."
            )
    check_new(files, replace)
    for name, content in files.items():
        replace_file(name, content)
    return list(files)

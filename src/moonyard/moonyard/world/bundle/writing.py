"""Writing a world as a bundle."""

import hashlib
import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from moonyard import storage
from moonyard.assets.materials.images import png
from moonyard.config.references import map_paths
from moonyard.storage import folders, xmltree
from moonyard.world.bundle import props_file
from moonyard.world.sdf.gui_config import add_gui
from moonyard.world.sdf.scene import Scene

if TYPE_CHECKING:
    from moonyard.world.world import World

FORMAT, VERSION = "moonyard-world", 1
ARRAYS = ("heights", "craters", "rocks", "rock_shapes")


def save_world(world: "World", destination: str | os.PathLike[str]) -> Path:
    return write_bundle(bundle_files(world), destination)


def write_bundle(files: Mapping[str, bytes], destination: str | os.PathLike[str]) -> Path:
    folder = Path(destination).expanduser().resolve()
    check_replaceable(folder)
    folders.replace_folder(folder, files)
    return folder


def bundle_files(world: "World") -> dict[str, bytes]:
    from moonyard.rendering.maps import preview  # The renderer draws worlds, and so imports them.

    scene = Scene(world, visuals=True)
    add_gui(scene.element, world)
    files = {**scene.files, "world.sdf": xmltree.serialize(scene.root)}
    if world.props:
        files[props_file.FILE] = props_file.dump_props(scene)
    files["preview.png"] = png(preview(world))
    for name in ARRAYS:
        np.save(buffer := io.BytesIO(), getattr(world.ground, name), allow_pickle=False)
        files[f"data/{name}.npy"] = buffer.getvalue()
    manifest = {
        **storage.stamp(FORMAT, VERSION),
        "seed": world.seed,
        "parameters": map_paths(world.parameters, os.path.basename),
        "settings": map_paths(world.settings.model_dump(mode="json"), os.path.basename),
        "site": world.ground.site.model_dump(mode="json") if world.ground.site else None,
        "files": {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)},
    }
    return {**files, "manifest.json": storage.to_json(manifest)}


def check_replaceable(folder: Path) -> None:
    folders.check_replaceable(folder, FORMAT, VERSION, "a world bundle")

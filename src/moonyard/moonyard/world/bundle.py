"""World bundles: a folder that Gazebo opens, and that loads back as the same world."""

import hashlib
import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from moonyard import __version__, folders, stored, xmltree
from moonyard.assets.images import png
from moonyard.config.references import map_paths, references
from moonyard.seed import Seed
from moonyard.terrain import Ground
from moonyard.terrain.craters import CRATER
from moonyard.terrain.dem import Site
from moonyard.terrain.rocks import ROCK
from moonyard.world import stowage
from moonyard.world.gui import add_gui
from moonyard.world.preview import preview
from moonyard.world.sdf import Scene
from moonyard.world.settings import Settings
from moonyard.world.world import World

FORMAT, VERSION = "moonyard-world", 1
ARRAYS = ("heights", "craters", "rocks", "rock_shapes")
REACH = 1e9
"""Metres, which no length in a world comes near."""


def save_world(world: World, destination: str | os.PathLike[str]) -> Path:
    return write_bundle(bundle_files(world), destination)


def write_bundle(files: Mapping[str, bytes], destination: str | os.PathLike[str]) -> Path:
    folder = Path(destination).expanduser().resolve()
    check_replaceable(folder)
    folders.replace_folder(folder, files)
    return folder


def bundle_files(world: World) -> dict[str, bytes]:
    scene = Scene(world, visuals=True)
    add_gui(scene.element, world)
    files = {**scene.files, "world.sdf": xmltree.serialize(scene.root)}
    if world.props:
        files[stowage.FILE] = stowage.stow(scene)
    files["preview.png"] = png(preview(world))
    for name in ARRAYS:
        np.save(buffer := io.BytesIO(), getattr(world.ground, name), allow_pickle=False)
        files[f"data/{name}.npy"] = buffer.getvalue()
    manifest = {
        **stored.stamp(FORMAT, VERSION),
        "seed": world.seed,
        "parameters": map_paths(world.parameters, os.path.basename),
        "settings": map_paths(world.settings.model_dump(mode="json"), os.path.basename),
        "site": world.ground.site.model_dump(mode="json") if world.ground.site else None,
        "files": {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)},
    }
    return {**files, "manifest.json": stored.to_json(manifest)}


def load_world(bundle: str | os.PathLike[str]) -> World:
    """The world that `World.save` or `moonyard generate` wrote to a folder."""
    folder = Path(bundle).expanduser()
    manifest = stored.read_manifest(folder, FORMAT, VERSION)

    def read(name: str) -> bytes:
        content = stored.read_file(folder, name)
        if hashlib.sha256(content).hexdigest() != manifest["files"][name]:
            raise ValueError(f"{name} does not match its checksum")
        return content

    with stored.refusing(folder, _remedy(manifest)):
        settings = Settings.model_validate(manifest["settings"])
        settings._hearsay = bool(references(manifest["settings"]))
        site = Site.model_validate(manifest["site"]) if manifest.get("site") else None
        arrays = {name: stored.parse_array(read(f"data/{name}.npy")) for name in ARRAYS}
        _check(ground := Ground(settings.terrain.grid, **arrays, site=site))
        props = tuple(stowage.unstow(read) if stowage.FILE in manifest["files"] else ())
        seed, parameters = Seed(manifest["seed"]).root, dict(manifest["parameters"])
        return World(seed, settings, parameters, ground, props)


def check_replaceable(folder: Path) -> None:
    folders.check_replaceable(folder, FORMAT, VERSION, "a world bundle")


def _remedy(manifest: Mapping[str, Any]) -> str:
    """A later release may know more scenario keys, with no new version of the bundle."""
    own = manifest.get("moonyard") == __version__
    return "Generate it again." if own else "Upgrade moonyard, or generate it again."


def _check(ground: Ground) -> None:
    """Compiled kernels index these arrays unchecked."""
    heights, shapes = ground.heights, ground.rock_shapes
    if heights.shape != (ground.grid.samples,) * 2:
        raise ValueError("its settings do not fit its heights")
    if shapes.ndim != 4 or shapes.shape[2:] != (3, 3) or not shapes.size:
        raise ValueError("its rock shapes are not triangles")
    if {heights.dtype, shapes.dtype} != {np.dtype(np.float32)}:
        raise ValueError("its heights or rock shapes are not float32")
    columns = [heights, shapes]
    for rows, kind in ((ground.craters, CRATER), (ground.rocks, ROCK)):
        names = kind.names or ()
        if rows.ndim != 1 or any(rows.dtype[name] != kind[name] for name in names):
            raise ValueError("its craters or rocks have other columns")
        columns += [rows[name] for name in names if name != "key"]
    if not all(-REACH < one.min(initial=0) <= one.max(initial=0) < REACH for one in columns):
        raise ValueError("it holds a number that is too large or not finite")
    rocks = ground.rocks
    if not ((rocks["shape"] >= 0) & (rocks["shape"] < len(shapes))).all():
        raise ValueError("a rock has no shape")
    if not all((rocks[name] > 0).all() for name in ("diameter", "width", "height")):
        raise ValueError("a rock has no size")

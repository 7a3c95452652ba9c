"""Loading and validating a world bundle, which may come from an untrusted source."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from moonyard import __version__, storage
from moonyard.config.references import references
from moonyard.seed import Seed
from moonyard.terrain import Ground
from moonyard.terrain.catalogues.craters import CRATER
from moonyard.terrain.catalogues.rocks import ROCK
from moonyard.terrain.dem.window import Site
from moonyard.world.bundle import props_file
from moonyard.world.bundle.writing import ARRAYS, FORMAT, VERSION
from moonyard.world.settings import Settings
from moonyard.world.world import World

REACH = 1e9
"""An upper bound, in m, that no length in a valid world comes near."""


def load_world(bundle: str | os.PathLike[str]) -> World:
    """Load a world that `World.save` or `moonyard generate` wrote.

    Args:
        bundle: The bundle's folder.

    Returns:
        The world as it was saved.

    Raises:
        MoonyardError: If the folder is not a world bundle, is corrupt, or needs a later release.
    """
    folder = Path(bundle).expanduser()
    manifest = storage.read_manifest(folder, FORMAT, VERSION)

    def read(name: str) -> bytes:
        content = storage.read_file(folder, name)
        if hashlib.sha256(content).hexdigest() != manifest["files"][name]:
            raise ValueError(f"{name} does not match its checksum")
        return content

    with storage.refusing(folder, _remedy(manifest)):
        settings = Settings.model_validate(manifest["settings"])
        if settings.terrain.is_streamed:  # The first release held worlds of any size whole.
            terrain = settings.terrain.model_copy(update={"streamed": False})
            settings = settings.model_copy(update={"terrain": terrain})
        settings._untrusted = bool(references(manifest["settings"]))
        site = Site.model_validate(manifest["site"]) if manifest.get("site") else None
        arrays = {name: storage.parse_array(read(f"data/{name}.npy")) for name in ARRAYS}
        _check(ground := Ground(settings.terrain.grid, **arrays, site=site))
        props = tuple(props_file.load_props(read) if props_file.FILE in manifest["files"] else ())
        seed, parameters = Seed(manifest["seed"]).root, dict(manifest["parameters"])
        return World(seed, settings, parameters, ground, props)


def _remedy(manifest: Mapping[str, Any]) -> str:
    """Return the advice for a bundle that fails to load.

    A later release may add scenario keys without changing the bundle format's version.
    """
    own = manifest.get("moonyard") == __version__
    return "Generate it again." if own else "Upgrade moonyard, or generate it again."


def _check(ground: Ground) -> None:
    """Validate the ground's arrays, because compiled kernels index them without bounds checks."""
    heights, shapes = ground.heights, ground.rock_shapes
    if heights.shape != (ground.grid.samples,) * 2:
        raise ValueError("its heights do not match the grid in its settings")
    if shapes.ndim != 4 or shapes.shape[2:] != (3, 3) or not shapes.size:
        raise ValueError("its rock shapes are not triangles")
    if {heights.dtype, shapes.dtype} != {np.dtype(np.float32)}:
        raise ValueError("its heights or rock shapes are not float32")
    columns = [heights, shapes]
    for rows, kind in ((ground.craters, CRATER), (ground.rocks, ROCK)):
        names = kind.names or ()
        if rows.ndim != 1 or any(rows.dtype[name] != kind[name] for name in names):
            raise ValueError("its craters or rocks have the wrong columns")
        columns += [rows[name] for name in names if name != "key"]
    if not all(-REACH < one.min(initial=0) <= one.max(initial=0) < REACH for one in columns):
        raise ValueError("it holds a number that is too large or not finite")
    rocks = ground.rocks
    if not ((rocks["shape"] >= 0) & (rocks["shape"] < len(shapes))).all():
        raise ValueError("a rock has no shape")
    if not all((rocks[name] > 0).all() for name in ("diameter", "width", "height")):
        raise ValueError("a rock has no size")

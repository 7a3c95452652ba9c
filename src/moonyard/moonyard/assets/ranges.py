"""Read variation settings that contain distributions, and sample concrete settings from them."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from moonyard.assets.materials.images import read_image
from moonyard.assets.settings import RANGES, Variation
from moonyard.config import Document, yamltext
from moonyard.config.distributions import is_distribution
from moonyard.config.references import anchored, map_paths, references
from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.storage.folders import file_digest

Source = str | os.PathLike[str] | Mapping[str, Any] | Document | None


def read_ranges(source: Source) -> Document:
    """Read settings from a YAML file, a mapping of dotted keys or a `Document`.

    Relative paths are resolved against the settings file's folder, or against the working directory
    if there is no file.
    """
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        document, folder = Document.parse(yamltext.read(path), str(path)), path.parent
    elif isinstance(source, Document):
        document, folder = source, Path()
    else:
        document, folder = Document("settings").overridden(source or {}, "settings"), Path()
    return replace(document, tree=anchored(document.tree, folder))


def complete(given: Document, defaults: Mapping[str, Any]) -> Document:
    """Merge the user's settings over the base's and the global defaults, and validate them."""
    document = Document("defaults", RANGES).overridden(defaults, "defaults").overlaid(given)
    document.check(Variation)
    geometry = document.tree["geometry"]
    whole = {key: document.tree.get(key) for key in ("units", "up", "geometry")}
    for key, value in {**whole, "geometry.per_axis": geometry.get("per_axis")}.items():
        if is_distribution(value):
            raise document.error(key, "cannot itself be a distribution. Give it one value.")
    for name, key in references(document.tree).items():
        try:
            if key.endswith("path"):
                read_image(name)
        except MoonyardError as error:
            raise document.error(key, str(error)) from None
    if is_distribution(geometry["scale"]) and draw(document, Seed(0))[0].geometry.per_axis:
        thrice = {**geometry, "scale": [geometry["scale"]] * 3}
        return replace(document, tree={**document.tree, "geometry": thrice})
    return document


def draw(document: Document, seed: Seed) -> tuple[Variation, dict[str, Any]]:
    """Sample one variant's settings. Return them and the sampled values by dotted key."""
    tree, drawn = document.draw(seed)
    settings = document.validate(Variation, tree)
    if (atlas := settings.texture.atlas) and atlas.tile is None:
        tile = int(seed.child("tile").rng().integers(atlas.columns * atlas.rows))
        chosen = {"atlas": atlas.model_copy(update={"tile": tile})}
        settings = settings.model_copy(
            update={"texture": settings.texture.model_copy(update=chosen)}
        )
        drawn["texture.atlas.tile"] = tile
    return settings, map_paths(dict(sorted(drawn.items())), os.path.basename)


def by_content(document: Document) -> list[Any]:
    """Return the settings as a cache key, with each path replaced by the file's name and hash.

    The files in a referenced folder, such as a network's weights, are included in the same way.
    """

    def content(path: str | Path) -> str:
        return f"{os.path.basename(path)} {file_digest(Path(path))}"

    folders = [Path(name) for name in references(document.tree) if os.path.isdir(name)]
    weights = [file for folder in folders for file in sorted(folder.iterdir()) if file.is_file()]
    return [map_paths(document.tree, content), *map(content, weights)]

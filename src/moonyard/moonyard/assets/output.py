"""Write variants to a folder, with a manifest and a contact sheet."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from moonyard import storage
from moonyard.assets import contact_sheet
from moonyard.assets.io.sdf import model_files
from moonyard.assets.variant import Variant
from moonyard.assets.variants import Variants
from moonyard.config.references import map_paths
from moonyard.errors import MoonyardError
from moonyard.storage.folders import check_replaceable, new_folder, write_files

FORMAT, VERSION = "moonyard-variants", 1
SHEET = "contact_sheet.png"
BATCH = 8
"""The number of variants held in memory at once."""
NOTES, THUMBNAIL = "notes.json", "thumbnail.png"
"""The files that a cache entry holds in addition to the variant's own."""
FILE = re.compile(r"[\w-]+/[\w-]+\.\w+")


class Written(NamedTuple):
    """One written variant: its record, file digests, thumbnail, and whether it was cached."""

    record: dict[str, Any]
    digests: dict[str, str]
    thumbnail: bytes
    cached: bool


def write_variants(
    variants: Variants,
    count: int,
    destination: str | os.PathLike[str],
    watch: Callable[[Iterator[Written]], Iterable[Written]] = iter,
) -> dict[str, Any]:
    """Write variants 0 to `count` - 1 as Gazebo models, with a manifest and a contact sheet.

    The output is staged, and moved into place only when it is complete. An existing folder is
    replaced only if it is empty or holds unmodified output of this function.

    Args:
        variants: The sequence to take the variants from.
        count: The number of variants to write, at least 1.
        destination: The output folder.
        watch: A wrapper around the iterator of written variants, such as a progress bar. It must
            yield every item.

    Returns:
        The manifest, as written to `manifest.json`.

    Raises:
        MoonyardError: If `count` is not a positive integer, the folder contains the source mesh or
            cannot be replaced, or no valid variant can be sampled.
    """
    if not isinstance(count, int) or count < 1:
        raise MoonyardError(f"count: should be a positive integer, not {count!r}.")
    folder, records, thumbnails = Path(destination).expanduser().resolve(), [], []
    digests: dict[str, str] = {}
    _check(folder, variants)
    with new_folder(folder) as staging:
        for written in watch(write_each(variants, range(count), staging)):
            records.append(written.record)
            digests |= written.digests
            thumbnails += [written.thumbnail] * (len(records) <= contact_sheet.MAX_THUMBNAILS)
        picture = contact_sheet.contact_sheet(thumbnails, records)
        manifest = {
            **storage.stamp(FORMAT, VERSION),
            "mesh": os.path.basename((*variants.base.files, variants.base.name)[0]),
            "seed": variants.seed.root,
            "settings": map_paths(variants.document.tree, os.path.basename),
            "contact_sheet": SHEET,
            "variants": records,
            "files": {**digests, SHEET: hashlib.sha256(picture).hexdigest()},
        }
        write_files(staging, {SHEET: picture, "manifest.json": storage.to_json(manifest)})
        # Check again, because files may have been added to the folder during a long run.
        _check(folder, variants)
    return manifest


def write_each(variants: Variants, indices: range, folder: Path) -> Iterator[Written]:
    """Write each variant's subfolder, using the cache where possible, and yield the results."""
    cache = variants.cache
    for first in range(0, len(indices), BATCH):
        keys = {index: ["variant", variants.identity, index] for index in indices[first:][:BATCH]}
        entries = {index: cache.get(key) if cache else None for index, key in keys.items()}
        missing = [index for index, entry in entries.items() if not _is_sound(entry)]
        made = dict(zip(missing, variants.batch(missing), strict=True))
        for index, key in keys.items():
            entry = _entry(made[index]) if index in made else entries[index]
            assert entry is not None
            if cache and index in made:
                cache.put(key, entry)
            record, digests = json.loads(entry[NOTES])
            write_files(folder, {name: entry[name] for name in digests})
            yield Written(record, digests, entry[THUMBNAIL], index not in made)


def _entry(variant: Variant) -> dict[str, bytes]:
    """Return the files of a variant's cache entry, by name."""
    from moonyard.rendering.thumbnails import thumbnail  # The renderer imports this package.

    name = variant.name
    files = {f"{name}/{file}": content for file, content in model_files(variant).items()}
    digests = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
    record = {"file": f"{name}/{name}.glb", "model": name, **variant.record}
    notes = json.dumps([record, digests]).encode()
    return {**files, NOTES: notes, THUMBNAIL: thumbnail(variant)}


def _is_sound(entry: dict[str, bytes] | None) -> bool:
    """Return whether a cache entry is well formed. A cache may be shared, so it is not trusted."""
    if entry is None:
        return False
    try:
        record, digests = storage.parse_json(entry[NOTES])
        inside = all(FILE.fullmatch(name) and name in entry for name in dict(digests))
        return inside and THUMBNAIL in entry and isinstance(record, dict)
    except storage.DAMAGE:
        return False


def _check(folder: Path, variants: Variants) -> None:
    """Raise MoonyardError if replacing `folder` would delete the source mesh or a user's files."""
    for name in variants.base.files:
        if Path(name).resolve().is_relative_to(folder):
            raise MoonyardError(
                f"{folder}: holds the mesh, which would be lost. Choose another folder."
            )
    check_replaceable(folder, FORMAT, VERSION, "a folder of variants")

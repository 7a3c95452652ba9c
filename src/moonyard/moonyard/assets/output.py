"""A folder of variants, with its manifest and contact sheet."""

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
"""Variants in memory at once."""
NOTES, THUMBNAIL = "notes.json", "thumbnail.png"
"""What a cache entry holds beside the variant's files."""
FILE = re.compile(r"[\w-]+/[\w-]+\.\w+")


class Written(NamedTuple):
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
    """Write the first `count`, all at once, and return the manifest.

    Only an empty folder, or untouched output of this function, is replaced.
    """
    if not isinstance(count, int) or count < 1:
        raise MoonyardError(f"count: should be a whole number from 1, not {count!r}.")
    folder, records, thumbnails = Path(destination).expanduser().resolve(), [], []
    digests: dict[str, str] = {}
    _check(folder, variants)
    with new_folder(folder) as staging:
        for written in watch(write_each(variants, range(count), staging)):
            records.append(written.record)
            digests |= written.digests
            thumbnails += [written.thumbnail] * (len(records) <= contact_sheet.MOST)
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
        _check(folder, variants)  # again, since a long run leaves time to put something there
    return manifest


def write_each(variants: Variants, indices: range, folder: Path) -> Iterator[Written]:
    """Write each variant's own folder, from the cache where it is there."""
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
    name = variant.name
    files = {f"{name}/{file}": content for file, content in model_files(variant).items()}
    digests = {file: hashlib.sha256(content).hexdigest() for file, content in files.items()}
    record = {"file": f"{name}/{name}.glb", "model": name, **variant.record}
    notes = json.dumps([record, digests]).encode()
    return {**files, NOTES: notes, THUMBNAIL: contact_sheet.thumbnail(variant)}


def _is_sound(entry: dict[str, bytes] | None) -> bool:
    """A cache can be shared, so what it holds is not taken on trust."""
    if entry is None:
        return False
    try:
        record, digests = storage.parse_json(entry[NOTES])
        inside = all(FILE.fullmatch(name) and name in entry for name in dict(digests))
        return inside and THUMBNAIL in entry and isinstance(record, dict)
    except storage.DAMAGE:
        return False


def _check(folder: Path, variants: Variants) -> None:
    for name in variants.base.files:
        if Path(name).resolve().is_relative_to(folder):
            raise MoonyardError(f"{folder}: holds the mesh, which would be lost. Choose another.")
    check_replaceable(folder, FORMAT, VERSION, "a folder of variants")

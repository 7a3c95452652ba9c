"""What a stored thing says of itself: its format, its version, and the job that began it."""

import json
import os
import warnings
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from moonyard import __version__
from moonyard.errors import MoonyardError, shown
from moonyard.storage.reading import parse_json, read_file, refusing

MAX_BYTES = 200_000_000
RELEASE = "moonyard"
"""The key of the release that wrote it."""


def stamp(kind: str, version: int) -> dict[str, Any]:
    """The first keys of every manifest and header."""
    return {"format": kind, "version": version, RELEASE: __version__}


def to_json(manifest: Mapping[str, Any]) -> bytes:
    """Its values may be groups of settings."""
    return f"{json.dumps(manifest, indent=2, default=to_jsonable_python)}\n".encode()


def check_version(fields: Mapping[str, Any], kind: str, version: int, place: object) -> None:
    """Refuse a later release's version. Anything but this `kind` of thing raises ValueError."""
    if fields["format"] != kind:
        raise ValueError(f"its format is {shown(fields['format'])}")
    if type(found := fields["version"]) is not int or found < 1:
        raise ValueError(f"its version is {shown(found)}")
    if found > version:
        raise MoonyardError(
            f"{place}: is {kind} version {shown(found)}, and this release reads up to version "
            f"{version}. Upgrade moonyard."
        )


def read_manifest(
    folder: Path, kind: str, version: int, name: str = "manifest.json"
) -> dict[str, Any]:
    with refusing(folder, "Check the path.", f"has no {name} of format '{kind}'"):
        manifest = parse_json(read_file(folder, name, MAX_BYTES))
        check_version(manifest, kind, version, folder)
    return dict(manifest)


def check_resumable(
    folder: str | os.PathLike[str],
    found: Mapping[str, Any],
    wanted: Mapping[str, Any],
    remarks: Collection[str] = (),
) -> None:
    """Refuse to go on with another job than the one whose manifest was `found`.

    So that a later release can: a key with a digest beside it is a mere remark, like the dotted keys
    in `remarks`; a key that is missing counts as null, and one that is missing from a group of
    settings counts as its default.
    """
    for key, value in wanted.items():
        if key in (RELEASE, "version") or f"{key}_digest" in wanted:
            continue
        for at, old, new in _differences(key, found.get(key), value):
            if f"{at}.".startswith(tuple(f"{remark}." for remark in remarks)):
                continue
            noun = at.rpartition(".")[2].removesuffix("_digest")
            raise MoonyardError(
                f"{folder}: was begun with another {noun}. Its {at} is {shown(old)}, not "
                f"{shown(new)}. Repeat that command to resume it, or choose another folder."
            )
    if found.get(RELEASE) != wanted.get(RELEASE):
        warnings.warn(
            f"{folder}: was begun by moonyard {shown(found.get(RELEASE))}, whose episodes may differ "
            "from this release's.",
            stacklevel=1,
        )


def _differences(key: str, old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(new, BaseModel) and isinstance(old, dict):
        old = to_jsonable_python(dict(type(new).model_construct())) | old  # its defaults
    new = to_jsonable_python(new)
    if isinstance(old, dict) and isinstance(new, dict):
        for name in new | old:
            yield from _differences(f"{key}.{name}", old.get(name), new.get(name))
    elif old != new:
        yield key, old, new

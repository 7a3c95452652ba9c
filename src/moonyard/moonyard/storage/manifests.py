"""Manifests, which record the format and version of stored data and the job that wrote it."""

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
from moonyard.storage.digests import Digest
from moonyard.storage.reading import parse_json, read_file, refusing

MAX_BYTES = 200_000_000
RELEASE = "moonyard"
"""The manifest key that holds the version of moonyard that wrote it."""


def stamp(kind: str, version: int) -> dict[str, Any]:
    """Return the keys with which every manifest and header starts."""
    return {"format": kind, "version": version, RELEASE: __version__}


def to_json(manifest: Mapping[str, Any]) -> bytes:
    """Serialize a manifest, whose values may be pydantic models."""
    return f"{json.dumps(manifest, indent=2, default=to_jsonable_python)}\n".encode()


def check_version(fields: Mapping[str, Any], kind: str, version: int, place: object) -> None:
    """Check a manifest's format and version.

    Raise ValueError if the format is not `kind` or the version is invalid, and MoonyardError if the
    version is newer than `version`.
    """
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
    ignored_keys: Collection[str] = (),
) -> None:
    """Raise MoonyardError unless the stored manifest, `found`, is of the same job as `wanted`.

    These rules let a later release resume an older job. A key is not compared if it has a matching
    `_digest` key, or is among the dotted keys in `ignored_keys`. A missing key counts as null, except
    that one missing from a group of settings counts as its default.
    """
    for key, value in wanted.items():
        if key in (RELEASE, "version") or f"{key}_digest" in wanted:
            continue
        if isinstance(value, Digest) and value.matches(found.get(key), found.get(RELEASE)):
            continue
        for at, old, new in _differences(key, found.get(key), value):
            if f"{at}.".startswith(tuple(f"{ignored}." for ignored in ignored_keys)):
                continue
            noun = at.rpartition(".")[2].removesuffix("_digest")
            raise MoonyardError(
                f"{folder}: was begun with another {noun}. Its {at} is {shown(old)}, not "
                f"{shown(new)}. Repeat that command to resume it, or choose another folder."
            )
    if found.get(RELEASE) != wanted.get(RELEASE):
        warnings.warn(
            f"{folder}: was begun by moonyard {shown(found.get(RELEASE))}, "
            "whose episodes may differ from this release's.",
            stacklevel=1,
        )


def _differences(key: str, old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    old, new = _with_defaults(old, new), to_jsonable_python(new)
    if isinstance(old, dict) and isinstance(new, dict):
        for name in new | old:
            yield from _differences(f"{key}.{name}", old.get(name), new.get(name))
    elif old != new:
        yield key, old, new


def _with_defaults(old: Any, new: Any) -> Any:
    """Return stored settings with a default for each missing key, also in the groups among them."""
    if not (isinstance(new, BaseModel) and isinstance(old, dict)):
        return old
    filled = {name: _with_defaults(value, dict(new).get(name)) for name, value in old.items()}
    return to_jsonable_python(dict(type(new).model_construct())) | filled

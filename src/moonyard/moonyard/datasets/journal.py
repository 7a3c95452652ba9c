"""A dataset's folder while it grows: a manifest, files, and a line for each seed that is done."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from moonyard.errors import MoonyardError
from moonyard.folders import WorkFolder, write_files
from moonyard.scratch import Scratch, writing

MANIFEST, INDEX = "manifest.json", "index.jsonl"
REMEDY = "Mend that, and repeat the command to resume."


class Take(NamedTuple):
    """What came of one seed."""

    seed: int
    notes: dict[str, Any] = {}  # noqa: RUF012
    """For its line in the index."""
    files: dict[str, bytes] = {}  # noqa: RUF012
    """By path in the folder. There are none if it was filtered out."""
    error: str = ""

    @classmethod
    def lost(cls, seed: int, error: Exception) -> "Take":
        return cls(seed, error=str(error))


class Journal(WorkFolder):
    """A seed counts once its line is whole, and its files are in place before that is begun."""

    def __init__(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        text = json.dumps(manifest, indent=2)
        super().__init__(folder, MANIFEST, text.encode())
        self._scratch: Scratch | None = None
        try:
            for link in filter(Path.is_symlink, self.path.rglob("*")):
                raise MoonyardError(
                    f"{link}: is a link, which could lead out of the set. Copy it in."
                )
            found = read_manifest(self.path, manifest["format"], manifest["version"])
            if keys := [key for key, value in json.loads(text).items() if found.get(key) != value]:
                raise MoonyardError(
                    f"{folder}: was begun with another {keys[0]}. Repeat that command to resume "
                    "it, or choose another folder."
                )
            lines, self._length = read_index(self.path)
        except MoonyardError:
            self.close()
            raise
        self.lines = {line["seed"]: line for line in lines if is_whole(self.path, line)}
        """By seed. One whose files have gone is left out, and so is made again."""

    @property
    def kept(self) -> list[dict[str, Any]]:
        return [line for _, line in sorted(self.lines.items()) if line["files"]]

    def stage(self, take: Take) -> dict[str, Any]:
        """Put its files aside, and return the line that would commit them."""
        with writing(self.path, REMEDY):
            write_files(self._staging(take.seed), take.files)
        digests = {name: hashlib.sha256(data).hexdigest() for name, data in take.files.items()}
        return {"seed": take.seed, **take.notes, "files": digests}

    def commit(self, line: dict[str, Any]) -> None:
        with writing(self.path, REMEDY):
            for name in line["files"]:
                os.renames(self._staging(line["seed"]) / name, self.path / name)
            with open(self.path / INDEX, "ab") as index:
                index.truncate(self._length)
                written = index.write(json.dumps(line).encode() + b"\n")
        self._length += written
        self.lines[line["seed"]] = line

    def close(self) -> None:
        if self._scratch:
            self._scratch.close()
        super().close()

    def _staging(self, seed: int) -> Path:
        self._scratch = self._scratch or Scratch(self.path)
        return self._scratch.path / str(seed)


def is_whole(folder: Path, line: Mapping[str, Any]) -> bool:
    """Whether none of a line's files has been deleted."""
    return all(os.path.lexists(folder / name) for name in line["files"])


def read_manifest(folder: Path, kind: str, version: int) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        found = manifest["format"], manifest["version"]
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        found = None, None
    if found[0] != kind:
        raise MoonyardError(f"{folder}: has no {MANIFEST} of format '{kind}'. Check the path.")
    if found[1] != version:
        raise MoonyardError(
            f"{folder}: is of version {found[1]!r:.20}, and this moonyard reads {version}. Upgrade it."
        )
    return dict(manifest)


def read_index(folder: Path) -> tuple[list[dict[str, Any]], int]:
    """The latest line of each seed in their order, and the bytes that the whole lines take."""
    path = folder / INDEX
    try:
        content = path.read_bytes() if path.exists() else b""
        whole = content[: content.rfind(b"\n") + 1]  # a kill may have cut the last line short
        lines = {
            int(line["seed"]): line | {"files": dict(line["files"])}
            for line in map(json.loads, whole.splitlines())
        }
    except (OSError, ValueError, KeyError, TypeError, RecursionError, OverflowError):
        raise MoonyardError(f"{path}: is damaged. Restore it from a copy.") from None
    return [lines[seed] for seed in sorted(lines)], len(whole)

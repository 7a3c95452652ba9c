"""A dataset's folder while it grows: a manifest, files, and a line for each seed that is done."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from moonyard import stored
from moonyard.errors import MoonyardError
from moonyard.folders import WorkFolder, write_files
from moonyard.scratch import Scratch, writing
from moonyard.seed import Seed
from moonyard.stored import read_manifest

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
        super().__init__(folder, MANIFEST, stored.to_json(manifest))
        self._scratch: Scratch | None = None
        try:
            found = read_manifest(self.path, manifest["format"], manifest["version"])
            stored.check_resumable(folder, found, manifest)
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


def read_index(folder: Path) -> tuple[list[dict[str, Any]], int]:
    """The latest line of each seed in their order, and the bytes that the whole lines take."""
    path = folder / INDEX
    with stored.refusing(path, "Restore it from a copy."):
        content = stored.read_file(folder, INDEX) if os.path.lexists(path) else b""
        found, length = stored.parse_lines(content)
        lines = {Seed(line["seed"]).root: line | {"files": dict(line["files"])} for line in found}
    return [lines[seed] for seed in sorted(lines)], length

"""A job's results on disk: a JSON line for each seed, and the files that the line names."""

import hashlib
import json
import os
from pathlib import Path

from moonyard import storage
from moonyard.runtime.jobs import Line, SeedResult, is_kept
from moonyard.runtime.scratch import Scratch, writing
from moonyard.seed import Seed
from moonyard.storage.folders import write_files

REMEDY = "Fix that, and repeat the command to resume."


class ResultLog:
    """A log of results by seed, which stays valid if the job is killed at any moment.

    A seed is done once its line is complete, and its files are in place before that line is
    written. An incomplete last line is ignored and overwritten.

    Args:
        folder: The job's folder. The caller must lock it before writing.
        name: The log's file name. The file need not exist yet.
        has_header: Whether the first line describes the job instead of a seed.
        has_files: Whether every line must list its files, as in a dataset.
        key: The name of the whole number that identifies a line, where that is not a seed.
    """

    def __init__(
        self,
        folder: Path,
        name: str,
        has_header: bool = False,
        has_files: bool = False,
        key: str = "seed",
    ) -> None:
        self.folder, self._path = folder, folder / name
        self._staging: Scratch | None = None
        self._has_files = has_files
        with storage.refusing(self._path, "Restore it from a copy, or choose another folder."):
            content = storage.read_file(folder, name) if os.path.lexists(self._path) else b""
            found, self._length = storage.parse_lines(content)
            self.header = dict(found.pop(0)) if has_header else {}
            self._start = content.index(b"\n") + 1 if has_header else 0
            latest = {Seed(line[key]).root: line for line in found}
            self.lines = {seed: line for seed, line in latest.items() if self._is_done(line)}
            """Lines by seed. A seed that was lost, or lacks its files, is omitted and run again."""

    @property
    def kept(self) -> list[Line]:
        """The lines that passed the job's filter, in the order of their seeds."""
        return [line for _, line in sorted(self.lines.items()) if is_kept(line)]

    def stage(self, result: SeedResult) -> Line:
        """Write a result's files to a staging folder, and return the line to pass to `commit`."""
        line = {"seed": result.seed, **result.notes}
        if result.files is None:
            return line
        with writing(self.folder, REMEDY):
            write_files(self._staged(result.seed), result.files)
        digests = {name: hashlib.sha256(data).hexdigest() for name, data in result.files.items()}
        return line | {"files": digests}

    def commit(self, line: Line) -> None:
        with writing(self.folder, REMEDY):
            for name in line.get("files", ()):
                os.renames(self._staged(line["seed"]) / name, self.folder / name)
        self.append(line)
        self.lines[line["seed"]] = line

    def note_lost(self, result: SeedResult) -> None:
        """Handle a seed that was lost to an error. By default, nothing is recorded."""

    def append(self, line: Line) -> None:
        with writing(self._path, REMEDY), open(self._path, "ab") as file:
            file.truncate(self._length)
            written = file.write(json.dumps(line).encode() + b"\n")
        self._length += written

    def clear(self) -> None:
        """Forget every seed, also on disk."""
        with writing(self._path, REMEDY):
            os.truncate(self._path, self._start)
        self._length, self.lines = self._start, {}

    def close(self) -> None:
        if self._staging:
            self._staging.close()

    def _is_done(self, line: Line) -> bool:
        files = dict(line["files"] if self._has_files else line.get("files", {}))
        return not line.get("error") and all(os.path.lexists(self.folder / name) for name in files)

    def _staged(self, seed: int) -> Path:
        self._staging = self._staging or Scratch(self.folder)
        return self._staging.path / str(seed)

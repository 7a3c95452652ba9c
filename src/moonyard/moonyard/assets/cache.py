"""Finished work on disk, under the hash of all that it depends on.

An entry is one zip file, renamed into place when it is whole. So writers need no lock, and the
zip's checksums expose any later damage.
"""

import hashlib
import io
import json
import os
import re
import warnings
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from moonyard import storage
from moonyard.errors import MoonyardError
from moonyard.storage.folders import replace_file

VERSION = 1
DEFAULT_MEGABYTES = 2000
OURS = re.compile(r"[0-9a-f]{64}\.zip")
"""Nothing else in the folder is counted or deleted."""


@dataclass(frozen=True)
class Cache:
    folder: Path
    max_bytes: int = DEFAULT_MEGABYTES * 10**6

    @classmethod
    def default(cls) -> "Cache":
        """As MOONYARD_CACHE_DIR and MOONYARD_CACHE_MB say, or else in the user's cache folder."""
        from platformdirs import user_cache_dir

        folder = os.environ.get("MOONYARD_CACHE_DIR") or user_cache_dir("moonyard")
        limit = os.environ.get("MOONYARD_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not re.fullmatch(r"\d{1,9}(\.\d+)?", limit):
            raise MoonyardError(
                f"MOONYARD_CACHE_MB: should be megabytes, as in 500, not {limit!r}."
            )
        return cls(Path(folder).expanduser() / "assets", round(float(limit) * 10**6))

    def get(self, key: Any) -> dict[str, bytes] | None:
        """The files kept under a key, which is anything that JSON can hold."""
        path = self._path(key)
        try:
            files = dict(storage.unzip(storage.read_file(self.folder, path.name)))
        except storage.DAMAGE:  # only a miss
            return None
        with suppress(OSError):
            os.utime(path)
        return files

    def put(self, key: Any, files: Mapping[str, bytes]) -> None:
        """A cache that cannot be written only warns, since the work itself is not lost."""
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        try:
            if buffer.tell() <= self.max_bytes:
                replace_file(self._path(key), buffer.getvalue())
            self._evict()
        except (MoonyardError, OSError):
            warnings.warn(
                f"{self.folder}: nothing is cached, since it cannot be written. "
                "Set MOONYARD_CACHE_DIR.",
                stacklevel=1,
            )

    def info(self) -> dict[str, Any]:
        found = self._list()
        return {
            "folder": str(self.folder),
            "entries": len(found),
            "bytes": sum(size for _, size, _ in found),
            "max_bytes": self.max_bytes,
        }

    def clear(self) -> None:
        try:
            for *_, name in self._list():
                (self.folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise MoonyardError(f"{self.folder}: cannot be cleared ({error.strerror}).") from None

    def _path(self, key: Any) -> Path:
        text = json.dumps([VERSION, _build(), key], sort_keys=True)
        return self.folder / f"{hashlib.sha256(text.encode()).hexdigest()}.zip"

    def _list(self) -> list[tuple[float, int, str]]:
        """When each file was last used, its size and its name."""
        found = []
        with suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                with suppress(OSError):  # another process may have evicted it
                    if OURS.fullmatch(entry.name):
                        found.append((entry.stat().st_mtime, entry.stat().st_size, entry.name))
        return found

    def _evict(self) -> None:
        """Drop the entries used longest ago until the rest fit."""
        kept = 0
        for _, size, name in sorted(self._list(), reverse=True):
            kept += size
            if kept > self.max_bytes:
                (self.folder / name).unlink(missing_ok=True)


@cache
def _build() -> str:
    """Changes with this package's code and its main libraries, so that no entry outlives them."""
    import numpy
    import PIL
    import scipy

    digest = hashlib.sha256(f"{numpy.__version__} {PIL.__version__} {scipy.__version__}".encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()

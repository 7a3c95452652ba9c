"""A disk cache for generated assets, keyed by a hash of everything that they depend on.

Each entry is one zip file, which is renamed into place once it is complete. Writers therefore need
no lock, and the zip's checksums reveal any later corruption.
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
ENTRY_NAME = re.compile(r"[0-9a-f]{64}\.zip")
"""The file name of a cache entry. Other files in the folder are never counted or deleted."""


@dataclass(frozen=True)
class Cache:
    """A size-limited disk cache that evicts the least recently used entries.

    Several processes can share one folder. Entries are no longer found after a change to the code
    of `moonyard.assets` or to the version of NumPy, Pillow or SciPy.

    Attributes:
        folder: The folder that holds the entries.
        max_bytes: The limit on the total size of the entries, in bytes.
    """

    folder: Path
    max_bytes: int = DEFAULT_MEGABYTES * 10**6

    @classmethod
    def default(cls) -> "Cache":
        """Return the cache that the environment variables configure.

        Returns:
            A cache in the `assets` subfolder of MOONYARD_CACHE_DIR, or of moonyard's user cache
            folder if that is unset. Its limit is MOONYARD_CACHE_MB megabytes, or 2000 if that is
            unset.

        Raises:
            MoonyardError: If MOONYARD_CACHE_MB is not a non-negative decimal number.
        """
        from platformdirs import user_cache_dir

        folder = os.environ.get("MOONYARD_CACHE_DIR") or user_cache_dir("moonyard")
        limit = os.environ.get("MOONYARD_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not re.fullmatch(r"\d{1,9}(\.\d+)?", limit):
            raise MoonyardError(
                f"MOONYARD_CACHE_MB: should be megabytes, as in 500, not {limit!r}."
            )
        return cls(Path(folder).expanduser() / "assets", round(float(limit) * 10**6))

    def get(self, key: Any) -> dict[str, bytes] | None:
        """Look up an entry and mark it as recently used.

        Args:
            key: Any JSON-serializable value.

        Returns:
            The contents of the entry's files by name, or None if it is missing or corrupt.
        """
        path = self._path(key)
        try:
            files = dict(storage.unzip(storage.read_file(self.folder, path.name)))
        except storage.DAMAGE:  # A missing or corrupt entry is a cache miss.
            return None
        with suppress(OSError):
            os.utime(path)
        return files

    def put(self, key: Any, files: Mapping[str, bytes]) -> None:
        """Store an entry, and evict old entries until the cache fits in `max_bytes`.

        An entry larger than `max_bytes` is not stored. If the folder cannot be written, this only
        issues a warning, because the caller still has its result.

        Args:
            key: Any JSON-serializable value.
            files: The contents of the files to store, by name.
        """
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
        """Describe the current contents of the cache.

        Returns:
            A dict with the `folder`, the number of `entries`, their total `bytes`, and `max_bytes`.
        """
        found = self._list()
        return {
            "folder": str(self.folder),
            "entries": len(found),
            "bytes": sum(size for _, size, _ in found),
            "max_bytes": self.max_bytes,
        }

    def clear(self) -> None:
        """Delete every entry, leaving any other files in the folder.

        Raises:
            MoonyardError: If an entry cannot be deleted.
        """
        try:
            for *_, name in self._list():
                (self.folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise MoonyardError(f"{self.folder}: cannot be cleared ({error.strerror}).") from None

    def _path(self, key: Any) -> Path:
        text = json.dumps([VERSION, _code_digest(), key], sort_keys=True)
        return self.folder / f"{hashlib.sha256(text.encode()).hexdigest()}.zip"

    def _list(self) -> list[tuple[float, int, str]]:
        """Return the time of last use, the size and the file name of each entry."""
        found = []
        with suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                with suppress(OSError):  # another process may have evicted it
                    if ENTRY_NAME.fullmatch(entry.name):
                        found.append((entry.stat().st_mtime, entry.stat().st_size, entry.name))
        return found

    def _evict(self) -> None:
        """Delete the least recently used entries until the rest fit in `max_bytes`."""
        kept = 0
        for _, size, name in sorted(self._list(), reverse=True):
            kept += size
            if kept > self.max_bytes:
                (self.folder / name).unlink(missing_ok=True)


@cache
def _code_digest() -> str:
    """Return a hash of this package's code and library versions, to invalidate stale entries."""
    import numpy
    import PIL
    import scipy

    digest = hashlib.sha256(f"{numpy.__version__} {PIL.__version__} {scipy.__version__}".encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()

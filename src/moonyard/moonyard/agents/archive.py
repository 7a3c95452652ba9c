"""The file format of trained networks: a JSON header and numeric arrays, with no pickle."""

import io
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from moonyard import storage
from moonyard.control.policy_header import MAX_BYTES

Loaded = TypeVar("Loaded")
Arrays = dict[str, np.ndarray]


class Archive(NamedTuple):
    """Reads and writes one kind of archive, such as a policy or a checkpoint."""

    noun: str
    version: int
    remedy: str
    """The advice to show when a file cannot be read."""

    @property
    def format(self) -> str:
        return f"moonyard-{self.noun}"

    @property
    def file_name(self) -> str:
        return f"{self.noun}.npz"

    def pack(self, fields: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
        header = storage.to_json({**storage.stamp(self.format, self.version), **fields})
        members: dict[str, Any] = {"header": header.decode(), **arrays}
        np.savez_compressed(file := io.BytesIO(), **members)
        return file.getvalue()

    def claims(self, source: str | os.PathLike[str]) -> bool:
        """Return whether a file or folder appears to be of this format, even if it is damaged."""
        path = Path(source).expanduser()
        try:
            return bool(self._read(path)[0]["format"] == self.format)
        except storage.DAMAGE:
            return path.name == self.file_name or os.path.lexists(path / self.file_name)

    def load(
        self, source: str | os.PathLike[str], build: Callable[[dict[str, Any], Arrays], Loaded]
    ) -> Loaded:
        """Load a file or a run's folder. `build` may raise ValueError to reject the contents."""
        path = Path(source).expanduser()
        place = path / self.file_name if os.path.isdir(path) else path
        with storage.refusing(place, self.remedy, f"is not a {self.noun}"):
            fields, arrays = self._read(path)
            storage.check_version(fields, self.format, self.version, place)
            if not all(one.dtype.kind == "f" and np.isfinite(one).all() for one in arrays.values()):
                raise ValueError("its weights are not finite numbers")
            return build(fields, {k: np.asarray(one, np.float32) for k, one in arrays.items()})

    def _read(self, path: Path) -> tuple[dict[str, Any], Arrays]:
        """Return the header and the arrays. A symlink is followed only if the user named it."""
        path = path.resolve() / self.file_name if os.path.isdir(path) else path.resolve()
        arrays = storage.parse_arrays(
            storage.read_file(path.parent, path.name, MAX_BYTES), MAX_BYTES
        )
        return dict(storage.parse_json(arrays.pop("header").item())), arrays

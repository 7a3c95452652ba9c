"""Writing folders and files atomically, without destroying the user's data."""

import ctypes
import fcntl
import hashlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from moonyard import storage
from moonyard.errors import MoonyardError
from moonyard.runtime.scratch import NAME, Scratch, sweep, writing

IGNORED_FILES = {".DS_Store", "Thumbs.db"}
AT_FDCWD, RENAME_EXCHANGE = -100, 2


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace the contents of `folder` with `files`. A failure leaves it unchanged."""
    with new_folder(folder) as new:
        write_files(new, files)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a staging path, which replaces `folder` if the block raises no exception."""
    with writing(folder, "Choose another folder."), _beside(folder) as staging:
        yield (new := staging / "new")
        if not folder.exists():
            os.rename(new, folder)
        elif not _exchange(new, folder):
            try:
                os.rename(folder, staging / "old")
                os.rename(new, folder)
            finally:
                if not folder.exists():
                    os.rename(staging / "old", folder)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a staging path with the same suffix, which replaces `path` if the block succeeds."""
    with writing(path, "Choose another file."), _beside(path) as staging:
        yield (new := staging / f"new{path.suffix}")
        os.replace(new, path)


def _beside(path: Path) -> Scratch:
    path.parent.mkdir(parents=True, exist_ok=True)
    return Scratch(path.parent)


def _exchange(one: Path, other: Path) -> bool:
    """Swap two paths atomically, and return whether it worked. Some file systems cannot do it."""
    rename = getattr(ctypes.CDLL(None), "renameat2", lambda *_: -1)
    return rename(AT_FDCWD, bytes(one), AT_FDCWD, bytes(other), RENAME_EXCHANGE) == 0


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def file_digest(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_replaceable(
    folder: Path,
    kind: str,
    version: int,
    description: str,
    remedy: str = "Choose a new or empty folder.",
) -> None:
    """Raise MoonyardError if replacing a folder would lose data that cannot be regenerated.

    The folder must be absent or empty, or hold a manifest of this `kind` and only files that match
    its checksums.
    """
    if not os.path.exists(folder):
        return
    if Path.cwd().is_relative_to(folder.resolve()):
        raise MoonyardError(f"{folder}: holds the working directory. Choose a folder inside it.")
    if folder.is_dir() and not any(folder.iterdir()):
        return
    with storage.refusing(folder, remedy, f"exists and is not {description}"):
        manifest = storage.parse_json(storage.read_file(folder, "manifest.json"))
        storage.check_version(manifest, kind, version, folder)
        digests = dict(manifest["files"])
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_dir() or name == "manifest.json" or path.name in IGNORED_FILES:
            continue
        if name not in digests or not path.is_file() or digests[name] != file_digest(path):
            raise MoonyardError(
                f"{folder}: {name} was added or edited, and would be lost. {remedy}"
            )


def check_new(paths: Iterable[Path], replace: bool) -> None:
    """Raise MoonyardError if a path is a folder, or if it exists and `replace` is false."""
    for path in paths:
        if os.path.isdir(path):
            raise MoonyardError(f"{path}: is a folder. Name a file.")
        if os.path.lexists(path) and not replace:
            raise MoonyardError(f"{path}: exists. Choose another name, or add --force.")


def replace_file(path: Path, content: bytes) -> None:
    """Write `content` to `path` atomically. A failure leaves the file unchanged."""
    with new_file(path) as new:
        new.write_bytes(content)


class WorkFolder:
    """The folder of a resumable job. It is locked, so that one process at a time can use it."""

    def __init__(self, path: Path, marker: str, content: bytes) -> None:
        """Open and lock a folder that is new, is empty, or holds the file `marker`.

        If `marker` is missing, it is created with `content`.
        """
        self.path = path = path.expanduser()
        if not os.path.exists(path / marker):
            if os.path.exists(path) and (
                not (path.is_dir() and all(map(NAME.fullmatch, os.listdir(path))))
            ):
                raise MoonyardError(f"{path}: holds other files. Choose a new or empty folder.")
            replace_file(path / marker, content)
        storage.check_no_links(path)
        with writing(path, "Choose another folder."):
            # NFS gives an exclusive lock only on a file that is open for writing.
            self._lock = open(path / marker, "r+b")  # noqa: SIM115
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._lock.close()
            raise MoonyardError(f"{path}: is in use by another run. Wait for it to end.") from None
        except OSError:
            pass  # this file system has no locks
        sweep(path)

    def resume(
        self,
        found: Mapping[str, Any],
        wanted: Mapping[str, Any],
        has_results: bool,
        ignored_keys: Collection[str] = (),
    ) -> None:
        """Raise MoonyardError unless the marker's manifest, `found`, is of the `wanted` job.

        If the earlier attempt saved no results, a corrected command replaces the manifest instead.
        """
        if has_results:
            storage.check_resumable(self.path, found, wanted, ignored_keys)
        elif self._lock.read() != (content := storage.to_json(wanted)):
            self._lock.seek(0)
            self._lock.truncate(self._lock.write(content))
            self._lock.flush()

    def close(self) -> None:
        self._lock.close()


class RunFolder(WorkFolder):
    """The folder of a training run, which can be resumed only with its original settings."""

    def __init__(
        self, path: Path, settings: Mapping[str, Any], ignored_keys: Collection[str] = ()
    ) -> None:
        """Open the folder. `ignored_keys` lists the dotted keys that may differ on resuming."""
        super().__init__(path, "run.json", storage.to_json(settings))
        try:
            kind, version = settings["format"], settings["version"]
            found = storage.read_manifest(self.path, kind, version, "run.json")
            saved = set(os.listdir(self.path)) - {"run.json", "tensorboard"}
            self.resume(found, settings, bool(saved), ignored_keys)
        except MoonyardError:
            self.close()
            raise

"""Temporary folders that are cleaned up even if the process that created them is killed.

Each folder holds a lock. The next program to create one in the same place removes the folders that
are no longer locked.
"""

import errno
import fcntl
import os
import re
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from moonyard.errors import MoonyardError
from moonyard.runtime.processes import owned

NAME = re.compile(r"\.moonyard-[0-9a-f]{16}")
OURS = f".moonyard-{zlib.crc32(os.fsencode(os.uname().nodename)) & 0xFFFFFF:06x}"
"""This machine's name prefix. Some shared file systems hide the locks of other machines."""
LOCK = ".lock"
"""The lock is on a file, since network file systems do not share folder locks between machines."""
FULL = (errno.ENOSPC, errno.EDQUOT)
ELSEWHERE = "Set TMPDIR to another folder."


class Scratch:
    """A temporary folder that is removed on `close`, on garbage collection or at program exit."""

    def __init__(self, parent: Path | None = None) -> None:
        """Create the folder and its LOCK file in `parent`, or in the system's temporary folder."""
        resources, self.close = owned(self)
        if parent is None:
            with writing("the temporary folder", ELSEWHERE):
                parent = Path(tempfile.gettempdir())
                self.path = _make(parent, resources)
        else:
            self.path = _make(parent.absolute(), resources)

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()


def sweep(parent: Path | None = None) -> None:
    """Remove the scratch folders of dead processes that belong to this user and this machine."""
    with suppress(OSError), os.scandir(parent or tempfile.gettempdir()) as entries:
        for entry in (
            one for one in entries if one.name.startswith(OURS) and NAME.fullmatch(one.name)
        ):
            with suppress(OSError):  # it is locked, or another process has removed it
                if entry.is_dir(follow_symlinks=False) and entry.stat().st_uid == os.geteuid():
                    with _opened_lock(Path(entry)) as lock:
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        shutil.rmtree(entry, ignore_errors=True)
                    os.rmdir(entry)  # NFS keeps a file for as long as it is open


@contextmanager
def writing(place: object, remedy: str) -> Iterator[None]:
    """Turn an OSError from writing to `place` into a MoonyardError.

    The message gives `remedy`, unless the cause is a full disk.
    """
    try:
        yield
    except OSError as error:
        raise full_disk(error, place) or MoonyardError(
            f"{place}: cannot be written ({error.strerror or error}). {remedy}"
        ) from None


def full_disk(error: BaseException, place: object = None) -> MoonyardError | None:
    """Return a MoonyardError if `error`, which may come from a library, means a full disk."""
    if not isinstance(error, OSError) or error.errno not in FULL:
        return None
    return MoonyardError(
        f"{place or error.filename or 'a file'}: cannot be written, since the disk is full "
        f"({os.strerror(error.errno)}). Free some space, and try again."
    )


_sweep_once = lru_cache(256)(sweep)
"""Sweeps each folder once, so that writing n bundles into a folder does not list it n times."""


def _make(parent: Path, resources: ExitStack) -> Path:
    _sweep_once(parent)
    while True:
        path = parent / f"{OURS}{secrets.token_hex(5)}"
        # Removal is registered before the folder exists, so that it runs last, whenever Ctrl-C
        # arrives.
        resources.callback(shutil.rmtree, path, ignore_errors=True)
        path.mkdir(0o700)
        with suppress(FileNotFoundError):  # a sweep may remove the folder before it is locked
            lock = resources.enter_context(_opened_lock(path))
            resources.callback(shutil.rmtree, path, ignore_errors=True)
            # without lock support, a sweep cannot lock and remove it either
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)
            if os.path.samestat(os.fstat(lock), os.stat(path / LOCK)):
                return path


@contextmanager
def _opened_lock(folder: Path) -> Iterator[int]:
    lock = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        yield lock
    finally:
        os.close(lock)

"""Folders for unfinished work, which go even if their maker is killed.

Each is held by a lock. The next program to make one in the same place removes those whose lock
is free.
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
"""Begins the names of this machine's. On some shared file systems another's locks cannot be seen."""
LOCK = ".lock"
"""A file, since a network file system does not share the lock of a folder between machines."""
FULL = (errno.ENOSPC, errno.EDQUOT)
ELSEWHERE = "Set TMPDIR to another folder."


class Scratch:
    """It lasts until it is closed, or until this object or this program ends."""

    def __init__(self, parent: Path | None = None) -> None:
        """In `parent`, or among the temporary files. It holds a file named LOCK."""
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
    """Remove this user's and this machine's scratch folders whose makers have died."""
    with suppress(OSError), os.scandir(parent or tempfile.gettempdir()) as entries:
        for entry in (
            one for one in entries if one.name.startswith(OURS) and NAME.fullmatch(one.name)
        ):
            with suppress(OSError):  # it is held, or another has swept it
                if entry.is_dir(follow_symlinks=False) and entry.stat().st_uid == os.geteuid():
                    with _opened_lock(Path(entry)) as lock:
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        shutil.rmtree(entry, ignore_errors=True)
                    os.rmdir(entry)  # NFS keeps a file for as long as it is open


@contextmanager
def writing(place: object, remedy: str) -> Iterator[None]:
    """Report a failure to write to `place`. The `remedy` is for any cause but a full disk."""
    try:
        yield
    except OSError as error:
        raise full_disk(error, place) or MoonyardError(
            f"{place}: cannot be written ({error.strerror or error}). {remedy}"
        ) from None


def full_disk(error: BaseException, place: object = None) -> MoonyardError | None:
    """What to tell the user, if the cause of `error` is a full disk. Libraries write files too."""
    if not isinstance(error, OSError) or error.errno not in FULL:
        return None
    return MoonyardError(
        f"{place or error.filename or 'a file'}: cannot be written, since the disk is full "
        f"({os.strerror(error.errno)}). Free some space, and try again."
    )


_sweep_once = lru_cache(256)(sweep)
"""Or writing n bundles into one folder would list it n times."""


def _make(parent: Path, resources: ExitStack) -> Path:
    _sweep_once(parent)
    while True:
        path = parent / f"{OURS}{secrets.token_hex(5)}"
        # Before it exists and once more at the very end, whenever Ctrl-C comes.
        resources.callback(shutil.rmtree, path, ignore_errors=True)
        path.mkdir(0o700)
        with suppress(FileNotFoundError):  # a sweep may take it before it is locked
            lock = resources.enter_context(_opened_lock(path))
            resources.callback(shutil.rmtree, path, ignore_errors=True)
            with suppress(OSError):  # where there are no locks, no sweep gets one either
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

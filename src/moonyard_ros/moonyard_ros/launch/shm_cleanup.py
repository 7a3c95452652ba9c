"""Fast DDS's shared memory, half a megabyte of which stays in /dev/shm after each killed process.

`fastdds shm clean` removes any program's. This removes only those that moonyard has marked.
"""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

FOLDER = Path("/dev/shm")
LOCKS = f"fastrtps_{'[0-9a-f]' * 16}_el"
"""Beside each segment, an empty file that its owner keeps locked."""
MARK = b"moonyard"


def adopt_segments() -> None:
    """Mark this process's, and sweep. Call it once a context has its first node."""
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            path = descriptor.readlink()
            if path.parent == FOLDER and path.match(LOCKS):
                with open(descriptor, "r+b") as lock:
                    lock.write(MARK)
    sweep_segments()


def sweep_segments() -> None:
    for path in FOLDER.glob(LOCKS):
        with suppress(OSError):  # it is held, or another has swept it
            if path.lstat().st_uid == os.geteuid() and path.read_bytes() == MARK:
                with path.open("rb") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    path.with_name(path.name.removesuffix("_el")).unlink(missing_ok=True)
                    path.unlink()

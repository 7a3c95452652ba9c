"""Removes the Fast DDS shared memory that killed processes leave in /dev/shm (0.5 MB each).

`fastdds shm clean` would remove the segments of any program. This module removes only those that
moonyard has marked.
"""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

FOLDER = Path("/dev/shm")
LOCKS = "fastrtps_*_el"
"""The name pattern of the empty file next to each segment or port, which its owner locks."""
MARK = b"moonyard"


def adopt_segments(process: int | str = "self") -> None:
    """Mark a process's segments and remove stale ones. Call it after a context's first node."""
    descriptors: list[Path] = []
    with suppress(OSError):  # Another process may have exited.
        descriptors = list(Path(f"/proc/{process}/fd").iterdir())
    for descriptor in descriptors:
        with suppress(OSError):
            path = descriptor.readlink()
            if path.parent == FOLDER and path.match(LOCKS):
                with open(descriptor, "r+b") as lock:
                    lock.write(MARK)
    sweep_segments()


def sweep_segments() -> None:
    """Remove this user's marked segments whose owners have exited."""
    for path in FOLDER.glob(LOCKS):
        with suppress(OSError):  # The segment is in use, or another process has removed it.
            if path.lstat().st_uid == os.geteuid() and path.read_bytes() == MARK:
                with path.open("rb") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    name = path.name.removesuffix("_el")
                    for other in name, f"sem.{name}_mutex":
                        path.with_name(other).unlink(missing_ok=True)
                    path.unlink()

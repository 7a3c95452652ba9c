"""The size-limit error and the change detection that the mesh and image readers share."""

import os


class TooLarge(ValueError):
    """A file exceeds a size limit, although it may otherwise be valid."""


def file_state(path: str) -> tuple[int, int]:
    """Return a file's modification time in nanoseconds and its size, for use in a cache key."""
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size

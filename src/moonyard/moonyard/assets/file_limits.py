"""What the readers of meshes and of images share."""

import os


class TooLarge(ValueError):
    """A file is past a limit, though it may be sound."""


def file_state(path: str) -> tuple[int, int]:
    """Changes when a file does, and so can be part of a cache's key."""
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size

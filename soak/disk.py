"""A full disk for one program, which never fills a real one."""

import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

TMPFS, RLIMIT = "tmpfs", "RLIMIT_FSIZE"
COMPLAINTS = {TMPFS: "the disk is full", RLIMIT: "File too large"}
SMALL_DISK = """
folder=$1 size=$2; shift 2
mount -t tmpfs -o size=$size soak "$folder" || exit 125
"$@"; status=$?
cp -a "$folder/." "$folder.after" || exit 125
exit $status
"""
"""The mount ends with the program, so what was written there is copied out."""


@cache
def method() -> str:
    """A small tmpfs that only the program sees, where the machine allows that."""
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "disk")).mkdir()
        try:
            subprocess.run(_on_tmpfs(["true"], folder, 4096), check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            return RLIMIT
    return TMPFS


def cramped(words: Sequence[str], folder: Path, size: int) -> list[str]:
    """The command line on which the empty `folder` holds `size` bytes, or else no file holds more."""
    if method() == TMPFS:
        return _on_tmpfs(words, folder, size)
    # Python would keep a cached module that it had cut short.
    return ["env", "PYTHONDONTWRITEBYTECODE=1", "prlimit", f"--fsize={size}", *words]


def enlarge(folder: Path) -> None:
    """After the program: put what it wrote on the real disk."""
    if (after := folder.with_name(f"{folder.name}.after")).exists():
        after.replace(folder)


def _on_tmpfs(words: Sequence[str], folder: Path, size: int) -> list[str]:
    private = ["unshare", "--user", "--map-root-user", "--mount"]
    return [*private, "sh", "-c", SMALL_DISK, "sh", str(folder), str(size), *words]

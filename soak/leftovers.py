"""Finding the temporary files that outlive a program."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from tally import Problem, Tally

KEPT = ("cache", "launch_params_")
"""The soak's own cache, and the parameter files that `ros2 launch` never removes."""


def note_leftovers(folder: Path, shared_memory: Iterable[Path], tally: Tally, case: str) -> None:
    """In a program's `folder`, and in /dev/shm. They are removed, so that each counts once."""
    private = folder / "private"
    found = {
        *(path for path in private.iterdir() if not path.name.startswith(KEPT)),
        *(path for path in private.glob("cache/*/*") if path.suffix != ".zip"),
        *folder.rglob(".moonyard-*"),
        *filter(Path.exists, shared_memory),
    }
    for path in sorted(found):
        if path.is_dir():
            tally.note(Problem.LEFTOVER, f"{case}: {path}: {[one.name for one in path.iterdir()]}")
            shutil.rmtree(path)
        elif path.exists():
            tally.note(Problem.LEFTOVER, f"{case}: {path}")
            path.unlink()

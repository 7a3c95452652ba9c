"""Set-up steps that show their progress, and are done again if interrupted or outdated."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = Path(os.environ.get("MOONYARD_RUN_DIR") or ROOT / ".run").expanduser().resolve()


class SetupError(Exception):
    """A step failed; the message says what to do."""


def say(message: str) -> None:
    print(f"run: {message}", file=sys.stderr, flush=True)


def call(*command: str | Path, env: Mapping[str, str] | None = None) -> None:
    """Run a program with all its output on standard error, which leaves standard output clean."""
    words = [str(word) for word in command]
    status = subprocess.call(words, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=env, cwd=HOME)
    if status:
        raise SetupError(f"a step ended with status {status}; see above. Run again to retry.")


def ensure(folder: Path, inputs: str, make: Callable[[], None]) -> None:
    """Have `make` fill `folder` afresh, unless it has already finished with the same inputs."""
    stamp = folder / ".made-from"

    def current() -> bool:
        return stamp.exists() and stamp.read_text() == inputs

    if current():
        return
    claim_home()
    with open(HOME / f"{folder.name}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("waiting for another ./run to finish setting up")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if current():
            return
        stamp.unlink(missing_ok=True)
        if folder.exists():
            shutil.rmtree(folder)
        make()
        stamp.write_text(inputs)


def claim_home() -> None:
    """Create HOME, or check that ./run made it, because folders under it get deleted."""
    remedy = "Set MOONYARD_RUN_DIR to a new folder with no space in its path."
    if any(character.isspace() for character in str(HOME)):
        raise SetupError(f"conda and CMake cannot work under '{HOME}'. {remedy}")
    marker = HOME / ".moonyard"
    if HOME.is_dir() and any(HOME.iterdir()) and not marker.exists():
        raise SetupError(f"'{HOME}' holds files that ./run did not make. {remedy}")
    HOME.mkdir(parents=True, exist_ok=True)
    marker.touch()
    (HOME / "COLCON_IGNORE").touch()

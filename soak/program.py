"""A program under watch: whether it hangs or crashes, and which processes it leaves running."""

import ctypes
import json
import os
import re
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from tally import Problem, Tally

PATIENCE = 300.0
"""Seconds of silence that make a hang. No job is silent for a fifth of that on an idle machine."""
LINGER = 20.0
"""Seconds for the children of a killed program to notice."""
POLL, CENSUS_PERIOD = 0.01, 0.5
PR_SET_CHILD_SUBREAPER = 36
SEGMENT = re.compile(r"/dev/shm/fastrtps_[0-9a-f]{16}(_el)?")
"""One process's own. Fast DDS's ports are shared, and the next process takes them over."""


def adopt_orphans() -> None:
    """Keep them among this process's descendants, so that nobody else's process is ever touched."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


class Program:
    def __init__(self, words: Sequence[str], folder: Path) -> None:
        """It runs in `folder`, whose `private` has its temporary files and its cache."""
        (private := folder / "private").mkdir(exist_ok=True)
        variables = {
            **os.environ,
            "TMPDIR": str(private),
            "MOONYARD_CACHE_DIR": str(private / "cache"),
            "TORCHINDUCTOR_CACHE_DIR": str(private / "cache"),  # torch keeps it in TMPDIR otherwise
        }
        self._log, self._others = folder / "log", set(psutil.Process().children(recursive=True))
        with open(self._log, "wb") as log:
            self._process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=folder,
                env=variables,
                start_new_session=True,
                # A script's background job would inherit that Ctrl-C is ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        self.pid, self._started, self._counted = self._process.pid, time.time(), 0.0
        self._seen: set[Path] = set()

    @property
    def age(self) -> float:
        return time.time() - self._started

    @property
    def output(self) -> str:
        return self._log.read_text(errors="replace")

    @property
    def reports(self) -> defaultdict[str, list[Any]]:
        """The values of each key in the JSON objects that it has printed, one to a line."""
        reported = defaultdict(list)
        for line in self.output.splitlines():
            for key, value in json.loads(line).items() if line.startswith('{"') else ():
                reported[key].append(value)
        return reported

    @property
    def shared_memory(self) -> set[Path]:
        """Its processes' files in /dev/shm. An older one is of an earlier process of that number."""
        own = set()
        for path in self._seen:
            with suppress(FileNotFoundError):
                own |= {path} if path.stat().st_mtime >= self._started else set()
        return own

    def family(self) -> list[psutil.Process]:
        """It and all that it started, orphans included."""
        return [one for one in psutil.Process().children(recursive=True) if one not in self._others]

    def catches(self, number: int) -> bool:
        """Whether it has a handler for a signal yet."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return bool(int(status.partition("SigCgt:")[2].split()[0], 16) >> (number - 1) & 1)

    def signal(self, number: int, group: bool = False) -> None:
        self._census()
        (os.killpg if group else os.kill)(self.pid, number)

    def run_until(self, due: Callable[[], bool], patience: float = PATIENCE) -> bool:
        """False if it ends first, or is silent for `patience`."""
        while self._process.poll() is None and time.time() < self._log.stat().st_mtime + patience:
            if due():
                return True
            if time.monotonic() > self._counted + CENSUS_PERIOD:
                self._census()
            time.sleep(POLL)
        return False

    def finish(
        self, tally: Tally, case: str, patience: float = PATIENCE, linger: float = LINGER
    ) -> int | None:
        """Wait for its end, and note what went wrong. Returns its status, or None after a hang."""
        try:
            self.run_until(lambda: False, patience)
            self.duration, status = self.age, self._process.poll()
            if status is None:
                tally.note(Problem.HANG, f"{case}: {self.output[-500:]}")
            else:
                for orphan in self._survivors(linger):
                    with suppress(psutil.Error):
                        tally.note(Problem.ORPHAN, f"{case}: {orphan.cmdline()}")
        finally:
            self.end()
        if "Traceback (most recent call last)" in self.output:
            tally.note(Problem.TRACEBACK, f"{case}: {self.output[-3000:]}")
        return status

    def end(self) -> None:
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()
        psutil.wait_procs(self.family(), LINGER)

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, interruption: object, *_: object) -> None:
        self.end()
        for path in self.shared_memory if interruption else ():
            path.unlink(missing_ok=True)

    def _survivors(self, patience: float) -> list[psutil.Process]:
        deadline = time.monotonic() + patience
        while (left := self.family()) and time.monotonic() < deadline:
            psutil.wait_procs(left, 0.1)
        return left

    def _census(self) -> None:
        self._counted = time.monotonic()
        for process in self.family():
            self._seen.add(openmp_file(process.pid))
            with suppress(OSError):
                for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                    if SEGMENT.fullmatch(name := os.readlink(descriptor)):
                        self._seen |= {Path(name), Path(name.removesuffix("_el"))}


def openmp_file(pid: int) -> Path:
    return Path(f"/dev/shm/__KMP_REGISTERED_LIB_{pid}_{os.getuid()}")

"""One command through every fault in turn, and then to its end, to compare with a quiet run."""

import shutil
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import psutil

import disk
from commands import Command
from leftovers import note_leftovers
from program import Program, openmp_file
from tally import Problem, Tally

SIGNALS = {"Ctrl-C": signal.SIGINT, "SIGTERM": signal.SIGTERM, "SIGKILL": signal.SIGKILL}
TRIES = 3
"""To strike a command before it ends."""
TOO_LATE = 5.0
"""Seconds. A command that succeeds this soon after a signal was ending anyway."""


def soak(command: Command, folder: Path, rng: Random, scale: float, tally: Tally) -> None:
    trial = Trial(command, folder, rng, tally)
    faults = [
        partial(trial.fill, "private"),
        partial(trial.fill, "output"),
        *([trial.kill_child] if command.children else []),
        partial(trial.interrupt, "Ctrl-C"),
        partial(trial.interrupt, "SIGTERM"),
        partial(trial.interrupt, "SIGKILL"),
    ]
    for _ in range(max(1, round(scale))):
        trial.clear()
        for fault in faults:
            if rng.random() < scale:
                fault()
        trial.complete("the last run")
    tally.measured = f"stops within {trial.slowest:.1f} s" if trial.slowest else ""


class Trial:
    """Each run resumes from whatever the last one left."""

    def __init__(self, command: Command, folder: Path, rng: Random, tally: Tally) -> None:
        self._command, self._folder, self._rng, self._tally = command, folder, rng, tally
        self._output = folder / "output"
        self._out = self._output / command.out
        self._words = command.words(self._out)
        self._shared_memory: set[Path] = set()
        self._expected: Any = None
        self._unswept = False
        """After SIGKILL nothing can be tidy until the command has been repeated."""
        self.slowest = 0.0
        """Seconds from Ctrl-C or SIGTERM to the command's end."""
        self.clear()
        self._duration = self.complete("without faults")
        self._expected = self._read("without faults")
        self._size = sum(path.stat().st_size for path in self._output.rglob("*") if path.is_file())

    def clear(self) -> None:
        for folder in (self._output, self._folder / "private"):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

    def complete(self, case: str) -> float:
        with Program(self._words, self._folder) as program:
            self._judge(program, case, {0})
        return program.duration

    def interrupt(self, name: str) -> None:
        number = SIGNALS[name]

        def strike(program: Program) -> None:
            # A terminal signals the whole group, and `kill` one process.
            program.signal(number, group=name == "Ctrl-C")
            struck = program.age
            if name == "SIGKILL":
                self._unswept = True
                self._judge(program, name, {0, -number})
                openmp_file(program.pid).unlink(missing_ok=True)  # which no later run removes
                return
            # Once Python has begun to exit, it has no handlers.
            status = self._judge(program, name, {0, 128 + number, -number})
            self.slowest = max(self.slowest, delay := program.duration - struck)
            if status == 0 and delay > TOO_LATE:
                self._tally.note(Problem.ENDING, f"{name}: was ignored")

        self._at_random(name, strike, lambda program: program.catches(signal.SIGTERM))

    def kill_child(self) -> None:
        def children(program: Program) -> list[psutil.Process]:
            family = (process for process in program.family() if process.pid != program.pid)
            return [process for process in family if not _is_of_stack(process)]

        def strike(program: Program) -> None:
            case = "a child that had ended"
            with suppress(psutil.Error, IndexError):
                victim = self._rng.choice(children(program))
                case = f"killing {' '.join(victim.cmdline()[1:8])}"
                victim.kill()
            self._judge(program, case, {0} if self._command.children == "replaces" else {0, 1})

        self._at_random("child killed", strike, lambda program: bool(children(program)))

    def fill(self, name: str) -> None:
        """Run it with too little room in the folder for its output, or for its temporary files."""
        self.clear()
        folder, case = self._folder / name, f"full {name} folder"
        most = 0.9 * self._size if folder == self._output else 2**17
        # With no room at all Python would pass over TMPDIR, and write to the real /tmp.
        size = max(int(most * self._rng.random()), 2**13)
        with Program(disk.cramped(self._words, folder, size), self._folder) as program:
            program.run_until(lambda: False)
            disk.enlarge(folder)
            status = self._judge(program, f"{case} of {size} bytes", {0, 1})
        complained = disk.COMPLAINTS[disk.method()] in program.output
        if status and not complained:
            self._tally.note(Problem.ENDING, f"{case}: not named in: {program.output[-800:]}")
        if status or complained or "nothing is cached" in program.output:
            self._tally.faults["full disk"] += 1

    def _at_random(
        self, name: str, strike: Callable[[Program], None], ready: Callable[[Program], bool]
    ) -> None:
        """Writing is brief, so half of the faults wait for it."""
        for attempt in range(TRIES):
            moment = self._duration * self._rng.random() / 2**attempt
            in_writing = self._rng.random() < 0.5 and not attempt
            with Program(self._words, self._folder) as program:
                if program.run_until(partial(self._due, program, moment, ready, in_writing)):
                    self._tally.faults[name] += 1
                    strike(program)
                    return
                self._judge(program, f"ahead of {name}", {0})

    def _due(
        self, program: Program, moment: float, ready: Callable[[Program], bool], in_writing: bool
    ) -> bool:
        if program.age < moment:
            return False
        with suppress(OSError):  # the folder may be renamed meanwhile
            writing = any(any(one.glob(".moonyard-*")) for one in (self._output, self._out))
            return (writing or not in_writing) and ready(program)
        return False

    def _judge(self, program: Program, case: str, statuses: set[int]) -> int | None:
        """If it finished its work, the next run begins afresh."""
        status = program.finish(self._tally, case)
        if status not in {None, *statuses} or (status == 1 and "error: " not in program.output):
            self._tally.note(Problem.ENDING, f"{case}: status {status}: {program.output[-800:]}")
        found = self._read(case)
        self._shared_memory |= program.shared_memory
        self._unswept &= status != 0
        if not self._unswept:
            note_leftovers(self._folder, self._shared_memory, self._tally, case)
            self._shared_memory.clear()
        if status == 0 and self._expected is not None:
            if found != self._expected:
                self._tally.note(Problem.DIFFERENCE, f"{case}: {_contrast(found, self._expected)}")
            self.clear()
        return status

    def _read(self, case: str) -> Any:
        try:
            return self._command.read(self._out)
        except Exception as error:
            self._tally.note(Problem.DAMAGE, f"{case}: {error!r}")
            return None


def _is_of_stack(process: psutil.Process) -> bool:
    """The loss of a stack's own process is an episode's outcome, and so would change the score."""
    with suppress(psutil.Error):
        return Path(process.cwd()).name == "reference_stack"
    return True


def _contrast(found: Any, expected: Any) -> str:
    if isinstance(found, dict):
        return str(sorted({name for name, _ in found.items() ^ expected.items()}))
    return f"{found!r:.500}, not {expected!r:.500}"

"""Whether long-lived processes hold more memory or files late in a run than early."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from moonyard.engines.gazebo.process import MAX_MEMORY_GROWTH
from tally import Problem, Tally

SLACK = 1.05
"""Worlds differ in size, and so do the peaks of two windows."""

Sample = dict[str, tuple[int, int]]
"""Resident bytes and open file descriptors, summed over each kind of process."""


def sample(pid: int | None = None) -> Sample:
    """Measure a process and its descendants. The default is this one."""
    root, found = psutil.Process(pid), {}
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):  # Gazebo may be being replaced.
            if words := process.cmdline():
                kind = "main" if process == root else _kind(words)
                memory, files = found.get(kind, (0, 0))
                found[kind] = memory + process.memory_info().rss, files + process.num_fds()
    return found


def note_growth(samples: Sequence[Sample], tally: Tally) -> str:
    """Compare the peaks of the last quarter with those of the second, once caches have filled."""
    quarter, figures = max(len(samples) // 4, 1), []
    windows = samples[quarter : 2 * quarter], samples[-quarter:]
    for kind in samples[-1] if windows[0] else ():
        (memory, files), (late_memory, late_files) = (
            map(max, zip(*(one.get(kind, (0, 0)) for one in window), strict=True))
            for window in windows
        )
        figures.append(f"{kind} {memory / 1e6:.0f} → {late_memory / 1e6:.0f} MB")
        # Gazebo does leak memory, and is replaced.
        if late_memory > memory * (MAX_MEMORY_GROWTH if kind == "Gazebo" else SLACK):
            tally.note(Problem.GROWTH, figures[-1])
        if late_files > files:
            tally.note(Problem.GROWTH, f"{kind} {files} → {late_files} file descriptors")
    return ", ".join(figures)


def _kind(words: list[str]) -> str:
    if "moonyard.runtime.workers.serve" in words:
        return "Gazebo" if words[-1] == "Gazebo" else "workers"
    if "-m" in words:
        return words[words.index("-m") + 1].rpartition(".")[2]
    return Path(words[1]).name  # `ros2 launch` runs a node's script.

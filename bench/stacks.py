"""The speed of lockstep with a lidar stack, and whether the reference stack repeats under load."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from table import Row, at_least, at_most, one_core

HERE = Path(__file__).parent
REFERENCE = HERE.parent / "examples/reference_stack/stack.yaml"
BUSY_LOOPS = 4


def evaluate(stack: Path, episodes: int, workers: int, *more: str) -> dict[str, Any]:
    sizes = f"--engine mujoco --suite test --episodes {episodes} --workers {workers} --json"
    command = ["moonyard", "evaluate", "Navigate-v0", "--stack", str(stack), *sizes.split(), *more]
    return json.loads(subprocess.check_output(command))


def tracks(workers: int, busy_loops: int) -> str:
    """Return the reference stack's tracks and exact returns in two episodes."""
    loops = [subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(busy_loops)]
    try:
        with tempfile.TemporaryDirectory() as out:
            evaluate(REFERENCE, 2, workers, "--out", out)
            lines = map(json.loads, Path(out, "episodes.jsonl").read_text().splitlines()[1:])
            return repr(sorted((one["seed"], one["reward"], one["track"]) for one in lines))
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def rows() -> Iterator[Row]:
    with one_core():
        figures = evaluate(HERE / "lidar_stack.yaml", 5, 1, "--set", "task.time_limit=30")["stack"]
    yield at_least(
        "Lockstep with a lidar on one core, times real time", figures["simulator_factor"], 10
    )
    runs = tracks(1, 0), tracks(2, 0), tracks(1, BUSY_LOOPS)
    yield at_most("Different results in three runs of the reference stack", len(set(runs)), 1)

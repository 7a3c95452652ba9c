"""Training runs and evaluations that resume from their folders, each on a core of its own."""

import json
import os
import subprocess
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from moonyard.evaluation.summary import interval

ROOT = Path(__file__).parent.parent


@contextmanager
def cores() -> Iterator[ThreadPoolExecutor]:
    """Give a pool that drops its waiting jobs after an error or Ctrl-C."""
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _moonyard(*words: object) -> Any:
    command = ["moonyard", *map(str, words), "--workers", "1", "--json"]
    finished = subprocess.run(command, capture_output=True, cwd=ROOT, text=True, check=False)
    # An evaluation that lost episodes ends with 1, and still gives a score.
    if not finished.stdout or finished.returncode not in (0, 1):
        raise RuntimeError(f"{command} did not finish: {finished.stderr[-2000:]}")
    return json.loads(finished.stdout)


def train(env: str, out: Path, steps: int, *options: object) -> Path:
    _moonyard("train", env, "--out", out.absolute(), "--steps", steps, *options)
    return out.absolute()


def evaluate(env: str, agent: object, out: Path, episodes: int, *options: object) -> Any:
    """Return a `score.json`. The suite is `test` and the engine MuJoCo, unless the options differ."""
    usual = "--agent", agent, "--suite", "test", "--engine", "mujoco", "--episodes", episodes
    summary = _moonyard("evaluate", env, *usual, "--out", out.absolute(), *options)
    if lost := summary["errors"]:
        warnings.warn(f"{out}: {lost} of {episodes} episodes were lost to errors.", stacklevel=1)
    return summary


def failures(summary: Any) -> str:
    return ", ".join(f"{count} {k}" for k, count in summary["outcomes"].items() if k != "success")


def score(env: str, agent: object, out: Path, episodes: int, *options: object) -> np.ndarray:
    """Return 1 for each success of an evaluation and 0 for each failure. A lost episode is NaN."""
    evaluate(env, agent, out, episodes, *options)
    _, *records = map(json.loads, (out / "episodes.jsonl").read_text().splitlines())
    found = {
        one["seed"]: np.nan if one["error"] else one["outcome"] == "success" for one in records
    }
    return np.array([found[seed] for seed in sorted(found)[:episodes]], float)


def rate(successes: np.ndarray) -> str:
    """Return the success rate of one evaluation, with its Wilson interval."""
    low, high = interval(int(np.nansum(successes)), int(np.isfinite(successes).sum()))
    return f"{np.nanmean(successes):.0%} ({100 * low:.0f}-{100 * high:.0f})"

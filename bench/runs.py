"""Training runs and evaluations that resume from their folders, each on a core of its own."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from moonyard.evaluation.summary import interval

ROOT = Path(__file__).parent.parent


class Count(NamedTuple):
    successes: int
    episodes: int

    @classmethod
    def total(cls, counts: "list[Count]") -> "Count":
        return cls(*map(sum, zip(*counts, strict=True)))

    @property
    def percent(self) -> float:
        return 100 * self.successes / self.episodes

    def __str__(self) -> str:
        low, high = interval(self.successes, self.episodes)
        return f"{self.percent:.0f}% ({100 * low:.0f}-{100 * high:.0f})"


def cores() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(len(os.sched_getaffinity(0)))


def _moonyard(*words: object) -> Any:
    command = ["moonyard", *map(str, words), "--workers", "1", "--json"]
    finished = subprocess.run(command, capture_output=True, cwd=ROOT, text=True, check=False)
    if not finished.stdout:  # An evaluation with a seed that has no world still gives a score.
        raise RuntimeError(f"{command} failed: {finished.stderr[-2000:]}")
    return json.loads(finished.stdout)


def train(env: str, out: Path, steps: int, *options: object) -> Path:
    _moonyard("train", env, "--out", out.absolute(), "--steps", steps, *options)
    return out.absolute()


def score(env: str, agent: object, out: Path, episodes: int, *options: object) -> Count:
    """Score an agent on `test` and MuJoCo, unless the options say otherwise."""
    usual = "--agent", agent, "--suite", "test", "--engine", "mujoco", "--episodes", episodes
    result = _moonyard("evaluate", env, *usual, "--out", out.absolute(), *options)
    return Count(result["outcomes"].get("success", 0), result["episodes"])

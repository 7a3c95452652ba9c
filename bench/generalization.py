"""What endless worlds and randomization are worth. Prints one table; run it again to resume.

./run python bench/generalization.py [--steps N] [--seeds N] [--episodes N] [--out DIR]
"""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import typer

from moonyard.evaluation.summary import describe, interval

TRAININGS = {
    "Endless worlds, randomized": [],
    "One ground, randomized": ["--set", "terrain.seed=1"],
    "Endless worlds, not randomized": ["--scenario", str(Path(__file__).with_name("nominal.yaml"))],
}
QUICK = "--set", "physics.step=0.02", "--envs", 32
"""For every training alike: a third faster, and sooner past the first episodes. Scoring keeps 0.01."""
EVALUATIONS = (
    ("test", "mujoco"),
    ("test", "gazebo"),
    ("test-highlands", "mujoco"),
    ("test-mars", "mujoco"),
    ("test-faults", "mujoco"),
)


def moonyard(command: str, *options: object) -> Any:
    words = ["moonyard", command, "Navigate-v0", "--workers", "1", "--json", *map(str, options)]
    return json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)


def main(
    steps: int = 320_000,
    seeds: int = 1,
    episodes: int = 60,
    out: Path = Path("out/generalization"),
) -> None:
    def train(name: str, seed: int) -> Path:
        run = out / f"{list(TRAININGS).index(name)}-{seed}"
        moonyard("train", "--out", run, "--seed", seed, "--steps", steps, *QUICK, *TRAININGS[name])
        return run

    def score(run: Any, suite: str, engine: str) -> int:
        folder = f"{run.result()}-{suite}-{engine}"
        options = "--suite", suite, "--engine", engine, "--episodes", episodes, "--out", folder
        return int(
            moonyard("evaluate", "--agent", run.result(), *options)["outcomes"].get("success", 0)
        )

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = {
            name: [pool.submit(train, name, seed) for seed in range(seeds)] for name in TRAININGS
        }
        scores = {
            name: [[pool.submit(score, run, *job) for run in runs[name]] for job in EVALUATIONS]
            for name in TRAININGS
        }
    print(
        "| Trained on |", " | ".join(f"`{suite}`, {engine}" for suite, engine in EVALUATIONS), "|"
    )
    print("|---" * (1 + len(EVALUATIONS)) + "|")
    for name, row in scores.items():
        count, totals = seeds * episodes, [sum(one.result() for one in cell) for cell in row]
        cells = (
            describe({"success_rate": n / count, "interval": interval(n, count)}) for n in totals
        )
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    typer.run(main)

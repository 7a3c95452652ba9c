"""Prints the seconds that cameras take, as JSON. cameras.py also runs this on the first release."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from table import NAVIGATE

SEEDS, ENVS = range(5), 64
VISUAL: dict[str, Any] = {"engine": "mujoco", "observations": "visual", "cameras": ["body"]}
ACTION = np.array([0.4, 0.5], np.float32)


def timed(action: Callable[[], object], count: int) -> list[float]:
    times = []
    for _ in range(count):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return times


def frames(count: int, **arguments: str) -> list[list[float]]:
    """Return the times of the first frames of each world."""
    with gymnasium.make(NAVIGATE, engine="mujoco", render_mode="rgb_array", **arguments) as env:
        worlds = []
        for seed in 100, *SEEDS:  # The first world only loads the code.
            env.reset(seed=seed)
            worlds.append(timed(env.render, count))
    return worlds[1:]


def frame(count: int = 5, **arguments: str) -> float:
    return statistics.median(min(times[1:]) for times in frames(count, **arguments))


def first_frame() -> float:
    return statistics.median(first - min(later) for first, *later in frames(3))


def step() -> float:
    with gymnasium.make(NAVIGATE, **VISUAL) as env:
        worlds = []
        for seed in SEEDS:
            env.reset(seed=seed)
            worlds.append(statistics.median(timed(partial(env.step, ACTION), 40)))
    return statistics.median(worlds)


def vector_step() -> float:
    envs = gymnasium.make_vec(NAVIGATE, ENVS, workers=1, **VISUAL)
    envs.reset(seed=0)
    times = timed(partial(envs.step, np.tile(ACTION, (ENVS, 1))), 7)
    envs.close()
    return statistics.median(times) / ENVS


MEASURES: dict[str, Callable[[], float]] = {
    "frame": frame,
    "ogre": partial(frame, 2, renderer="gazebo"),
    "first_frame": first_frame,
    "step": step,
    "vector_step": vector_step,
}

if __name__ == "__main__":
    print(json.dumps({name: MEASURES[name]() for name in sys.argv[1:]}))

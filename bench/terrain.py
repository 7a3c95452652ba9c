"""How fast worlds are made, against noise alone."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

import numpy as np
import opensimplex

import moonyard
from table import Row, at_most

ROUNDS = 21
RESOLUTION = 0.125
"""That of moon_mare."""


def world(samples: int, seed: int) -> None:
    moonyard.generate("moon_mare", seed, {"terrain.size": (samples - 1) * RESOLUTION})


def noise(samples: int, seed: int) -> None:
    source, axis = opensimplex.OpenSimplex(seed), np.arange(samples) * RESOLUTION
    for octave in range(6):
        source.noise2array(axis / 2**octave, axis / 2**octave)


def cpu_time(job: Callable[[int, int], None], samples: int, seed: int) -> float:
    start = time.process_time()
    job(samples, seed)
    return time.process_time() - start


def command_time(line: str = "generate moon_mare --out world") -> float:
    """Wall-clock seconds for a `moonyard` command, from the interpreter's start to its exit."""
    with tempfile.TemporaryDirectory() as folder:
        program = [sys.executable, "-c", "from moonyard.cli import main; main()"]
        start = time.perf_counter()
        subprocess.run([*program, *line.split()], check=True, capture_output=True, cwd=folder)
        return time.perf_counter() - start


def rows() -> Iterator[Row]:
    world(1025, 0), noise(65, 0), command_time()  # fill the compile caches
    # In turns, so that a busy machine slows both alike.
    pairs = np.array([(cpu_time(world, 1025, k), cpu_time(noise, 1025, k)) for k in range(ROUNDS)])
    sizes = np.array([(cpu_time(world, 4097, k), cpu_time(world, 1025, k)) for k in range(5)])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    small, plain = np.median(pairs, axis=0) * 1000
    yield Row("A 1025² world, ms", small)
    yield Row("Six octaves of noise alone, ms", plain)
    yield at_most("The world over the noise", np.median(np.divide(*pairs.T)), 0.25)
    growth = np.median(np.divide(*sizes.T)) * (1025 / 4097) ** 2
    yield at_most("Time for a sample, 4097² over 1025²", growth, 2)
    yield at_most("Peak memory at 4097², GB", peak, 1)
    yield at_most("moonyard generate, s", np.median([command_time() for _ in range(5)]), 3)
    yield at_most("moonyard --help, s", np.median([command_time("--help") for _ in range(5)]), 0.5)

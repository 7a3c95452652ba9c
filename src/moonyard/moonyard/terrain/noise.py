"""Fast fractal opensimplex noise, in which each octave is sampled only as finely as it needs.

The two finest octaves would cost fifteen times as much as all the rest, so they use hashed values
instead.
"""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.seed import Seed
from moonyard.terrain.grid import Grid
from moonyard.terrain.hashing import lattice, uniform

# isort: split
# Import this after moonyard.runtime.compiled, which selects the cache folder that opensimplex also
# needs.
# The public noise2array starts an OpenMP pool, after which a forked vector worker aborts.
from opensimplex.internals import _noise2

SAMPLES_PER_FEATURE = 2
NOISE_RMS = 0.25
"""The RMS of one octave after smoothing. Dividing by it makes an amplitude an RMS height."""
HASHED_LEVELS = 2
HASHED_RMS = 0.14
"""The RMS, after smoothing, of uniform random values that are one feature apart."""
SMOOTHING = 2.2
"""Subdividing flattens slopes by exp(−SMOOTHING·step²), for a step in features."""


def finest_feature(grid: Grid) -> float:
    """Return the feature size, in m, below which `fractal` omits octaves."""
    return 2 * SAMPLES_PER_FEATURE * grid.spacing


def fractal(grid: Grid, amplitudes: Mapping[float, float], seed: Seed) -> np.ndarray:
    """Return a sum of noise octaves as float32 [iy, ix].

    `amplitudes` maps each octave's feature size to its RMS height, both in m.
    """
    levels: dict[int, list[float]] = defaultdict(list)
    hashed: dict[int, list[float]] = defaultdict(list)
    for feature in amplitudes:
        if feature >= finest_feature(grid):
            level = math.floor(math.log2(feature / (SAMPLES_PER_FEATURE * grid.spacing)))
            (hashed[level + 1] if level <= HASHED_LEVELS else levels[level]).append(feature)

    coarsest = max([0, *levels, *hashed])

    def build(level: int, first: np.ndarray, count: int) -> np.ndarray:
        """Sum this and all coarser levels, at `count`² points that are 2^level samples apart."""
        if level < coarsest:
            coarse_first = first // 2 - 1
            coarse = build(level + 1, coarse_first, count // 2 + 4)
            heights = subdivide(coarse, *(first - 2 * coarse_first), count)
        else:
            heights = np.zeros((count, count), np.float32)
        for feature in levels.get(level, ()):
            rng, step = seed.child(repr(feature)).rng(), 2**level * grid.spacing / feature
            # The noise is 0 at its origin, so each octave starts somewhere else.
            x, y = (first[:, None] + np.arange(count)) * step + rng.uniform(0, 256, (2, 1))
            gain = math.exp(SMOOTHING * (step**2 - SAMPLES_PER_FEATURE**-2)) / NOISE_RMS
            add_octave(heights, x, y, rng.permutation(256), gain * amplitudes[feature])
        for feature in hashed.get(level, ()):
            keys = lattice(seed.child(repr(feature)), *(first[:, None] + np.arange(count)))
            heights += (uniform(keys, "height") - 0.5) * (amplitudes[feature] / HASHED_RMS)
        return heights

    return build(0, grid.first, grid.samples)


@compiled
def add_octave(
    heights: np.ndarray, x: np.ndarray, y: np.ndarray, permutation: np.ndarray, amplitude: float
) -> None:
    for iy in range(len(y)):
        for ix in range(len(x)):
            heights[iy, ix] += amplitude * _noise2(x[ix], y[iy], permutation)


@compiled
def subdivide(coarse: np.ndarray, first_x: int, first_y: int, count: int) -> np.ndarray:
    """Halve the spacing with a cubic B-spline, starting at fine index (first_x, first_y)."""
    fine = np.empty((count, count), np.float32)
    row, halved = np.empty(coarse.shape[1], np.float32), np.empty(2 * coarse.shape[1], np.float32)
    weights = np.array([[0.125, 0.75, 0.125], [0.0, 0.5, 0.5]], np.float32)
    side, middle, half = weights[0, 0], weights[0, 1], weights[1, 1]
    for iy in range(count):
        j, (a, b, c) = (first_y + iy) >> 1, weights[(first_y + iy) & 1]
        for i in range(len(row)):
            row[i] = a * coarse[j - 1, i] + b * coarse[j, i] + c * coarse[j + 1, i]
        for i in range(len(row) - 2):
            halved[2 * i + 2] = side * (row[i] + row[i + 2]) + middle * row[i + 1]
            halved[2 * i + 3] = half * (row[i + 1] + row[i + 2])
        wanted = halved[first_x:]
        for ix in range(count):
            fine[iy, ix] = wanted[ix]
    return fine

"""Tileable texture patterns, used for meshes and for a world's ground and rocks."""

import threading
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from moonyard.assets.materials.noise import fractal, stroke

Pattern = Literal["none", "stone", "regolith", "wood", "brushed", "scratched", "foil", "cells"]

Weights = tuple[float, float, float]
_SCRATCH = threading.local()


class PatternMaps(NamedTuple):
    """A colourless pattern: three float32 fields [row, column] and the weights that mix them.

    The weighted sums are computed only while the texture maps are written, because each full-size
    intermediate array would cost a millisecond.
    """

    fields: tuple[np.ndarray, np.ndarray, np.ndarray]
    shade: Weights = (0, 0, 0)
    """The weights that give a texel's relative change in brightness."""
    relief: Weights = (0, 0, 0)
    """The weights that give a texel's height, in units of 1/512 of the tile."""
    roughness: Weights = (0, 0, 0)
    """The weights that give the offset added to the material's roughness."""


def pattern_maps(pattern: Pattern, rng: np.random.Generator, size: int) -> PatternMaps:
    """Generate a pattern of `size` × `size` texels.

    The result is valid only until the next call in the same thread. The buffer is reused because
    allocating a new one would take longer than generating the noise.
    """
    out = getattr(_SCRATCH, "fields", None)
    if out is None or out.shape[1] != size:
        out = _SCRATCH.fields = np.empty((3, size, size), np.float32)
    return PATTERNS[pattern](rng, out)


def _plain(_: np.random.Generator, out: np.ndarray) -> PatternMaps:
    out[0] = 0
    return PatternMaps((out[0], out[0], out[0]))


def _stone(rng: np.random.Generator, out: np.ndarray) -> PatternMaps:
    """Generate mottled stone with crystals and gas holes."""
    mottle, crystals = fractal(rng, out[0], 16, 256, 0.75), fractal(rng, out[1], 128, 512, 0.9)
    holes = _peaks(fractal(rng, out[2], 64, 128, 1.0), 1.8)
    return PatternMaps(
        (mottle, crystals, holes), (0.055, 0.04, -0.2), (0.7, 0, -1.5), (0, -0.04, 0)
    )


def _regolith(rng: np.random.Generator, out: np.ndarray) -> PatternMaps:
    """Generate fine dust with clods and small pits."""
    dust, clods = (
        fractal(rng, out[0], 16, 512, 0.72),
        _peaks(fractal(rng, out[1], 64, 256, 0.7), 2.0),
    )
    pits = _peaks(fractal(rng, out[2], 32, 64, 0.4), 1.9)
    return PatternMaps((dust, clods, pits), (0.035, 0.1, -0.03), (0.55, 2.4, -3.0), (0.03, 0, 0))


def _wood(rng: np.random.Generator, out: np.ndarray) -> PatternMaps:
    """Generate growth rings that darken towards their end, with fibres along them."""
    rings = fractal(rng, out[0], 8, 64, 0.35, stretch=4)
    size = len(rings)
    rings += np.arange(size, dtype=np.float32)[:, None] * (int(rng.integers(24, 44)) / size)
    late = np.floor(rings, out=out[2])
    rings -= late
    np.subtract(1, rings, out=late)
    late *= rings
    late *= rings
    late -= 1 / 12  # Subtract the mean.
    fibres = fractal(rng, out[1], 128, 512, 0.9, stretch=16)
    return PatternMaps((late, fibres, fibres), (-1.7, 0.045, 0), (1.3, 0.12, 0), (-0.4, 0, 0))


def _brushed(rng: np.random.Generator, out: np.ndarray) -> PatternMaps:
    lines = fractal(rng, out[0], 64, 512, 1.3, stretch=64)
    return PatternMaps((lines, lines, lines), (0.03, 0, 0), (0.07, 0, 0), (0.05, 0, 0))


def _scratched(rng: np.random.Generator, out: np.ndarray) -> PatternMaps:
    count, cuts = 260, out[1]
    cuts[:] = 0
    starts, turn = rng.random((count, 2)), rng.normal(rng.uniform(0, np.pi), 0.7, count)
    runs = rng.exponential(0.05, (count, 1)) * np.column_stack([np.cos(turn), np.sin(turn)])
    stroke(cuts, np.stack([starts, starts + runs], 1), rng.uniform(0.3, 1, count))
    stains = fractal(rng, out[0], 8, 128, 0.7)
    return PatternMaps((stains, cuts, cuts), (0.035, 0.25, 0), (0, -0.6, 0), (0.04, 0.15, 0))


def _foil(rng: np.random.Generator, out: np.ndarray) -> PatternMaps:
    """Generate creases by taking the absolute value of smooth noise."""
    folds, crinkles = fractal(rng, out[0], 16, 32, 0.4), fractal(rng, out[1], 32, 64, 0.4)
    for field in (folds, crinkles):
        np.abs(field, out=field)
        field -= 0.8
    return PatternMaps((folds, crinkles, crinkles), (0.07, 0.05, 0), (3.0, 1.2, 0), (0, -0.04, 0))


def _cells(rng: np.random.Generator, out: np.ndarray) -> PatternMaps:
    """Generate solar cells of slightly different shades, with bright gaps between them."""
    size = out.shape[1]
    count = min(16, size // 4)
    side = size // count
    seam = np.arange(size) % side < max(side // 12, 1)
    gaps = (seam[:, None] | seam).astype(np.float32)
    gaps -= gaps.mean()
    shades = rng.normal(0, 1, (count, count)).astype(np.float32).repeat(side, 1).repeat(side, 0)
    return PatternMaps((shades, gaps, gaps), (0.07, 1.5, 0), (0, -0.4, 0), (0, 0.2, 0))


def _peaks(field: np.ndarray, level: float) -> np.ndarray:
    """Keep only the amount by which `field` exceeds `level`, in place."""
    field -= level
    return np.maximum(field, 0, out=field)


PATTERNS: dict[str, Callable[[np.random.Generator, np.ndarray], PatternMaps]] = {
    "none": _plain,
    "stone": _stone,
    "regolith": _regolith,
    "wood": _wood,
    "brushed": _brushed,
    "scratched": _scratched,
    "foil": _foil,
    "cells": _cells,
}

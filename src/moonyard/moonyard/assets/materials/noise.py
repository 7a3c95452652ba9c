"""Tileable fractal noise.

Random values on a periodic lattice are upsampled with a cubic B-spline, and each finer lattice adds
its own random values. All octaves together therefore cost only a third more than the finest one.
"""

import math

import numpy as np

from moonyard.runtime.compiled import compiled

BYTE_DEVIATION = 73.9
"""The standard deviation of a uniformly distributed signed byte."""
SMOOTHED = 0.48
"""The fraction of a lattice's standard deviation that remains after upsampling."""


def fractal(
    rng: np.random.Generator,
    out: np.ndarray,
    coarsest: int,
    finest: int,
    persistence: float = 0.6,
    stretch: int = 1,
) -> np.ndarray:
    """Fill the square float32 array `out` with noise, and return it.

    The noise has a mean near 0 and a standard deviation near 1. Its octaves have from `coarsest` to
    `finest` features along the height of the tile, and each feature is `stretch` times as wide as
    it is high. These three numbers must be powers of two. Each octave has `persistence` times the
    amplitude of the next coarser one.
    """
    size = len(out)
    finest = min(finest, size)
    counts = [finest >> k for k in range(finest.bit_length()) if finest >> k >= coarsest or not k]
    weights = [persistence**k for k in range(len(counts))]
    gain = 1 / (math.hypot(*weights) * BYTE_DEVIATION)
    field = None
    for rows, weight in zip(reversed(counts), weights, strict=True):
        columns = max(rows // stretch, 2)
        values = rng.bit_generator.random_raw(-(-rows * columns // 8)).view(np.int8)
        values = values[: rows * columns]
        amplitude = np.float32(gain * weight / (SMOOTHED if rows < size else 1))
        if field is None:
            field = np.full((rows, columns), -amplitude * values.sum() / values.size, np.float32)
        field = enlarge(field, rows, columns, out)
        _add(field.ravel(), values, amplitude)
    assert field is not None
    if (field := enlarge(field, size, size, out)) is not out:
        out[:] = field
    return out


def enlarge(
    field: np.ndarray, rows: int, columns: int, spare: np.ndarray | None = None
) -> np.ndarray:
    """Upsample a periodic float32 field to (`rows`, `columns`) by repeated smooth doubling.

    `spare` is reused as the output buffer if it has the right shape.
    """
    while field.shape[1] < columns:
        field = _double_columns(field)
    while field.shape[0] < rows:
        shape = 2 * len(field), field.shape[1]
        fine = spare if spare is not None and spare.shape == shape else np.empty(shape, np.float32)
        field = _double_rows(field, fine)
    return field


@compiled
def stroke(field: np.ndarray, lines: np.ndarray, depths: np.ndarray) -> None:
    """Draw lines [line, end, uv] into a periodic field, raising it to at least `depths`.

    The coordinates are fractions of the tile's size.
    """
    size = len(field)
    for k in range(len(lines)):
        x, y = lines[k, 0, 0] * size, lines[k, 0, 1] * size
        dx, dy = lines[k, 1, 0] * size - x, lines[k, 1, 1] * size - y
        steps = min(int(max(abs(dx), abs(dy))) + 1, 4 * size)
        for step in range(steps + 1):
            row = math.floor(y + dy * step / steps) % size
            column = math.floor(x + dx * step / steps) % size
            field[row, column] = max(field[row, column], depths[k])


@compiled
def _add(field: np.ndarray, values: np.ndarray, amplitude: float) -> None:
    for k in range(len(field)):
        field[k] += amplitude * np.float32(values[k])


@compiled
def _double_rows(coarse: np.ndarray, fine: np.ndarray) -> np.ndarray:
    rows, columns = coarse.shape
    side, middle, half = np.float32(0.125), np.float32(0.75), np.float32(0.5)
    for j in range(rows):
        above, here, below = coarse[j - 1], coarse[j], coarse[(j + 1) % rows]
        even, odd = fine[2 * j], fine[2 * j + 1]
        for i in range(columns):
            even[i] = side * (above[i] + below[i]) + middle * here[i]
            odd[i] = half * (here[i] + below[i])
    return fine


@compiled
def _double_columns(coarse: np.ndarray) -> np.ndarray:
    rows, columns = coarse.shape
    fine, wrapped = np.empty((rows, 2 * columns), np.float32), np.empty(columns + 2, np.float32)
    side, middle, half = np.float32(0.125), np.float32(0.75), np.float32(0.5)
    for j in range(rows):
        source, target = coarse[j], fine[j]
        wrapped[0], wrapped[columns + 1] = source[columns - 1], source[0]
        for i in range(columns):
            wrapped[i + 1] = source[i]
        for i in range(columns):
            target[2 * i] = side * (wrapped[i] + wrapped[i + 2]) + middle * wrapped[i + 1]
            target[2 * i + 1] = half * (wrapped[i + 1] + wrapped[i + 2])
    return fine

"""Add a catalogue of craters to a height field."""

import math

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.terrain.catalogues import crater_profiles
from moonyard.terrain.catalogues.craters import REACH
from moonyard.terrain.grid import Grid
from moonyard.terrain.noise import subdivide

LANES = 8
"""Rows are processed in multiples of this many samples, so that short ones also use SIMD."""
BAND = 128
"""The number of rows processed at a time, small enough to fit in the CPU cache."""
SMOOTH = 5.0
"""The erosion variance, in samples², from which a crater is stamped at half resolution."""
SUBDIVISION = 1.0
"""The variance, in samples², that one subdivision adds."""
f32 = np.float32


def stamp(heights: np.ndarray, grid: Grid, craters: np.ndarray) -> None:
    """Add craters, given youngest first in the site frame, to `heights`.

    Inside its rim, a crater erases older craters of its own size or smaller, but it is superimposed
    on larger ones. Each octave of diameter is therefore stamped through a mask of the area that
    younger craters have not erased.

    Most craters are so eroded that half the resolution represents them, at a quarter of the cost.
    """
    blur = 2 * craters["wear"] * (craters["diameter"] / grid.spacing) ** 2
    smooth = blur >= SMOOTH
    sharp = craters[~smooth]
    _stamp_bands(
        heights, *grid.site_axes(), grid.spacing, sharp, sharp["wear"], np.ones(len(sharp), bool)
    )
    if smooth.any():
        first, count = grid.first // 2 - 1, grid.samples // 2 + 4
        x, y = (first[:, None] + np.arange(count)) * (2 * grid.spacing)
        # Upsampling adds its own blur, so these craters are stamped with slightly less erosion.
        taus = craters["wear"] * (1 - SUBDIVISION / np.maximum(blur, SMOOTH))
        _stamp_bands(
            coarse := np.zeros((count, count), f32), x, y, 2 * grid.spacing, craters, taus, smooth
        )
        heights += subdivide(coarse, *(grid.first - 2 * first), grid.samples)


def _stamp_bands(
    heights: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    spacing: float,
    craters: np.ndarray,
    taus: np.ndarray,
    wanted: np.ndarray,
) -> None:
    """Stamp the `wanted` craters, eroded by `taus`. The others only erase older craters."""
    octaves = np.floor(np.log2(craters["diameter"])).astype(np.int64)
    rows, table = (
        np.searchsorted((crater_profiles.TAUS[:-1] + crater_profiles.TAUS[1:]) / 2, taus),
        crater_profiles.segments(),
    )
    north, reach = craters["y"].copy(), craters["diameter"] * (REACH / 2)
    spared = np.empty((BAND, len(x)), f32)
    for first in range(0, len(y), BAND):
        band, along = heights[first : first + BAND], y[first : first + BAND]
        taken = np.flatnonzero((north + reach >= along[0]) & (north - reach <= along[-1]))
        for octave in np.unique(octaves[taken[wanted[taken]]]):
            taken = taken[octaves[taken] >= octave]
            drawn = wanted[taken] & (octaves[taken] == octave)
            spared.fill(1)
            _stamp(band, spared, x, along, spacing, craters, taken, drawn, rows, table)


@compiled(error_model="numpy")
def _stamp(
    heights: np.ndarray,
    spared: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    spacing: float,
    craters: np.ndarray,
    taken: np.ndarray,
    drawn: np.ndarray,
    rows: np.ndarray,
    table: np.ndarray,
) -> None:
    """Mask the floor of each `taken` crater out of `spared`, and add `drawn` ones to `heights`.

    Indices are unsigned, which avoids numba's check for negative ones and lets the loops vectorize.
    """
    east, radii = np.zeros(len(x) + LANES, f32), np.zeros(len(x) + LANES, f32)
    entries, last = np.zeros(len(x) + LANES, np.uint32), f32(table.shape[1] - 1)
    for k in range(len(taken)):
        crater, row = craters[taken[k]], np.uint64(rows[taken[k]])
        radius, depth = crater["diameter"] / 2, f32(crater["fresh_depth"])
        lobes = crater["lobes"]
        c2, s2, c3, s3 = f32(lobes[0]), f32(lobes[1]), f32(lobes[2]), f32(lobes[3])
        rim = 1.001 / (1 - math.hypot(c2, s2) - math.hypot(c3, s3))
        reach = rim * crater_profiles.REACH if drawn[k] else rim
        first, stop = _span(x, spacing, crater["x"], reach * radius)
        for ix in range(np.uint64(first), np.uint64(max(stop, 0))):
            east[ix] = (x[ix] - crater["x"]) / radius
        for line in range(*_span(y, spacing, crater["y"], reach * radius)):
            iy = np.uint64(line)
            dy = f32((y[iy] - crater["y"]) / radius)
            chord = radius * math.sqrt(max(reach * reach - float(dy * dy), 0.0))
            start, stop = _span(x, spacing, crater["x"], chord)
            left, count = np.uint64(start), np.uint64(max(stop - start, 0))
            for i in range(np.uint64((max(stop - start, 0) + LANES - 1) // LANES * LANES)):
                radii[i] = _lobed_radius(east[left + i], dy, c2, s2, c3, s3)
                entries[i] = np.int32(min(radii[i] * (last / f32(crater_profiles.REACH)), last))
            if drawn[k]:
                for i in range(count):
                    rise = table[row, entries[i], 0] + radii[i] * table[row, entries[i], 1]
                    heights[iy, left + i] += spared[iy, left + i] * depth * rise
            if abs(dy) < rim:
                start, stop = _span(x, spacing, crater["x"], min(chord, rim * radius))
                for ix in range(np.uint64(start), np.uint64(max(stop, 0))):
                    edge = min(max(f32(2) * radii[ix - left] - f32(1), f32(0)), f32(1))
                    spared[iy, ix] *= edge * edge * (f32(3) - f32(2) * edge)


@compiled(error_model="numpy", inline="always")
def _lobed_radius(dx: f32, dy: f32, c2: f32, s2: f32, c3: f32, s3: f32) -> f32:
    """Return the distance from the centre, scaled by the outline's 2nd and 3rd harmonics."""
    r = np.sqrt(dx * dx + dy * dy) + f32(1e-9)
    inverse = f32(1) / r
    cos, sin = dx * inverse, dy * inverse
    cos2, sin2 = cos * cos - sin * sin, f32(2) * sin * cos
    cos3, sin3 = cos2 * cos - sin2 * sin, sin2 * cos + cos2 * sin
    return r * (f32(1) + c2 * cos2 + s2 * sin2 + c3 * cos3 + s3 * sin3)


@compiled(error_model="numpy", inline="always")
def _span(axis: np.ndarray, spacing: float, middle: float, reach: float) -> tuple[int, int]:
    """Return the index range of an evenly spaced axis that lies within `middle` ± `reach`."""
    low, high = (
        (middle - reach - axis[0]) * (1 / spacing),
        (middle + reach - axis[0]) * (1 / spacing),
    )
    return max(math.ceil(low), 0), min(math.floor(high) + 1, len(axis))

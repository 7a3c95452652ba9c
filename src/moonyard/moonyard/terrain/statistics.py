"""Terrain statistics, measured from the height field as they would be from survey data."""

import math

import numpy as np
from numpy.typing import ArrayLike

from moonyard.terrain.ground import Ground

RINGS = np.linspace(0, 2, 41)
"""The distances at which a crater's profile is sampled, in crater radii."""
MEASURABLE = 8
"""The diameter, in samples, of the smallest crater whose depth is measured."""
MAX_POINTS = 1024
"""Roughness is sampled at about this many places along each side."""


def differences(ground: Ground, baseline: float) -> np.ndarray:
    """Return the height differences (2, k) in m along x and y over `baseline` m.

    They are measured over the nearest whole number of samples, and rescaled to the baseline.
    """
    heights, lag = ground.heights, round(baseline / ground.grid.spacing)
    lag = min(max(lag, 1), len(heights) - 1)
    stride = math.ceil(len(heights) / MAX_POINTS)
    near, far = slice(None, -lag, stride), slice(lag, None, stride)
    rises = np.stack([heights[near, far], heights[far, near]]) - heights[near, near].astype(float)
    return rises.reshape(2, -1) * (baseline / (lag * ground.grid.spacing))


def slopes(ground: Ground, baseline: float) -> np.ndarray:
    """Return the steepest slopes, in degrees, of right triangles with legs of `baseline` m."""
    return np.degrees(np.arctan(np.hypot(*differences(ground, baseline)) / baseline))


def deviation(ground: Ground, baseline: float) -> float:
    """Return the RMS difference in height between points `baseline` m apart."""
    return math.sqrt(np.mean(differences(ground, baseline) ** 2))


def hurst(baselines: ArrayLike, deviations: ArrayLike) -> float:
    """Return the Hurst exponent: the power of the baseline with which the deviation grows."""
    return float(np.polyfit(np.log(baselines), np.log(deviations), 1)[0])


def crater_depths(ground: Ground) -> tuple[np.ndarray, np.ndarray]:
    """Return the measurable craters that lie fully on the grid, and their measured depths.

    A depth is measured from the centre to the highest ring. Averaging around each ring cancels the
    slope of the land.
    """
    craters, grid = ground.craters, ground.grid
    outermost = np.maximum(abs(craters["x"]), abs(craters["y"])) + craters["diameter"]
    craters = craters[
        (craters["diameter"] >= MEASURABLE * grid.spacing) & (outermost < grid.size / 2)
    ]
    turn = np.linspace(0, 2 * np.pi, 16, endpoint=False)[:, None]
    profile = np.array(
        [
            grid.interpolate(
                ground.heights,
                craters["x"] + ring * craters["diameter"] / 2 * np.cos(turn),
                craters["y"] + ring * craters["diameter"] / 2 * np.sin(turn),
            ).mean(axis=0)
            for ring in RINGS
        ]
    )
    return craters, profile.max(axis=0) - profile[0]

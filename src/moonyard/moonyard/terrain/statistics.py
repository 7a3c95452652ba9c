"""Statistics of ground, taken from its heights as one would from a survey."""

import math

import numpy as np
from numpy.typing import ArrayLike

from moonyard.terrain.ground import Ground

RINGS = np.linspace(0, 2, 41)
"""Where a crater's profile is read, in radii."""
MEASURABLE = 8
"""Samples across the smallest crater whose depth is measured."""
MAX_POINTS = 1024
"""Roughness is sampled at about this many places along each side."""


def differences(ground: Ground, baseline: float) -> np.ndarray:
    """Rises (2, k) in m along x and y over a baseline, taken to the nearest sample."""
    heights, lag = ground.heights, round(baseline / ground.grid.spacing)
    lag = min(max(lag, 1), len(heights) - 1)
    stride = math.ceil(len(heights) / MAX_POINTS)
    near, far = slice(None, -lag, stride), slice(lag, None, stride)
    rises = np.stack([heights[near, far], heights[far, near]]) - heights[near, near].astype(float)
    return rises.reshape(2, -1) * (baseline / (lag * ground.grid.spacing))


def slopes(ground: Ground, baseline: float) -> np.ndarray:
    """Degrees, in the steepest direction, of right triangles with legs of `baseline` m."""
    return np.degrees(np.arctan(np.hypot(*differences(ground, baseline)) / baseline))


def deviation(ground: Ground, baseline: float) -> float:
    """The RMS difference in height between points `baseline` m apart."""
    return math.sqrt(np.mean(differences(ground, baseline) ** 2))


def hurst(baselines: ArrayLike, deviations: ArrayLike) -> float:
    """The power of the baseline with which the deviation grows."""
    return float(np.polyfit(np.log(baselines), np.log(deviations), 1)[0])


def crater_depths(ground: Ground) -> tuple[np.ndarray, np.ndarray]:
    """The craters that are large enough and wholly inside, and their depths in the heights.

    A depth runs from the centre to the highest ring, whose mean cancels the slope of the land.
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

"""Features of Navigate's observation for learned policies, with one row per steering direction.

Stored policies were trained on exactly these numbers. To change them, add an encoder.
"""

import numpy as np

from moonyard.runtime.compiled import compiled
from moonyard.tasks.built_in.navigate.task import DISTANCE_UNIT
from moonyard.tasks.ground.height_scan import SCAN, SCAN_SHAPE, SCAN_SPACING

BEARINGS = np.radians([-90, -60, -40, -25, -12, 0, 12, 25, 40, 60, 90])
ACTIONS = np.column_stack([np.clip(1 - BEARINGS**2, 0, 1), np.clip(1.6 * BEARINGS, -1, 1)])
"""The action that steers towards each bearing."""


def _swept(speed: float, turn_rate: float) -> np.ndarray:
    """Return a weight per scan point for how near a rover-sized outline passes in one second."""
    heading = 0.085 * turn_rate * np.arange(1, 11).clip(0, 7)
    path = 0.055 * speed * np.cumsum(np.exp(1j * heading))
    local = (SCAN @ (1, 1j) - path[:, None]) * np.exp(-1j * heading[:, None])
    gaps = np.maximum(abs(local.real) - 0.37, abs(local.imag) - 0.47)
    return np.interp(gaps.min(axis=0), (-0.15, 0.15), (1, 0)) * (gaps.min(axis=0) < gaps[0])


def _weights() -> np.ndarray:
    """Return the weight of each scan point, indexed [point, kind of lane, bearing]."""
    x, y = SCAN[:, :1], SCAN[:, 1:]
    along = x * np.cos(BEARINGS) + y * np.sin(BEARINGS)
    aside = abs(y * np.cos(BEARINGS) - x * np.sin(BEARINGS))
    narrow, wide = (
        np.interp(aside, (0.35, edge), (1, 0)) * (along > 0.15) for edge in (0.65, 0.95)
    )
    turning = np.interp(np.hypot(x, y), (0.45, 0.85), (1, 0)) * (x * y * BEARINGS > 0)
    lanes = [
        narrow * np.interp(along, (0.4, 3.0), (1, 0)),
        narrow * np.interp(along, (0.5, 1.3), (1, 0)),
        wide * np.interp(along, (0.6, 1.8), (1, 0)),
        np.column_stack([_swept(*action) for action in ACTIONS]),
        turning,
    ]
    return np.stack(lanes, 1).astype(np.float32)


WEIGHTS = _weights()


def lanes(observations: np.ndarray) -> np.ndarray:
    """Convert observations [robot, value] to roughly unit features [robot, bearing, feature]."""
    cos, sin, distance, speed, drift, _, _, _, turn_rate, pitch, roll = observations[
        :, :11, None
    ].transpose(1, 0, 2)
    heights = np.ascontiguousarray(observations[:, 11:], np.float32).reshape(-1, *SCAN_SHAPE)
    hazards = 2 * _pooled(heights, WEIGHTS)
    off_course = (np.arctan2(sin, cos) - BEARINGS + np.pi) % (2 * np.pi) - np.pi
    columns = np.broadcast_arrays(
        2 * np.cos(off_course),
        abs(off_course),
        abs(BEARINGS),
        np.minimum(distance * DISTANCE_UNIT, 5) / 2.5 - 1,
        2 * speed,
        turn_rate * np.sign(BEARINGS),
        8 * drift * np.sign(BEARINGS),
        4 * (roll * np.cos(BEARINGS) - pitch * np.sin(BEARINGS)) * np.sign(BEARINGS),
        4 * (pitch * np.cos(BEARINGS) + roll * np.sin(BEARINGS)),
        hazards[:, 1, len(BEARINGS) // 2, None],  # the robot gets to any lane from the one ahead
        *hazards.transpose(1, 0, 2),
    )
    return np.stack(columns, -1).astype(np.float32)


@compiled
def _pooled(heights: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each lane's maximum of each hazard, from 0 to 1, as [robot, feature, bearing]."""
    worst = np.zeros((len(heights), 16, weights.shape[2]), np.float32)
    rows, columns = SCAN_SHAPE
    for robot, scan in enumerate(heights):
        bumps = _bumps(scan)
        ground = scan - np.maximum(bumps, 0)
        for i in range(rows):
            for j in range(columns):
                back, front = max(i - 1, 0), min(i + 1, rows - 1)
                right, left = max(j - 1, 0), min(j + 1, columns - 1)
                ledges = _ledge(scan[:, j], i), _ledge(scan[i], j)
                rock = max(sum(ledges) / 2, max(ledges) - 0.03)
                rise = (ground[front, j] - ground[back, j]) / (front - back)
                lean = (ground[i, left] - ground[i, right]) / (left - right)
                slope = np.hypot(rise, lean) / SCAN_SPACING
                for first, count, value in (
                    (0, 5, (rock - 0.075) / 0.03),  # likely too tall to cross
                    (5, 4, (rock - 0.045) / 0.03),  # perhaps
                    (9, 2, (bumps[i, j] - 0.015) / 0.1),
                    (11, 3, (slope - 0.25) / 0.35),
                    (14, 1, -scan[i, j] / 0.4),
                    (15, 1, scan[i, j] / 0.4),
                ):
                    for lane in range(count if value > 0 else 0):
                        for k, weight in enumerate(weights[i * columns + j, lane]):
                            seen = min(value, 1) * weight
                            worst[robot, first + lane, k] = max(worst[robot, first + lane, k], seen)
    return worst


@compiled
def _ledge(line: np.ndarray, index: int) -> float:
    """Return the step up to a point, in metres, less the rise next to it. An even slope gives 0."""
    most, last = -np.inf, len(line) - 1
    for side in (-1, 1):
        near, far = line[min(max(index + side, 0), last)], line[min(max(index + 2 * side, 0), last)]
        beyond = line[min(max(index - side, 0), last)]
        if 0 <= index + side <= last:
            most = max(most, line[index] - near - max(near - far, beyond - line[index]))
    return most


@compiled
def _bumps(scan: np.ndarray) -> np.ndarray:
    """Return each point's height above chords through its neighbours, in the lowest direction."""
    bumps = np.zeros_like(scan)
    rows, columns = scan.shape
    for i in range(rows):
        for j in range(columns):
            least = np.inf
            for di, dj in ((1, 0), (0, 1), (1, 1), (1, -1)):
                most = -np.inf
                for near, far in ((1, 1), (1, 2), (2, 1), (2, 2)):
                    i0, j0, i1, j1 = i - near * di, j - near * dj, i + far * di, j + far * dj
                    if i0 >= 0 and i1 < rows and min(j0, j1) >= 0 and max(j0, j1) < columns:
                        chord = (far * scan[i0, j0] + near * scan[i1, j1]) / (near + far)
                        most = max(most, scan[i, j] - chord)
                if most > -np.inf:
                    least = min(least, most)
            bumps[i, j] = least if least < np.inf else 0
    return bumps

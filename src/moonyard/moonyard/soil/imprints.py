"""The ruts that wheels leave, and the prints of other colliders, each with its spoil."""

import math
from typing import Any

import numpy as np

from moonyard.runtime.compiled import exact_kernel
from moonyard.runtime.vectors import Vec, add, dot, get, put, rotated, unit
from moonyard.soil.surface import CELL, Surface, base_height, cell, change, deposit, press

DEEPER = 5e-4
"""A body is printed again once it has sunk by this much more, in m."""
SMOOTH = 1e-4
"""A ridge lower than this, in m, is not flattened."""
BURIED, MAX_DEPTH = 1.1, 0.25
"""Soil closes over a wheel that is deeper than this many radii, and a collider this deep in m."""
MAX_REACH, CLEAR = 4.0, 0.04
"""A collider leaves no print if its radius, or the height of all its points, is above this, in m."""

SHAPE = np.dtype(
    [
        ("centre", "f8", 3),
        ("reach", "f8"),  # The radius of a bounding sphere.
        ("points", "i8", 2),  # The start and the end of its points, which include its corners.
        ("planes", "i8", 2),  # The start and the end of a hull's planes. A sphere has none.
    ]
)


@exact_kernel
def leave_rut(
    surface: Surface, wheel: Any, foot: Vec, ahead: Vec, chord: float, rim: float
) -> None:
    """Press a wheel's shape into the ground, if it has moved or sunk since the last time.

    `foot` is its lowest point, and `chord` is how far from there it leaves the ground.
    """
    x, y, depth, radius = foot[0], foot[1], wheel.sinkage, wheel.radius
    if depth > BURIED * radius:
        return
    moved = (x - wheel.printed[0]) ** 2 + (y - wheel.printed[1]) ** 2
    if moved < (0.7 * CELL) ** 2 and depth < wheel.printed[2] + max(DEEPER, depth / 20):
        return
    put(wheel.printed, (x, y, depth))
    cos, sin, _ = unit((ahead[0], ahead[1], 0.0), (1.0, 0.0, 0.0))
    half, volume = wheel.width / 2 + CELL / 2, 0.0
    wide, tall = abs(cos) * chord + abs(sin) * half, abs(sin) * chord + abs(cos) * half
    for j in range(math.ceil((y - tall) / CELL), math.floor((y + tall) / CELL) + 1):
        for i in range(math.ceil((x - wide) / CELL), math.floor((x + wide) / CELL) + 1):
            along = (i * CELL - x) * cos + (j * CELL - y) * sin
            covered = min((half - abs((j * CELL - y) * cos - (i * CELL - x) * sin)) / CELL, 1.0)
            if covered > 0 and abs(along) < chord:
                own = depth - radius + math.sqrt(radius**2 - along**2)
                volume += press(surface, i, j, covered * own)
                if covered == 1:
                    _flatten(surface, i, j, round(cos), round(sin))
                    _flatten(surface, i, j, -round(sin), round(cos))
    if not volume:
        return
    # Of what slip has dug out, half is thrown behind the wheel. The rest is squeezed aside.
    thrown = 0.5 * volume * min(wheel.dug / depth, 1.0) * min(abs(wheel.slip), 1.0)
    for k in range(3):
        for side in (-1.0, 1.0):
            for row in range(2):
                along, out = (
                    (k - 1) * chord / 2,
                    side * (half + CELL + row * (0.8 * CELL + depth / 2)),
                )
                at = x + along * cos - out * sin, y + along * sin + out * cos
                deposit(surface, at[0], at[1], (volume - thrown) / 12)
        along, out = -math.copysign(chord + 3 * CELL, rim), (k - 1) * wheel.width / 3
        deposit(surface, x + along * cos - out * sin, y + along * sin + out * cos, thrown / 3)


@exact_kernel(inline=True)
def _flatten(surface: Surface, i: int, j: int, east: int, north: int) -> None:
    """Spread a ridge of spoil at a cell onto the two beside it, as a wheel that rolls over it does."""
    own, first, second = (
        cell(surface, i, j),
        cell(surface, i + east, j + north),
        cell(surface, i - east, j - north),
    )
    ridge = own[0] + own[1] - (first[0] + first[1] + second[0] + second[1]) / 2
    if ridge > SMOOTH:
        change(surface, i, j, -ridge / 2, 0.0)
        change(surface, i + east, j + north, ridge / 4, 0.0)
        change(surface, i - east, j - north, ridge / 4, 0.0)


@exact_kernel
def leave_print(
    surface: Surface, shape: Any, points: np.ndarray, planes: np.ndarray, motion: np.ndarray
) -> None:
    """Press the underside of a convex collider into the ground, and put the spoil around it."""
    centre, reach = add(get(motion), rotated(motion, get(shape.centre), 1.0)), shape.reach
    left, right, bottom, top, depth = math.inf, -math.inf, math.inf, -math.inf, -math.inf
    for k in range(shape.points[0], shape.points[1]):
        x, y, _ = add(get(motion), rotated(motion, get(points[k].centre), 1.0))
        left, right = min(left, x - points[k].radius), max(right, x + points[k].radius)
        bottom, top = min(bottom, y - points[k].radius), max(top, y + points[k].radius)
        depth = max(depth, points[k].depth)
    if reach > MAX_REACH or depth < -CLEAR:
        return
    east, north = rotated(motion, (1.0, 0.0, 0.0), -1.0), rotated(motion, (0.0, 1.0, 0.0), -1.0)
    up = rotated(motion, (0.0, 0.0, 1.0), -1.0)
    volume = count = sx = sy = sxx = sxy = syy = 0.0
    for j in range(math.ceil(bottom / CELL), math.floor(top / CELL) + 1):
        for i in range(math.ceil(left / CELL), math.floor(right / CELL) + 1):
            x, y = i * CELL - centre[0], j * CELL - centre[1]
            if x * x + y * y >= reach**2:
                continue
            offset, pressed = cell(surface, i, j)
            level = base_height(surface, i * CELL, j * CELL) + offset + pressed - centre[2]
            low, high = -math.sqrt(reach**2 - x * x - y * y), level
            start = add(add(get(shape.centre), east, x), north, y)
            for row in range(shape.planes[0], shape.planes[1]):
                if low >= high:
                    break
                above, rise = (
                    dot(get(planes[row]), start) + planes[row, 3],
                    dot(get(planes[row]), up),
                )
                if rise < -1e-9:
                    low = max(low, -above / rise)
                else:
                    high = min(high, -above / max(rise, 1e-9))
            if level - MAX_DEPTH < low < high:
                volume += press(surface, i, j, level - low)
                count, sx, sy = count + 1, sx + x, sy + y
                sxx, sxy, syy = sxx + x * x, sxy + x * y, syy + y * y
    if volume:
        x, y = sx / count, sy / count
        spread = sxx / count - x * x, sxy / count - x * y, syy / count - y * y
        _ring(surface, centre[0] + x, centre[1] + y, spread, volume)


@exact_kernel
def _ring(surface: Surface, x: float, y: float, spread: Vec, volume: float) -> None:
    """Deposit a volume on an ellipse around a print, given the print's covariance xx, xy and yy."""
    xx, xy, yy = spread
    angle, split = math.atan2(2 * xy, xx - yy) / 2, math.sqrt((xx - yy) ** 2 / 4 + xy**2)
    long = 2.45 * math.sqrt(max((xx + yy) / 2 + split, 0.0)) + 1.5 * CELL  # beyond a box's corners
    short = 2.45 * math.sqrt(max((xx + yy) / 2 - split, 0.0)) + 1.5 * CELL
    count, cos, sin = math.ceil(math.tau * long / CELL), math.cos(angle), math.sin(angle)
    for k in range(count):
        u, v = long * math.cos(math.tau * k / count), short * math.sin(math.tau * k / count)
        deposit(surface, x + u * cos - v * sin, y + u * sin + v * cos, volume / count)

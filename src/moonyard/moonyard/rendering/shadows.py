"""The shadows that rocks, robots and props cast in sunlight, and the light of lamps.

Sunlight uses nested shadow maps around the camera. They move by whole texels, so that shadows hold
still, and their rows are packed more closely the lower the Sun is.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32

from moonyard.pose import Pose
from moonyard.rendering.buffers import buffer
from moonyard.rendering.rasterizer import NO_IDS, View, transformed
from moonyard.rendering.textures import BATCH
from moonyard.runtime.compiled import compiled, kernel

CASCADES, GROWTH = 3, 4.0
MIN_SIDE, MAX_SIDE = 80, 640
DEPTH_OFFSET = 2000.0
"""Added to a distance towards the Sun, in m, to make it positive for anything that casts a shadow."""
MARGIN = 4.0
"""The texels by which a point's lookup may stray from the point itself."""
RELIEF = 0.3
"""The height above or below its middle that a map covers, as a fraction of its half-width."""

SHADOWS = np.dtype([("at", f32, (3, BATCH)), ("texel", f32, (2, BATCH)), ("map", np.uint32, BATCH)])
"""What `sun_share_batch` works in. It reads the points `at`, and overwrites them."""

Draw = Callable[[View], None]
Point = tuple[float, float, float]


class SunShadows(NamedTuple):
    axes: np.ndarray
    """Maps a world point to its place across the sunlight, and its nearness to the Sun."""
    windows: np.ndarray
    """For each map, the scale and offset of its columns and of its rows."""
    maps: np.ndarray

    @classmethod
    def around(
        cls,
        focus: np.ndarray,
        reach: float,
        focal: float,
        sun: np.ndarray,
        rise: float,
        seen: np.ndarray,
        draw: Draw,
    ) -> "SunShadows":
        """Draw the maps.

        Args:
            focus: The middle of the maps, in the world.
            reach: The half-width of the finest map, in m.
            focal: The camera's focal length in pixels, which sets the number of texels.
            sun: The unit vector towards the Sun.
            rise: The sine of the Sun's elevation above the ground, or 1 in open space.
            seen: Planes that bound what the camera sees, as in `View`.
            draw: Draws the objects that cast shadows.
        """
        side = int(min(max(1.5 * focal, MIN_SIDE), MAX_SIDE))
        around, flat = math.atan2(sun[1], sun[0]), math.hypot(sun[0], sun[1])
        cos, sin = math.cos(around), math.sin(around)
        axes = np.array([[-sin, cos, 0, 0], [sun[2] * cos, sun[2] * sin, -flat, 0], [*sun, 0]])
        axes[2, 3] = (
            DEPTH_OFFSET + round(2 * reach * GROWTH ** (CASCADES - 1)) - round(float(sun @ focus))
        )
        maps, windows = buffer("sun", (CASCADES, side, side), np.float32), np.empty((CASCADES, 4))
        maps.fill(0)
        middle, squeeze = (axes[:2, :3] @ focus).tolist(), min(abs(rise) + RELIEF, 1)
        bounds = _caster_bounds(seen, sun)
        for index in range(CASCADES):
            across = side / 2 / (reach * GROWTH**index)
            scales = across, across / squeeze
            offsets = [
                side // 2 - round(at * scale) for at, scale in zip(middle, scales, strict=True)
            ]
            windows[index] = scales[0], offsets[0], scales[1], offsets[1]
            matrix = axes * np.array([[scales[0]], [scales[1]], [1]])
            matrix[:2, 3] = offsets
            draw(View.parallel(matrix, maps[index], bounds + np.array([0, 0, 0, MARGIN / across])))
        return cls(axes, windows, maps)


@compiled
def _caster_bounds(seen: np.ndarray, sun: np.ndarray) -> np.ndarray:
    """Return planes that bound everything that can shade a point within the planes `seen`.

    A plane still holds if no sunlight enters through it. So does any positive sum of two planes
    that is parallel to the sunlight.
    """
    facing = [one[0] * sun[0] + one[1] * sun[1] + one[2] * sun[2] for one in seen]
    bounds, count = np.empty((len(seen) ** 2, 4)), 0
    for one in range(len(seen)):
        for other in range(len(seen) * (facing[one] >= 0)):
            if other == one or facing[other] < 0:
                a, b = (1.0, 0.0) if other == one else (-facing[other], facing[one])
                for k in range(4):
                    bounds[count, k] = a * seen[one, k] + b * seen[other, k]
                length = math.sqrt(
                    bounds[count, 0] ** 2 + bounds[count, 1] ** 2 + bounds[count, 2] ** 2
                )
                for k in range(4):
                    bounds[count, k] /= length + 1e-12
                count += 1
    return bounds[:count]


@kernel
def _passing(depths: np.ndarray, x: float, y: float, nearness: float) -> float:
    """Return the weighted share of four texels that lie behind a point."""
    column, row, one = np.uint64(int(x)), np.uint64(int(y)), np.uint64(1)
    a, b = depths[row, column] < nearness, depths[row, column + one] < nearness
    c, d = depths[row + one, column] < nearness, depths[row + one, column + one] < nearness
    if a & b & c & d:
        return 1.0
    x, y = x - int(x), y - int(y)
    return (1 - y) * ((1 - x) * a + x * b) + y * ((1 - x) * c + x * d)


@kernel
def sun_share(shadows: SunShadows, point: Point, normal: Point, lift: float) -> float:
    """Return how much of the Sun a point sees. It is first lifted by `lift` texels along `normal`."""
    axes, last = shadows.axes, shadows.maps.shape[1] - 1
    across, down, nearness = transformed(axes, point[0], point[1], point[2])
    for index in range(CASCADES):
        window, own, here, below = shadows.windows[index], nearness, across, down
        if lift:
            step = lift / window[0]
            x, y, z = (
                point[0] + step * normal[0],
                point[1] + step * normal[1],
                point[2] + step * normal[2],
            )
            here, below, own = transformed(axes, x, y, z)
        x, y = here * window[0] + window[1], below * window[2] + window[3]
        if min(x, y) >= 0 and max(x, y) < last:
            return _passing(shadows.maps[index], x, y, max(own, 1e-6))  # An empty texel is 0.
    return 1.0


@kernel
def sun_share_batch(shadows: SunShadows, work: Any, lit: np.ndarray, count: np.uint64) -> None:
    """Multiply `lit` by the `sun_share` of the first `count` points of a SHADOWS record."""
    axes, last = shadows.axes, f32(shadows.maps.shape[1] - 1)
    a, b, c = _singles(axes[0]), _singles(axes[1]), _singles(axes[2])
    for k in range(count):
        x, y, z = work.at[0, k], work.at[1, k], work.at[2, k]
        work.at[0, k] = a[0] * x + a[1] * y + a[2] * z
        work.at[1, k] = b[0] * x + b[1] * y + b[2] * z
        work.at[2, k] = max(c[0] * x + c[1] * y + c[2] * z + c[3], f32(1e-6))
        work.map[k] = CASCADES
    for index in range(CASCADES - 1, -1, -1):
        window = _singles(shadows.windows[index])
        for k in range(count):
            x, y = work.at[0, k] * window[0] + window[1], work.at[1, k] * window[2] + window[3]
            if (min(x, y) >= f32(0)) & (max(x, y) < last):
                work.texel[0, k], work.texel[1, k], work.map[k] = x, y, index
    for k in range(count):
        if work.map[k] < CASCADES:
            own = shadows.maps[work.map[k]]
            share = _passing(own, work.texel[0, k], work.texel[1, k], work.at[2, k])
            if share < 1:
                lit[k] *= share


@kernel
def _singles(row: np.ndarray) -> tuple[f32, f32, f32, f32]:
    return f32(row[0]), f32(row[1]), f32(row[2]), f32(row[3])


class Lamp(NamedTuple):
    """A light that shines along its pose's x axis."""

    pose: Pose
    power: float
    """The radiant power, in W."""
    fov: float
    """The full angle of its cone, in degrees."""


class Lamps(NamedTuple):
    matrices: np.ndarray
    rows: np.ndarray
    """For each lamp: its position, its intensity in W/sr, and its map's focal length."""
    maps: np.ndarray

    @classmethod
    def of(cls, lamps: Sequence[Lamp], focal: float, draw: Draw) -> "Lamps":
        side = int(min(max(1.5 * focal, MIN_SIDE), MAX_SIDE))
        maps = buffer("lamps", (len(lamps), side, side), np.float32)
        maps.fill(0)
        matrices, rows = np.empty((len(lamps), 3, 4)), np.empty((len(lamps), 5))
        for index, (pose, power, fov) in enumerate(lamps):
            edge = math.tan(math.radians(fov) / 2)
            draw(view := View.perspective(pose, (side - 3) / 2 / edge, maps[index], NO_IDS))
            radii = np.linspace(0, 1, 64)
            rings = (
                np.array([_beam(one) for one in radii**2])
                * radii
                * edge**2
                / (1 + (radii * edge) ** 2) ** 1.5
            )
            matrices[index] = view.matrix
            rows[index] = *view.eye, power / (math.tau * rings.sum() / 63), view.scale
        return cls(matrices, rows, maps)


@kernel
def _beam(square: float) -> float:
    """Return a lamp's relative intensity, at the square of a fraction of its beam's radius."""
    return (1 - square) * (1 - square * square)


@kernel
def lamp_light(lamps: Lamps, point: Point, normal: Point, mu: float) -> float:
    """Return the irradiance of a surface from all lamps.

    Soil, which is seen at an emission cosine `mu` above 0, does not dim as the light grazes it. The
    irradiance is weighted to match, by the Lommel-Seeliger law.
    """
    total, middle = 0.0, (lamps.maps.shape[1] - 1) / 2
    for k in range(len(lamps.rows)):
        row = lamps.rows[k]
        dx, dy, dz = row[0] - point[0], row[1] - point[1], row[2] - point[2]
        distance = math.sqrt(dx * dx + dy * dy + dz * dz) + 1e-9
        facing = (dx * normal[0] + dy * normal[1] + dz * normal[2]) / distance
        lift = 2 * distance / row[4]
        x, y, depth = transformed(
            lamps.matrices[k],
            point[0] + lift * normal[0],
            point[1] + lift * normal[1],
            point[2] + lift * normal[2],
        )
        if facing > 0 and depth > 0.01:
            x, y = x / depth, y / depth
            square = ((x - middle) ** 2 + (y - middle) ** 2) / (middle - 1) ** 2
            if square < 1:
                facing = 2 * facing / (facing + mu) if mu > 0 else facing
                seen = _passing(lamps.maps[k], x, y, 1.005 / depth)
                total += row[3] * _beam(square) * facing * seen / distance**2
    return total

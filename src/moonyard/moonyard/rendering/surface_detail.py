"""Textures for what is finer than the ground's grid and the rocks' faces.

The ground has three, whose sizes share no multiple, so that none is seen to repeat: pebbles and
grain, the scenario's own pattern, and the craters and bumps that are too small for the grid. Each
has the Sun's light and shadows baked into it, with a mean of 1, so that from afar the ground has
exactly its photometric brightness.
"""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from moonyard.assets.materials.noise import fractal
from moonyard.assets.materials.patterns import pattern_maps
from moonyard.rendering.textures import mipmapped
from moonyard.runtime.compiled import compiled
from moonyard.seed import Seed
from moonyard.world.appearance import TEXELS, PatternSettings
from moonyard.world.settings import Sun

LEVELS = TEXELS.bit_length() - 1
PEBBLE_TILE = 1.618
"""The size of the pebbles' texture, in m."""
LANDFORM_TILE = 181.0
"""The size of the landforms' texture, in cells of the ground's grid."""
LIGHT_UNIT, ALBEDO_UNIT, SLOPE_UNIT = 80.0, 128.0, 64.0
"""The values of a channel that stand for 1."""
AZIMUTHS = 16
ELEVATIONS = np.array([8.0, 14, 24, 38])
"""The directions of the Sun for which textures are baked. The nearest one is used."""


class Tile(NamedTuple):
    """A square of ground that repeats. Heights are in texels."""

    heights: np.ndarray
    albedo: np.ndarray
    """The relative change in brightness."""
    stone: np.ndarray
    """From 0 to 1: how much of a pebble a texel shows, or how gravelly the ground there is."""


def baked(kind: PatternSettings | str, sun: Sun) -> np.ndarray:
    """Return a texture of sunlight, albedo and stone. That of pebbles also has bare grain's light."""
    elevation = ELEVATIONS[abs(np.log(ELEVATIONS / max(sun.elevation, 1))).argmin()]
    return _baked(kind, round(sun.azimuth * AZIMUTHS / 360) % AZIMUTHS, float(elevation))


@lru_cache(24)
def _baked(kind: PatternSettings | str, azimuth: int, elevation: float) -> np.ndarray:
    tile = TILES[kind]() if isinstance(kind, str) else _pattern(kind)
    angles = azimuth * math.tau / AZIMUTHS, math.radians(elevation)
    channels = _bake(*tile, *angles)
    if not isinstance(kind, str) and kind.pattern == "regolith":
        # From afar, only the broadest stains would be left, and they would be seen to repeat.
        for channel in channels[..., 0], channels[..., 1]:
            channel -= ndimage.uniform_filter(channel, TEXELS // 12, mode="wrap") - channel.mean()
    if kind == "pebbles":
        channels[..., 3] = _grain_light(*angles)
    return mipmapped(channels)


def _noise(name: str, coarsest: int, finest: int, persistence: float) -> np.ndarray:
    out = np.empty((TEXELS, TEXELS), np.float32)
    return fractal(Seed(0).child("detail", name).rng(), out, coarsest, finest, persistence)


def _scattered(name: str, count: int, smallest: float, largest: float, power: float) -> np.ndarray:
    """Return rows of x, y, radius and eight uniform numbers. Radii follow a power law."""
    rows = Seed(0).child("detail", name).rng().random((count, 11))
    rows[:, :2] *= TEXELS
    rows[:, 2] = smallest * (1 - rows[:, 2] * (1 - (largest / smallest) ** -power)) ** (-1 / power)
    return rows


@cache
def _grain() -> Tile:
    tile = Tile(
        0.13 * _noise("grain", 64, 512, 1.0), 0.05 * _noise("specks", 256, 512, 1), _zeros()
    )
    _stamp_pebbles(*tile, _scattered("grit", 2500, 0.8, 2.0, 3.0))
    return tile


@cache
def _pebbles() -> Tile:
    tile = Tile(*(field.copy() for field in _grain()))
    _stamp_pebbles(*tile, _scattered("pebbles", 5500, 1.1, 9.0, 2.0))
    return tile


def _grain_light(azimuth: float, elevation: float) -> np.ndarray:
    light, albedo = np.moveaxis(_bake(*_grain(), azimuth, elevation)[..., :2], 2, 0)
    return light * albedo / ALBEDO_UNIT


@cache
def _bumps() -> Tile:
    heights, albedo = 0.55 * _noise("bumps", 32, 256, 0.5), 0.025 * _noise("stains", 8, 256, 0.9)
    return Tile(heights, albedo, (0.5 + 0.35 * _noise("gravel", 16, 64, 0.55)).clip(0, 1))


@cache
def _craters() -> Tile:
    tile = _bumps()._replace(heights=0.4 * _bumps().heights)
    _stamp_craters(tile.heights, _scattered("craters", 2600, 1.6, 6.5, 2.0))
    return tile


TILES = {"pebbles": _pebbles, "bumps": _bumps, "craters": _craters}


def _zeros() -> np.ndarray:
    return np.zeros((TEXELS, TEXELS), np.float32)


@lru_cache(4)
def _pattern(settings: PatternSettings) -> Tile:
    rng = Seed(0).child("texture", repr(settings.variant)).rng()
    maps = pattern_maps(settings.pattern, rng, TEXELS)
    heights, albedo = (
        sum((gain * w * one for w, one in zip(weights, maps.fields, strict=True)), _zeros())
        for gain, weights in ((settings.relief, maps.relief), (settings.contrast, maps.shade))
    )
    return Tile(heights, albedo, (0.5 + 0.3 * _noise("patches", 8, 32, 0.6)).clip(0, 1))


@lru_cache(4)
def rock_texture(settings: PatternSettings) -> np.ndarray:
    """Return a texture of the x and y slope, the albedo and the dustiness of broken rock."""
    tile, chips = _pattern(settings), _chips()
    heights = 0.6 * tile.heights + settings.relief * (settings.pattern != "none") * chips.heights
    albedo = tile.albedo + settings.contrast * (settings.pattern != "none") * chips.albedo
    slopes = (np.roll(heights, -1, axis) - np.roll(heights, 1, axis) for axis in (1, 0))
    channels = [*(128 + SLOPE_UNIT / 2 * slope for slope in slopes), ALBEDO_UNIT * (1 + albedo)]
    return mipmapped(np.dstack([*channels, 255 * chips.stone]))


@cache
def _chips() -> Tile:
    """Return the surface that is left when flakes of many sizes break off."""
    heights = _zeros()
    _stamp_flakes(heights, _scattered("flakes", 900, 8.0, 60.0, 1.3))
    heights += 2.2 * _noise("rough", 16, 256, 0.5) + 2 * np.minimum(
        _noise("holes", 64, 128, 1) + 1.9, 0
    )
    dust = (0.5 + 0.22 * _noise("dust", 8, 256, 0.75)).clip(0, 1)
    return Tile(heights, 0.08 * _noise("veins", 8, 256, 0.8), dust)


@compiled(nogil=True, fastmath=True)
def _stamp_pebbles(
    heights: np.ndarray, albedo: np.ndarray, stone: np.ndarray, rows: np.ndarray
) -> None:
    """Add stones, each a dome that five random sides cut down."""
    for row in rows:
        radius, sides = row[2], (np.arange(5) + 0.9 * row[3:8]) * (math.tau / 5) + 9 * row[8]
        ways = np.stack((np.cos(sides), np.sin(sides))) * (0.9 + 0.7 * row[3:8][::-1]) / radius
        for y in range(int(row[1] - radius) - 1, int(row[1] + radius) + 3):
            for x in range(int(row[0] - radius) - 1, int(row[0] + radius) + 3):
                dx, dy = x - row[0], y - row[1]
                out = math.hypot(dx, dy) / (1.25 * radius)
                for k in range(5):
                    out = max(out, dx * ways[0, k] + dy * ways[1, k])
                height = radius * (0.35 + 0.5 * row[9]) * math.sqrt(max(1 - out**3, 0.0))
                at = y % TEXELS, x % TEXELS
                if out < 1 and height > heights[at]:
                    heights[at] = height + heights[at] / 2
                    stone[at], albedo[at] = min(row[10] + 0.2, 1.0), 0.3 * (row[8] - 0.5)


@compiled(nogil=True, fastmath=True)
def _stamp_craters(heights: np.ndarray, rows: np.ndarray) -> None:
    for row in rows:
        radius, depth = row[2], row[2] * (0.04 + 0.2 * row[3] ** 2)
        for y in range(int(row[1] - 1.6 * radius), int(row[1] + 1.6 * radius) + 2):
            for x in range(int(row[0] - 1.6 * radius), int(row[0] + 1.6 * radius) + 2):
                out = ((x - row[0]) ** 2 + (y - row[1]) ** 2) / radius**2
                heights[y % TEXELS, x % TEXELS] += (
                    depth * (1.4 * out - 1) * max(1 - out / 2.5, 0.0) ** 3
                )


@compiled(nogil=True, fastmath=True)
def _stamp_flakes(heights: np.ndarray, rows: np.ndarray) -> None:
    """Cut shallow, tilted scoops, which meet in sharp ridges."""
    for row in rows:
        radius, tilt_x, tilt_y = row[2], 0.5 * (row[3] - 0.5), 0.5 * (row[4] - 0.5)
        for y in range(int(row[1] - radius), int(row[1] + radius) + 1):
            for x in range(int(row[0] - radius), int(row[0] + radius) + 1):
                dx, dy, at = x - row[0], y - row[1], (y % TEXELS, x % TEXELS)
                inside = 1 - (dx * dx + dy * dy) / radius**2
                floor = (
                    -0.3 * radius**0.6 * 3 * min(3 * inside, 1.0)
                    + (tilt_x * dx + tilt_y * dy) * inside
                )
                if inside > 0:
                    heights[at] = min(heights[at], floor)


@compiled(nogil=True, fastmath=True)
def _bake(
    heights: np.ndarray, albedo: np.ndarray, stone: np.ndarray, azimuth: float, elevation: float
) -> np.ndarray:
    out, mask = np.empty((TEXELS, TEXELS, 4), np.float32), TEXELS - 1
    rise, cos, sin = math.tan(elevation), math.cos(azimuth), math.sin(azimuth)
    wrapped, tops = np.empty(2 * TEXELS, np.float32), np.empty(TEXELS, np.float32)
    total = 0.0
    for y in range(TEXELS):
        tops[:] = -1e9
        for distance in (1.5, 3.0, 5.0, 8.0, 12.0, 17.0):
            dx, dy = round(distance * cos), round(distance * sin)
            wrapped[:TEXELS] = wrapped[TEXELS:] = heights[(y + dy) & mask]
            shifted, drop = wrapped[dx & mask :], np.float32(math.hypot(dx, dy) * rise)
            for x in range(TEXELS):
                tops[x] = max(tops[x], shifted[x] - drop)
        south, here, north = heights[(y - 1) & mask], heights[y], heights[(y + 1) & mask]
        for x in range(TEXELS):
            west, east = here[(x - 1) & mask], here[(x + 1) & mask]
            sx, sy = (east - west) / 2, (north[x] - south[x]) / 2
            facing = max(1 - (sx * cos + sy * sin) / (rise + 0.3), 0.0) / math.sqrt(
                1 + sx * sx + sy * sy
            )
            light = min(facing, 2.4) * min(max(1 - 2.5 * (tops[x] - here[x]), 0.0), 1.0)
            hollow = min(max((west + east + south[x] + north[x]) / 4 - here[x], -0.8), 1.0)
            out[y, x, 0], out[y, x, 1] = light, ALBEDO_UNIT * (1 + albedo[y, x] - 0.25 * hollow)
            out[y, x, 2], out[y, x, 3] = 255 * stone[y, x], 0
            total += light
    out[:, :, 0] *= np.float32(LIGHT_UNIT * TEXELS**2 / total)
    return out

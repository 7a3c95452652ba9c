"""Apply a pattern, wear and dust to albedo, normal and roughness maps in one pass."""

from typing import NamedTuple

import numpy as np

from moonyard.assets.materials.noise import enlarge
from moonyard.assets.materials.patterns import PatternMaps
from moonyard.runtime.compiled import compiled

FLAT_NORMAL = (128, 128, 255)
"""The normal map texel of a flat surface."""
NO_MASK = np.full((1, 2), -99, np.float32)
"""A dust or wear mask that covers nothing."""
BARE = 0.78
"""The brightness of the material that wear exposes."""


class Maps(NamedTuple):
    """Texture maps of one shape, each uint8 [row, column, RGB] as in `Surface`."""

    albedo: np.ndarray
    normals: np.ndarray
    finish: np.ndarray


class CoatingSettings(NamedTuple):
    contrast: float = 1.0
    relief: float = 1.0
    roughness: float = 1.0
    """The roughness that a green value of 255 means in the input finish map."""
    ceiling: float = 1.0
    """The roughness that a green value of 255 means in the output finish map."""
    dust_colour: tuple[float, ...] = (0.0, 0.0, 0.0)


def filled(colour: tuple[float, ...] | np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Return a map of one uint8 colour. Repeating a row is far faster than broadcasting."""
    return np.tile(np.array(colour, np.uint8), columns).reshape(1, columns, 3).repeat(rows, axis=0)


def coat(
    maps: Maps,
    pattern: PatternMaps,
    how: CoatingSettings,
    dust: np.ndarray | None = None,
    wear: np.ndarray | None = None,
) -> None:
    """Apply a pattern, dust and wear to `maps` in place.

    `dust` and `wear` are masks, which may have a lower resolution than the maps. A texel's coverage
    increases as its mask value rises from 0 to 1.
    """
    rows, columns = maps.albedo.shape[:2]
    size, fields = len(pattern.fields[0]), list(pattern.fields)
    masks = [NO_MASK if mask is None else mask for mask in (dust, wear)]
    masks = [enlarge(mask, len(mask), size) for mask in masks]
    if (rows, columns) != (size, size):
        down, across = np.arange(rows) * size // rows, np.arange(columns) * size // columns
        fields = [field.take(down, 0).take(across, 1) for field in fields]
        masks = [mask.take(across, 1) for mask in masks]
    slope = how.relief * max(rows, columns) / 512 / 2
    weights = np.array([pattern.shade, pattern.relief, pattern.roughness], np.float32)
    numbers = how.contrast, slope, how.roughness / 255, 255 / how.ceiling, *how.dust_colour
    flat = (image.reshape(rows, -1) for image in maps)
    _coat(*flat, *fields, *masks, weights, np.array(numbers, np.float32))


# Assuming no NaN lets min and max compile to single instructions. Sums are not reordered, so the
# results stay bit-identical.
@compiled(error_model="numpy", fastmath={"nnan", "nsz"})
def _coat(
    albedo: np.ndarray,
    normals: np.ndarray,
    finish: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    third: np.ndarray,
    dust: np.ndarray,
    wear: np.ndarray,
    weights: np.ndarray,
    numbers: np.ndarray,
) -> None:
    """Process each row in several short float32 loops, which the compiler can vectorize."""
    f = np.float32
    contrast, slope, from_byte, to_byte = numbers[0], numbers[1], numbers[2], numbers[3]
    zero, one, half, white, middle = f(0), f(1), f(0.5), f(255), f(127.5)
    red, green, blue = white * numbers[4], white * numbers[5], white * numbers[6]
    rows, columns = first.shape
    lines = np.empty((7, columns + 2), np.float32)
    shade, rough, dusty, worn = lines[0], lines[1], lines[2], lines[3]
    for y in range(-2, rows):
        ahead = (y + 1) % rows
        above, here, below = lines[4 + (y - 1) % 3], lines[4 + y % 3], lines[4 + (y + 1) % 3]
        _sum(below[1:], first[ahead], second[ahead], third[ahead], weights[1])
        below[0], below[columns + 1] = below[columns], below[1]
        if y < 0:
            continue
        _sum(shade, first[y], second[y], third[y], weights[0])
        _sum(rough, first[y], second[y], third[y], weights[2])
        _cover(dusty, dust, y / rows, shade, f(-2), f(0.85))
        _cover(worn, wear, y / rows, shade, f(4), f(0.7))
        row = albedo[y]
        for x in range(columns):
            kept = (one - worn[x]) * (one - dusty[x]) * max(one + contrast * shade[x], zero)
            bare = f(255 * BARE) * worn[x] * (one - dusty[x]) + half
            r, g, b = f(row[3 * x]), f(row[3 * x + 1]), f(row[3 * x + 2])
            # Clipping a single channel would change the hue.
            kept = min(kept, white / max(r, g, b, one))
            row[3 * x] = np.int32(min(r * kept + bare + red * dusty[x], white))
            row[3 * x + 1] = np.int32(min(g * kept + bare + green * dusty[x], white))
            row[3 * x + 2] = np.int32(min(b * kept + bare + blue * dusty[x], white))
        row = normals[y]
        for x in range(columns):
            gain = slope * middle * (one - half * dusty[x])
            nx = f(row[3 * x]) - middle - gain * (here[x + 2] - here[x])
            ny = f(row[3 * x + 1]) - middle + gain * (below[x + 1] - above[x + 1])
            nz = f(row[3 * x + 2]) - middle
            scale = middle / np.sqrt(nx * nx + ny * ny + nz * nz + f(1e-3))
            row[3 * x] = np.int32(nx * scale + f(128))
            row[3 * x + 1] = np.int32(ny * scale + f(128))
            row[3 * x + 2] = np.int32(nz * scale + f(128))
        row = finish[y]
        for x in range(columns):
            r, g, b = f(row[3 * x]), f(row[3 * x + 1]), f(row[3 * x + 2])
            value = g * from_byte + contrast * rough[x] - f(0.2) * worn[x]
            value = max(value + (one - value) * dusty[x], f(0.03))
            row[3 * x] = np.int32(min(r + white * dusty[x], white))
            row[3 * x + 1] = np.int32(min(value * to_byte + half, white))
            row[3 * x + 2] = np.int32(b * f(dusty[x] < half))


@compiled
def _sum(line: np.ndarray, a: np.ndarray, b: np.ndarray, c: np.ndarray, by: np.ndarray) -> None:
    first, second, third = by[0], by[1], by[2]
    for x in range(len(a)):
        line[x] = first * a[x] + second * b[x] + third * c[x]


@compiled(fastmath={"nnan", "nsz"})
def _cover(
    line: np.ndarray,
    mask: np.ndarray,
    v: float,
    shade: np.ndarray,
    grip: float,
    most: float,
) -> None:
    """Fill `line` with the dust or wear coverage at `v`. The pattern's shade roughens its edge."""
    row = int(v * len(mask))
    upper, lower, share = (
        mask[row],
        mask[(row + 1) % len(mask)],
        np.float32(v * len(mask) - row),
    )
    for x in range(len(upper)):
        value = upper[x] + share * (lower[x] - upper[x]) + grip * shade[x]
        line[x] = most * min(max(value, np.float32(0)), np.float32(1))

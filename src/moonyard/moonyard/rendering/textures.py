"""Square, repeating textures with mipmaps.

One integer holds the four 8-bit channels of a texel, and those of the texel to its right. Filtering
one level then takes two reads. Two levels are blended only over the middle half of the way between
them, which keeps a texture sharp.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32

from moonyard.runtime.compiled import compiled, kernel

LANES = np.uint64(0x00FF00FF00FF00FF)
HALVES = np.uint64(0x0080008000800080)
OFFSET = float(1 << 20)
"""A whole number of repeats, which makes any coordinate positive."""
BATCH = 144
"""The pixels that are shaded together. Their values fit into the processor's first cache."""
ZERO, ONE = f32(0), f32(1)

LOOKUPS = np.dtype(
    [
        *((name, f32, BATCH) for name in ("u", "v", "detail", "blend")),
        *((name, f32, (2, BATCH)) for name in ("across", "down")),
        ("rows", np.uint32, (4, BATCH)),
        ("texels", np.int32, (8, BATCH)),
        ("channels", f32, (4, BATCH)),
    ]
)
"""What `filter_batch` works in. It reads `u`, `v` and `detail`, and writes `channels`."""

Channels = tuple[float, float, float, float]


def mipmapped(channels: np.ndarray) -> np.ndarray:
    """Pack an image [row, column, 4] of values from 0 to 255, whose side is a power of two.

    The result holds every level, from the single texel to the whole image.
    """
    return _mipmapped(np.ascontiguousarray(channels, np.float32))


@compiled(nogil=True, fastmath=True)
def _mipmapped(image: np.ndarray) -> np.ndarray:
    side = len(image)
    packed = np.empty(((4 * side * side - 1) // 3, 2), np.uint32)
    while side:
        start, half = (side * side - 1) // 3, np.empty((side // 2, side // 2, 4), np.float32)
        values = image.reshape(-1)
        rounded = np.empty(len(values), np.uint8)
        for k in range(len(values)):
            rounded[k] = np.uint8(min(max(values[k] + np.float32(0.5), 0), 255))
        texels = rounded.view(np.uint32)
        for k in range(len(texels)):
            right = k + 1 if (k + 1) & (side - 1) else k + 1 - side
            packed[start + k, 0], packed[start + k, 1] = texels[k], texels[right]
        for y in range(side // 2):
            for x in range(side // 2):
                for k in range(4):
                    upper = image[2 * y, 2 * x, k] + image[2 * y, 2 * x + 1, k]
                    half[y, x, k] = (
                        upper + image[2 * y + 1, 2 * x, k] + image[2 * y + 1, 2 * x + 1, k]
                    ) / 4
        image, side = half, side // 2
    return packed.reshape(-1).view(np.uint64)


@kernel
def log2(value: float) -> np.float32:
    """Return a base-2 logarithm to within 0.06, much faster than the exact one."""
    return f32(f32(value).view(np.int32)) * f32(1 / 8388608) - f32(126.96)


@kernel
def clamp(value: np.float32, low: float, high: float) -> np.float32:
    """Limit a value, and keep it in single precision."""
    return min(max(value, f32(low)), f32(high))


@kernel
def _mix(first: np.uint64, second: np.uint64, share: np.uint64) -> np.uint64:
    """Blend four channels that each have 16 bits of an integer."""
    return ((first * (np.uint64(256) - share) + second * share + HALVES) >> np.uint64(8)) & LANES


@kernel
def _bilinear(texture: np.ndarray, level: np.uint64, u: np.uint64, v: np.uint64) -> np.uint64:
    """Filter the level whose side is 2 ** `level`, and return channels 0, 2, 1 and 3.

    `u` and `v` have 24 bits after the point.
    """
    one, byte, eight, half = np.uint64(1), np.uint64(255), np.uint64(8), np.uint64(32)
    mask, shift = (one << level) - one, np.uint64(16) - level
    u, v = (u >> shift) - np.uint64(128), (v >> shift) - np.uint64(128)
    start = (np.uint64(0x5555555555555555) & ((one << (level + level)) - one)) + (u >> eight & mask)
    top = texture[start + (((v >> eight) & mask) << level)]
    bottom = texture[start + ((((v >> eight) + one) & mask) << level)]
    even = _mix(top & LANES, bottom & LANES, v & byte)
    odd = _mix(top >> eight & LANES, bottom >> eight & LANES, v & byte)
    return _mix(even << half >> half | odd << half, even >> half | odd >> half << half, u & byte)


@kernel
def filtered(texture: np.ndarray, levels: int, u: float, v: float, detail: float) -> Channels:
    """Return a texture's channels, from 0 to 255.

    Args:
        texture: What `mipmapped` returned.
        levels: The base-2 logarithm of the whole image's side.
        u, v: The column and the row, in repeats.
        detail: The base-2 logarithm of the number of pixels that one repeat covers.
    """
    detail = min(max(detail, 0.0), float(levels))
    x, y = np.uint64(int((u + OFFSET) * 16777216.0)), np.uint64(int((v + OFFSET) * 16777216.0))
    level = int(detail + 0.25)
    share, texel = int((detail - level - 0.25) * 512), _bilinear(texture, np.uint64(level), x, y)
    if share > 0:
        texel = _mix(texel, _bilinear(texture, np.uint64(level + 1), x, y), np.uint64(share))
    return (
        float(np.int64(texel) & 255),
        float(np.int64(texel) >> 32 & 255),
        float(np.int64(texel) >> 16 & 255),
        float(np.int64(texel) >> 48),
    )


@kernel
def filter_batch(texture: np.ndarray, levels: int, work: Any, count: np.uint64) -> None:
    """Do what `filtered` does for the first `count` entries of a LOOKUPS record.

    Only the loop that reads the texture jumps about in memory, so the others are vectorized.
    """
    most = ZERO
    for k in range(count):
        detail = clamp(work.detail[k], 0, levels)
        work.detail[k] = level = np.floor(detail + f32(0.25))
        work.blend[k] = blend = max(f32(2) * (detail - level) - f32(0.5), ZERO)
        most += blend
    _locate(work, 0, levels, count)
    if most > 0:
        _locate(work, 1, levels, count)
    for row in range(4 if most > 0 else 2):
        for k in range(count):
            pair = texture[work.rows[row, k]]
            work.texels[2 * row, k], work.texels[2 * row + 1, k] = pair, pair >> np.uint64(32)
    if most > 0:
        for k in range(count):
            a, b, blend = _level(work, 0, k), _level(work, 1, k), work.blend[k]
            for channel in range(4):
                work.channels[channel, k] = a[channel] + blend * (b[channel] - a[channel])
    else:
        for k in range(count):
            a = _level(work, 0, k)
            for channel in range(4):
                work.channels[channel, k] = a[channel]


@kernel
def _locate(work: Any, finer: int, levels: int, count: np.uint64) -> None:
    """Find the two rows and the weights for the coarser level, or with `finer` 1 for the other."""
    for k in range(count):
        level = min(work.detail[k] + f32(finer), f32(levels))
        side = np.int32(np.int32(level + f32(127)) << 23).view(f32)
        u, v = work.u[k] - f32(0.5) / side, work.v[k] - f32(0.5) / side
        u, v = (u - np.floor(u)) * side, (v - np.floor(v)) * side
        column, row = min(np.floor(u), side - ONE), min(np.floor(v), side - ONE)
        work.across[finer, k], work.down[finer, k] = u - column, v - row
        start = np.floor(side * side * f32(1 / 3)) + column
        below = row + ONE if row + ONE < side else ZERO
        work.rows[2 * finer, k] = np.int32(start + row * side)
        work.rows[2 * finer + 1, k] = np.int32(start + below * side)


@kernel
def _level(work: Any, finer: int, k: np.uint64) -> Channels:
    found, row = work.texels, 4 * finer
    texels = found[row, k], found[row + 1, k], found[row + 2, k], found[row + 3, k]
    u, v = work.across[finer, k], work.down[finer, k]
    weights = (ONE - u) * (ONE - v), u * (ONE - v), (ONE - u) * v, u * v
    return (
        _channel(texels, weights, 0),
        _channel(texels, weights, 8),
        _channel(texels, weights, 16),
        _channel(texels, weights, 24),
    )


@kernel
def _channel(texels: Any, weights: Any, shift: int) -> float:
    return (
        weights[0] * f32(np.int32(texels[0] >> shift & 255))
        + weights[1] * f32(np.int32(texels[1] >> shift & 255))
        + weights[2] * f32(np.int32(texels[2] >> shift & 255))
        + weights[3] * f32(np.int32(texels[3] >> shift & 255))
    )

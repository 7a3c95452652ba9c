"""Square, repeating textures with mipmaps.

A texel has four 8-bit channels, each in 16 bits of one integer. One multiplication then weights all
four, which makes filtering cheap.
"""

import numpy as np

from moonyard.runtime.compiled import compiled, inlined

LANES = np.uint64(0x00FF00FF00FF00FF)
HALVES = np.uint64(0x0080008000800080)
OFFSET = float(1 << 20)
"""A whole number of repeats, which makes any coordinate positive."""

Channels = tuple[float, float, float, float]


def mipmapped(channels: np.ndarray) -> np.ndarray:
    """Pack an image [row, column, 4] of values from 0 to 255, whose side is a power of two.

    The result holds every level, from the single texel to the whole image.
    """
    return _mipmapped(np.ascontiguousarray(channels, np.float32))


@compiled(nogil=True, fastmath=True)
def _mipmapped(image: np.ndarray) -> np.ndarray:
    side = len(image)
    packed = np.empty(((4 * side * side - 1) // 3, 4), np.uint16)
    while side:
        start, half = (side * side - 1) // 3, np.empty((side // 2, side // 2, 4), np.float32)
        values, out = image.reshape(-1), packed[start : start + side * side].reshape(-1)
        for k in range(len(values)):
            out[k] = np.uint16(min(max(values[k] + np.float32(0.5), 0), 255))
        for y in range(side // 2):
            for x in range(side // 2):
                for k in range(4):
                    upper = image[2 * y, 2 * x, k] + image[2 * y, 2 * x + 1, k]
                    half[y, x, k] = (
                        upper + image[2 * y + 1, 2 * x, k] + image[2 * y + 1, 2 * x + 1, k]
                    ) / 4
        image, side = half, side // 2
    return packed.reshape(-1).view(np.uint64)


@inlined
def log2(value: float) -> float:
    """Return a base-2 logarithm to within 0.06, much faster than the exact one."""
    return np.float32(value).view(np.int32) / 8388608.0 - 126.96


@inlined
def _mix(first: np.uint64, second: np.uint64, share: np.uint64) -> np.uint64:
    return ((first * (np.uint64(256) - share) + second * share + HALVES) >> np.uint64(8)) & LANES


@inlined
def _bilinear(texture: np.ndarray, level: np.uint64, u: np.uint64, v: np.uint64) -> np.uint64:
    """Filter the level whose side is 2 ** `level`. `u` and `v` have 24 bits after the point."""
    one, byte, eight = np.uint64(1), np.uint64(255), np.uint64(8)
    mask, shift = (one << level) - one, np.uint64(16) - level
    start = np.uint64(0x5555555555555555) & ((one << (level + level)) - one)
    u, v = (u >> shift) - np.uint64(128), (v >> shift) - np.uint64(128)
    left, right = (u >> eight) & mask, ((u >> eight) + one) & mask
    top = start + (((v >> eight) & mask) << level)
    bottom = start + ((((v >> eight) + one) & mask) << level)
    upper = _mix(texture[top + left], texture[top + right], u & byte)
    return _mix(upper, _mix(texture[bottom + left], texture[bottom + right], u & byte), v & byte)


@inlined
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
    # Two levels are blended only over the middle half of the way between them.
    level = int(detail + 0.25)
    share, texel = int((detail - level - 0.25) * 512), _bilinear(texture, np.uint64(level), x, y)
    if share > 0:
        texel = _mix(texel, _bilinear(texture, np.uint64(level + 1), x, y), np.uint64(share))
    return (
        float(np.int64(texel) & 255),
        float(np.int64(texel) >> 16 & 255),
        float(np.int64(texel) >> 32 & 255),
        float(np.int64(texel) >> 48),
    )

"""The heights of an elevation model anywhere around a site, read a block at a time.

Distant ground is read at every second, fourth or eighth pixel and so on, which are the levels of an
image pyramid. So the memory that is needed does not depend on the file's size.
"""

import math
import os
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import ndimage

from moonyard.terrain.dem.window import Dem, Site, Window, filled
from moonyard.terrain.grid import Grid

BLOCK = 256
"""The side of a block, in pixels of its level."""
FILL_MARGIN = 32
"""The pixels around a block from which its gaps are filled."""
SPLINE_MARGIN = 10
"""The pixels around a tile that shape its surface. One further away weighs under two millionths."""
FADE = 12
"""The number of a grid's cells beyond the file over which its edge is smoothed away."""


class SiteHeights:
    """A model's heights above a site's datum. Gaps are filled, and the file's edge continues."""

    def __init__(self, dem: Dem, site: Site) -> None:
        from affine import Affine

        try:
            self._file = dem, os.stat(dem.path).st_mtime_ns
        except OSError as error:
            raise dem.error("path", f"cannot be read ({error.strerror}).") from None
        self._site, (transform, self._shape) = site, _layout(*self._file)
        to_pixels = ~transform @ Affine(*site.transform)
        self._scales = np.array([to_pixels.a, to_pixels.e])
        self._offsets = np.array([to_pixels.c, to_pixels.f])

    def smooth(self, grid: Grid, x: float = 0.0, y: float = 0.0) -> np.ndarray:
        """Return a surface that has the model's mean in each pixel, on a grid around (x, y)."""
        level = self._level(grid.spacing / 2)
        scales, middle = self._mapping(level, x, y)
        half = abs(scales) * grid.size / 2 + SPLINE_MARGIN
        first, last = np.floor(middle - half).astype(int), np.ceil(middle + half).astype(int)
        across, up = ((np.arange(first[k], last[k] + 1) - middle[k]) / scales[k] for k in (0, 1))
        way = 1 if scales[1] > 0 else -1
        pixels = self._pixels(level, first, last).astype(float)
        return Window(self._site, pixels[::way], across, up[::way]).surface(grid)

    def sampled(self, grid: Grid) -> np.ndarray:
        """Return the heights on a grid around the site's centre. It is quicker than `smooth`."""
        level = self._level(grid.spacing)
        scales, middle = self._mapping(level, 0, 0)
        places = middle[:, None] - 0.5 + scales[:, None] * grid.axis
        ends = _shape_at(self._shape, level)[:, None] - 1
        inside = places.clip(0, ends)
        first, last = inside.min(axis=1).astype(int), inside.max(axis=1).astype(int) + 2
        heights = self._pixels(level, first, last)
        for at in inside - first[:, None]:  # along the rows, and then along the columns
            low, share = at.astype(int), (at % 1).astype(np.float32)
            heights = (heights[:, low] * (1 - share) + heights[:, low + 1] * share).T
        cell = scales[0] * grid.spacing
        if cell < 1:  # Linear interpolation would show each pixel's edges.
            heights = ndimage.uniform_filter(heights, int(min(1 / cell, 64)) | 1, mode="nearest")
        across, up = (abs(places - inside) / (FADE * cell)).clip(0, 1).astype(np.float32)
        if across.any() or up.any():
            smooth = ndimage.gaussian_filter(heights, FADE, mode="nearest")
            heights = heights + (smooth - heights) * np.maximum(across, up[:, None])
        return heights

    def _level(self, spacing: float) -> int:
        """Return the coarsest level whose pixels are no wider than `spacing`."""
        level = math.floor(math.log2(max(spacing * abs(self._scales).min(), 1)))
        return min(level, _top_level(self._shape))

    def _mapping(self, level: int, x: float, y: float) -> tuple[np.ndarray, np.ndarray]:
        """Return a level's columns and rows per metre, and a point's position among them."""
        stride, place = 1 << level, self._offsets + self._scales * (x, y)
        return self._scales / stride, (place - (level > 0) / 2) / stride

    def _pixels(self, level: int, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        columns, rows = map(np.arange, first, last)
        return np.nan_to_num(_pixels(*self._file, level, columns, rows) - self._site.datum)


@lru_cache(16)
def _layout(dem: Dem, _modified: int) -> tuple[Any, tuple[int, int]]:
    with dem.open() as raster:
        return raster.transform, raster.shape


def _top_level(shape: tuple[int, int]) -> int:
    """Return the level at which the file fits in one block, or else is two pixels wide."""
    fitting = math.ceil(math.log2(max(max(shape) / BLOCK, 1)))
    return min(fitting, max(min(shape).bit_length() - 2, 0))


def _shape_at(shape: tuple[int, int], level: int) -> np.ndarray:
    return np.array(shape) >> level


def _pixels(
    dem: Dem, modified: int, level: int, columns: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Return some rising columns and rows of a level. Those outside the file repeat its edge."""
    width, height = _shape_at(_layout(dem, modified)[1], level)
    columns, rows = columns.clip(0, width - 1), rows.clip(0, height - 1)
    across, down = (range(one[0] // BLOCK, one[-1] // BLOCK + 1) for one in (columns, rows))
    joined = np.block([[_block(dem, modified, level, i, j) for i in across] for j in down])
    return joined[np.ix_(rows - down[0] * BLOCK, columns - across[0] * BLOCK)]


def _filled_from(heights: np.ndarray, coarse: np.ndarray) -> np.ndarray:
    """Fill gaps with the next level's heights, bent to meet the pixels around them.

    The bend reaches less far than FILL_MARGIN, so that blocks agree along their edges.
    """
    is_known = ~np.isnan(heights)
    weight, total = (
        ndimage.gaussian_filter(np.where(is_known, one, 0.0), FILL_MARGIN / 8)
        for one in (1.0, np.nan_to_num(heights - coarse))
    )
    return np.where(is_known, heights, coarse + total / np.maximum(weight, 0.3))


@lru_cache(64)
def _block(dem: Dem, modified: int, level: int, column: int, row: int) -> np.ndarray:
    """Return a block's elevations [row, column], with its gaps filled."""
    with dem.open() as raster:
        raster.tagged |= dem.read_whole()
        shape, corner = _shape_at(raster.shape, level), np.array([column, row]) * BLOCK
        first = np.maximum(corner - FILL_MARGIN, 0)
        last = np.minimum(corner + BLOCK + FILL_MARGIN, shape)
        spans = (
            slice(a << level, b << level, 1 << level) for a, b in zip(first, last, strict=True)
        )
        heights, is_top = raster.read(*spans), level == _top_level(raster.shape)
    if is_top:
        heights = heights if np.isnan(heights).all() else filled(heights)
    elif np.isnan(heights).any():
        corner_above = first // 2 - 1
        spans_above = map(np.arange, corner_above, last // 2 + 2)
        coarse = _pixels(dem, modified, level + 1, *spans_above)
        across, down = (np.arange(first[k], last[k]) / 2 - 0.25 - corner_above[k] for k in (0, 1))
        places = np.meshgrid(down, across, indexing="ij")
        heights = _filled_from(heights, ndimage.map_coordinates(coarse, places, order=1))
    left, top = corner - first
    return heights[top : top + BLOCK, left : left + BLOCK].astype(np.float32)

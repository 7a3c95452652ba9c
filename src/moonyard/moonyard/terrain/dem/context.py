"""The heights of an elevation model around a world's window, for cameras."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from moonyard.errors import MoonyardError
from moonyard.terrain.dem.window import Dem, Site
from moonyard.terrain.grid import Grid

MAX_SIDE = 2400
"""The side of the largest square of pixels that is read around the window."""
FADE = 12
"""The number of a grid's cells beyond the file over which its edge is smoothed away."""


def context_heights(dem: Dem, site: Site, grids: Sequence[Grid]) -> list[np.ndarray] | None:
    """Return the model's heights on grids in the world frame, or warn and return None.

    Beyond the pixels that are read, and in gaps, the nearest heights continue smoothly.
    """
    from affine import Affine

    try:
        with dem.open() as raster:
            to_pixels = ~raster.transform @ Affine(*site.transform)
            middle = np.array([to_pixels.c, to_pixels.f])
            first = np.maximum(middle - MAX_SIDE / 2, 0).astype(int)
            last = np.minimum(middle + MAX_SIDE / 2, raster.shape).astype(int)
            pixels = (raster.read(*map(slice, first, last)) - site.datum).astype(np.float32)
    except MoonyardError as error:
        warnings.warn(f"cameras show no real ground beyond the world: {error}", stacklevel=1)
        return None
    if (gaps := np.isnan(pixels)).any():
        nearest = ndimage.distance_transform_edt(gaps, return_distances=False, return_indices=True)
        pixels = pixels[tuple(nearest)]
    return [_sampled(pixels, Affine.translation(*-first - 0.5) @ to_pixels, one) for one in grids]


def _sampled(pixels: np.ndarray, to_pixels: object, grid: Grid) -> np.ndarray:
    """Return the pixels' heights on a grid. `to_pixels` maps x and y to a column and a row."""
    place = np.array(to_pixels @ np.meshgrid(grid.axis, grid.axis))[::-1]  # type: ignore[operator]
    heights = ndimage.map_coordinates(pixels, place, order=1, mode="nearest")
    cell = float(np.hypot(*(place[:, 0, 1] - place[:, 0, 0])))
    if cell < 1:  # Linear interpolation would show each pixel's edges.
        heights = ndimage.uniform_filter(heights, int(min(1 / cell, 64)) | 1, mode="nearest")
    ends = np.reshape(pixels.shape, (2, 1, 1)) - 1
    beyond = np.maximum(-place, place - ends).max(axis=0) / (FADE * cell)
    smooth = ndimage.gaussian_filter(heights, FADE, mode="nearest")
    return heights + (smooth - heights) * beyond.clip(0, 1).astype(np.float32)

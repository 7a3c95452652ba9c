"""Crop a real site from an elevation model, and combine it with finer procedural detail."""

import math
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from moonyard.config import Config, Share
from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.terrain.dem.geodesy import Place, place_of
from moonyard.terrain.dem.raster import ElevationFile, Raster, Sheared
from moonyard.terrain.grid import LANDING_ZONE, Grid

MAX_PIXELS = 25_000_000
"""The maximum number of pixels in a window, and in a file that is fully checked on first use."""
STRIP_PIXELS = 1_000_000
MARGIN = 3
"""The number of extra pixels read around a window, which shape the surface at its edge."""
ATTEMPTS = 64
MAX_SEARCHED = 4_000_000
"""A file of up to this many pixels is searched exhaustively if random windows all fail."""
MAX_SURVEYED = 512
"""The pixels along a side at which a streamed site is checked for gaps."""
MAX_STRETCH = 0.25
"""The largest relative difference in pixel size between a window's centre and its corners."""


class Site(Config):
    """Where a world lies in its elevation model."""

    crs: str
    """The model's coordinate system as WKT, or empty."""
    transform: tuple[float, float, float, float, float, float]
    """(a, b, c, d, e, f): the world's (x, y) is the model's (ax + by + c, dx + ey + f)."""
    datum: float
    """The elevation, in m, of the world's z = 0."""
    pixel: float
    """The shorter side of the model's pixels, in m."""

    @property
    def centre(self) -> list[float]:
        return [self.transform[2], self.transform[5]]

    def moved(self, x: float, y: float) -> "Site":
        """Return the site of a frame whose origin is at (x, y) in this one, with the same datum."""
        a, b, c, d, e, f = self.transform
        return self.model_copy(
            update={"transform": (a, b, c + a * x + b * y, d, e, f + d * x + e * y)}
        )

    def place(self) -> Place | None:
        """Return the latitude, longitude and north at the centre, or None if they are unknown."""
        return place_of(self.crs, self.transform) if self.crs else None


@dataclass(frozen=True, eq=False)
class Window:
    """A rectangle of pixels cropped from an elevation model."""

    site: Site
    heights: np.ndarray
    """The mean height of each pixel [iy, ix], in m above the datum."""
    x: np.ndarray
    """The x coordinates of the pixel edges, in the world frame."""
    y: np.ndarray

    def impose(self, heights: np.ndarray, grid: Grid) -> Site:
        """Add a smooth surface to `heights` so that its mean in each pixel matches the model.

        The heights are then shifted so that the grid's centre is near 0. The returned site has the
        elevation of that centre as its datum.
        """
        cells, missing = _cell_edges(grid), self.heights
        if heights.any():
            detail = _rebin(_rebin(heights, cells, self.y, 1).T, cells, self.x, 1).T
            missing = missing - detail
        heights += replace(self, heights=missing).surface(grid)
        middle = round(float(grid.interpolate(heights, 0, 0)), 2)
        heights -= middle
        return self.site.model_copy(update={"datum": round(self.site.datum + middle, 2)})

    def surface(self, grid: Grid) -> np.ndarray:
        """Return a smooth surface on a grid, whose mean in each pixel matches the model."""
        cells = _cell_edges(grid)
        return _rebin(_rebin(self.heights.T, self.x, cells, 3).T, self.y, cells, 3)

    def slope(self, grid: Grid) -> float:
        """Return the mean slope of the landing zone, in degrees."""
        zone = _landing_zone(grid)
        self.impose(heights := np.zeros((zone.samples,) * 2), zone)
        return zone.mean_slope(heights)


class Dem(ElevationFile):
    """A digital elevation model, cropped to the terrain's size."""

    centre: tuple[float, float] | None = None
    """The window's centre in the file's coordinates. By default, each seed samples a valid one."""
    fill: Share = 0.0
    """The largest fraction of a window's pixels that may be missing. They are interpolated."""

    def check(self, grid: Grid, is_streamed: bool = False) -> None:
        """Raise MoonyardError for faults that affect windows of this size whatever the seed."""
        if self.centre:
            self.window(grid, Seed(0), None, is_streamed)
        else:
            with self.open() as raster:
                self._half_window(raster, grid.size)
            self.read_whole()

    def locate(self, grid: Grid, seed: Seed, max_slope: float | None) -> Site:
        """Return the site of a streamed world, chosen as `window` does. Its centre has z near 0."""
        zone = _landing_zone(grid)
        return self.window(grid, seed, max_slope, True).impose(np.zeros((zone.samples,) * 2), zone)

    def window(
        self, grid: Grid, seed: Seed, max_slope: float | None = None, is_streamed: bool = False
    ) -> Window:
        """Return the window at `centre`, or else a random one.

        The landing zone of a random window is no steeper than `max_slope` degrees on average.
        For a streamed world, only the pixels of the landing zone are returned.
        """
        crop = self._crop_centre if is_streamed else self._crop
        with self.open() as raster:
            if self.centre:
                window = crop(raster, np.array(~raster.transform @ self.centre), grid)
                self.read_whole()
                return window
            raster.tagged |= self.read_whole()
            for place in self._places(raster, grid, seed):
                try:
                    window = crop(raster, place, grid)
                except _Unsuitable as error:
                    last = error.reason
                    continue
                except Sheared:
                    last = "lies where the projection shears the ground. Reproject the file."
                    continue
                if max_slope is None or window.slope(grid) <= max_slope:
                    return window
                last = "is too steep. Raise terrain.max_slope, or set it to null."
        raise self.error("centre", f"no window of {grid.size:g} m was found. The last one {last}")

    def read_whole(self) -> bool:
        """Return whether the file is small enough to be checked as a whole, and has no fault."""
        return _read_whole(self, os.stat(self.path).st_mtime_ns)

    def _half_window(self, raster: Raster, size: float) -> np.ndarray:
        """Return half a window's sides in pixels at the file's centre, and check that it fits."""
        shape = np.array(raster.shape)
        pixel = raster.pixel_size(*shape / 2)
        half = size / 2 / pixel
        if not np.isfinite(half).all():
            raise self.error("path", "its middle is not on the body. Correct its projection.")
        if shape.min() < 2:
            raise self.error("path", "is only one pixel wide. Give a larger file.")
        if (2 * half > shape + 1e-6).any():
            extent = " × ".join(f"{side:,.6g}" for side in shape * pixel)
            raise self.error(
                "path",
                f"covers {extent} m in {shape[0]} × {shape[1]} pixels, too little for "
                f"{size:g} m. Lower terrain.size.",
            )
        return half

    def _places(self, raster: Raster, grid: Grid, seed: Seed) -> Iterator[np.ndarray]:
        """Yield candidate window centres, in pixel coordinates."""
        shape, rng = np.array(raster.shape), seed.rng()
        half = self._half_window(raster, grid.size)
        for _ in range(ATTEMPTS):
            yield half + rng.random(2) * (shape - 2 * half)
        if shape.prod() <= MAX_SEARCHED:
            from scipy.ndimage import uniform_filter

            gaps = np.isnan(raster.read(slice(0, shape[0]), slice(0, shape[1]))).T
            span = 2 * np.ceil(half - 0.5).astype(int) + 1
            share = uniform_filter(gaps.astype(float), span, mode="constant", cval=1.0)
            yield from rng.permutation(np.argwhere(share <= self.fill + 1e-9))[:ATTEMPTS] + 0.5

    def _crop_centre(self, raster: Raster, place: np.ndarray, grid: Grid) -> Window:
        """Check a window at some of its pixels, and return its landing zone."""
        half = grid.size / 2 / self._measure(raster, place, grid)
        low, high = np.floor(place - half + 1e-6), np.ceil(place + half - 1e-6)
        counts = (high - low).astype(int)
        steps = [math.ceil(count / MAX_SURVEYED) for count in counts]
        spans = map(slice, low.astype(int), low.astype(int) + counts // steps * steps, steps)
        self._check_gaps(raster.read(*spans))
        return self.model_copy(update={"fill": 1.0})._crop(raster, place, _landing_zone(grid))

    def _check_gaps(self, heights: np.ndarray) -> None:
        if (gaps := np.isnan(heights).mean()) > self.fill or gaps == 1:
            remedy = "Move it, lower terrain.size or raise terrain.dem.fill."
            reason = f"is {gaps:.2%} gaps. {remedy if gaps < 1 else 'Move it, or check the file.'}"
            raise _Unsuitable(self, reason)

    def _crop(self, raster: Raster, place: np.ndarray, grid: Grid) -> Window:
        from affine import Affine

        pixel = self._measure(raster, place, grid)
        half = grid.size / 2 / pixel
        low, high = np.floor(place - half + 1e-6), np.ceil(place + half - 1e-6)
        if (count := (high - low).prod()) > MAX_PIXELS:
            raise self.error(
                "path",
                f"the window holds {count:,.0f} pixels; the limit is {MAX_PIXELS:,}. "
                "Lower terrain.size, or resample the file.",
            )
        first = np.maximum(low - MARGIN, 0).astype(int)
        last = np.minimum(high + MARGIN, raster.shape).astype(int)
        heights = raster.read(*map(slice, first, last))
        (left, top), (right, bottom) = (low - first).astype(int), (high - first).astype(int)
        inside = heights[top:bottom, left:right]
        self._check_gaps(inside)
        datum = round(float(np.nanmean(inside)), 2)
        heights = filled(heights - datum)
        x, y = ((np.arange(first[k], last[k] + 1) - place[k]) * pixel[k] for k in (0, 1))
        upward = np.sign(raster.transform.determinant)
        if upward < 0:  # rows run from north to south, as in most files
            heights, y = heights[::-1], -y[::-1]
        to_pixels = Affine.translation(*place) @ Affine.scale(1 / pixel[0], upward / pixel[1])
        site = Site(
            crs=raster.crs.to_wkt() if raster.crs else "",
            transform=tuple(raster.transform @ to_pixels)[:6],
            datum=datum,
            pixel=pixel.min(),
        )
        return Window(site, heights, x, y)

    def _measure(self, raster: Raster, place: np.ndarray, grid: Grid) -> np.ndarray:
        """Return the pixel size in a window. Reject one that leaves the file or is distorted."""
        shape = np.array(raster.shape)
        pixel = raster.pixel_size(*np.clip(place, 0.5, shape - 0.5))
        half = grid.size / 2 / pixel
        if not ((place - half > -1e-6) & (place + half < shape + 1e-6)).all():
            x, y = np.transpose([raster.transform @ corner for corner in ((0, 0), raster.shape)])
            raise _Unsuitable(
                self,
                f"leaves the file, which spans x {x.min():.9g} to {x.max():.9g} and y {y.min():.9g} "
                f"to {y.max():.9g}. Move it, or lower terrain.size.",
            )
        for corner in np.clip([place - half, place + half], 0.5, shape - 0.5):
            if not (abs(raster.pixel_size(*corner) / pixel - 1) < MAX_STRETCH).all():
                reason = "is badly stretched by the projection. Lower terrain.size, or reproject."
                raise _Unsuitable(self, reason)
        return pixel


class _Unsuitable(MoonyardError):
    """This window cannot be used, but another in the same file may be usable."""

    def __init__(self, dem: Dem, reason: str) -> None:
        super().__init__(str(dem.error("centre", f"the window {reason}")))
        self.reason = reason

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return MoonyardError, self.args


@lru_cache(64)
def _read_whole(dem: Dem, _modified: int) -> bool:
    """Read all of a small file once, so that a fault shows now instead of in a later window.

    If the window is fixed, a fault elsewhere in the file is harmless and gives only a warning. The
    result is whether the whole file was read without error.
    """
    try:
        with dem.open() as raster:
            columns, rows = raster.shape
            if columns * rows > MAX_PIXELS:
                return False
            step = max(STRIP_PIXELS // columns, 1)
            for top in range(0, rows, step):
                raster.read(slice(0, columns), slice(top, min(top + step, rows)))
    except MoonyardError as error:
        if not dem.centre:
            raise
        warnings.warn(str(error), stacklevel=1)
        return False
    return True


def _landing_zone(grid: Grid) -> Grid:
    return replace(LANDING_ZONE, size=min(LANDING_ZONE.size, grid.size))


def _cell_edges(grid: Grid) -> np.ndarray:
    return np.append(grid.axis, grid.axis[-1] + grid.spacing) - grid.spacing / 2


def filled(heights: np.ndarray) -> np.ndarray:
    """Return the heights with NaN gaps filled by interpolation."""
    from rasterio.fill import fillnodata

    gaps = np.isnan(heights)
    if not gaps.any():
        return heights
    guess = fillnodata(np.nan_to_num(heights), ~gaps, sum(heights.shape), smoothing_iterations=20)
    return np.where(gaps, guess, heights)


def _rebin(means: np.ndarray, edges: np.ndarray, new_edges: np.ndarray, degree: int) -> np.ndarray:
    """Resample the means of rows between `edges` to means between `new_edges`.

    Interpolating the cumulative sum with a spline conserves volume, both when upsampling and when
    downsampling. Degree 1 treats each row as flat, with zero outside the edges. Degree 3 gives a
    smooth surface.
    """
    from scipy.interpolate import make_interp_spline

    totals = np.zeros((len(edges), means.shape[1]))
    np.cumsum(means * np.diff(edges)[:, None], axis=0, out=totals[1:])
    spline = make_interp_spline(edges, totals, min(degree, len(means)))
    at = np.clip(new_edges, edges[0], edges[-1]) if degree == 1 else new_edges
    return np.diff(spline(at), axis=0) / np.diff(new_edges)[:, None]

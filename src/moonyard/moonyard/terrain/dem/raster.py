"""Read elevation files: the ground size of their pixels, and windows of heights in metres."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Self
from xml.etree.ElementTree import ParseError

import numpy as np
from pydantic import Field, model_validator

from moonyard.config import Config, Length
from moonyard.config.model import refusal
from moonyard.errors import MoonyardError
from moonyard.runtime.extras import require
from moonyard.terrain.dem import pds4
from moonyard.terrain.dem.geodesy import body_centred, spheroid
from moonyard.terrain.dem.pds import Label

INDIRECT_DRIVERS = {
    *("VRT", "GTI", "DERIVED", "MRF", "KMLSUPEROVERLAY", "STACIT", "STACTA"),
    *("HTTP", "WCS", "WMS", "WMTS", "OGCAPI", "NGW", "PLMOSAIC", "DAAS", "EEDA", "EEDAI"),
}
"""GDAL's formats that point at other files or at servers. The heights behind such a file could
change without changing the scenario's digest, and would not be sent to a Ray worker."""
MAX_LENGTH = 1e12
"""A larger coordinate, pixel, scale or offset can only come from a damaged label."""
CACHE = {"GDAL_CACHEMAX": 64_000_000}
"""The bytes of decoded blocks that GDAL may keep. Its default is 5% of the machine's memory."""
NO_DOWNLOADS = {"CPL_VSIL_CURL_ALLOWED_FILENAME": "none"}
"""GDAL options that stop it from following a URL in the header of any other format."""
PICTURE_DRIVERS = ("BMP", "GIF", "JPEG", "PNG", "PNM", "TGA", "WEBP")
"""Formats whose values have no unit."""
UNITS = {
    **dict.fromkeys(("", "m", "meter", "metre"), 1.0),
    **dict.fromkeys(("km", "kilometer", "kilometre"), 1000.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    "us survey foot": 1200 / 3937,
    "cm": 0.01,
    "mm": 0.001,
}
CUT_SHORT = "the image is not as long as its label says. Download it again."
USUAL_GAPS = (-9999, -32767, -32768, -99999)
MAX_BLOCK = 100_000_000
"""The maximum number of pixels in a strip or tile, since each is decoded in one piece."""
SCALE_TOLERANCE = 0.02
"""The map's nominal pixel size is used if it is within this fraction of the true ground size."""


class ElevationFile(Config):
    path: Annotated[str, Field(strict=True, min_length=1)]
    """A raster that rasterio reads, such as a GeoTIFF, a PDS3 or PDS4 image or a PNG, or a .npy file."""
    pixel_size: Length | None = None
    """The distance between columns in metres, for a file that does not specify it."""
    pixel_size_y: Length | None = None
    """The distance between rows in metres, if it differs from `pixel_size`."""
    height_scale: Annotated[float, Field(gt=0)] | None = None
    """The metres per stored unit. It overrides the file's own scale and unit."""
    nodata: float | None = None
    """A stored value that marks missing data, in addition to any that the file declares."""
    band: Annotated[int, Field(ge=1)] | None = None
    """The band that holds the heights, counted from 1. Required if there are several."""

    @model_validator(mode="after")
    def _check_pixels(self) -> Self:
        if self.pixel_size_y and not self.pixel_size:
            raise refusal("pixel_size_y", "needs pixel_size beside it. Give both.")
        return self

    def error(self, key: str, reason: str) -> MoonyardError:
        return MoonyardError(f"{self.path}: terrain.dem.{key}: {reason}")

    @contextmanager
    def open(self) -> Iterator["Raster"]:
        with self._dataset() as dataset:
            if dataset is None:
                yield ArrayRaster(self)
            else:
                yield {"PDS": PdsRaster, "PDS4": Pds4Raster}.get(dataset.driver, GdalRaster)(
                    self, dataset
                )

    def sidecar_files(self) -> list[str]:
        """Return the other files of a multi-file format, such as an ENVI header.

        Those of GeoTIFF, PNG and PDS3 are omitted, because stored digests do not include them.
        """
        with self._dataset() as dataset:
            if dataset is None or dataset.driver in ("GTiff", "PNG", "PDS"):
                return []
            return sorted(set(dataset.files) - {dataset.name})

    @contextmanager
    def _dataset(self) -> Iterator[Any]:
        """Yield the GDAL dataset, with its format detected from the content, or None for .npy."""
        rasterio = require("rasterio", "dem", "terrain.dem")
        path = Path(self.path)
        suffix = path.suffix.lower()
        if suffix == ".img":
            labels = (path.with_suffix(ending) for ending in (".lbl", ".LBL"))
            path = next(filter(Path.is_file, labels), pds4.label_of(path) or path)
        try:
            with warnings.catch_warnings(), rasterio.Env(**NO_DOWNLOADS, **CACHE) as gdal:
                warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
                if suffix == ".npy":
                    yield None
                    return
                drivers = [name for name in gdal.drivers() if name not in INDIRECT_DRIVERS]
                with rasterio.DatasetReader(str(path.resolve()), driver=drivers) as dataset:
                    yield dataset
        except (
            OSError,
            UnicodeDecodeError,
            rasterio.errors.RasterioError,
            rasterio.errors.CRSError,
        ) as error:
            hint = (
                "Keep the label and its image together."
                if path.suffix.lower() in (".lbl", ".xml")
                else "If it has a label, keep the label and its image together."
                if suffix == ".img"
                else "Check that it is complete. A raster that only points at other files or at a "
                "server, such as a VRT, must first be converted to a GeoTIFF with `rio convert`."
            )
            # For a failed read, rasterio's own message only refers to the error that caused it.
            reason = str(error.__cause__ or error).rstrip(".")
            raise self.error("path", f"cannot be read ({reason}). {hint}") from None


class Sheared(MoonyardError):
    """The pixels are not rectangular on the ground at this location, but may be elsewhere."""


class Raster:
    """An open elevation file.

    Pixel coordinates are (column, row), and pixel [0, 0] spans 0 to 1 in each.
    """

    file: ElevationFile
    shape: tuple[int, int]
    """The number of columns and the number of rows."""
    transform: Any
    """The affine transform from pixel coordinates to the file's map coordinates."""
    crs: Any = None
    scale: float = 1.0
    offset: float = 0.0
    usual_gaps: tuple[int, ...] = USUAL_GAPS
    tagged: bool = False
    """Whether the file declares a no-data value, or is known to have no undeclared gaps."""

    def stored(self, columns: slice, rows: slice) -> np.ndarray:
        """Return the raw values [row, column] as float64, with NaN in the declared gaps.

        Slices with a step give the middle pixel of each step, and should span whole steps.
        """
        raise NotImplementedError

    def read(self, columns: slice, rows: slice) -> np.ndarray:
        """Return the elevations [row, column] in m, with NaN in gaps.

        Values that are distances from the body's centre are converted to heights above its radius.
        """
        values = self.stored(columns, rows)
        values[~(abs(values) < 1e30)] = np.nan
        if self.file.nodata is not None:
            values[np.isclose(values, self.file.nodata, rtol=1e-7, atol=0)] = np.nan
        elif not self.tagged and (suspects := _likely_gaps(values, self.usual_gaps)):
            raise self.file.error(
                "nodata",
                f"the file holds {suspects[0]:g}, which usually marks a gap, but does not say so. "
                "Set nodata to that value, or to any other value if it is a real height.",
            )
        values = values * self.scale + self.offset
        if radius := spheroid(self.crs)[0]:
            values[abs(values - radius) < 0.5 * radius] -= radius
        return values

    def pixel_size(self, column: float, row: float) -> np.ndarray:
        """Return a pixel's width and height on the ground in metres, or NaN if off the body."""
        if self.file.pixel_size:
            return np.array([self.file.pixel_size, self.file.pixel_size_y or self.file.pixel_size])
        t = self.transform
        nominal = np.array([math.hypot(t.a, t.d), math.hypot(t.b, t.e)])
        if self.crs is None:
            return nominal
        if not (self.crs.is_projected or self.crs.is_geographic):  # a local coordinate system
            return nominal * self.crs.units_factor[1]
        across, down = self._ground_steps(column, row)
        true = np.linalg.norm([across, down], axis=1)
        true[true == 0] = np.nan
        if abs(across @ down) > 0.1 * true.prod():
            reason = "its projection shears the ground here. Reproject it about the site."
            raise Sheared(str(self.file.error("path", reason)))
        # Rounding makes the world independent of the PROJ version.
        true = np.array([float(f"{length:.6g}") for length in true])
        return nominal if (abs(true / nominal - 1) < SCALE_TOLERANCE).all() else true

    def _ground_steps(self, column: float, row: float) -> np.ndarray:
        """Return the body-centred 3D vectors that one column and one row span at a pixel."""
        half = np.array([[0.25, -0.25, 0, 0], [0, 0, 0.25, -0.25]])
        points = body_centred(self.crs, *self.transform @ (column + half[0], row + half[1]))
        return 2 * (points[::2] - points[1::2])

    def _centred(self, northward: bool) -> Any:
        """Return the transform for a file without georeferencing: metres from its centre."""
        from affine import Affine

        if not self.file.pixel_size:
            reason = "the file does not say how large a pixel is. Give it, in metres."
            raise self.file.error("pixel_size", reason)
        x, y = self.pixel_size(0, 0)
        middle = Affine.translation(-self.shape[0] / 2, -self.shape[1] / 2)
        return Affine.scale(x, y if northward else -y) @ middle

    def _stated_scale(self) -> float:
        """Return `height_scale`, which the user must set because the file gives no usable scale."""
        if self.file.height_scale is None:
            reason = "the file does not say what its values mean. Give the metres per unit."
            raise self.file.error("height_scale", reason)
        return self.file.height_scale


def _middles(span: slice) -> slice:
    return slice(span.start + (span.step or 1) // 2, span.stop, span.step)


def _likely_gaps(values: np.ndarray, usual: tuple[int, ...]) -> list[int]:
    """Return the `usual` no-data values that occur with no other value within 1% of them.

    A real height would have similar values elsewhere in the data.
    """
    ordinary = values[~np.isin(values, usual)]
    present = (gap for gap in usual if (values == gap).any())
    return [gap for gap in present if not (abs(ordinary / gap - 1) < 0.01).any()]


class ArrayRaster(Raster):
    """A .npy file, indexed like `World.heights`: y increases with the row."""

    def __init__(self, file: ElevationFile) -> None:
        try:
            self._array = np.lib.format.open_memmap(file.path, "r")
        except ValueError:
            raise file.error("path", "is not a whole array. Write it with numpy.save.") from None
        array = self._array
        if array.ndim != 2 or array.dtype.kind not in "iuf":
            found = f"{array.dtype} of shape {array.shape}"
            raise file.error("path", f"holds {found}. Save numbers in rows and columns.")
        self.file, self.shape = file, (array.shape[1], array.shape[0])
        self.transform = self._centred(northward=True)
        self.scale = (file.height_scale or 1.0) if array.dtype.kind == "f" else self._stated_scale()

    def stored(self, columns: slice, rows: slice) -> np.ndarray:
        return np.array(self._array[_middles(rows), _middles(columns)], float)


class GdalRaster(Raster):
    def __init__(self, file: ElevationFile, dataset: Any) -> None:
        self.file, self._dataset, self.shape = file, dataset, (dataset.width, dataset.height)
        self._band = self._choose_band()
        self._check_layout()
        self.tagged = dataset.nodata is not None
        if dataset.dtypes[self._band - 1] == "int16":
            self.usual_gaps = (*USUAL_GAPS, 32767)
        if dataset.transform.is_identity:
            self.transform = self._centred(northward=False)
        else:
            self.transform, self.crs = dataset.transform, dataset.crs or None
            x, y = np.abs([self.transform @ (0, 0), self.transform @ self.shape]).max(axis=0)
            if self.crs and self.crs.is_geographic and y > 1000 and not file.pixel_size:
                reason = "the file's coordinates are said to be degrees, and cannot be. Give it, in metres."
                raise file.error("pixel_size", reason)
            if not (self.crs or file.pixel_size) and x <= 361 and y <= 91:
                reason = "the file's coordinates could be degrees or metres. Give it, in metres."
                raise file.error("pixel_size", reason)

        index = self._band - 1
        scale, unit = dataset.scales[index] or 1.0, self._unit().lower().removesuffix("s")
        is_bytes = dataset.dtypes[index] == "uint8" and scale == 1
        picture = dataset.driver in PICTURE_DRIVERS or is_bytes
        # If a map in feet names no unit for its heights, they could be in feet or in metres.
        is_unsure = (
            not unit and self.crs and self.crs.is_projected and self.crs.units_factor[1] != 1
        )
        if file.height_scale or picture or is_unsure or unit not in UNITS:
            self.scale = self._stated_scale()
        else:
            self.scale = scale * UNITS[unit]
        self.offset = dataset.offsets[index] * self.scale / scale

    def stored(self, columns: slice, rows: slice) -> np.ndarray:
        return self._read(columns, rows, masked=True).astype(float).filled(np.nan)

    def _read(self, columns: slice, rows: slice, masked: bool) -> Any:
        window = ((rows.start, rows.stop), (columns.start, columns.stop))
        shape = tuple((one.stop - one.start) // (one.step or 1) for one in (rows, columns))
        return self._dataset.read(self._band, window=window, out_shape=shape, masked=masked)

    def _choose_band(self) -> int:
        dataset, band = self._dataset, self.file.band
        kinds = [kind.name for kind in dataset.colorinterp if kind.name != "alpha"]
        if not dataset.count:
            raise self.file.error("path", "holds several rasters or none. Save one as a GeoTIFF.")
        if "palette" in kinds:
            raise self.file.error("path", "holds a palette's indices. Save it as greyscale.")
        if (band or 0) > dataset.count or (band is None and len(kinds) > 1):
            reason = (
                f"say which band holds heights, from 1 to {dataset.count} (1 for a grey picture)."
            )
            raise self.file.error("band", reason)
        return band or 1

    def _check_layout(self) -> None:
        dataset, index = self._dataset, self._band - 1
        if dataset.dtypes[index].startswith("complex"):
            raise self.file.error("path", "holds complex numbers. Give a file of heights.")
        if (
            not np.abs([*dataset.transform, dataset.scales[index], dataset.offsets[index]]).max()
            < MAX_LENGTH
        ):
            raise self.file.error(
                "path", "its georeferencing or its scale is not finite. Correct it."
            )
        if not abs(dataset.transform.determinant) > 0:
            raise self.file.error("path", "its pixels have no area. Correct its georeferencing.")
        if dataset.driver == "ENVI" and "file_compression" not in dataset.tags(ns="ENVI"):
            # GDAL would fill the missing part with zeros.
            pixels = dataset.width * dataset.height * dataset.count
            if Path(dataset.name).stat().st_size < pixels * np.dtype(dataset.dtypes[0]).itemsize:
                raise self.file.error("path", "is shorter than its header says. Download it again.")
        if (block := math.prod(dataset.block_shapes[index])) > MAX_BLOCK:
            reason = f"is stored in blocks of {block:,} pixels; the limit is {MAX_BLOCK:,}."
            raise self.file.error("path", f"{reason} Tile it with `rio convert --co TILED=YES`.")

    def _unit(self) -> str:
        return self._dataset.units[self._band - 1] or ""


class Pds4Raster(GdalRaster):
    def __init__(self, file: ElevationFile, dataset: Any) -> None:
        super().__init__(file, dataset)
        kind = np.dtype(dataset.dtypes[self._band - 1])
        try:
            self._gaps, offset = pds4.gaps_and_offset(Path(dataset.name), kind)
        except (ParseError, LookupError, ValueError) as error:  # GDAL accepts more than XML does.
            raise file.error("path", f"its label is not valid XML ({error}). Correct it.") from None
        self.tagged, image = bool(len(self._gaps)), Path(dataset.files[-1])
        length = offset + dataset.width * dataset.height * dataset.count * kind.itemsize
        if image.suffix.lower() not in (".tif", ".tiff") and image.stat().st_size < length:
            raise file.error("path", CUT_SHORT)

    def stored(self, columns: slice, rows: slice) -> np.ndarray:
        samples = self._read(columns, rows, masked=False)
        return np.where(np.isin(samples, self._gaps), np.nan, samples.astype(float))


class PdsRaster(GdalRaster):
    def __init__(self, file: ElevationFile, dataset: Any) -> None:
        self._label = Label.read(Path(dataset.name))
        super().__init__(file, dataset)
        try:
            self._samples = self._label.samples(dataset.files, *self.shape)
        except (ValueError, TypeError, OverflowError):
            raise file.error("path", CUT_SHORT) from None
        if self._samples is not None:
            self.tagged = bool(self._label.gaps)

    def stored(self, columns: slice, rows: slice) -> np.ndarray:
        if self._samples is None:
            return super().stored(columns, rows)
        samples = self._samples[_middles(rows), _middles(columns)]
        with np.errstate(over="ignore"):
            gaps = np.array(self._label.gaps, samples.dtype if samples.dtype.kind == "f" else float)
        # By convention, the lowest int16 marks a gap even if the label does not say so.
        if samples.dtype.str[1:] == "i2":
            gaps = np.append(gaps, -32768)
        return np.where(np.isin(samples, gaps), np.nan, samples.astype(float))

    def _unit(self) -> str:
        return self._label.unit

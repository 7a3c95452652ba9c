"""Writing a grid of the world as a GeoTIFF."""

import numpy as np

from moonyard.runtime.extras import require

WORLD_FRAME = 'LOCAL_CS["moonyard world frame",UNIT["metre",1],AXIS["X",EAST],AXIS["Y",NORTH]]'


def geotiff_of(
    values: np.ndarray,
    cell: float,
    corner: tuple[float, float],
    frame: tuple[tuple[float, ...], str] | None,
    unit: str,
) -> bytes:
    """Return a GeoTIFF with one pixel for each value [iy, ix].

    Args:
        values: The grid, whose y increases with the row.
        cell: The width of a pixel, in m.
        corner: The world's x and y at the left edge and the top edge.
        frame: The affine transform from the world to a site's coordinates, and their CRS as WKT.
        unit: The unit of the values.
    """
    rasterio = require("rasterio", "dem", "A GeoTIFF")
    transform = rasterio.Affine(cell, 0, corner[0], 0, -cell, corner[1])
    with rasterio.MemoryFile() as file:
        with file.open(
            driver="GTiff",
            width=values.shape[1],
            height=values.shape[0],
            count=1,
            dtype=values.dtype,
            crs=(frame and frame[1]) or WORLD_FRAME,
            transform=rasterio.Affine(*frame[0]) @ transform if frame else transform,
            compress="deflate",
            predictor=3,
            tiled=True,
        ) as dataset:
            dataset.write(values[::-1], 1)
            dataset.units = (unit,)
        return bytes(file.read())

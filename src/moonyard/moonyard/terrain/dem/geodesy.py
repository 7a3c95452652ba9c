"""Where a map's coordinates lie on their body."""

import math
import re
from typing import Any, NamedTuple

import numpy as np


class Place(NamedTuple):
    latitude: float
    """The planetocentric latitude, in degrees."""
    longitude: float
    """Degrees east, from 0 to 360."""
    north: float
    """The direction of north, in degrees anticlockwise from the world's +x."""
    radius: float
    """The body's equatorial radius, in m."""


def spheroid(crs: Any) -> tuple[float, float]:
    """Return the body's radius in m and its flattening, or zeros if they are unknown."""
    pattern = r'(?:SPHEROID|ELLIPSOID)\["[^"]*",([^,]+),([^,\]]+)'
    found = re.search(pattern, crs.to_wkt()) if crs else None
    radius, inverse = map(float, found.groups()) if found else (0.0, 0.0)
    return radius, 1 / inverse if inverse else 0.0


def body_centred(crs: Any, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the points (k, 3) of the body's surface at some map coordinates, or NaN if off it."""
    from rasterio import warp
    from rasterio._err import CPLE_BaseError

    radius, flattening = spheroid(crs)
    body = f"+proj=geocent +a={radius} +b={radius * (1 - flattening)}"
    try:
        points = np.transpose(warp.transform(crs, body, x, y, np.zeros(len(x))))
    except CPLE_BaseError:
        return np.full((len(x), 3), np.nan)
    return np.where(np.isfinite(points), points, np.nan)


def place_of(wkt: str, transform: tuple[float, ...]) -> Place | None:
    """Return the place of a world whose (x, y) an affine `transform` maps to a map's coordinates."""
    from affine import Affine
    from rasterio.crs import CRS

    crs = CRS.from_wkt(wkt) if wkt else None
    if not (crs and (crs.is_projected or crs.is_geographic)):
        return None
    x, y = np.transpose([Affine(*transform) @ (along, 0.0) for along in (0.0, 10.0)])
    centre, ahead = body_centred(crs, x, y)
    if not np.isfinite([centre, ahead]).all():
        return None
    latitude = math.atan2(centre[2], math.hypot(*centre[:2]))
    longitude = math.atan2(centre[1], centre[0])
    east = np.array([-math.sin(longitude), math.cos(longitude), 0])
    north = np.cross(centre / np.linalg.norm(centre), east)
    turn = math.atan2((ahead - centre) @ east, (ahead - centre) @ north)
    # Rounding makes the sky independent of the PROJ version.
    angles = latitude, longitude % math.tau, turn % math.tau
    first, second, third = (round(math.degrees(angle), 6) for angle in angles)
    return Place(first, second, third, spheroid(crs)[0])

"""The `sky` settings, and the directions of the Sun and the Earth during an episode."""

import math
import warnings
from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from moonyard.config import Config
from moonyard.config.times import Time, parse_time
from moonyard.errors import MoonyardError
from moonyard.terrain.dem.window import Site
from moonyard.world.ephemeris import RADII, sun_and_earth

if TYPE_CHECKING:
    from moonyard.world.settings import Settings

SOLAR_CONSTANT, ASTRONOMICAL_UNIT = 1361.0, 149_597_870_700.0
SUN_RADIUS = 695_700_000.0
KNOT = 240.0
"""The seconds of the sky's time between the directions that are computed, and not interpolated."""
SAME_PLACE = 0.5
"""The angle, in degrees, within which a stated place counts as that of an elevation model."""

Direction = tuple[float, float, float]


class SkySettings(Config):
    """A place and a time. The Sun's elevation and azimuth follow from them."""

    time: Time
    """When the episode starts, in UTC, such as 2027-01-31T18:30:00Z."""
    body: Literal["moon", "mars"] | None = None
    """A georeferenced elevation model supplies this and the next three keys."""
    latitude: Annotated[float, Field(ge=-90, le=90)] | None = None
    """The planetocentric latitude of the world's origin, in degrees north."""
    longitude: Annotated[float, Field(ge=-180, le=360)] | None = None
    """Its longitude, in degrees east."""
    north: float = 90.0
    """The direction of north, in degrees anticlockwise from +x."""
    time_scale: Annotated[float, Field(ge=0, le=100_000)] = 1.0
    """The seconds by which the sky advances in each simulated second."""

    def lacking(self) -> str | None:
        """Return the first key of the place that has no value."""
        return next(
            (k for k in ("body", "latitude", "longitude") if getattr(self, k) is None), None
        )

    def at_site(self, site: Site | None) -> "SkySettings":
        """Return the settings with the place of an elevation model's window, if it has one."""
        place = site.place() if site else None
        if place is None:
            if key := self.lacking():
                raise MoonyardError(
                    f"sky.{key}: is missing, and the elevation model is not georeferenced. Add it."
                )
            return self
        body = next(
            (name for name, own in RADII.items() if abs(place.radius / own - 1) < 0.02), None
        )
        if body is None or self.body not in (None, body):
            raise MoonyardError(
                f"sky.body: the elevation model is of a body with a radius of "
                f"{place.radius / 1000:,.0f} km, which is not {self.body or 'the Moon or Mars'}. "
                "Correct sky.body, or set sky to null and give the sun's angles."
            )
        angles = {name: getattr(place, name) for name in ("latitude", "longitude", "north")}
        found = self.model_copy(update={"body": body, **angles})
        if None not in (self.latitude, self.longitude) and (
            _axes(self)[2] @ _axes(found)[2] < math.cos(math.radians(SAME_PLACE))
        ):
            warnings.warn(
                "sky.latitude and sky.longitude are not used, since the elevation model says where "
                "the site is. Set them to null.",
                stacklevel=1,
            )
        return found


class Directions(NamedTuple):
    """Unit vectors along the world's axes."""

    sun: Direction
    earth: Direction | None
    """It is None if the scenario has no `sky`."""


class SkyTrack:
    """The Sun and the Earth over one world. Without `sky`, the Sun stands still."""

    def __init__(self, settings: "Settings") -> None:
        x, y, z = settings.sun.direction.tolist()
        self._sky, self._fixed = settings.sky, Directions((x, y, z), None)
        distance = ASTRONOMICAL_UNIT
        if self._sky:
            distance = float(np.linalg.norm(positions(self._sky, 0.0)[0]))
        self.sun_radius = SUN_RADIUS / distance
        """The angular radius of the Sun's disc, in radians."""
        self._knots: dict[int, list[list[float]]] = {}

    def at(self, time: float, x: float = 0.0, y: float = 0.0) -> Directions:
        """Return the directions at a simulated time, as seen from a place in the world.

        The world is flat, so the body's curvature shows as a tilt of the sky from place to place.
        """
        if self._sky is None:
            return self._fixed
        knot, share = divmod(time * self._sky.time_scale / KNOT, 1)
        if (rows := self._knots.get(int(knot))) is None:
            ends = np.array([positions(self._sky, KNOT * (knot + k)) for k in (0, 1)])
            rows = np.hstack(ends / np.linalg.norm(ends, axis=2, keepdims=True)).tolist()
            self._knots = {int(knot): rows}
        radius, found = RADII[str(self._sky.body)], []
        for a, b, c, d, e, f in rows:
            a, b, c = a + share * (d - a), b + share * (e - b), c + share * (f - c)
            a, b, c = a - c * x / radius, b - c * y / radius, c + (a * x + b * y) / radius
            length = math.hypot(a, b, c)
            found.append((a / length, b / length, c / length))
        return Directions(*found)


@lru_cache(64)
def positions(sky: SkySettings, seconds: float) -> np.ndarray:
    """Return the Sun and the Earth (2, 3) in the world frame, some seconds after the sky's time."""
    body, axes = str(sky.body), _axes(sky)
    time = parse_time(sky.time) + timedelta(seconds=seconds)
    found: np.ndarray = (sun_and_earth(body, time) - RADII[body] * axes[2]) @ axes.T
    return found


def _axes(sky: SkySettings) -> np.ndarray:
    """Return the world's x, y and z axes as rows, in the body's frame."""
    angles = np.radians([sky.latitude or 0, sky.longitude or 0, sky.north])
    (sin_lat, sin_lon, sin_north), (cos_lat, cos_lon, cos_north) = np.sin(angles), np.cos(angles)
    east = np.array([-sin_lon, cos_lon, 0])
    north = np.array([-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat])
    x, y = sin_north * east + cos_north * north, sin_north * north - cos_north * east
    return np.array([x, y, np.cross(east, north)])


def under_sky(settings: "Settings", site: Site | None) -> "Settings":
    """Return the settings with the place of their `sky` filled in, and the Sun where it puts it."""
    if settings.sky is None:
        return settings
    sky = settings.sky.at_site(site)
    x, y, z = positions(sky, 0.0)[0].tolist()
    own = {
        "elevation": math.degrees(math.atan2(z, math.hypot(x, y))),
        "azimuth": math.degrees(math.atan2(y, x)) % 360,
    }
    if "irradiance" not in settings.sun.model_fields_set:
        own["irradiance"] = SOLAR_CONSTANT * (ASTRONOMICAL_UNIT / math.hypot(x, y, z)) ** 2
    sun = settings.sun.model_copy(update={name: round(one, 6) for name, one in own.items()})
    return settings.model_copy(update={"sky": sky, "sun": sun})

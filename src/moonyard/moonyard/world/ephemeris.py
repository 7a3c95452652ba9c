"""Where the Sun and the Earth are, seen from the Moon or Mars.

The positions are ERFA's. The rotations are those of the IAU Working Group on Cartographic
Coordinates and Rotational Elements: its 2009 report for the Moon, and its 2015 report for Mars.
"""

from datetime import UTC, datetime
from typing import NamedTuple

import erfa
import numpy as np

J2000 = datetime(2000, 1, 1, 12, tzinfo=UTC)
MARS = 4
"""ERFA's number for the planet."""


class Rotation(NamedTuple):
    """A body's north pole and prime meridian, in degrees."""

    right_ascension: tuple[float, float]
    """The value at J2000, and its change per century."""
    declination: tuple[float, float]
    meridian: tuple[float, float]
    """The value at J2000, and its change per day."""
    terms: np.ndarray
    """For each periodic term: its phase at J2000 and per century, and its three amplitudes."""


RADII = {"moon": 1_737_400.0, "mars": 3_389_500.0}
ROTATIONS = {
    "moon": Rotation(
        (269.9949, 0.0031),
        (66.5392, 0.0130),
        (38.3213, 13.17635815),
        np.array(
            [
                (125.045, -1935.5364525, -3.8787, 1.5419, 3.5610),
                (250.089, -3871.0729050, -0.1204, 0.0239, 0.1208),
                (260.008, 475263.3328725, 0.0700, -0.0278, -0.0642),
                (176.625, 487269.6299850, -0.0172, 0.0068, 0.0158),
                (357.529, 35999.0509575, 0, 0, 0.0252),
                (311.589, 964468.4993100, 0.0072, -0.0029, -0.0066),
                (134.963, 477198.8693250, 0, 0.0009, -0.0047),
                (276.617, 12006.3007650, 0, 0, -0.0046),
                (34.226, 63863.5132425, 0, 0, 0.0028),
                (15.134, -5806.6093575, -0.0052, 0.0008, 0.0052),
                (119.743, 131.8406400, 0, 0, 0.0040),
                (239.961, 6003.1503825, 0, 0, 0.0019),
                (25.053, 473327.7964200, 0.0043, -0.0009, -0.0044),
            ]
        ),
    ),
    "mars": Rotation(
        (317.269202, -0.10927547),
        (54.432516, -0.05827105),
        (176.049863, 350.891982443297),
        np.array(
            [
                (79.398797, 0.5042615, 0.419057, 0, 0),
                (166.325722, 0.5042615, 0, 1.591274, 0),
                (95.391654, 0.5042615, 0, 0, 0.584542),
            ]
        ),
    ),
}


def sun_and_earth(body: str, time: datetime) -> np.ndarray:
    """Return the positions (2, 3) of the Sun and the Earth in m, in the body's own rotating frame.

    Its z axis is the north pole, and its x axis is at longitude 0. Light time is left out, which is
    worth 0.006° or less.
    """
    # The ufuncs return a status for a year with unknown leap seconds, where the wrappers would warn.
    atomic = erfa.ufunc.utctai(erfa.DJ00, (time - J2000).total_seconds() / erfa.DAYSEC)[:2]
    whole, part = erfa.taitt(*atomic)
    earth = erfa.ufunc.epv00(whole, part)[0]["p"]
    moon = earth + erfa.moon98(whole, part)["p"]
    centre = moon if body == "moon" else erfa.plan94(whole, part, MARS)["p"]
    axes = _axes(ROTATIONS[body], whole - erfa.DJ00 + part)
    positions: np.ndarray = erfa.DAU * np.array([-centre, earth - centre]) @ axes.T
    return positions


def _axes(rotation: Rotation, days: float) -> np.ndarray:
    """Return the matrix that turns a vector from the ICRF into the body's frame."""
    centuries, (phase, rate, *amplitudes) = days / erfa.DJC, rotation.terms.T
    angles = np.radians(phase + rate * centuries)
    ascension = np.dot(rotation.right_ascension, (1, centuries)) + amplitudes[0] @ np.sin(angles)
    declination = np.dot(rotation.declination, (1, centuries)) + amplitudes[1] @ np.cos(angles)
    meridian = np.dot(rotation.meridian, (1, days)) + amplitudes[2] @ np.sin(angles)
    turns = np.radians([90 + ascension, 90 - declination, meridian])
    axes: np.ndarray = erfa.rz(turns[2], erfa.rx(turns[1], erfa.rz(turns[0], np.eye(3))))
    return axes

"""The light of the Sun and of the sky, through dusty air or through none.

Light is given as π times the radiance, in W/m². A white, matt surface that faces the Sun in a
vacuum then has the Sun's irradiance.
"""

import math
from typing import NamedTuple

import numpy as np

from moonyard.assets.materials.colour import to_linear
from moonyard.runtime.compiled import kernel
from moonyard.world.settings import Settings

ROWS, COLUMNS = 64, 256
DUSTY, CLEAR = 0.5, 0.15
"""The usual optical depth under a reddish sky, and under a blue one."""
SCALE_HEIGHT = 11_000.0
"""The depth of air, in m, that has the whole sky's optical depth."""
ASYMMETRY = 0.67
"""The mean cosine by which Martian dust scatters light."""
AUREOLE, DIFFUSE = 0.45, 0.4
"""The shares of the scattered light that arrive from beside the Sun, and from the whole sky."""
BRIGHTNESS = 0.36
"""The I/F of a white sky, well away from the Sun."""
AMBIENT = 0.35
"""The share of the sunlight that an `appearance.ambient` of 1 adds from every side."""
SUN_COSINE = math.cos(math.radians(0.27))


class Sky(NamedTuple):
    sun: np.ndarray
    """The unit vector towards the Sun."""
    direct: np.ndarray
    """The irradiance from the Sun and its aureole, for red, green and blue."""
    diffuse: np.ndarray
    """The irradiance that the rest of the sky gives level ground."""
    ambient: float
    """The irradiance from light that the ground scatters into shadows."""
    extinction: float
    """The optical depth of a metre of air."""
    colours: np.ndarray
    """The sky by the root of the sine of its elevation, and the sine of half its angle from the Sun."""

    @classmethod
    def of(cls, settings: Settings) -> "Sky":
        sun, appearance = settings.sun, settings.appearance
        height = float(sun.direction[2]) if settings.terrain.surface else 1.0
        tint, (direct, diffuse, depth, dusk) = to_linear(appearance.sky), daylight(settings, height)
        # Without air there is no twilight, and the ground can only scatter what falls on it.
        share = 0.3 * dusk if depth else float(np.interp(height, (0, 0.2, 0.3), (0, 0.75, 1)))
        ambient = AMBIENT * appearance.ambient * share
        colours = (
            BRIGHTNESS * dusk * _colours(tint, depth) if depth else np.zeros((ROWS, COLUMNS, 3))
        )
        full = sun.irradiance
        colours = (full * colours).astype(np.float32)
        return cls(
            sun.direction,
            full * direct,
            full * diffuse,
            full * ambient,
            depth / SCALE_HEIGHT,
            colours,
        )


class Daylight(NamedTuple):
    direct: np.ndarray
    """The share of the Sun's red, green and blue light that arrives from its direction."""
    diffuse: np.ndarray
    """The share that the rest of the sky sheds on level ground."""
    depth: float
    """The air's optical depth."""
    dusk: float
    """The sky's brightness, as a share of that by day."""


def daylight(settings: Settings, height: float) -> Daylight:
    """Return the light that comes through the air, at the sine of the Sun's elevation."""
    tint, depth = to_linear(settings.appearance.sky), settings.appearance.dust
    if depth is None:
        depth = 0.0 if not tint.any() else CLEAR if tint[2] > tint[0] else DUSTY
    dusk = float(np.interp(height, (-0.15, 0, 0.3), (0, 0.25, 1)))
    passing = math.exp(-depth / max(height, 0.04))
    hue = (tint / tint.max()) ** 0.35 if tint.any() else np.ones(3)
    scattered = (1 - passing) * hue / (1 + 0.15 * depth)
    ahead = math.exp(-depth / 2 / max(height, 0.1))  # Thick dust spreads the aureole out.
    direct = passing + AUREOLE * ahead * scattered
    diffuse = (DIFFUSE + AUREOLE * (1 - ahead)) * max(height, 0.15) * dusk * scattered
    return Daylight(direct, diffuse, depth, dusk)


def _colours(tint: np.ndarray, depth: float) -> np.ndarray:
    """Return a sky that is brightest at the horizon and around the Sun, where it is also bluer."""
    height, half_sine = np.linspace(0, 1, ROWS)[:, None] ** 2, np.linspace(0, 1, COLUMNS)
    thickness = (1 - np.exp(-depth / (height + 0.12))) ** 0.6
    g = ASYMMETRY * math.exp(-0.25 * max(depth - DUSTY, 0))
    lobe = (1 + g * g) ** 1.5 / (1 + g * g - 2 * g * (1 - 2 * half_sine**2)) ** 1.5
    glow = np.clip(lobe / 40, 0, 1)[:, None] * np.array([0, 0.6, 0.9])
    colour = (tint + (tint.max() - tint) * glow) * (0.75 + 0.3 * lobe**0.65)[:, None]
    return thickness[..., None] * colour / (1 + 0.15 * depth)


@kernel
def sky_colour(sky: Sky, height: float, cosine: float) -> tuple[float, float, float]:
    """Return the sky at the sine of an elevation, and the cosine of an angle from the Sun."""
    row = math.sqrt(min(max(height, 0.0), 0.9999)) * (ROWS - 1)
    column = np.uint64(math.sqrt(min(max(0.5 - cosine / 2, 0.0), 1.0)) * (COLUMNS - 1) + 0.5)
    low, high = sky.colours[np.uint64(row), column], sky.colours[np.uint64(row + 1), column]
    share = row - int(row)
    return (
        low[0] + share * (high[0] - low[0]),
        low[1] + share * (high[1] - low[1]),
        low[2] + share * (high[2] - low[2]),
    )


@kernel
def hazed(
    sky: Sky, colour: tuple[float, float, float], distance: float, cosine: float
) -> tuple[float, float, float]:
    """Return a colour as it is seen through some air."""
    depth = sky.extinction * distance
    if depth < 0.001:
        return colour
    kept, (red, green, blue) = math.exp(-depth), sky_colour(sky, 0.0, cosine)
    return (
        red + kept * (colour[0] - red),
        green + kept * (colour[1] - green),
        blue + kept * (colour[2] - blue),
    )

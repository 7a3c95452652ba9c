"""Colour shifts in hue, saturation and value, and conversions between sRGB and linear RGB."""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from moonyard.config import Config, Share
from moonyard.runtime.compiled import compiled

Colour = tuple[Share, Share, Share]
Change = Annotated[float, Field(ge=-1, le=3)]


class Shift(Config):
    """A colour shift in HSV. Saturation and value are clamped at their maximum."""

    hue: Annotated[float, Field(ge=-180, le=180)] = 0.0
    """The rotation of the hue, in degrees."""
    saturation: Change = 0.0
    """The relative change in saturation: 0.1 adds 10%. Grey stays grey."""
    value: Change = 0.0
    """The relative change in brightness: 0.1 adds 10%."""

    def apply(self, colours: ArrayLike) -> np.ndarray:
        """Return shifted colours (..., 3) in the input's range: uint8, or floats from 0 to 1."""
        given = np.asarray(colours)
        if not (self.hue or self.saturation or self.value):
            return given
        in_bytes = given.dtype == np.uint8
        flat = given.reshape(-1, 3).astype(np.float32)
        _shift(flat, self.hue / 60, 1 + self.saturation, 1 + self.value, 255.0 if in_bytes else 1.0)
        return (flat.round().astype(np.uint8) if in_bytes else flat.astype(float)).reshape(
            given.shape
        )


def to_linear(srgb: ArrayLike) -> np.ndarray:
    """Convert sRGB values from 0 to 1 to linear RGB.

    Textures and settings use sRGB. Lighting and glTF's factors and vertex colours are linear.
    """
    shares = np.asarray(srgb, float)
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: ArrayLike) -> np.ndarray:
    shares = np.clip(linear, 0, 1)
    return np.where(shares <= 0.0031308, 12.92 * shares, 1.055 * shares ** (1 / 2.4) - 0.055)


@compiled
def _shift(colours: np.ndarray, sixths: float, saturate: float, light: float, white: float) -> None:
    """Shift colours in place. `sixths` is the hue rotation in units of 60 degrees."""
    for k in range(len(colours)):
        r, g, b = colours[k, 0], colours[k, 1], colours[k, 2]
        top = max(r, g, b)
        spread, hue, saturation = top - min(r, g, b), 0.0, 0.0
        if spread > 0:
            if top == r:
                hue = (g - b) / spread
            elif top == g:
                hue = 2 + (b - r) / spread
            else:
                hue = 4 + (r - g) / spread
            saturation = min(saturate * spread / top, 1.0)
        value = min(light * top, white)
        for channel in range(3):
            turn = 11 - 2 * channel + hue + sixths
            turn -= 6 * int(turn / 6)
            colours[k, channel] = value * (1 - saturation * max(min(turn, 4 - turn, 1.0), 0.0))

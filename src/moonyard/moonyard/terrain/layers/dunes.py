"""Wind-blown sand: dunes, and the ripples on them."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from moonyard.config import Length, Share
from moonyard.config.model import refusal
from moonyard.seed import Seed
from moonyard.terrain.grid import Grid
from moonyard.terrain.layer import Layer, smoothstep, steepness
from moonyard.terrain.noise import fractal

REPOSE = math.tan(math.radians(32))
"""The slope, as rise over run, at which sand slides."""
MAX_ASPECT = 0.13
"""The limit on height over wavelength. At 1.5 times this, both faces are at the angle of repose."""
MIN_LEE = 0.2
SAMPLES_PER_WAVE = 4


class Dunes(Layer):
    """Ridges across the wind, with a long windward slope and a short slip face."""

    wavelength: Length = 14.0
    """The distance between crests, in m. The layer is skipped if this is under four samples."""
    height: Annotated[float, Field(ge=0)] = 1.0
    """The height of the tallest crests above their troughs, in m."""
    azimuth: float = 0.0
    """The direction that the wind blows towards, in degrees anticlockwise from +x."""
    sinuosity: Share = 0.5
    """0 for straight, even ridges; 1 for crests that wander and break into crescents."""

    @model_validator(mode="after")
    def _check_aspect(self) -> Self:
        if self.height > MAX_ASPECT * self.wavelength:
            raise refusal(
                "height",
                f"sand cannot stand over {MAX_ASPECT * self.wavelength:.3g} m high at a wavelength "
                f"of {self.wavelength:g} m. Lower it, or raise the wavelength.",
            )
        return self

    def at_difficulty(self, difficulty: float) -> Self:
        return self.but(height=self.height * steepness(difficulty))

    def finer_than(self, length: float) -> Self | None:
        return self if self.wavelength <= length else None

    def apply(self, heights: np.ndarray, grid: Grid, seed: Seed) -> None:
        if self.wavelength < SAMPLES_PER_WAVE * grid.spacing:
            return
        wave, wind = self.wavelength, math.radians(self.azimuth)
        bends = {wave: 0.1 * self.sinuosity, 3 * wave: 0.5 * self.sinuosity}
        x, y = grid.site_axes()
        phase = x * (math.cos(wind) / wave) + y[:, None] * (math.sin(wind) / wave)
        phase += fractal(grid, bends, seed.child("bends"))
        phase = ((phase + seed.child("phase").rng().random()) % 1).astype(np.float32)
        # A smoothstep's steepest part is 1.5 times its mean slope.
        lee = max(1.5 * self.height / (REPOSE * wave), MIN_LEE)
        lee = max(lee, min(SAMPLES_PER_WAVE * grid.spacing / wave, 0.5))  # sharper would alias
        profile = smoothstep(np.minimum(phase / (1 - lee), (1 - phase) / lee))
        gaps = smoothstep(0.4 + fractal(grid, {1.3 * wave: 0.35}, seed.child("gaps")))
        heights += self.height * profile * (1 - self.sinuosity * gaps)


class Ripples(Dunes):
    """Dunes at the scale of a wheel."""

    wavelength: Length = 1.2
    height: Annotated[float, Field(ge=0)] = 0.04

"""How a world's ground and rocks look. Their patterns and colours vary as a mesh's do."""

from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import Field

from moonyard.assets.materials.colour import Colour, Shift
from moonyard.assets.materials.images import png
from moonyard.assets.materials.patterns import Pattern, pattern_maps
from moonyard.assets.settings import Gain
from moonyard.assets.texture.maps import LEVEL, CoatingSettings, Maps, coat, filled
from moonyard.config import Config, Share
from moonyard.seed import Seed

TEXTURE_SIZE = 3.0
"""Metres after which a texture repeats."""
TEXELS = 512
GREY = 214
"""The mean of an albedo map, which multiplies a colour."""


class PatternSettings(Config):
    pattern: Pattern = "regolith"
    """It repeats every 3 m."""
    variant: float = 0.0
    """Each number names another texture of the pattern."""
    contrast: Gain = 1.0
    """Multiplies the pattern's shades."""
    relief: Gain = 1.0
    """Multiplies the pattern's bumps."""


class TextureSettings(PatternSettings, Shift):
    """A texture, and a shift of the colour under it."""

    @property
    def weave(self) -> PatternSettings:
        return PatternSettings(
            **{name: getattr(self, name) for name in PatternSettings.model_fields}
        )


class Appearance(Config):
    """Colours, as red, green and blue from 0 to 1."""

    ground: Colour = (0.50, 0.49, 0.47)
    rocks: Colour = (0.46, 0.45, 0.44)
    modules: Colour = (0.85, 0.85, 0.82)
    sky: Colour = (0.0, 0.0, 0.0)
    ambient: Share = 0.04
    """Light that reaches shadows."""
    exposure: Annotated[float, Field(ge=0.01, le=100)] = 1.0
    """Multiplies sunlight in pictures, as a camera would under a weak or low sun."""
    ground_texture: TextureSettings = TextureSettings()
    rocks_texture: TextureSettings = TextureSettings()

    def colour(self, name: str) -> tuple[float, ...]:
        """Of "ground", "rocks" or "modules", after its shift."""
        skin = getattr(self, f"{name}_texture", Shift())
        return tuple(skin.apply(getattr(self, name)).tolist())

    def weave(self, name: str) -> PatternSettings | None:
        return None if name == "modules" else getattr(self, f"{name}_texture").weave


@lru_cache(4)
def maps(weave: PatternSettings) -> Maps:
    """Tileable, with an albedo in greys."""
    plain = Maps(*(filled(texel, TEXELS, TEXELS) for texel in ((GREY,) * 3, LEVEL, (255,) * 3)))
    pattern = pattern_maps(
        weave.pattern, Seed(0).child("texture", repr(weave.variant)).rng(), TEXELS
    )
    coat(plain, pattern, CoatingSettings(weave.contrast, weave.relief))
    return plain


@lru_cache(4)
def pictures(weave: PatternSettings) -> tuple[bytes, bytes]:
    """The albedo and normal maps as PNG."""
    return png(maps(weave).albedo), png(maps(weave).normals)


@lru_cache(4)
def tilts(weave: PatternSettings) -> np.ndarray:
    """At each texel the normal's x and y, and the departure from the mean albedo."""
    albedo, normals, _ = maps(weave)
    return np.dstack([normals[..., :2] / 127.5 - 1, (albedo[..., 0] - albedo.mean()) / 255])

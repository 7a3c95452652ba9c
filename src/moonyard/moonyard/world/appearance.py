"""The colours and textures of a world's ground and rocks, varied in the same way as a mesh's."""

from functools import lru_cache
from typing import Annotated, Literal

from pydantic import Field

from moonyard.assets.materials.colour import Colour, Shift
from moonyard.assets.materials.images import png
from moonyard.assets.materials.patterns import Pattern, pattern_maps
from moonyard.assets.settings import Gain
from moonyard.assets.texture.maps import FLAT_NORMAL, CoatingSettings, Maps, coat, filled
from moonyard.config import Config, Share
from moonyard.seed import Seed

TEXTURE_SIZE = 3.0
"""The distance after which a texture repeats, in m."""
TEXELS = 512
GREY = 214
"""The mean value of an albedo map, out of 255. The map multiplies the surface's colour."""


class PatternSettings(Config):
    pattern: Pattern = "regolith"
    """The texture's pattern, which repeats every 3 m."""
    variant: float = 0.0
    """Selects a random variant of the pattern. Each number gives a different texture."""
    contrast: Gain = 1.0
    """Multiplies the pattern's variation in brightness."""
    relief: Gain = 1.0
    """Multiplies the strength of the pattern's bumps."""


class TextureSettings(PatternSettings, Shift):
    """A texture pattern, and a shift of the surface's base colour."""

    @property
    def pattern_settings(self) -> PatternSettings:
        """The pattern's settings, without the colour shift."""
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
    """The ambient light level, which sets the brightness of shadows."""
    exposure: Annotated[float, Field(ge=0.01, le=100)] = 1.0
    """Multiplies sunlight in rendered images, like a longer exposure under a weak or low sun."""
    photometry: Literal["mare", "highlands", "polar", "sand"] | None = None
    """How the ground scatters light. By default it follows from the ground's and the sky's colours."""
    dust: Annotated[float, Field(ge=0, le=10)] | None = None
    """The air's optical depth. By default it is 0 under a black sky, and that of a clear day otherwise."""
    radius: Annotated[float, Field(ge=10, le=1e12)] | None = None
    """The body's radius in m, which curves the far ground. By default it follows from the gravity."""
    ground_texture: TextureSettings = TextureSettings()
    rocks_texture: TextureSettings = TextureSettings()

    def colour(self, name: str) -> tuple[float, ...]:
        """Return the RGB colour of "ground", "rocks" or "modules", with its shift applied."""
        texture = getattr(self, f"{name}_texture", Shift())
        return tuple(texture.apply(getattr(self, name)).tolist())

    def pattern_settings(self, name: str) -> PatternSettings | None:
        """Return the pattern settings of "ground" or "rocks", or None for "modules"."""
        return None if name == "modules" else getattr(self, f"{name}_texture").pattern_settings


@lru_cache(4)
def maps(pattern_settings: PatternSettings) -> Maps:
    """Return a pattern's tileable texture maps, with a greyscale albedo."""
    plain = Maps(
        *(filled(texel, TEXELS, TEXELS) for texel in ((GREY,) * 3, FLAT_NORMAL, (255,) * 3))
    )
    pattern = pattern_maps(
        pattern_settings.pattern,
        Seed(0).child("texture", repr(pattern_settings.variant)).rng(),
        TEXELS,
    )
    coat(plain, pattern, CoatingSettings(pattern_settings.contrast, pattern_settings.relief))
    return plain


@lru_cache(4)
def pictures(pattern_settings: PatternSettings) -> tuple[bytes, bytes]:
    """Return the albedo map and the normal map, encoded as PNG."""
    return png(maps(pattern_settings).albedo), png(maps(pattern_settings).normals)

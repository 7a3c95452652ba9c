"""The keys that say how a mesh varies. docs/reference/assets.md is their manual."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from moonyard.assets.materials.colour import Colour, Shift
from moonyard.assets.materials.patterns import Pattern
from moonyard.assets.materials.presets import Preset
from moonyard.config import Config, Length, Share
from moonyard.config.model import refusal

Factor = Annotated[float, Field(ge=1e-6, le=1e6)]
Gain = Annotated[float, Field(ge=0, le=5)]
Mass = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1, le=64)]
Texels = Literal[32, 64, 128, 256, 512, 1024, 2048, 4096]
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}

RANGES: dict[str, Any] = {
    "geometry": {"scale": {"uniform": [0.8, 1.2]}},
    "colour": {
        "hue": {"uniform": [-30, 30]},
        "saturation": {"uniform": [-0.2, 0.2]},
        "value": {"uniform": [-0.15, 0.15]},
    },
    "material": {"roughness_shift": {"uniform": [-0.1, 0.1]}},
}
"""The defaults that are distributions."""


class Geometry(Config):
    size: Length | None = None
    """Metres along the longest side, before `scale`. Left out, the mesh's own."""
    scale: tuple[Factor, Factor, Factor] = (1.0, 1.0, 1.0)
    """Along x, y and z, with z up. One number serves for all three."""
    per_axis: bool = False
    """Draw one `scale` three times."""
    detail: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the triangles to keep."""
    max_faces: Annotated[int, Field(ge=12)] | None = None
    """A mesh with more triangles is simplified."""

    @field_validator("scale", mode="before")
    @classmethod
    def _spread(cls, scale: Any) -> Any:
        if not isinstance(scale, list | tuple):
            return (scale,) * 3
        if len(scale) != 3:
            raise ValueError("give one number, or three. For a range write {uniform: [low, high]}.")
        return scale


class Paint(Shift):
    base: Colour | None = None
    """sRGB, in place of the mesh's own colours, before the shift."""


class Atlas(Config):
    """An image that holds a grid of textures."""

    path: str
    columns: Count = 1
    rows: Count = 1
    tile: Annotated[int, Field(ge=0)] | None = None
    """Counted along the rows from 0. Left out, it is drawn."""

    @model_validator(mode="after")
    def _check_tile(self) -> Self:
        if self.tile is not None and self.tile >= self.columns * self.rows:
            raise refusal("tile", f"should be below columns × rows, {self.columns * self.rows}.")
        return self


class Decals(Config):
    count: Annotated[float, Field(ge=0, le=64)] = 0
    """On each material; rounded."""
    size: Annotated[float, Field(gt=0, le=1)] = 0.13
    """As a share of the texture's width."""
    path: str | None = None
    """An image, which may be transparent. Left out: labels, stripes and roundels."""


class Style(Config):
    """Neural style transfer from a reference image."""

    path: str
    model: str = "timm/resnet18.a1_in1k"
    """A convolutional timm model: its name on the Hugging Face hub, or its folder."""
    steps: Annotated[int, Field(ge=1, le=10_000)] = 60
    strength: Share = 0.8
    """The weight of the style against that of the texture's own content."""
    size: Texels = 256
    """At which the network sees the texture."""
    batch: Count = 4
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"


class Texture(Config):
    size: Texels = 512
    """Of new maps. A mesh's own keep theirs."""
    pattern: Pattern | None = None
    """Left out, that of the material, and none over a texture."""
    contrast: Gain = 1.0
    """Multiplies the pattern's shades."""
    relief: Gain = 1.0
    """Multiplies the pattern's bumps."""
    dust: Share = 0.0
    dust_colour: Colour = (0.58, 0.56, 0.53)
    wear: Share = 0.0
    decals: Decals = Decals()
    atlas: Atlas | None = None
    style: Style | None = None


class MaterialSettings(Config):
    """Whatever is left out comes from the preset, or else from the mesh."""

    preset: Preset | None = None
    roughness: Share | None = None
    roughness_shift: Annotated[float, Field(ge=-1, le=1)] = 0.0
    metallic: Literal[0, 1] | None = None
    specular: Share | None = None
    clearcoat: Share | None = None
    sheen: Share | None = None
    anisotropy: Share | None = None
    density: Annotated[float, Field(gt=0, le=1e6)] | None = None
    """kg/m³."""
    friction: Share | None = None
    restitution: Share | None = None


class Collision(Config):
    shape: Literal["hull", "decomposition"] = "hull"
    """One convex piece, or several."""
    max_vertices: Annotated[int, Field(ge=8, le=256)] = 64
    """Of each convex piece."""
    max_pieces: Count = 8
    concavity: Annotated[float, Field(ge=0.01, le=1)] = 0.05
    """CoACD's threshold: the lower, the closer the fit."""


class VariantLimits(Config):
    """A draw outside these is an error, and is drawn again."""

    min_size: Length = 0.001
    """Metres along the longest side."""
    max_size: Length = 10_000.0
    min_mass: Mass = 1e-6
    """kg."""
    max_mass: Mass = 1e16
    attempts: Annotated[int, Field(ge=1, le=1000)] = 20
    """Draws before giving up."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        for name in ("size", "mass"):
            if getattr(self, f"min_{name}") > getattr(self, f"max_{name}"):
                raise refusal(f"min_{name}", f"is above max_{name}. Lower it.")
        return self


class Variation(Config):
    """One variant's settings, with every distribution drawn."""

    version: Literal[1] = 1
    """Of the format of these settings."""
    units: Literal["m", "cm", "mm", "in", "ft"] | None = None
    """Of a mesh file. Left out, those that it declares, or metres."""
    up: Literal["y", "z"] | None = None
    """Of a mesh file. Left out, y for glTF, what a DAE declares, and z for the rest."""
    geometry: Geometry = Geometry()
    colour: Paint = Paint()
    texture: Texture = Texture()
    material: MaterialSettings = MaterialSettings()
    collision: Collision = Collision()
    limits: VariantLimits = VariantLimits()

"""The settings that control how a mesh is varied. docs/reference/assets.md describes them."""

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
"""The default settings that are distributions instead of fixed values."""


class Geometry(Config):
    size: Length | None = None
    """The longest side in metres, before `scale`. By default, the mesh keeps its own size."""
    scale: tuple[Factor, Factor, Factor] = (1.0, 1.0, 1.0)
    """The scale factors along x, y and z (z up). A single number applies to all three."""
    per_axis: bool = False
    """Whether a single `scale` distribution is sampled separately for each axis."""
    detail: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The fraction of the triangles to keep."""
    max_faces: Annotated[int, Field(ge=12)] | None = None
    """The triangle count above which the mesh is simplified."""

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
    """An sRGB colour that replaces the mesh's own colours before the shift is applied."""


class Atlas(Config):
    """An image that holds a grid of textures."""

    path: str
    columns: Count = 1
    rows: Count = 1
    tile: Annotated[int, Field(ge=0)] | None = None
    """The index of the tile to use, counted row by row from 0. By default, it is random."""

    @model_validator(mode="after")
    def _check_tile(self) -> Self:
        if self.tile is not None and self.tile >= self.columns * self.rows:
            raise refusal("tile", f"should be below columns × rows, {self.columns * self.rows}.")
        return self


class Decals(Config):
    count: Annotated[float, Field(ge=0, le=64)] = 0
    """The number of decals on each material, rounded to an integer."""
    size: Annotated[float, Field(gt=0, le=1)] = 0.13
    """The width of a decal, as a fraction of the texture's width."""
    path: str | None = None
    """The decal image, which may be transparent. The default is labels, stripes and roundels."""


class Style(Config):
    """Neural style transfer from a reference image."""

    path: str
    model: str = "timm/resnet18.a1_in1k"
    """A convolutional timm model: its name on the Hugging Face hub, or its folder."""
    steps: Annotated[int, Field(ge=1, le=10_000)] = 60
    strength: Share = 0.8
    """The weight of the style, relative to the texture's own content."""
    size: Texels = 256
    """The resolution in pixels at which the network processes the texture."""
    batch: Count = 4
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"


class Texture(Config):
    size: Texels = 512
    """The resolution of generated maps, in pixels. A mesh's own maps keep their resolution."""
    pattern: Pattern | None = None
    """The procedural pattern. The default is the material's, or none on a textured surface."""
    contrast: Gain = 1.0
    """A factor on the pattern's variation in brightness."""
    relief: Gain = 1.0
    """A factor on the height of the pattern's bumps."""
    dust: Share = 0.0
    dust_colour: Colour = (0.58, 0.56, 0.53)
    wear: Share = 0.0
    decals: Decals = Decals()
    atlas: Atlas | None = None
    style: Style | None = None


class MaterialSettings(Config):
    """Material properties. An omitted value comes from the preset, or else from the mesh."""

    preset: Preset | None = None
    roughness: Share | None = None
    roughness_shift: Annotated[float, Field(ge=-1, le=1)] = 0.0
    metallic: Literal[0, 1] | None = None
    specular: Share | None = None
    clearcoat: Share | None = None
    sheen: Share | None = None
    anisotropy: Share | None = None
    density: Annotated[float, Field(gt=0, le=1e6)] | None = None
    """The density, in kg/m³."""
    friction: Share | None = None
    restitution: Share | None = None


class Collision(Config):
    shape: Literal["hull", "decomposition"] = "hull"
    """The collision geometry: one convex hull, or a decomposition into several convex pieces."""
    max_vertices: Annotated[int, Field(ge=8, le=256)] = 64
    """The maximum number of vertices of each convex piece."""
    max_pieces: Count = 8
    concavity: Annotated[float, Field(ge=0.01, le=1)] = 0.05
    """CoACD's concavity threshold. A lower value gives a closer fit."""


class VariantLimits(Config):
    """Limits on size and mass. A variant outside them is rejected and sampled again."""

    min_size: Length = 0.001
    """The minimum length of the longest side, in metres."""
    max_size: Length = 10_000.0
    min_mass: Mass = 1e-6
    """The minimum mass, in kg."""
    max_mass: Mass = 1e16
    attempts: Annotated[int, Field(ge=1, le=1000)] = 20
    """The maximum number of attempts to sample a valid variant."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        for name in ("size", "mass"):
            if getattr(self, f"min_{name}") > getattr(self, f"max_{name}"):
                raise refusal(f"min_{name}", f"is above max_{name}. Lower it.")
        return self


class Variation(Config):
    """One variant's settings, after every distribution has been sampled."""

    version: Literal[1] = 1
    """The version of the settings format."""
    units: Literal["m", "cm", "mm", "in", "ft"] | None = None
    """The length unit of a mesh file. The default is the unit that it declares, or metres."""
    up: Literal["y", "z"] | None = None
    """A mesh file's up axis. The default is y for glTF, the declared axis for DAE, else z."""
    geometry: Geometry = Geometry()
    colour: Paint = Paint()
    texture: Texture = Texture()
    material: MaterialSettings = MaterialSettings()
    collision: Collision = Collision()
    limits: VariantLimits = VariantLimits()

"""Props: variants of a mesh that lie in a world as rigid bodies."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from moonyard.assets import BASES, Cache, Variant, Variants
from moonyard.assets.geometry.mesh import Mesh
from moonyard.assets.geometry.rays import mean_colour
from moonyard.assets.geometry.solid import Solid
from moonyard.assets.io import gltf
from moonyard.assets.io.sidecar_files import SidecarFiles
from moonyard.assets.user_meshes import parse
from moonyard.assets.variant import finish
from moonyard.config import Config, Document, Length
from moonyard.config.model import refusal
from moonyard.errors import MoonyardError, suggest
from moonyard.seed import Seed
from moonyard.state import Pose

MAX_PROPS = 200
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
DEFAULTS = Document("defaults", {"texture": {"size": 256}, "collision": {"max_vertices": 32}})
"""A prop is seen from metres away, and is made again for every world."""


@lru_cache(MAX_PROPS)  # every name is checked again for each extreme of each distribution
def _check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError("a name should be letters, digits and _, and start with a letter.")
    return name


Name = Annotated[str, AfterValidator(_check_name)]


class PropGroup(Config):
    """Variants of one mesh, scattered at random."""

    base: str | None = None
    """A built-in base."""
    path: str | None = None
    """A mesh file."""
    count: Annotated[float, Field(ge=0, le=MAX_PROPS)] = 1
    """Rounded."""
    fixed: bool = False
    """Nothing can move them."""
    stance: Literal["resting", "upright"] = "resting"
    """On any side that it can rest on, or with the mesh's own up upward."""
    centre: tuple[float, float] = (0.0, 0.0)
    """[x, y], in m."""
    radius: Annotated[float, Field(ge=0)] | None = None
    """Metres from `centre` within which they lie. Left out, anywhere."""
    spacing: Length = 0.1
    """The least gap to another prop, in m."""
    max_slope: Annotated[float, Field(gt=0, le=90)] = 12.0
    """Degrees, of the ground under each."""
    vary: dict[str, Any] = Field(default_factory=dict)
    """The settings of `moonyard vary`. Their distributions are drawn for each prop."""

    @field_validator("base")
    @classmethod
    def _check_base(cls, base: str | None) -> str | None:
        if base is not None and base not in BASES:
            raise ValueError(
                f"there is no '{base:.60}'. {suggest(base, BASES)} A file is a `path`."
            )
        return base

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if (self.base is None) == (self.path is None):
            raise refusal("base", f"give either this ({', '.join(BASES)}) or a mesh file's `path`.")
        return self

    def variants(self, name: str, scenario: Document, seed: Seed) -> Variants:
        """Errors name the line of the `scenario` that this group was read from."""
        own = scenario.branch(f"props.{name}.vary", self.vary)
        cache = Cache.default() if self.path else None
        return Variants(self.path or str(self.base), DEFAULTS.overlaid(own), seed, cache)


class LazyVisual:
    """Painted only when something looks, so that an episode with no camera pays nothing."""

    def __init__(self, draft: Variant) -> None:
        self._draft, self.shape = draft, draft.mesh

    @cached_property
    def mesh(self) -> Mesh:
        return finish([self._draft])[0].mesh

    @cached_property
    def colour(self) -> tuple[float, ...]:
        """The mean, in sRGB."""
        return tuple(mean_colour(self.mesh).round(4).tolist())

    @cached_property
    def glb(self) -> bytes:
        """Gazebo's scene has no surroundings for metal to mirror, and would draw it black."""
        surfaces = tuple(replace(surface, metallic=0) for surface in self.mesh.surfaces)
        return gltf.glb(replace(self.mesh, surfaces=surfaces))


class StoredVisual:
    """From a bundle. Its GLB cannot have any other file opened."""

    def __init__(self, glb: bytes, colour: tuple[float, ...]) -> None:
        self.glb, self.colour = glb, colour

    @property
    def shape(self) -> Mesh:
        return self.mesh

    @cached_property
    def mesh(self) -> Mesh:
        try:
            return parse(self.glb, "glb", SidecarFiles(None))[0]
        except ValueError as error:
            raise MoonyardError(f"a prop's mesh in the bundle {error}") from None


@dataclass(frozen=True, eq=False, repr=False)
class Prop:
    name: str
    """Its group's, and its number there: `tubes_0`."""
    group: str
    pose: Pose
    """Of its mesh's frame, at the start."""
    fixed: bool
    solid: Solid
    record: Mapping[str, Any]
    """What was drawn, as in the manifest of `moonyard vary`."""
    visual: LazyVisual | StoredVisual
    velocity: tuple[float, ...] = (0.0,) * 6
    """Of its frame at the start: linear, then angular, along the world's axes."""
    machined: bool = False
    """Its pieces are boxes, which engines collide as such and with no margin."""

    @classmethod
    def of(cls, draft: Variant, name: str, pose: Pose, fixed: bool = False, **more: Any) -> Self:
        group = name.rpartition("_")[0]
        return cls(name, group, pose, fixed, draft.solid, draft.record, LazyVisual(draft), **more)

    def __repr__(self) -> str:
        x, y, z = self.pose.position
        return f"<Prop {self.name}: {self.solid.mass:.3g} kg at ({x:.2f}, {y:.2f}, {z:.2f})>"

"""Props: variants of a mesh that lie in a world as rigid bodies."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, field_validator, model_validator

from moonyard.assets import BASES, Cache, Variant, Variants
from moonyard.assets.geometry.mesh import Mesh
from moonyard.assets.geometry.solid import Solid
from moonyard.assets.io import gltf
from moonyard.assets.io.sidecar_files import SidecarFiles
from moonyard.assets.user_meshes import parse
from moonyard.assets.variant import finish
from moonyard.config import Config, Document, Length
from moonyard.config.model import refusal
from moonyard.errors import MoonyardError, suggest
from moonyard.pose import Pose
from moonyard.seed import Seed

MAX_PROPS = 200
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
DEFAULTS = Document("defaults", {"texture": {"size": 256}, "collision": {"max_vertices": 32}})
"""Low-detail defaults, since props are seen from metres away and rebuilt for every world."""


@lru_cache(MAX_PROPS)  # every name is checked again for each extreme of each distribution
def _check_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ValueError("a name should be letters, digits and _, and start with a letter.")
    return name


Name = Annotated[str, AfterValidator(_check_name)]


class PropGroup(Config):
    """Variants of one mesh, scattered at random."""

    base: str | None = None
    """The name of a built-in base mesh."""
    path: str | None = None
    """A mesh file."""
    count: Annotated[float, Field(ge=0, le=MAX_PROPS)] = 1
    """The number of props, rounded to a whole number."""
    omit: Annotated[tuple[NonNegativeInt, ...], Field(max_length=MAX_PROPS)] = ()
    """The indices of props to leave out. The others keep their names and places."""
    fixed: bool = False
    """Whether the props are static, so that nothing can move them."""
    stance: Literal["resting", "upright"] = "resting"
    """`resting` lays a prop on any stable side. `upright` keeps the mesh's up axis up."""
    centre: tuple[float, float] = (0.0, 0.0)
    """The centre [x, y] of the area in which the props are placed, in m."""
    radius: Annotated[float, Field(ge=0)] | None = None
    """The maximum distance from `centre`, in m. By default, props may lie anywhere."""
    spacing: Length = 0.1
    """The minimum gap to another prop, in m."""
    max_slope: Annotated[float, Field(gt=0, le=90)] = 12.0
    """The maximum slope of the ground under a prop, in degrees."""
    vary: dict[str, Any] = Field(default_factory=dict)
    """The settings of `moonyard vary`. Their distributions are sampled for each prop."""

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
        """Return the group's variants. Errors name the group's line in `scenario`."""
        own = scenario.branch(f"props.{name}.vary", self.vary)
        cache = Cache.default() if self.path else None
        return Variants(self.path or str(self.base), DEFAULTS.overlaid(own), seed, cache)


class LazyVisual:
    """A prop's visual, textured on first use, so that episodes without a camera skip the work."""

    def __init__(self, draft: Variant) -> None:
        self._draft, self.shape = draft, draft.mesh

    @cached_property
    def mesh(self) -> Mesh:
        return finish([self._draft])[0].mesh

    @cached_property
    def colour(self) -> tuple[float, ...]:
        """The mean colour, in sRGB."""
        return tuple(self.mesh.mean_colour().round(4).tolist())

    @cached_property
    def glb(self) -> bytes:
        """The mesh as GLB, made non-metallic.

        Gazebo's scene has no environment for metal to reflect, so it would render metal black.
        """
        surfaces = tuple(replace(surface, metallic=0) for surface in self.mesh.surfaces)
        return gltf.glb(replace(self.mesh, surfaces=surfaces))


class StoredVisual:
    """A prop's visual loaded from a bundle. Parsing its GLB never opens another file."""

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
    """A rigid object in a world, such as a sample tube."""

    name: str
    """The group's name followed by the prop's index in the group, such as `tubes_0`."""
    group: str
    """The name of the prop's group, such as `tubes`."""
    pose: Pose
    """The initial pose of the mesh's frame, in the world frame."""
    fixed: bool
    """Whether the prop is static, so that nothing can move it."""
    solid: Solid
    """The prop's mass properties, friction, restitution and collision hulls."""
    record: Mapping[str, Any]
    """The values sampled for this prop, as in the manifest of `moonyard vary`."""
    visual: LazyVisual | StoredVisual
    velocity: tuple[float, ...] = (0.0,) * 6
    """The initial velocity of the prop's frame: linear, then angular, along the world's axes."""
    machined: bool = False
    """Whether its hulls are boxes, which engines simulate as boxes with no contact margin."""

    @classmethod
    def of(cls, draft: Variant, name: str, pose: Pose, fixed: bool = False, **more: Any) -> Self:
        group = name.rpartition("_")[0]
        return cls(name, group, pose, fixed, draft.solid, draft.record, LazyVisual(draft), **more)

    def __repr__(self) -> str:
        x, y, z = self.pose.position
        return f"<Prop {self.name}: {self.solid.mass:.3g} kg at ({x:.2f}, {y:.2f}, {z:.2f})>"

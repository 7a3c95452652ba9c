"""A scenario's `soil` settings, and the soils that have names."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, model_validator

from moonyard.config import Config, Share
from moonyard.errors import shown, suggest

LUNAR = {
    "cohesion": 170.0,
    "friction_angle": 35.0,
    "shear_modulus": 0.018,
    "cohesive_modulus": 1400.0,
    "frictional_modulus": 820_000.0,
    "exponent": 1.0,
    "density": 1500.0,
    "repose_angle": None,
}
GRC = LUNAR | {"cohesion": 0.0, "shear_modulus": 0.027}
SOILS: dict[str, dict[str, Any]] = {
    "lunar": LUNAR,
    "grc1": GRC | {"friction_angle": 37.2, "density": 1730.0},
    "grc3": GRC | {"friction_angle": 42.0, "density": 1734.0},
    "mars_sand": LUNAR
    | {
        "cohesion": 270.0,
        "friction_angle": 32.0,
        "shear_modulus": 0.0254,
        "cohesive_modulus": 572_100.0,
        "frictional_modulus": 4_915_300.0,
        "exponent": 1.3,
    },
}
"""The named soils. docs/reference/soil.md says where their values come from."""
OPTIONAL_KEYS = {"density", "repose_angle", "patchiness", "soft_craters", "sand_cover"}
"""The keys that an episode's parameters hold only if they were sampled."""


class Soil(Config):
    """The Bekker and Janosi-Hanamoto parameters of loose soil. The defaults are lunar."""

    cohesion: Annotated[float, Field(ge=0, le=1e5)] = 170.0
    """The cohesion, in Pa."""
    friction_angle: Annotated[float, Field(ge=5, le=60)] = 35.0
    """The angle of internal friction, in degrees."""
    shear_modulus: Annotated[float, Field(ge=1e-4, le=0.2)] = 0.018
    """K: the shear displacement, in m, that mobilizes 63% of the soil's strength."""
    cohesive_modulus: Annotated[float, Field(ge=0, le=1e7)] = 1400.0
    """k_c, in N/m^(n+1)."""
    frictional_modulus: Annotated[float, Field(ge=1e4, le=1e9)] = 820_000.0
    """k_φ, in N/m^(n+2)."""
    exponent: Annotated[float, Field(ge=0.1, le=2)] = 1.0
    """n: pressure grows with this power of sinkage."""
    density: Annotated[float, Field(ge=100, le=10_000)] = 1500.0
    """The bulk density, in kg/m³."""
    repose_angle: Annotated[float, Field(ge=5, le=80)] | None = None
    """The steepest slope of a pile or a trench, in degrees. The default is the friction angle."""
    patchiness: Share = 0.0
    """How much looser or firmer the soil is in patches a few metres wide."""
    soft_craters: Share = 0.0
    """How loose the rim of a fresh crater is. Floors and worn craters are less so."""
    sand_cover: Share = 0.0
    """The share of the ground under patches of dark, loose sand."""

    @model_validator(mode="before")
    @classmethod
    def _look_up_name(cls, values: Any) -> Any:
        values = _expanded(values)
        if isinstance(values, str) or (isinstance(values, Mapping) and "name" in values):
            name = values if isinstance(values, str) else values["name"]
            remedy = f"{suggest(name, SOILS)} For rigid ground, write null."
            raise ValueError(f"there is no soil {shown(name)}. {remedy}")
        return values


def with_named_soil(tree: Any) -> Any:
    """Replace a soil's name by its values, so that other keys can be merged over them.

    In overrides, the soil is moved to the front, so that dotted keys change it in any order.
    """
    if not isinstance(tree, Mapping):
        return tree
    others = dict(tree)
    if "soil.name" in others and "soil" not in others:
        others["soil"] = {"name": others.pop("soil.name")}
    if (soil := _expanded(others.get("soil"))) is others.get("soil"):
        return others
    del others["soil"]
    return {"soil": soil, **others}


def _expanded(soil: Any) -> Any:
    """Return the keys of a soil that is a known name or has one, and anything else as it is."""
    keys = (
        {"name": soil} if isinstance(soil, str) else dict(soil) if isinstance(soil, Mapping) else {}
    )
    name = keys.pop("name", None)
    return SOILS[name] | keys if isinstance(name, str) and name in SOILS else soil

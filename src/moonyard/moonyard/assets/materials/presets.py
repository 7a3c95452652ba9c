"""Material presets, each with an appearance and physical properties."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from moonyard.assets.materials.patterns import Pattern

FINISH = ("roughness", "metallic", "specular", "clearcoat", "sheen", "anisotropy")


@dataclass(frozen=True, eq=False)
class Surface:
    """A glTF material. Maps are uint8 [row, column, RGB], with row 0 at v = 0."""

    name: str
    colour: tuple[float, ...] = (1.0, 1.0, 1.0)
    """The base colour in sRGB. It is white if there is an albedo map."""
    pattern: Pattern = "none"
    """The pattern that a variant gets unless its settings name another."""
    roughness: float = 0.6
    metallic: int = 0
    specular: float = 1.0
    clearcoat: float = 0.0
    sheen: float = 0.0
    anisotropy: float = 0.0
    albedo: np.ndarray | None = None
    """The base colour map. It may have a fourth channel for opacity."""
    normal_map: np.ndarray | None = None
    finish_map: np.ndarray | None = None
    """The map whose green channel multiplies `roughness` and whose blue multiplies `metallic`."""
    occlusion_map: np.ndarray | None = None
    emissive_map: np.ndarray | None = None
    emissive: tuple[float, ...] = (0.0, 0.0, 0.0)
    opacity: float = 1.0
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False


class Material(NamedTuple):
    density: float
    """The density, in kg/m³."""
    friction: float
    restitution: float
    surface: Surface


Preset = Literal[
    "plastic",
    "basalt",
    "anorthosite",
    "mars_rock",
    "regolith",
    "ice",
    "aluminium",
    "titanium",
    "steel",
    "painted_metal",
    "gold_foil",
    "solar_cell",
    "rubber",
    "fabric",
    "wood",
]

_METAL = {"metallic": 1}
_TABLE: dict[str, tuple[float, float, float, tuple[float, ...], Pattern, float, dict[str, Any]]] = {
    # density, friction, restitution, colour, pattern, roughness, the rest of the finish
    "plastic": (1000, 0.4, 0.4, (0.72, 0.52, 0.36), "scratched", 0.5, {}),
    "basalt": (3000, 0.8, 0.2, (0.40, 0.39, 0.38), "stone", 0.88, {"specular": 0.5}),
    "anorthosite": (2700, 0.8, 0.2, (0.70, 0.69, 0.66), "stone", 0.85, {"specular": 0.5}),
    "mars_rock": (2600, 0.75, 0.2, (0.52, 0.37, 0.28), "stone", 0.9, {"specular": 0.4}),
    "regolith": (1500, 0.85, 0.05, (0.42, 0.40, 0.37), "regolith", 0.95, {"specular": 0.2}),
    "ice": (920, 0.1, 0.3, (0.78, 0.87, 0.93), "stone", 0.3, {"specular": 0.5, "clearcoat": 0.6}),
    "aluminium": (2700, 0.45, 0.4, (0.83, 0.84, 0.86), "brushed", 0.38, _METAL | {"anisotropy": 0.6}),
    "titanium": (4430, 0.4, 0.45, (0.72, 0.69, 0.65), "brushed", 0.42, _METAL | {"anisotropy": 0.4}),
    "steel": (7850, 0.5, 0.55, (0.62, 0.63, 0.65), "scratched", 0.4, _METAL),
    "painted_metal": (2700, 0.45, 0.35, (0.84, 0.84, 0.82), "scratched", 0.45, {"clearcoat": 0.7}),
    "gold_foil": (1420, 0.35, 0.1, (0.85, 0.64, 0.22), "foil", 0.32, _METAL),
    "solar_cell": (2330, 0.3, 0.3, (0.10, 0.14, 0.33), "cells", 0.25, {"clearcoat": 1.0}),
    "rubber": (1100, 1.0, 0.75, (0.14, 0.14, 0.15), "regolith", 0.85, {"specular": 0.4}),
    "fabric": (400, 0.6, 0.05, (0.84, 0.82, 0.76), "foil", 0.9, {"specular": 0.3, "sheen": 0.7}),
    "wood": (650, 0.5, 0.35, (0.66, 0.47, 0.29), "wood", 0.65, {"clearcoat": 0.1}),
}  # fmt: skip
MATERIALS = {
    name: Material(density, friction, bounce, Surface(name, colour, pattern, roughness, **rest))
    for name, (density, friction, bounce, colour, pattern, roughness, rest) in _TABLE.items()
}
"""The presets by name. The values are rounded and typical, not measurements of one sample."""

"""The built-in base meshes. They are procedural, so every variant has a different shape."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from moonyard.assets.geometry.blocks import BaseShape, Block, box, built, lathe, shape_of, upright
from moonyard.assets.geometry.collision import hull
from moonyard.assets.geometry.mesh import Part, assemble, unit
from moonyard.assets.geometry.validation import Finding
from moonyard.assets.materials.presets import MATERIALS


@dataclass(frozen=True, eq=False)
class Base:
    """The source of a set of variants: a built-in shape generator or a user's mesh file."""

    name: str
    shape: Callable[[np.random.Generator], BaseShape]
    material: str
    """The name of the material preset that supplies its default physical properties."""
    defaults: Mapping[str, Any]
    """Its default settings, by dotted key."""
    density: float | None = None
    """A density in kg/m³ that overrides the preset's."""
    digest: str = ""
    """The SHA-256 digest of the files that it was read from."""
    files: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    """The warnings that were produced while reading its files."""


def _rock(material: str, cuts: int, sharpness: float, rng: np.random.Generator) -> BaseShape:
    """Return a sphere cut by `cuts` random planes. A lower `sharpness` rounds the edges."""
    directions, faces = _ball(3)
    planes = unit(rng.normal(size=(cuts, 3))) / rng.uniform(0.55, 0.85, (cuts, 1))
    nearness = np.maximum(np.einsum("vx,px->vp", directions, planes), 0)
    radii = (1 + (nearness**sharpness).sum(axis=1)) ** (-1 / sharpness)
    radii *= 1 + 0.018 * _waves(directions, rng, 7)
    axes = (1, rng.uniform(0.65, 0.95), rng.uniform(0.45, 0.8))
    return _lump("rock", material, directions * radii[:, None] * axes, faces, 0.3)


def _asteroid(rng: np.random.Generator) -> BaseShape:
    directions, faces = _ball(4)
    radii = 1 + 0.11 * _waves(directions, rng, 1.6) + 0.02 * _waves(directions, rng, 6)
    centres, widths = unit(rng.normal(size=(24, 3))), 0.14 + 0.4 * rng.random(24) ** 3
    apart = np.sqrt(np.maximum(2 - 2 * np.einsum("vx,cx->vc", directions, centres), 0)) / widths
    bowls = np.where(apart < 1, apart**2 - 0.8, 0.2 / np.maximum(apart, 1) ** 4)
    radii += (0.3 * widths * bowls).sum(axis=1)
    axes = (1, rng.uniform(0.6, 0.9), rng.uniform(0.55, 0.8))
    points = directions * np.maximum(radii, 0.3)[:, None] * axes
    return _lump("asteroid", "regolith", points, faces, 2.0)


def _cubesat(rng: np.random.Generator) -> BaseShape:
    """Return a 1U to 3U CubeSat with rails, solar cells, an antenna and sometimes solar wings."""
    half = 0.05675 * rng.integers(1, 4)
    panel = half - 0.01
    bus = box((0, 0, 0), (0.044, 0.044, half - 0.004))
    blocks = [("bus", "gold_foil", bus)]
    for x, y in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        blocks.append(("rail", "aluminium", box((0.047 * x, 0.047 * y, 0), (0.003, 0.003, half))))
    for side in (-0.045, 0.045):
        blocks.append(("cells", "solar_cell", box((0, side, 0), (0.04, 0.001, panel))))
    pieces = [box((0, 0, 0), (0.05, 0.05, half))]
    mast = upright([(0, 0.002), (rng.uniform(0.04, 0.09), 0.002)], 6)
    extras = [("antenna", "aluminium", mast + np.array([0.02, 0.02, half - 0.004]))]
    if rng.random() < 0.6:
        for side in (-0.05 - panel, 0.05 + panel):
            extras.append(
                ("wing", "solar_cell", box((side, 0, half - 0.006), (panel, 0.041, 0.002)))
            )
    return BaseShape(built(blocks + extras), (*pieces, *(points for *_, points in extras)))


def _debris(rng: np.random.Generator) -> BaseShape:
    return shape_of(debris_blocks(rng))


def debris_blocks(rng: np.random.Generator) -> list[Block]:
    """Return the blocks of a torn, folded panel that carries an equipment box and a strut.

    Nothing is attached to its -z side.
    """
    blocks, thickness = [], np.array([0, 0, 0.016])
    for side, material in ((-1, "painted_metal"), (1, str(rng.choice(["steel", "solar_cell"])))):
        turns = np.linspace(0.35, np.pi - 0.35, 5) + rng.uniform(-0.25, 0.25, 5)
        reach = rng.uniform(0.18, 0.36, 5)
        x, y = np.r_[0.2, reach * np.cos(turns), -0.2], np.r_[0, reach * np.sin(turns), 0]
        top = np.column_stack([x, side * y, y * (rng.uniform(0.2, 0.9) if side > 0 else 0)])
        blocks.append(("panel", material, np.concatenate([top, top - thickness])))
    halves = rng.uniform((0.04, 0.03, 0.025), (0.09, 0.05, 0.06))
    blocks.append(("box", "gold_foil", box((rng.uniform(-0.05, 0.05), -0.1, halves[2]), halves)))
    strut = lathe([(-0.2, 0.012), (rng.uniform(0.25, 0.45), 0.012)], 8)
    blocks.append(("strut", "steel", strut + np.array([0, -0.025, 0.012])))
    return blocks


def _sample_tube(rng: np.random.Generator) -> BaseShape:
    """Return a Mars 2020-style sample tube along x: a metal shank, a white tube and a seal."""
    neck, radius = rng.uniform(-0.035, -0.02), rng.uniform(0.009, 0.0105)
    shank = [(-0.072, 0.009), (-0.069, 0.0115), (neck - 0.003, 0.0115), (neck, radius)]
    blocks = [
        ("shank", "titanium", lathe(shank, 16)),
        ("tube", "painted_metal", lathe([(neck, radius), (0.062, radius)], 16)),
        ("seal", "titanium", lathe([(0.062, 0.0115), (0.07, 0.0115), (0.072, 0.01)], 16)),
    ]
    return BaseShape(built(blocks), (lathe([(-0.072, 0.0115), (0.072, 0.0115)], 12),))


def _waves(directions: np.ndarray, rng: np.random.Generator, frequency: float) -> np.ndarray:
    """Return smooth noise at unit `directions`, with a standard deviation near 1."""
    phases = np.einsum("vx,wx->vw", directions, rng.normal(0, frequency, (8, 3)))
    return np.sin(phases + rng.uniform(0, 2 * np.pi, 8)).sum(axis=1) / 2


@cache
def _ball(subdivisions: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the vertices and faces of a unit icosphere."""
    if not subdivisions:
        corners = [(0, a, b * (1 + 5**0.5) / 2) for a in (-1, 1) for b in (-1, 1)]
        return hull(unit(np.concatenate([np.roll(corners, k, axis=1) for k in range(3)])))
    points, faces = _ball(subdivisions - 1)
    edges = np.unique(np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    return hull(np.concatenate([points, unit(points[edges].sum(axis=1))]))


def _lump(
    name: str, material: str, points: np.ndarray, faces: np.ndarray, size: float
) -> BaseShape:
    """Return a single-part shape, scaled so that its longest side is `size` metres."""
    points = points * (size / np.ptp(points, axis=0).max())
    owners, surface = np.zeros(len(faces), int), MATERIALS[material].surface
    return BaseShape(assemble(points, faces, owners, [Part(name, 0)], [surface]), (points,))


def _between(low: float, high: float) -> dict[str, list[float]]:
    return {"uniform": [low, high]}


_DUSTY = {"texture.dust": _between(0, 0.5)}
_RUSTY = {"texture.dust_colour": [0.70, 0.48, 0.32], "colour.hue": _between(-6, 6)}
_MADE = {"collision.shape": "decomposition", "colour.hue": _between(-10, 10)}
_MARKED = {"texture.wear": _between(0.1, 0.7), "texture.decals.count": _between(0, 2)}
BASES = {
    base.name: base
    for base in (
        Base("lunar_rock", partial(_rock, "basalt", 16, 40), "basalt", _DUSTY),
        Base("martian_rock", partial(_rock, "mars_rock", 11, 14), "mars_rock", _DUSTY | _RUSTY),
        Base("asteroid", _asteroid, "regolith", {}),
        # Spacecraft are mostly hollow, so they are less dense than their surface material.
        Base("cubesat", _cubesat, "aluminium", _MADE, density=1400),
        Base("debris", _debris, "aluminium", _MADE | _MARKED, density=600),
        Base(
            "sample_tube",
            _sample_tube,
            "titanium",
            _MADE | {"texture.dust": _between(0, 0.3)},
            density=1400,
        ),
    )
}

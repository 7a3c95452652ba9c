"""Made things, put together from convex blocks."""

from typing import Any, NamedTuple

import numpy as np

from moonyard.assets.geometry.collision import hull
from moonyard.assets.geometry.mesh import Mesh, Part, assemble
from moonyard.assets.materials.presets import MATERIALS

Block = tuple[str, str, np.ndarray]
"""A convex part: its name, its material and its points."""


class BaseShape(NamedTuple):
    mesh: Mesh
    pieces: tuple[np.ndarray, ...] = ()
    """The points of convex pieces that cover it, where they are known."""


def box(centre: Any, halves: Any) -> np.ndarray:
    return (2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1) * np.array(halves) + np.array(centre)


def lathe(profile: list[tuple[float, float]], sides: int) -> np.ndarray:
    """Rings about the x axis, each given as x and a radius."""
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    return np.array([(x, r * np.cos(a), r * np.sin(a)) for x, r in profile for a in turns])


def built(blocks: list[Block]) -> Mesh:
    materials = list(dict.fromkeys(material for _, material, _ in blocks))
    parts = [Part(name, materials.index(material)) for name, material, _ in blocks]
    hulls = [hull(points) for *_, points in blocks]
    firsts = np.cumsum([0, *(len(piece.vertices) for piece in hulls)])
    return assemble(
        np.concatenate([piece.vertices for piece in hulls]),
        np.concatenate([piece.faces + first for piece, first in zip(hulls, firsts, strict=False)]),
        np.repeat(np.arange(len(hulls)), [len(piece.faces) for piece in hulls]),
        parts,
        [MATERIALS[material].surface for material in materials],
    )


def shape_of(blocks: list[Block]) -> BaseShape:
    """Every block collides."""
    return BaseShape(built(blocks), tuple(points for *_, points in blocks))

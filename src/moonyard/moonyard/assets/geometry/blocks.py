"""Build meshes of manufactured objects from convex blocks."""

from typing import Any, NamedTuple

import numpy as np

from moonyard.assets.geometry.collision import hull
from moonyard.assets.geometry.mesh import Mesh, Part, assemble
from moonyard.assets.materials.presets import MATERIALS

Block = tuple[str, str, np.ndarray]
"""A convex part: its name, its material and its points."""


class BaseShape(NamedTuple):
    """A visual mesh and, optionally, its convex collision pieces."""

    mesh: Mesh
    pieces: tuple[np.ndarray, ...] = ()
    """The points of each convex piece that covers the mesh. Empty if the pieces are not known."""


def box(centre: Any, halves: Any) -> np.ndarray:
    """Return the eight corners of an axis-aligned box, given its centre and half-extents."""
    return (2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1) * np.array(halves) + np.array(centre)


def lathe(profile: list[tuple[float, float]], sides: int) -> np.ndarray:
    """Return rings of `sides` points around the x axis, one for each (x, radius) in `profile`."""
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    return np.array([(x, r * np.cos(a), r * np.sin(a)) for x, r in profile for a in turns])


def upright(profile: list[tuple[float, float]], sides: int = 10) -> np.ndarray:
    """Return rings of points around the z axis, one for each (z, radius) in `profile`."""
    return lathe(profile, sides)[:, [1, 2, 0]]


def rod(start: Any, end: Any, half: float) -> np.ndarray:
    """Return the corners of two cubes, whose hull is a bar from one point to the other."""
    return np.concatenate([box(point, (half, half, half)) for point in (start, end)])


def built(blocks: list[Block]) -> Mesh:
    """Return a mesh with one part for the convex hull of each block."""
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
    """Return a shape in which every block is also a collision piece."""
    return BaseShape(built(blocks), tuple(points for *_, points in blocks))

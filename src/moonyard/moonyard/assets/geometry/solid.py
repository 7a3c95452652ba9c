"""The rigid-body properties of a variant."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from moonyard.assets.geometry.collision import Hull, hull
from moonyard.assets.geometry.mesh import Mesh


class Interior(NamedTuple):
    """The volume that a mesh encloses, and its moments at uniform density."""

    volume: float
    centre: np.ndarray
    spread: np.ndarray
    """The mean of r rᵀ over the volume, where r is the offset from the centre."""
    source: str
    """Either "mesh", or "hull" if the mesh encloses no volume and its convex hull was used."""

    def scaled(self, scale: np.ndarray) -> "Interior":
        volume, spread = self.volume * float(scale.prod()), self.spread * np.outer(scale, scale)
        return Interior(volume, self.centre * scale, spread, self.source)

    def inertia(self, mass: float) -> np.ndarray:
        return mass * (np.trace(self.spread) * np.eye(3) - self.spread)


@dataclass(frozen=True, eq=False)
class Solid:
    """A rigid body's mass and contact properties, in SI units and the mesh's frame (z up)."""

    mass: float
    centre: np.ndarray
    """The centre of mass."""
    inertia: np.ndarray
    """The 3×3 inertia tensor about the centre of mass."""
    friction: float
    restitution: float
    hulls: tuple[Hull, ...]

    @cached_property
    def envelope(self) -> Hull:
        """The convex hull of all the collision pieces."""
        if len(self.hulls) == 1:
            return self.hulls[0]
        return hull(np.concatenate([piece.vertices for piece in self.hulls]))

    @cached_property
    def radius(self) -> float:
        """The radius of the bounding sphere around the centre of mass."""
        return float(np.linalg.norm(self.envelope.vertices - self.centre, axis=1).max())

    def to_json(self) -> dict[str, Any]:
        return {
            "mass": self.mass,
            "centre_of_mass": self.centre.tolist(),
            "inertia": self.inertia.tolist(),
            "friction": self.friction,
            "restitution": self.restitution,
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any], hulls: tuple[Hull, ...]) -> "Solid":
        centre = np.array(record["centre_of_mass"], float).reshape(3)
        inertia = np.array(record["inertia"], float).reshape(3, 3)
        contact = float(record["friction"]), float(record["restitution"])
        return cls(float(record["mass"]), centre, inertia, *contact, hulls)


@lru_cache(16)
def interior(mesh: Mesh) -> Interior:
    """Return the volume and moments of a mesh, or of its convex hull if it encloses no volume."""
    # A double-sided sheet is closed but has no volume.
    if mesh.closed and signed_volume(mesh.triangles) > 1e-9 * mesh.extents.prod():
        return _moments(mesh.triangles, "mesh")
    vertices, faces = hull(mesh.vertices)
    return _moments(vertices[faces], "hull")


def signed_volume(triangles: np.ndarray) -> float:
    """Return the volume of a closed mesh, which is negative if the mesh is inside out."""
    return float(_tetrahedron_volumes(triangles - triangles[0, 0]).sum())


def inside_out(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Return a mask of the faces of a closed mesh whose winding must be reversed.

    A shell that lies within the bounding box of another, such as a cavity, is reversed only if that
    outer shell is.
    """
    from scipy import sparse

    edges = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    graph = sparse.coo_matrix((np.ones(faces.size), edges), shape=(len(vertices),) * 2)
    count, shells = sparse.csgraph.connected_components(graph, directed=False)
    volumes = np.bincount(
        shells[faces[:, 0]], _tetrahedron_volumes(vertices[faces] - vertices[0]), count
    )
    turned = volumes < -1e-9 * np.ptp(vertices, axis=0).prod()
    if turned.any():
        low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
        np.minimum.at(low, shells, vertices)
        np.maximum.at(high, shells, vertices)
        around = (((low <= a) & (high >= b)).all(axis=1) for a, b in zip(low, high, strict=True))
        turned = turned[[(abs(volumes) * holds).argmax() for holds in around]]
    return turned[shells[faces[:, 0]]]


def _tetrahedron_volumes(triangles: np.ndarray) -> np.ndarray:
    """Return the signed volume of the tetrahedron between each triangle and the origin."""
    return np.einsum("fx,fx->f", triangles[:, 0], np.cross(triangles[:, 1], triangles[:, 2])) / 6


def _moments(triangles: np.ndarray, source: str) -> Interior:
    """Compute the exact volume and moments by summing one tetrahedron for each triangle.

    Their common apex is a vertex of the mesh, because a distant apex would lose precision.
    """
    apex = triangles[0, 0]
    corners = triangles - apex
    volumes, sums = _tetrahedron_volumes(corners), corners[:, 0] + corners[:, 1] + corners[:, 2]
    volume = float(volumes.sum())
    centre = np.einsum("f,fx->x", volumes, sums) / (4 * volume)
    points = np.concatenate([corners, sums[:, None]], axis=1)
    weighted = (points * volumes[:, None, None]).reshape(-1, 3)
    second = np.einsum("px,py->xy", weighted, points.reshape(-1, 3)) / (20 * volume)
    return Interior(
        volume, centre + apex, (second + second.T) / 2 - np.outer(centre, centre), source
    )

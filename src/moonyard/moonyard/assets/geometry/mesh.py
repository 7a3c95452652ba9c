"""A triangle mesh with welded vertices, so that its topology and volume can be validated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from moonyard.assets.materials.colour import to_linear, to_srgb
from moonyard.assets.materials.presets import Surface
from moonyard.runtime.compiled import compiled

CREASE = 0.8
"""Two faces meet at a sharp edge if the cosine between their normals is below this."""
WELD = 1e-6
"""Vertices closer than this fraction of a mesh's size are merged."""


class Part(NamedTuple):
    name: str
    surface: int
    """An index into the mesh's surfaces."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """A triangle mesh in metres, with z up.

    Attributes that can differ across an edge (normals, UVs and tints) are indexed [face, corner].
    """

    vertices: np.ndarray
    faces: np.ndarray
    owners: np.ndarray
    """Each face's index into `parts`."""
    parts: tuple[Part, ...]
    surfaces: tuple[Surface, ...]
    normals: np.ndarray
    uv: np.ndarray
    """The texture coordinates, with v pointing down as in glTF."""
    tints: np.ndarray | None = None
    """The sRGB vertex colours, which multiply the surface's colour."""

    @cached_property
    def triangles(self) -> np.ndarray:
        return self.vertices[self.faces]

    @cached_property
    def extents(self) -> np.ndarray:
        return np.ptp(self.vertices, axis=0)

    @cached_property
    def areas(self) -> np.ndarray:
        """Each face's normal times its area."""
        return area_vectors(self.triangles)

    @cached_property
    def face_surfaces(self) -> np.ndarray:
        return np.array([part.surface for part in self.parts])[self.owners]

    @cached_property
    def closed(self) -> bool:
        """Whether the mesh is watertight: each edge is traversed equally in both directions."""
        starts, ends, count = self.faces, np.roll(self.faces, -1, axis=1), len(self.vertices)
        there, back = starts * count + ends, ends * count + starts
        return np.array_equal(np.sort(there, axis=None), np.sort(back, axis=None))

    def mean_colour(self) -> np.ndarray:
        """Return the area-weighted mean of the colours at the face centres, in sRGB."""
        colours = to_linear(
            np.ones((len(self.faces), 3)) if self.tints is None else self.tints.mean(axis=1)
        )
        for index, surface in enumerate(self.surfaces):
            rows, texels = self.face_surfaces == index, np.ones(3)
            if (image := surface.albedo) is not None:
                column, row = (
                    np.floor(self.uv[rows].mean(axis=1) % 1 * image.shape[1::-1]).astype(int).T
                )
                texels = image[row % image.shape[0], column % image.shape[1], :3] / 255
            colours[rows] *= to_linear(texels * surface.colour)
        return to_srgb(np.average(colours, axis=0, weights=np.linalg.norm(self.areas, axis=1)))

    def scaled(self, scale: np.ndarray) -> "Mesh":
        return replace(self, vertices=self.vertices * scale, normals=unit(self.normals / scale))


def assemble(
    vertices: np.ndarray,
    faces: np.ndarray,
    owners: np.ndarray,
    parts: Sequence[Part],
    surfaces: Sequence[Surface],
    normals: np.ndarray | None = None,
    uv: np.ndarray | None = None,
    tints: np.ndarray | None = None,
) -> Mesh:
    """Build a mesh from welded vertices, generating any normals and UVs that are absent or NaN."""
    faces = np.ascontiguousarray(faces, np.int64)
    triangles = vertices[faces]
    areas = area_vectors(triangles)
    if normals is None or not np.isfinite(normals).all():
        made = _creased_normals(faces, areas, unit(areas), np.argsort(faces, None, "stable"))
        normals = made if normals is None else np.where(np.isfinite(normals), normals, made)
    uv = np.full((len(faces), 3, 2), np.nan) if uv is None else uv.copy()
    bare = ~np.isfinite(uv.reshape(-1, 6).sum(axis=1))
    face_surfaces = np.array([part.surface for part in parts])[owners]
    for surface in range(len(surfaces)):
        if (rows := bare & (face_surfaces == surface)).any():
            uv[rows] = _unwrap(triangles[rows], areas[rows])
    return Mesh(vertices, faces, owners, tuple(parts), tuple(surfaces), unit(normals), uv, tints)


def weld(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merge the close vertices of triangles [face, corner, xyz], and return vertices and faces."""
    from scipy import sparse, spatial

    points, inverse = distinct_rows(triangles.reshape(-1, 3))
    # Rounding to a grid would separate close vertices on opposite sides of a grid line.
    pairs = spatial.KDTree(points).query_pairs(
        WELD * np.ptp(points, 0).max(), output_type="ndarray"
    )
    graph = sparse.coo_matrix((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(points),) * 2)
    _, groups = sparse.csgraph.connected_components(graph, directed=False)
    _, first = np.unique(groups, return_index=True)
    return points[first], groups[inverse].reshape(-1, 3).astype(np.int64)


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the unique rows, and the index of each input row among them."""
    packed = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, first, inverse = np.unique(packed, return_index=True, return_inverse=True)
    return rows[first], inverse


def area_vectors(triangles: np.ndarray) -> np.ndarray:
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("...k,...k->...", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-300)[..., None]


def _unwrap(triangles: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """Return UVs in the unit square from six upright, unmirrored axis projections at one scale.

    A face that is occluded in its projection shares texels with the face in front of it, which is
    acceptable for a procedural pattern.
    """
    low, high = triangles.reshape(-1, 3).min(axis=0), triangles.reshape(-1, 3).max(axis=0)
    axis = np.abs(areas).argmax(axis=1)
    view = 2 * axis + (areas[np.arange(len(axis)), axis] < 0)
    across, down = np.array([1, 1, 0, 0, 0, 0]), np.array([2, 2, 2, 2, 1, 1])
    mirrored = np.array([False, True, True, False, False, True])
    gutter = 0.04 * (high - low).max()
    sizes = np.column_stack([(high - low)[across], (high - low)[down]]) + gutter

    def shelved(columns: int) -> tuple[float, np.ndarray]:
        """Pack the six views into `columns` columns, and return the side and their corners."""
        widths, heights = sizes[:, 0].reshape(-1, columns), sizes[::columns, 1].copy()
        np.maximum.at(heights, np.arange(6) // columns, sizes[:, 1])
        lefts, tops = widths.cumsum(axis=1) - widths, (heights.cumsum() - heights).repeat(columns)
        return max(widths.sum(axis=1).max(), heights.sum()), np.column_stack([lefts.ravel(), tops])

    side, corners = min(map(shelved, (1, 2, 3, 6)), key=lambda layout: layout[0])
    rows, first, second = np.arange(len(view)), across[view], down[view]
    u, v = triangles[rows, :, first], high[second, None] - triangles[rows, :, second]
    u = np.where(mirrored[view, None], high[first, None] - u, u - low[first, None])
    return (np.stack([u, v], axis=-1) + corners[view, None] + gutter / 2) / side


@compiled
def _creased_normals(
    faces: np.ndarray, areas: np.ndarray, normals: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """Return unnormalized corner normals that are smoothed over faces, but not across creases."""
    sums, corners, start = np.zeros((len(faces), 3, 3)), faces.ravel(), 0
    while start < len(order):
        end = start
        while end < len(order) and corners[order[end]] == corners[order[start]]:
            end += 1
        for i in range(start, end):
            face, corner = order[i] // 3, order[i] % 3
            for j in range(start, end):
                other, cosine = order[j] // 3, 0.0
                for k in range(3):
                    cosine += normals[face, k] * normals[other, k]
                if cosine > CREASE:
                    for k in range(3):
                        sums[face, corner, k] += areas[other, k]
            if sums[face, corner, 0] == sums[face, corner, 1] == sums[face, corner, 2] == 0:
                sums[face, corner, 2] = 1
        start = end
    return sums

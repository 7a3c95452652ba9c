"""Reduce a mesh's triangle count while keeping its parts, textures and colours."""

from functools import lru_cache

import numpy as np

from moonyard.assets.geometry.mesh import Mesh, area_vectors, assemble, unit
from moonyard.assets.geometry.solid import interior
from moonyard.assets.geometry.validation import is_flat
from moonyard.assets.settings import Geometry
from moonyard.runtime.extras import require

FEWEST = 12
"""The lowest target for the number of triangles."""
LOSS = 0.1
"""The largest fraction by which simplification may change the volume."""


def at_detail(mesh: Mesh, geometry: Geometry) -> Mesh:
    """Return the mesh, simplified if `geometry.detail` or `geometry.max_faces` requires it."""
    count = min(round(geometry.detail * len(mesh.faces)), geometry.max_faces or len(mesh.faces))
    count = max(count, FEWEST)
    return _simplified(mesh, count) if count < len(mesh.faces) else mesh


@lru_cache(8)
def _simplified(mesh: Mesh, count: int) -> Mesh:
    """Simplify a mesh to about `count` faces, or more if it would open or change too much.

    All parts are simplified together as one welded mesh, so that no seam opens between them.
    """
    library = require("fast_simplification", "meshes", "a lower level of detail")
    # The library's thresholds are absolute, so the mesh is scaled to unit size first.
    middle, size = mesh.vertices.mean(axis=0), mesh.extents.max()
    while count < len(mesh.faces):
        points, faces = library.simplify(
            (mesh.vertices - middle) / size, mesh.faces, target_count=count
        )
        if len(faces) >= 4 and not is_flat(points):
            used, faces = np.unique(faces, return_inverse=True)
            simple = _transfer_attributes(mesh, points[used] * size + middle, faces.reshape(-1, 3))
            if (
                abs(interior(simple).volume / interior(mesh).volume - 1) < LOSS
                and simple.closed >= mesh.closed
            ):
                return simple
        count = count * 3 // 2
    return mesh


def _transfer_attributes(mesh: Mesh, vertices: np.ndarray, faces: np.ndarray) -> Mesh:
    """Build the simplified mesh, transferring parts, UVs and vertex colours from the original.

    Each new face takes its part from the nearest original face with a similar normal, and
    extrapolates that face's UVs.
    """
    from scipy.spatial import KDTree

    triangles, weight = vertices[faces], 0.05 * mesh.extents.max()
    old = np.hstack([mesh.triangles.mean(axis=1), weight * unit(mesh.areas)])
    new = np.hstack([triangles.mean(axis=1), weight * unit(area_vectors(triangles))])
    _, nearest = KDTree(old).query(new)
    sources, uv = mesh.triangles[nearest], mesh.uv[nearest]
    to_shares = np.linalg.pinv(sources[:, 1:] - sources[:, :1])
    uv = uv[:, :1] + (triangles - sources[:, :1]) @ to_shares @ (uv[:, 1:] - uv[:, :1])
    textured = [
        any(image is not None for image in (one.albedo, one.normal_map, one.finish_map))
        for one in mesh.surfaces
    ]
    # Untextured faces get new UVs, which fit better than extrapolated ones.
    uv[~np.array(textured)[mesh.face_surfaces[nearest]]] = np.nan
    tints = None
    if mesh.tints is not None:
        _, corners = KDTree(mesh.triangles.reshape(-1, 3)).query(vertices)
        tints = mesh.tints.reshape(-1, 3)[corners][faces]
    owners = mesh.owners[nearest]
    return assemble(vertices, faces, owners, mesh.parts, mesh.surfaces, uv=uv, tints=tints)

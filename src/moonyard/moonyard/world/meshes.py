"""A world's ground and rocks as triangle meshes."""

from typing import TYPE_CHECKING

import numpy as np

from moonyard.terrain.catalogues.rock_shapes import MODULE
from moonyard.terrain.catalogues.rocks import rock_triangles
from moonyard.terrain.grid import triangles
from moonyard.world.appearance import TEXTURE_SIZE

if TYPE_CHECKING:
    import trimesh

    from moonyard.world.world import World

MAX_VISUAL_SAMPLES = 1025
"""The maximum number of samples along each side of the ground's visual mesh.

Gazebo takes seconds to load this many, so larger terrain is drawn coarser than its collider.
"""


def visible_meshes(world: "World") -> dict[str, tuple["trimesh.Trimesh", tuple[float, ...]]]:
    """Return the mesh and colour of each of "ground", "rocks" and "modules" that a world has."""
    colours, built = world.settings.appearance, world.rocks["shape"] == MODULE
    meshes = {"ground": ground_mesh(world)} if world.settings.terrain.surface else {}
    for name, rows in {"rocks": ~built, "modules": built}.items():
        if rows.any():
            meshes[name] = rocks_mesh(world, rows)
    return {name: (mesh, colours.colour(name)) for name, mesh in meshes.items()}


def ground_mesh(world: "World") -> "trimesh.Trimesh":
    """Return a smooth-shaded mesh of the surface that `World.height_at` describes."""
    samples = min(world.ground.grid.samples, MAX_VISUAL_SAMPLES)
    axis = np.linspace(-world.size / 2, world.size / 2, samples)
    x, y = np.meshgrid(axis, axis)
    z = world.height_at(x, y)
    rise_y, rise_x = np.gradient(z, axis[1] - axis[0])
    normals = np.dstack([-rise_x, -rise_y, np.ones_like(z)])
    return _textured(np.dstack([x, y, z]), triangles(samples), normals, np.dstack([x, y]))


def rocks_mesh(world: "World", rows: np.ndarray | slice = slice(None)) -> "trimesh.Trimesh":
    """Return the rocks as one flat-shaded mesh. Separate models would double a step's cost."""
    import trimesh

    corners = (
        rock_triangles(world.rocks[rows], world.ground.rock_shapes).reshape(-1, 3, 3).astype(float)
    )
    along = trimesh.util.unitize(corners[:, 1] - corners[:, 0])
    normals = trimesh.util.unitize(np.cross(along, corners[:, 2] - corners[:, 0]))
    flattened = np.einsum("fcx,afx->fca", corners, [along, np.cross(normals, along)])
    faces = np.arange(3 * len(corners)).reshape(-1, 3)
    return _textured(corners, faces, np.repeat(normals, 3, axis=0), flattened)


def _textured(
    vertices: np.ndarray, faces: np.ndarray, normals: np.ndarray, flattened: np.ndarray
) -> "trimesh.Trimesh":
    import trimesh

    material = trimesh.visual.material.PBRMaterial(name="regolith")
    uv = flattened.reshape(-1, 2) / TEXTURE_SIZE
    return trimesh.Trimesh(
        vertices.reshape(-1, 3),
        faces,
        vertex_normals=trimesh.util.unitize(normals.reshape(-1, 3)),
        visual=trimesh.visual.TextureVisuals(uv=uv, material=material),
        process=False,
    )

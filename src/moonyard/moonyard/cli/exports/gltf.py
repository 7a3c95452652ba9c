"""The ground, rocks, modules and props as one binary glTF file."""

from dataclasses import replace

from moonyard.assets.io import gltf
from moonyard.assets.materials.colour import to_srgb
from moonyard.assets.materials.presets import Surface
from moonyard.world import World
from moonyard.world.appearance import maps
from moonyard.world.meshes import visible_meshes


def glb(world: World) -> bytes:
    """Return the world as a GLB file.

    trimesh's exporter is not used, since it would alter the props' vertex colours and drop their
    finishes.
    """
    file = gltf.File()
    for name, (mesh, colour) in visible_meshes(world).items():
        surface = Surface(name, tuple(to_srgb(colour)), roughness=1.0)
        if pattern_settings := world.settings.appearance.pattern_settings(name):
            surface = replace(
                surface,
                albedo=maps(pattern_settings).albedo,
                normal_map=maps(pattern_settings).normals,
            )
        # glTF's v runs downward.
        uv = mesh.visual.uv * (1, -1)  # type: ignore[union-attr]
        vertices = gltf.vertex_table(mesh.vertices, mesh.vertex_normals, uv)
        file.add_node(name, vertices, mesh.faces, file.add_material(surface, name))
    for prop in world.props:
        file.add_mesh(prop.visual.mesh, prop.name, prop.pose)
    return file.packed()

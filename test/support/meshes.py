"""Small mesh files that tests make for themselves."""

import json
import struct

import numpy as np
import trimesh
from PIL import Image

from moonyard.assets.geometry import rays
from moonyard.assets.materials.colour import to_linear

SIDES = np.array([0.4, 0.2, 0.1])
STEADY = {"geometry.scale": 1, "colour": {"hue": 0, "saturation": 0, "value": 0}}
SMALL = {"texture.size": 32}


def box(folder, name="box.stl", sides=SIDES, centre=(0, 0, 0)):
    trimesh.creation.box(sides).apply_translation(centre).export(folder / name)
    return folder / name


def picture(colour, size=16):
    """Stripes of one hue."""
    shades = np.linspace(0.5, 1, size)[:, None, None] * np.ones((size, size, 1))
    return Image.fromarray((shades * colour).round().astype(np.uint8))


def two_parts():
    """A box with a green texture, and beside it along x a plain blue one."""
    textured, plain = (trimesh.creation.box(SIDES) for _ in range(2))
    pbr = trimesh.visual.material.PBRMaterial
    textured.visual = trimesh.visual.TextureVisuals(
        uv=textured.vertices[:, :2] / SIDES[:2] * 0.8 + 0.5,
        material=pbr("leaf", baseColorTexture=picture((60, 180, 70)), metallicFactor=0),
    )
    plain.visual = trimesh.visual.TextureVisuals(
        material=pbr("sea", baseColorFactor=(10, 30, 160, 255), metallicFactor=0)
    )
    return trimesh.Scene({"left": textured, "right": plain.apply_translation((0.5, 0, 0))})


def glb_json(content):
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def colours_seen(mesh, origins, direction):
    """Return the linear base colour of the first face that each of some parallel rays hits."""
    directions = np.tile(direction, (len(origins), 1))
    hits = rays.cast(mesh, origins, directions, np.full(len(origins), 99.0))
    assert (hits.faces >= 0).all()
    points = origins + directions * hits.lengths[:, None]
    weights = trimesh.triangles.points_to_barycentric(mesh.triangles[hits.faces], points)
    colours = []
    for face, weight in zip(hits.faces, weights, strict=True):
        surface = mesh.surfaces[mesh.face_surfaces[face]]
        colour = np.array(surface.colour, float)
        if (image := surface.albedo) is not None:
            column, row = (weight @ mesh.uv[face] % 1 * image.shape[1::-1]).astype(int)
            colour = colour * image[row, column, :3] / 255
        tint = 1 if mesh.tints is None else to_linear(weight @ mesh.tints[face])
        colours.append(to_linear(colour) * tint)
    return np.array(colours)

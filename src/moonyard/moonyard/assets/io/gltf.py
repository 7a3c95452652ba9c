"""Write meshes as binary glTF, including the material extensions that trimesh does not write."""

import hashlib
import json
import struct
from typing import Any

import numpy as np

from moonyard.assets.geometry.mesh import Mesh, distinct_rows
from moonyard.assets.io.trimesh_materials import EXTENSIONS
from moonyard.assets.materials.colour import to_linear
from moonyard.assets.materials.images import png
from moonyard.assets.materials.presets import Surface
from moonyard.pose import Pose

FLOAT, UNSIGNED_INT, VERTICES, INDICES, REPEAT = 5126, 5125, 34962, 34963, 10497
LINEAR, TRILINEAR = 9729, 9987
ATTRIBUTES = {
    "POSITION": slice(0, 3),
    "NORMAL": slice(3, 6),
    "TEXCOORD_0": slice(6, 8),
    "COLOR_0": slice(8, 11),
}


def glb(mesh: Mesh) -> bytes:
    file = File()
    file.add_mesh(mesh)
    return file.packed()


class File:
    """A builder for a GLB file. It takes z-up geometry and writes it y-up, as glTF requires."""

    def __init__(self) -> None:
        self._tree: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": "moonyard"},
            "scene": 0,
        }
        self._buffer = bytearray()

    def add_mesh(self, mesh: Mesh, name: str = "", pose: Pose | None = None) -> None:
        """Add one node for each part, named `name.INDEX`, or after the part if `name` is empty."""
        materials = [self.add_material(surface) for surface in mesh.surfaces]
        for index, part in enumerate(mesh.parts):
            if (rows := mesh.owners == index).any():
                columns = [mesh.triangles[rows], mesh.normals[rows], mesh.uv[rows]]
                if mesh.tints is not None and (mesh.tints[rows] < 1).any():
                    columns.append(to_linear(mesh.tints[rows]))
                corners = vertex_table(*columns)
                vertices, faces = distinct_rows(corners.reshape(-1, corners.shape[2]))
                node = f"{name}.{index}" if name else part.name
                self.add_node(node, vertices, faces, materials[part.surface], pose)

    def add_node(
        self,
        name: str,
        vertices: np.ndarray,
        faces: np.ndarray,
        material: int,
        pose: Pose | None = None,
    ) -> None:
        """Add a node with one primitive. `vertices` must come from `vertex_table`."""
        attributes = {}
        for attribute, columns in ATTRIBUTES.items():
            if (values := vertices[:, columns]).size:
                bounds = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
                kind = {"componentType": FLOAT, "type": f"VEC{values.shape[1]}", **bounds}
                attributes[attribute] = self._accessor(values, VERTICES, kind)
        kind = {"componentType": UNSIGNED_INT, "type": "SCALAR"}
        indices = self._accessor(faces.ravel().astype("<u4"), INDICES, kind)
        primitive = {"attributes": attributes, "indices": indices, "material": material}
        mesh = self._add("meshes", {"name": name, "primitives": [primitive]})
        self._add("nodes", {"name": name, "mesh": mesh, **(_placement(pose) if pose else {})})

    def add_material(self, surface: Surface, name: str = "") -> int:
        start = len(self._buffer)
        pbr = {
            "baseColorFactor": [*to_linear(surface.colour).clip(0, 1).tolist(), surface.opacity],
            "metallicFactor": surface.metallic,
            "roughnessFactor": surface.roughness,
            **self._textures(baseColor=surface.albedo, metallicRoughness=surface.finish_map),
        }
        material = {
            "pbrMetallicRoughness": pbr,
            **self._textures(
                normal=surface.normal_map,
                occlusion=surface.occlusion_map,
                emissive=surface.emissive_map,
            ),
            "emissiveFactor": surface.emissive,
            "alphaMode": surface.alpha_mode,
            "doubleSided": surface.double_sided,
            **({"alphaCutoff": surface.alpha_cutoff} if surface.alpha_mode == "MASK" else {}),
        }
        for field, (extension, key) in EXTENSIONS.items():
            if (value := getattr(surface, field)) != getattr(Surface, field):
                entry = {key: [value] * 3 if field == "sheen" else value}
                if field in ("sheen", "clearcoat"):
                    entry[f"{field}RoughnessFactor"] = 0.5 if field == "sheen" else 0.08
                material.setdefault("extensions", {})[extension] = entry
                self._tree["extensionsUsed"] = sorted(
                    {*self._tree.get("extensionsUsed", ()), extension}
                )
        # Gazebo caches an embedded texture under its material's name, across files.
        digest = hashlib.sha256(self._buffer[start:] + json.dumps(material).encode()).hexdigest()
        return self._add("materials", {"name": name or f"{surface.name}-{digest[:8]}", **material})

    def packed(self) -> bytes:
        """Return the contents of the GLB file."""
        self._tree["scenes"] = [{"nodes": list(range(len(self._tree["nodes"])))}]
        self._tree["buffers"] = [{"byteLength": len(self._buffer)}]
        text = json.dumps(self._tree, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self._buffer))
        first = struct.pack("<I4s", len(text), b"JSON")
        return b"".join(
            [header, first, text, struct.pack("<I4s", len(self._buffer), b"BIN"), self._buffer]
        )

    def _add(self, kind: str, entry: dict[str, Any]) -> int:
        self._tree.setdefault(kind, []).append(entry)
        return len(self._tree[kind]) - 1

    def _view(self, content: bytes, **more: int) -> int:
        view = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": len(content), **more}
        self._buffer += content + bytes(-len(content) % 4)
        return self._add("bufferViews", view)

    def _accessor(self, values: np.ndarray, target: int, kind: dict[str, Any]) -> int:
        view = self._view(values.tobytes(), target=target)
        return self._add("accessors", {"bufferView": view, "count": len(values), **kind})

    def _textures(self, **maps: np.ndarray | None) -> dict[str, Any]:
        references = {}
        for name, pixels in maps.items():
            if pixels is not None:
                sampler = {
                    "wrapS": REPEAT,
                    "wrapT": REPEAT,
                    "magFilter": LINEAR,
                    "minFilter": TRILINEAR,
                }
                self._tree["samplers"] = [sampler]
                image = self._add(
                    "images",
                    {"bufferView": self._view(png(pixels, compression=1)), "mimeType": "image/png"},
                )
                references[f"{name}Texture"] = {
                    "index": self._add("textures", {"source": image, "sampler": 0})
                }
        return references


def vertex_table(points: np.ndarray, normals: np.ndarray, *more: np.ndarray) -> np.ndarray:
    """Return y-up float32 vertex rows with the columns of `ATTRIBUTES`.

    Adding 0 turns -0 into 0, so that equal rows also have equal bytes.
    """
    columns = _y_up(points), _y_up(normals), *more
    return np.concatenate(columns, axis=-1, dtype="<f4") + np.float32(0)


def _placement(pose: Pose) -> dict[str, list[float]]:
    *axis, w = map(float, pose.orientation)
    position, turned = _y_up(np.array([pose.position, axis], float)).tolist()
    return {"translation": position, "rotation": [*turned, w]}


def _y_up(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., [0, 2, 1]] * (1, 1, -1)

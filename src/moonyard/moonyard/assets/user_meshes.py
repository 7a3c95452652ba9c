"""Load a user's mesh file as a `Base`."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from moonyard.assets.bases import BASES, Base
from moonyard.assets.file_limits import TooLarge, file_state
from moonyard.assets.geometry.blocks import BaseShape
from moonyard.assets.geometry.mesh import Mesh, Part, assemble, weld
from moonyard.assets.geometry.solid import inside_out
from moonyard.assets.geometry.validation import Finding, is_flat, warning
from moonyard.assets.io import formats
from moonyard.assets.io.formats import FORMATS, MeshHeader
from moonyard.assets.io.mesh_file import DAMAGED, load_scene, read_mesh_file
from moonyard.assets.io.sidecar_files import SidecarFiles
from moonyard.assets.io.trimesh_materials import PLAIN, to_surface
from moonyard.assets.materials.colour import to_srgb
from moonyard.assets.materials.presets import Surface
from moonyard.assets.settings import METRES
from moonyard.errors import MoonyardError, suggest
from moonyard.runtime.extras import require

TO_Z_UP = {
    "x": np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]]),
    "y": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "z": np.eye(3),
}
FLAT = "is flat, so it has no volume or mass. Give it some thickness."
SUSPECT_SIZE = 20.0
"""The size in metres above which a mesh with unknown units is probably in millimetres."""


def read_base(
    path: str | os.PathLike[str], units: str | None = None, up: str | None = None
) -> Base:
    """Load a mesh file. The result is cached until the file, or one that it refers to, changes."""
    file = Path(os.path.abspath(os.path.expanduser(path)))
    if not os.path.isfile(file):
        raise MoonyardError(
            f"'{path}' is neither a built-in base nor a file. {suggest(path, BASES)}"
        )
    if file.suffix[1:].lower() not in FORMATS:
        raise MoonyardError(f"{path}: should end in .{', .'.join(FORMATS)}. Convert it.")
    try:
        base, states = _read(file, units, up)
        if states != [os.path.isfile(name) and file_state(name) for name in base.files]:
            _read.cache_clear()
            base, _ = _read(file, units, up)
        return base
    except OSError as error:
        raise MoonyardError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    except ValueError as error:
        raise MoonyardError(f"{path}: {error}") from None


@lru_cache(16)
def _read(file: Path, units: str | None, up: str | None) -> tuple[Base, list[tuple[int, int]]]:
    content, sidecar_files = read_mesh_file(file), SidecarFiles(file.parent)
    mesh, findings = parse(content, file.suffix[1:].lower(), sidecar_files, units, up)
    digest = hashlib.sha256()
    for piece in (content, *sidecar_files.values()):
        digest.update(hashlib.sha256(piece).digest())
    files, shape = (str(file), *sidecar_files.paths), BaseShape(mesh)
    base = Base(
        file.stem, lambda _: shape, "plastic", {}, None, digest.hexdigest(), files, findings
    )
    return base, [file_state(name) for name in files]


def parse(
    content: bytes,
    kind: str,
    sidecar_files: SidecarFiles,
    units: str | None = None,
    up: str | None = None,
    is_solid: bool = True,
) -> tuple[Mesh, tuple[Finding, ...]]:
    """Parse a mesh file into a cleaned, z-up mesh in metres, and return it with any warnings.

    Raises:
        ValueError: If the file is damaged, or is flat although it `is_solid`. The message has
            the remedy.
    """
    header = formats.inspect(content, kind)
    if kind == "dae":
        require("collada", "meshes", "a DAE file")
    try:
        scene = load_scene(content, kind, resolver=sidecar_files, split_objects=True)
        frame = TO_Z_UP[up or header.up] * (METRES[units] if units else header.metres or 1.0)
        parts, surfaces, corners = _flatten(scene, frame, header, kind)
    except TooLarge:
        raise
    except Exception:  # A parser may raise any exception on a corrupt file.
        if sidecar_files.missing and kind == "gltf":
            raise ValueError(f"needs {sidecar_files.missing[0]}. Put it beside the mesh.") from None
        raise ValueError(DAMAGED) from None
    if not parts:
        raise ValueError("holds no triangles. It may be cut short, or hold only points or lines.")
    mesh, findings = _cleaned(parts, surfaces, *map(np.concatenate, zip(*corners, strict=True)))
    if is_solid and is_flat(mesh.triangles.reshape(-1, 3)):
        raise ValueError(FLAT)
    for name in dict.fromkeys(sidecar_files.missing):
        findings.append(warning("missing_file", f"{name} was not found. Put it beside the mesh."))
    if (size := mesh.extents.max()) > SUSPECT_SIZE and not units and header.metres in (None, 1):
        hint = f"the mesh is {size:.4g} m long. If it was drawn in millimetres, set units to mm."
        findings.append(warning("units", hint))
    return mesh, tuple(findings)


def _flatten(
    scene: Any, frame: np.ndarray, header: MeshHeader, kind: str
) -> tuple[list[Part], list[Surface], list[tuple[np.ndarray, ...]]]:
    """Convert each geometry instance to a part, with triangles, owners, normals, UVs and tints."""
    parts: list[Part] = []
    surfaces: dict[Any, Surface] = {}
    corners: list[tuple[np.ndarray, ...]] = []
    for name, geometry, placement in _placed(scene):
        linear = frame @ placement[:3, :3]
        faces = np.asarray(geometry.faces)[:, :: 1 if np.linalg.det(linear) > 0 else -1]
        points = np.einsum("vx,yx->vy", geometry.vertices, linear) + frame @ placement[:3, 3]
        normals, uv = np.full((len(faces), 3, 3), np.nan), np.full((len(faces), 3, 2), np.nan)
        # If the file has no normals, trimesh would generate ones that smooth over every edge.
        if "vertex_normals" in geometry._cache and kind != "stl":
            normals = np.einsum("vx,xy->vy", geometry.vertex_normals, np.linalg.pinv(linear))[faces]
            normals[~normals.any(axis=2)] = np.nan
        if (own := getattr(geometry.visual, "uv", None)) is not None and np.any(own):
            uv = np.asarray(own)[faces] * (1, -1) + (0, 1)
        tints, material = (
            _tints(geometry.visual, faces, kind),
            getattr(geometry.visual, "material", None),
        )
        key = (material.name, hash(material)) if material else tints is None
        if key not in surfaces and material:
            named = (one for one in header.materials if one.get("name") == material.name)
            written = [*named] if kind in ("glb", "gltf") else [None]
            surfaces[key] = to_surface(material, written[0] if len(written) == 1 else {})
        surfaces.setdefault(key, PLAIN if tints is None else replace(PLAIN, colour=(1.0, 1.0, 1.0)))
        tints = np.ones((len(faces), 3, 3)) if tints is None else tints
        corners.append((points[faces], np.full(len(faces), len(parts)), normals, uv, tints))
        parts.append(Part(name, list(surfaces).index(key)))
    return parts, list(surfaces.values()), corners


def _placed(scene: Any) -> Iterator[tuple[str, Any, np.ndarray]]:
    """Yield the geometry instances in a fixed order, since trimesh names some nodes at random."""
    found = [scene.graph[node] for node in scene.graph.nodes_geometry]
    order = {name: index for index, name in enumerate(scene.geometry)}
    for placement, name in sorted(found, key=lambda item: (order[item[1]], item[0].tolist())):
        if len(getattr(scene.geometry[name], "faces", ())):
            yield str(name), scene.geometry[name], placement


def _tints(visual: Any, faces: np.ndarray, kind: str) -> np.ndarray | None:
    if visual.kind == "face":
        return (visual.face_colors[:, None, :3] / 255).repeat(3, axis=1)
    beside_material = getattr(visual, "vertex_attributes", {}).get("color")
    colours = visual.vertex_colors if visual.kind == "vertex" else beside_material
    if colours is None:
        return None
    shares = colours[:, :3] / (np.iinfo(colours.dtype).max if colours.dtype.kind in "iu" else 1)
    return (to_srgb(shares) if kind in ("glb", "gltf") else shares)[faces]


def _cleaned(
    parts: list[Part],
    surfaces: list[Surface],
    triangles: np.ndarray,
    owners: np.ndarray,
    *attributes: np.ndarray,
) -> tuple[Mesh, list[Finding]]:
    """Weld the triangles, drop degenerate faces and reverse any inside-out shells."""
    if not (np.abs(triangles) < 1e15).all():
        raise ValueError("has vertices that are not finite. Remove them in a mesh editor.")
    vertices, faces = weld(triangles)
    kept, findings = (faces != np.roll(faces, 1, axis=1)).all(axis=1), []
    if not kept.any():
        raise ValueError(FLAT)
    if not kept.all():
        findings.append(
            warning("bad_geometry", f"{(~kept).sum()} faces with no area were dropped.")
        )
    used, faces = np.unique(faces[kept], return_inverse=True)
    normals, uv, tints = (values[kept] for values in attributes)
    layout = owners[kept], parts, surfaces
    coloured = tints if (tints < 1).any() else None
    mesh = assemble(vertices[used], faces.reshape(-1, 3), *layout, normals, uv, coloured)
    if mesh.closed and (turned := inside_out(mesh.vertices, mesh.faces)).any():
        what = "the mesh" if turned.all() else "a part"
        findings.append(
            warning("bad_geometry", f"{what} was inside out, so its faces were flipped.")
        )
        order = np.arange(len(turned))[:, None], np.where(turned[:, None], (2, 1, 0), (0, 1, 2))
        coloured = None if coloured is None else coloured[order]
        mesh = assemble(mesh.vertices, mesh.faces[order], *layout, None, uv[order], coloured)
    return mesh, findings

"""Format-specific checks and metadata. trimesh alone would silently load a truncated file."""

import json
import re
import struct
from typing import Any, NamedTuple

FORMATS = ("glb", "gltf", "obj", "stl", "ply", "dae")
COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
CUT_SHORT = "is cut short. Copy or export it again."


class MeshHeader(NamedTuple):
    up: str = "z"
    metres: float | None = None
    """The length of the file's unit in metres, if the file declares it."""
    materials: tuple[dict[str, Any], ...] = ()
    """The JSON of a glTF file's materials, kept because trimesh drops their extensions."""


def inspect(content: bytes, kind: str) -> MeshHeader:
    """Check that a mesh file is complete, and return its metadata.

    Raises:
        ValueError: If it is empty, truncated or unsupported. The message includes the remedy.
    """
    if not content.strip():
        raise ValueError("is empty. Export the mesh again.")
    if content.startswith(b"version https://git-lfs"):
        raise ValueError("is a Git LFS pointer. Run: git lfs pull")
    if kind in ("glb", "gltf"):
        return _gltf(content, kind)
    if kind == "dae":
        return _dae(content)
    whole = {"stl": _stl_is_whole, "ply": _ply_is_whole, "obj": _obj_is_whole}[kind]
    if not whole(content):
        raise ValueError(f"is not {kind.upper()}, or {CUT_SHORT}")
    return MeshHeader()


def _gltf(content: bytes, kind: str) -> MeshHeader:
    if kind == "glb":
        if content[:4] != b"glTF":
            raise ValueError("is not a GLB file. Check its file extension.")
        if len(content) < 20 or len(content) < struct.unpack_from("<I", content, 8)[0]:
            raise ValueError(CUT_SHORT)
        content = content[20 : 20 + struct.unpack_from("<I", content, 12)[0]]
    try:
        tree = json.loads(content)
        packed = [name for name in COMPRESSIONS if name in tree.get("extensionsRequired", ())]
        materials = tuple(tree.get("materials", ()))
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise ValueError(f"is not glTF, or {CUT_SHORT}") from None
    if packed:
        raise ValueError(f"is compressed with {packed[0]}. Export it without compression.")
    return MeshHeader("y", None, materials)


def _dae(content: bytes) -> MeshHeader:
    if b"</COLLADA>" not in content:
        raise ValueError(f"is not COLLADA, or {CUT_SHORT}")
    unit = re.search(rb"<unit\b[^>]*\bmeter=[\"']([\d.eE+-]+)", content)
    up = re.search(rb"<up_axis>\s*([XYZ])_UP", content)
    return MeshHeader(up[1].decode().lower() if up else "y", float(unit[1]) if unit else None)


def _stl_is_whole(content: bytes) -> bool:
    if len(content) >= 84 and len(content) >= 84 + 50 * struct.unpack_from("<I", content, 80)[0]:
        return True
    return b"endsolid" in content[-1000:].lower()


def _ply_is_whole(content: bytes) -> bool:
    """Return whether an ASCII PLY file is complete. trimesh checks the length of a binary one."""
    header, ended, body = content.partition(b"end_header")
    if not ended or b"format ascii" not in header:
        return bool(ended)
    counts = re.findall(rb"^element (\w+) (\d+)", header, re.MULTILINE)
    lines = body.strip().splitlines()
    if not lines or len(lines) < sum(int(count) for _, count in counts):
        return False
    last = lines[-1].split()
    return counts[-1][0] != b"face" or not last[0].isdigit() or len(last) > int(last[0])


def _obj_is_whole(content: bytes) -> bool:
    """Return whether the last line of an OBJ file is complete.

    OBJ has no length field or end marker, so truncation between lines shows only as an open mesh.
    """
    keyword, *values = content.rstrip().rpartition(b"\n")[2].split()
    if keyword in (b"v", b"vn", b"f") and len(values) < 3:
        return False
    shapes = {re.sub(rb"-?\d+", b"0", value) for value in values if b"#" not in value}
    return keyword != b"f" or b"#" in b"".join(values) or len(shapes) == 1

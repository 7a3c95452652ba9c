"""Read mesh files within size limits.

Invalid input raises ValueError, and the caller adds the file's name to the message.
"""

import io
import logging
import re
from pathlib import Path
from typing import Any

from moonyard.assets.file_limits import TooLarge

MAX_BYTES = 200_000_000
MAX_FACES = 2_000_000
DAMAGED = "is damaged or cut short, or is not in the format that its name says. Export it again."
"""The message that replaces a parser's own error, which would not help a user."""

# trimesh logs a traceback for each texture that it cannot load. Without a handler, Python would
# print it. Callers that use textures report the missing ones themselves.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


def read_mesh_file(path: Path) -> bytes:
    """Return a file's bytes. Raise TooLarge, before parsing, if it has too many bytes or faces."""
    if path.stat().st_size > MAX_BYTES:
        raise TooLarge(f"is over {MAX_BYTES:,} bytes. Simplify it in a mesh editor.")
    content = path.read_bytes()
    _check_faces(_declared_faces(content, path.suffix[1:].lower()))
    return content


def load_scene(content: bytes, kind: str, **options: Any) -> Any:
    """Parse a mesh file into a trimesh scene. A corrupt file may raise any exception."""
    import trimesh

    if kind == "obj":  # trimesh skips lines with tabs, and cannot guess an encoding by itself
        content = content.decode("utf-8-sig", "replace").replace("\t", " ").encode()
    scene: Any = trimesh.load(io.BytesIO(content), kind, force="scene", process=False, **options)
    # A small file can instance one part many times.
    uses = scene.graph.geometry_nodes
    parts = scene.geometry.items()
    _check_faces(sum(len(getattr(part, "faces", ())) * len(uses.get(n, ())) for n, part in parts))
    return scene


def _declared_faces(content: bytes, kind: str) -> int:
    """Return a lower bound on the face count. It is 0 for glTF, which is cheap to load first."""
    if kind == "stl":
        count = int.from_bytes(content[80:84], "little")
        return count if len(content) >= 84 + 50 * count else content.count(b"endfacet")
    if kind == "obj":
        return content.count(b"\nf")
    patterns = {
        "ply": rb"\nelement face (\d{1,12})",
        "dae": rb"<(?:triangles|polylist)\b[^<>]*\bcount=.(\d{1,12})",
    }
    return sum(map(int, re.findall(patterns[kind], content))) if kind in patterns else 0


def _check_faces(count: int) -> None:
    if count > MAX_FACES:
        raise TooLarge(
            f"has {count:,} faces; the limit is {MAX_FACES:,}. Simplify it in a mesh editor."
        )

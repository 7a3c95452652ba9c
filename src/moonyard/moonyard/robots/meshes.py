"""Reading the meshes of a robot description. Errors are ValueErrors that name the mesh file."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from moonyard.assets.cache import Cache
from moonyard.assets.file_limits import TooLarge, file_state
from moonyard.assets.geometry.collision import decompose
from moonyard.assets.io.formats import FORMATS
from moonyard.assets.io.mesh_file import DAMAGED, load_scene, read_mesh_file
from moonyard.runtime.extras import require

MAX_PIECES, CONCAVITY = 8, 0.05


def check_mesh(path: str) -> None:
    """Validate a visual mesh. Raise ValueError if it is unreadable or exceeds a size limit."""
    try:
        read_mesh_file(Path(path))
    except TooLarge as error:
        raise ValueError(f"{path} {error}") from None
    except OSError as error:
        raise ValueError(f"{path} cannot be read ({error.strerror}).") from None


def mesh_vertices(path: str) -> np.ndarray:
    """Return a mesh file's vertices, in metres. Raise ValueError if it holds no valid mesh."""
    return _read(Path(path), file_state(path))[0]


def convex_pieces(path: Path) -> list[np.ndarray]:
    """Return the points of each piece of a mesh's convex decomposition, in metres."""
    vertices, faces = _read(path, file_state(str(path)))
    return decompose(vertices, faces, MAX_PIECES, CONCAVITY, Cache.default(), "decompose")


@lru_cache(64)
def _read(path: Path, _: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return a mesh file's vertices in metres, and its triangles."""
    import trimesh

    if path.suffix.lower() == ".dae":
        require("collada", "robots", str(path))
    try:
        beside = trimesh.resolvers.FilePathResolver(str(path))
        scene = load_scene(read_mesh_file(path), path.suffix[1:].lower(), resolver=beside)
        parts = scene.dump()
        vertices = np.concatenate([part.vertices for part in parts])
    except TooLarge as error:
        raise ValueError(f"{path} {error}") from None
    except Exception:
        if path.suffix[1:].lower() not in FORMATS:
            formats = ", ".join(FORMATS)
            raise ValueError(f"{path} cannot be read as a mesh. Use one of: {formats}.") from None
        raise ValueError(f"{path} cannot be read as a mesh: it {DAMAGED}") from None
    if not np.isfinite(vertices).all():
        raise ValueError(f"{path} has vertices that are not finite. Remove them in a mesh editor.")
    unit = scene.units and trimesh.units.unit_conversion(scene.units, "meters")
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    none = np.zeros((0, 3), int)  # for a part that is only points or lines
    faces = [
        getattr(part, "faces", none) + start for part, start in zip(parts, starts, strict=False)
    ]
    return vertices * (unit or 1.0), np.concatenate(faces)

"""Reading the meshes of a robot description. Errors are ValueErrors that name the mesh file."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from moonyard.assets.file_limits import TooLarge, file_state
from moonyard.assets.io.formats import FORMATS
from moonyard.assets.io.mesh_file import DAMAGED, load_scene, read_mesh_file
from moonyard.runtime.extras import require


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
    return _mesh_vertices(Path(path), file_state(path))


@lru_cache(64)
def _mesh_vertices(path: Path, _: tuple[int, int]) -> np.ndarray:
    import trimesh

    if path.suffix.lower() == ".dae":
        require("collada", "robots", str(path))
    try:
        beside = trimesh.resolvers.FilePathResolver(str(path))
        scene = load_scene(read_mesh_file(path), path.suffix[1:].lower(), resolver=beside)
        vertices = np.concatenate([part.vertices for part in scene.dump()])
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
    return vertices * (unit or 1.0)

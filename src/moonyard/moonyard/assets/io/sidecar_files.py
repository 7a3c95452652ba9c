"""Resolve the files that a mesh file refers to. trimesh alone would silently skip missing ones."""

import os
from pathlib import Path
from urllib.parse import unquote

from moonyard.assets.io.mesh_file import read_mesh_file


class SidecarFiles(dict[str, bytes]):
    """The materials, textures and buffers that a mesh file refers to, read when trimesh asks.

    Files are read only from under the parent of the mesh's folder. That still allows a path such as
    `../textures/a.png`.
    """

    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self._folder = folder
        self.paths: list[str] = []
        self.missing: list[str] = []

    def __missing__(self, name: str) -> bytes:
        plain = name.strip().removeprefix("file://").replace("\\", "/")
        # Exporters write their own machine's paths, and MTL puts options before the name.
        guesses = plain, unquote(plain), os.path.basename(plain), plain.rpartition(" ")[2]
        for guess in guesses if self._folder else ():
            assert self._folder is not None
            path = Path(os.path.normpath(self._folder / guess))
            if os.path.isfile(path) and path.resolve().is_relative_to(_bounds(self._folder)):
                self.paths.append(str(path))
                return self.setdefault(name, read_mesh_file(path))
        self.missing.append(name)
        raise FileNotFoundError(name)

    def get(self, name: str) -> bytes:  # type: ignore[override]
        return self[name]

    def __bool__(self) -> bool:
        return True  # Otherwise trimesh would treat an empty dict as no resolver.


def _bounds(folder: Path) -> Path:
    """Return the parent folder, or `folder` itself if the parent contains the user's home."""
    parent = (folder := folder.resolve()).parent
    return folder if Path.home().resolve().is_relative_to(parent) else parent

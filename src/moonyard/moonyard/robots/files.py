"""Finding and opening the files that a robot's description names."""

import os
import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from moonyard.assets.images import stamp
from moonyard.assets.meshfile import TooLarge, load_scene, read_mesh_file

SEARCH_PATHS = {
    "AMENT_PREFIX_PATH": "share",
    "ROS_PACKAGE_PATH": "",
    "GZ_SIM_RESOURCE_PATH": "",
    "SDF_PATH": "",
}


@dataclass(frozen=True)
class Finder:
    description: Path
    packages: Mapping[str, Path]
    """Folders that the user has named."""

    def resolve(self, uri: str) -> Path | None:
        """The file that a path or a package://, model:// or file:// URI names, if it exists."""
        if named := re.fullmatch(r"(?:package|model)://([^/]+)/(.*)", uri):
            folders, inner = list(self.folders(named[1])), named[2].lstrip("/")
        else:
            folders, inner = [self.description.parent], uri.removeprefix("file://")
        spellings = inner, unquote(inner), inner.replace("\\", "/"), os.path.expanduser(inner)
        candidates = (folder / name for folder in folders for name in spellings)
        return next((path.resolve() for path in candidates if os.path.isfile(path)), None)

    def folders(self, package: str) -> Iterator[Path]:
        """Where a package or a model may be: as told, around the description, or installed."""
        if package in self.packages:
            yield self.packages[package]
        for parent in self.description.parents:
            if package in _names(parent):
                yield parent
            if os.path.isdir(parent / package):
                yield parent / package
        for variable, inner in SEARCH_PATHS.items():
            for root in filter(None, os.environ.get(variable, "").split(os.pathsep)):
                if os.path.isdir(folder := Path(root, inner, package)):
                    yield folder


def _names(folder: Path) -> set[str]:
    names = {folder.name}
    for manifest in ("package.xml", "model.config"):
        try:
            names.add(ET.parse(folder / manifest).findtext("name", "").strip())
        except (OSError, ET.ParseError):
            continue
    return names


def check_mesh(path: str) -> None:
    """For a mesh that only a renderer opens. Raises ValueError if it is past a limit."""
    try:
        read_mesh_file(Path(path))
    except TooLarge as error:
        raise ValueError(f"{path} {error}") from None
    except OSError as error:
        raise ValueError(f"{path} cannot be read ({error.strerror}).") from None


def mesh_vertices(path: str) -> np.ndarray:
    """In metres. Raises ValueError if the file holds no mesh."""
    return _mesh_vertices(Path(path), stamp(path))


@lru_cache(64)
def _mesh_vertices(path: Path, _: tuple[int, int]) -> np.ndarray:
    import trimesh

    try:
        beside = trimesh.resolvers.FilePathResolver(str(path))
        scene = load_scene(read_mesh_file(path), path.suffix[1:].lower(), resolver=beside)
        vertices = np.concatenate([part.vertices for part in scene.dump()])
    except TooLarge as error:
        raise ValueError(f"{path} {error}") from None
    except Exception as error:
        raise ValueError(f"{path} cannot be read as a mesh ({error})") from None
    if not np.isfinite(vertices).all():
        raise ValueError(f"{path} has vertices that are not finite. Remove them in a mesh editor.")
    unit = scene.units and trimesh.units.unit_conversion(scene.units, "meters")
    return vertices * (unit or 1.0)

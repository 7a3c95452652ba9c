"""Finding the files that a robot's description names."""

import os
import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

SEARCH_PATHS = {
    "AMENT_PREFIX_PATH": "share",
    "ROS_PACKAGE_PATH": "",
    "GZ_SIM_RESOURCE_PATH": "",
    "SDF_PATH": "",
}
MAX_PATH_PARTS = 12
MISSING_PACKAGE = "/missing-package/"
"""The start of the path that xacro's `$(find ...)` gives for a package that was not found."""


def missing_package(text: str) -> str | None:
    """Return the name of the package, if the text holds the path of one that was not found."""
    found = re.search(rf"{MISSING_PACKAGE}([^/\s']+)", text)
    return found and found[1]


@dataclass(frozen=True)
class FileResolver:
    description: Path
    packages: Mapping[str, Path]
    """The folders listed under `packages` in the robot file, by package name."""

    def resolve(self, uri: str) -> Path | None:
        """Return the file that a path or a package://, model:// or file:// URI names, or None."""
        folders, inner = self._places(uri)
        spellings = inner, unquote(inner), inner.replace("\\", "/"), os.path.expanduser(inner)
        candidates = (folder / name for folder in folders for name in spellings)
        return next((path.resolve() for path in candidates if os.path.isfile(path)), None)

    def relocate(self, uri: str) -> Path | None:
        """Return the local file for an absolute path from another machine, or None.

        The file is looked for in any package that the path goes through. Failing that, the longest
        end of the path is looked for from the description's folder and from the one above it.
        """
        path = unquote(uri.removeprefix("file://")).replace("\\", "/")
        if not re.match(r"/|[A-Za-z]:/", path):
            return None
        parts = [part for part in path.split("/")[1:] if part][-MAX_PATH_PARTS:]
        ends = ["/".join(parts[start:]) for start in range(len(parts))]
        places = [f"package://{end}" for end in ends[:-1]]
        places += [above + end for end in ends for above in ("", "../")]
        return next(filter(None, map(self.resolve, places)), None)

    def explain_missing(self, uri: str) -> str:
        """Return a message that says where `resolve` looked for a file, and how to fix it."""
        folders, inner = self._places(uri)
        if not uri:
            return "no file is named. Name one."
        if not folders:
            uri = _as_uri(uri)
            return f"{uri} is in a package that was not found. Name its folder under `packages`."
        places = " or ".join(dict.fromkeys(str(folder / inner) for folder in folders))
        return f"{uri} is not at {places}. Put it there, or correct its path."

    def _places(self, uri: str) -> tuple[list[Path], str]:
        """Return the folders to search, and the file's path relative to them."""
        if named := re.fullmatch(r"(?:package|model)://([^/]+)/(.*)", _as_uri(uri)):
            return list(self.folders(named[1])), named[2].lstrip("/")
        return [self.description.parent], uri.removeprefix("file://")

    def folders(self, package: str) -> Iterator[Path]:
        """Yield a package's candidate folders: configured, near the description, then installed."""
        if package in self.packages:
            yield self.packages[package]
        for parent in self.description.parents:
            if package in _names(parent):
                yield parent
            yield from filter(os.path.isdir, (parent / package, parent / "models" / package))
        for variable, inner in SEARCH_PATHS.items():
            for root in filter(None, os.environ.get(variable, "").split(os.pathsep)):
                if os.path.isdir(folder := Path(root, inner, package)):
                    yield folder


def _as_uri(path: str) -> str:
    """Return a path in a package that xacro did not find as a package:// URI."""
    return re.sub(rf"^(file://)?{MISSING_PACKAGE}", "package://", path)


def _names(folder: Path) -> set[str]:
    """Return a folder's own name, and the package or model names in its manifests."""
    names = {folder.name}
    for manifest in ("package.xml", "model.config"):
        try:
            names.add(ET.parse(folder / manifest).findtext("name", "").strip())
        except (OSError, ET.ParseError):
            continue
    return names

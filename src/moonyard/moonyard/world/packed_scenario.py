"""A scenario packed for a worker, with the files that it names if the worker is remote."""

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from moonyard.assets.io.formats import FORMATS
from moonyard.assets.user_meshes import read_base
from moonyard.config.references import map_paths
from moonyard.errors import MoonyardError
from moonyard.runtime.scratch import Scratch
from moonyard.storage.folders import write_files
from moonyard.world.scenario import Scenario

MAX_BYTES = 1_000_000_000


@dataclass
class PackedScenario:
    scenario: Scenario
    files: dict[str, bytes]
    """The content of each file, by its absolute path on the sender's machine."""

    @classmethod
    def pack(cls, scenario: Scenario, remote: bool, more: Iterable[str] = ()) -> "PackedScenario":
        """Pack a scenario. If `remote`, include the files that it names and those in `more`.

        Files with the same stem are included too, such as the image of a PDS label, and so are the
        materials and textures that a prop's mesh refers to.
        """
        named = [Path(name) for name in (*scenario.references(), *more) if os.path.isfile(name)]
        named += map(Path, scenario.dem_sidecar_files() if remote else ())
        meshes = (path for path in named if remote and path.suffix[1:].lower() in FORMATS)
        named += [
            Path(name)
            for mesh in meshes
            if str(mesh) in scenario.references()
            for name in read_base(mesh).files
        ]
        sidecars = (path.parent.glob(f"{glob.escape(path.stem)}.*") for path in named if remote)
        found = {path for paths in sidecars for path in paths if path.is_file()}
        paths = sorted(found.union(named if remote else ()))
        if (size := sum(path.stat().st_size for path in paths)) > MAX_BYTES:
            raise MoonyardError(
                f"{max(paths, key=os.path.getsize)}: brings the files sent to each worker to "
                f"{size:,} bytes; the limit is {MAX_BYTES:,}. Crop it."
            )
        return cls(scenario, {os.path.normpath(path): path.read_bytes() for path in paths})

    def unpack(self) -> Scenario:
        """Write the files to a temporary folder, and return a scenario that refers to them.

        The files last as long as this object does.
        """
        if not self.files:
            return self.scenario
        self._scratch = Scratch()
        write_files(Path(), {self.local(name): content for name, content in self.files.items()})
        document = self.scenario.document
        return Scenario(replace(document, tree=map_paths(document.tree, self.local)))

    def local(self, path: str) -> str:
        """Return the path that one of the sender's files has after `unpack`."""
        inside = os.path.normpath(os.sep + path).lstrip(os.sep)  # `..` cannot escape the folder
        return str(self._scratch.path / "files" / inside) if self.files else path

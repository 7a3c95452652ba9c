"""The folder of a recording or a perception set while it is being written."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from moonyard import storage
from moonyard.datasets.splits import SPLITS
from moonyard.errors import MoonyardError
from moonyard.storage.folders import WorkFolder
from moonyard.storage.result_log import ResultLog

MANIFEST, INDEX = "manifest.json", "index.jsonl"


class DatasetFolder(WorkFolder):
    """A dataset's output folder: either a new one, or one started with the same manifest."""

    def __init__(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        super().__init__(folder, MANIFEST, storage.to_json(manifest))
        try:
            found = storage.read_manifest(self.path, manifest["format"], manifest["version"])
            self.resume(found, manifest, has_results=os.listdir(self.path) != [MANIFEST])
            self.log = ResultLog(self.path, INDEX, has_files=True)
        except MoonyardError:
            super().close()
            raise

    def split_sizes(self) -> dict[str, int]:
        """Return the number of kept seeds in each split."""
        splits = [line["split"] for line in self.log.kept]
        return {name: splits.count(name) for name in SPLITS}

    def close(self) -> None:
        self.log.close()
        super().close()

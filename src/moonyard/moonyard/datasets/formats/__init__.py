"""Exporting a recording to other tools' formats, each in a subfolder named after the format."""

import hashlib
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

from moonyard import storage
from moonyard.datasets.folder import MANIFEST
from moonyard.datasets.recording.dataset import Dataset
from moonyard.datasets.recording.episode import Episode
from moonyard.datasets.recording.job import RecordJob
from moonyard.errors import MoonyardError, suggest
from moonyard.runtime.extras import require
from moonyard.storage.folders import check_replaceable, file_digest, new_folder

KIND, VERSION = "moonyard-export", 1
OWN = "npz"
LIBRARIES = {"minari": ("minari", "h5py"), "lerobot": ("pyarrow",), "mcap": ("rosbags",)}

Progress = Callable[[Iterable[Episode]], Iterable[Episode]]


def due(names: Iterable[str], folder: Path) -> list[str]:
    """Return the formats to export, after checking that each one can be written.

    These are the formats in `names`, and those already in `folder`, which must stay up to date with
    the episodes.
    """
    named = set(names) - {OWN}
    for name in named - set(LIBRARIES):
        raise MoonyardError(f"--format: there is no '{name}'. {suggest(name, [OWN, *LIBRARIES])}")
    chosen = [name for name in LIBRARIES if name in named or (folder / name / MANIFEST).exists()]
    for name in chosen:
        for library in LIBRARIES[name]:
            require(library, "datasets", f"--format {name}")
        check_replaceable(folder / name, KIND, VERSION, "an export", "Move it out of the way.")
    return chosen


def export(name: str, dataset: Dataset, recording: RecordJob, progress: Progress) -> Path:
    """Export the dataset in the format `name`, and return the export's folder.

    The folder is replaced atomically. An export that is complete and up to date is left as it is.
    """
    folder = dataset.path / name
    source = hashlib.sha256(repr([entry.files for entry in dataset.entries]).encode()).hexdigest()
    if (folder / MANIFEST).exists():
        old = storage.read_manifest(folder, KIND, VERSION)
        if old.get("source") == source and all((folder / file).exists() for file in old["files"]):
            return folder
    with new_folder(folder) as new:
        new.mkdir()
        import_module(f"{__name__}.{name}").write(new, dataset, recording, progress)
        files = sorted(path for path in new.rglob("*") if path.is_file())
        digests = {path.relative_to(new).as_posix(): file_digest(path) for path in files}
        manifest = {**storage.stamp(KIND, VERSION), "source": source, "files": digests}
        (new / MANIFEST).write_bytes(storage.to_json(manifest))
    return folder

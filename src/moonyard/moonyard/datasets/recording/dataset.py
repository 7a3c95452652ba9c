"""Reading a recording. A recording cannot import code, or refer to episodes outside its folder."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, overload

import gymnasium
from pydantic import BaseModel

from moonyard import storage
from moonyard.config import Config, Document
from moonyard.config.references import references
from moonyard.datasets.folder import INDEX
from moonyard.datasets.recording.episode import MAX_BYTES, Episode, file_name
from moonyard.datasets.splits import SPLITS, Split
from moonyard.errors import MoonyardError, suggest
from moonyard.robots.loading import robots
from moonyard.robots.sensors import SurroundCamera
from moonyard.storage.result_log import ResultLog
from moonyard.tasks.registry import ENV_ID, find_task
from moonyard.world import Scenario

FORMAT, VERSION = "moonyard-recording", 1


class ObservationSettings(Config):
    """The environment's arguments that shape an observation and a step."""

    observations: str = "state"
    cameras: list[str] | str | None = None
    image_size: int = 64
    sensors: list[str] | str | None = None
    action_repeat: int = 1


class Manifest(BaseModel):
    moonyard: str = ""
    """The release that wrote it."""
    env: str
    agent: str
    engine: str
    robot: str
    robot_digest: str = ""
    senses: ObservationSettings
    surround_camera: SurroundCamera | None = None
    scenario: str
    """The scenario, as self-contained YAML."""


class Entry(BaseModel):
    """An episode's line in the index."""

    seed: int
    split: Split
    outcome: str
    instruction: str
    parameters: dict[str, Any]
    steps: int
    total_reward: float
    truncated: bool = False
    files: dict[str, str]
    """The SHA-256 of each file, by path."""


@dataclass(frozen=True)
class Dataset(Sequence[Episode]):
    """A recording, as a sequence of episodes in the order of their seeds.

    Get one from `open_dataset`. An integer index reads that episode from disk, and raises
    MoonyardError if its file is missing or damaged. A slice returns another Dataset.

    Attributes:
        path: The recording's folder.
    """

    path: Path
    manifest: Manifest = field(repr=False)
    entries: tuple[Entry, ...] = field(repr=False)

    @property
    def env_id(self) -> str:
        """The Gymnasium id of the recorded environment.

        A user's task does not have to be registered for this to be read.
        """
        name = self.manifest.env
        return name if ENV_ID.fullmatch(name) else find_task(name).env_id

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments with which `gymnasium.make` recreates the recorded environment.

        Raises:
            MoonyardError: The recorded robot is not built in, or the recorded scenario names a
                file, a class or a network. Pass your own copy to `make_env` instead.
        """
        return self._arguments({})

    def make_env(self, **changes: Any) -> gymnasium.Env[Any, Any]:
        """Create the environment that was recorded.

        Args:
            **changes: Environment arguments that replace or add to the recorded ones, such as
                `engine`, `robot` or `scenario`. A value of None is ignored.

        Returns:
            A new environment, which the caller must close.

        Raises:
            MoonyardError: The task is not registered or an argument is invalid. Also raised if
                the recorded robot is not built in, or the recorded scenario names a file, a
                class or a network, unless `changes` replaces that robot or scenario.
        """
        return gymnasium.make(find_task(self.env_id).env_id, **self._arguments(changes))

    def split(self, name: str) -> "Dataset":
        """Select the episodes of one split.

        Args:
            name: "train", "validation" or "test".

        Returns:
            A Dataset of those episodes, which may be empty.

        Raises:
            MoonyardError: There is no split of that name.
        """
        if name not in SPLITS:
            raise MoonyardError(f"split: there is no '{name}'. {suggest(name, SPLITS)}")
        return replace(self, entries=tuple(one for one in self.entries if one.split == name))

    def __len__(self) -> int:
        return len(self.entries)

    @overload
    def __getitem__(self, index: int) -> Episode: ...
    @overload
    def __getitem__(self, index: slice) -> "Dataset": ...
    def __getitem__(self, index: int | slice) -> "Episode | Dataset":
        if isinstance(index, slice):
            return replace(self, entries=self.entries[index])
        entry = self.entries[index]
        name = file_name(entry.seed)
        with storage.refusing(self.path / name, "Delete it and repeat `moonyard record`."):
            content = storage.read_file(self.path, name, MAX_BYTES)
            if hashlib.sha256(content).hexdigest() != entry.files.get(name):
                raise ValueError("its checksum is wrong")
            notes = entry.model_dump(exclude={"steps", "total_reward", "files"})
            return Episode.from_bytes(content, **notes)

    def _arguments(self, changes: dict[str, Any]) -> dict[str, Any]:
        recorded, given = self.manifest, {key: v for key, v in changes.items() if v is not None}
        if "robot" not in given and recorded.robot not in robots():
            raise self._untrusted(recorded.robot, "robot")
        if "scenario" not in given:
            source = f"the scenario of {self.path}"
            for name in references(Document.parse(recorded.scenario, source).tree):
                raise self._untrusted(name, "scenario")
            given["scenario"] = Scenario.from_text(recorded.scenario, source)
        machine = {"engine": recorded.engine, "robot": recorded.robot}
        return {**machine, **dict(recorded.senses), **given}

    def _untrusted(self, name: str, argument: str) -> MoonyardError:
        return MoonyardError(
            f"{self.path}: names {name!r:.200}, "
            "and a dataset's files and classes are not honoured. "
            f"Give your own copy of its {argument}, as --{argument} or {argument}=."
        )


def open_dataset(path: str | os.PathLike[str]) -> Dataset:
    """Open a recording for reading. Episodes are loaded only when they are accessed.

    Args:
        path: A folder that `moonyard record` wrote, or is still writing, with any `--format`.

    Returns:
        The episodes that were complete at the time of the call.

    Raises:
        MoonyardError: The folder is not a recording, is damaged, or has a newer format version
            than this release can read.
    """
    folder = Path(path).expanduser()
    manifest = storage.read_manifest(folder, FORMAT, VERSION)
    log = ResultLog(folder, INDEX, has_files=True)
    with storage.refusing(folder, "Restore it from a copy."):
        entries = tuple(map(Entry.model_validate, log.kept))
        return Dataset(folder, Manifest.model_validate(manifest), entries)

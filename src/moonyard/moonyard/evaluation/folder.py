"""The folder of an evaluation, which keeps each episode's score so that a run can be resumed."""

import json
from pathlib import Path

from pydantic import TypeAdapter

from moonyard import storage
from moonyard.errors import MoonyardError
from moonyard.evaluation.worker import EpisodeScore
from moonyard.runtime.jobs import Line, SeedResult
from moonyard.runtime.scratch import writing
from moonyard.storage.digests import Digest
from moonyard.storage.folders import WorkFolder
from moonyard.storage.manifests import RELEASE
from moonyard.storage.result_log import REMEDY, ResultLog

FORMAT, VERSION = "moonyard-evaluation", 1
FILE_NAME = "episodes.jsonl"
SCORE = TypeAdapter(EpisodeScore)


class JobLog(ResultLog):
    """A result log whose header holds the fingerprint of its job."""

    def resume(self, header: Line, has_results: bool, other: str) -> None:
        """Raise MoonyardError unless a job with this header can resume the log.

        A log without results starts again with this header, so a corrected command can use it.
        `other` says what a log with another fingerprint holds.
        """
        storage.check_version(self.header, header["format"], header["version"], self.folder)
        if not has_results:
            # The file is rewritten in place, since the folder's lock is on it.
            with writing(self._path, REMEDY), open(self._path, "r+b") as file:
                self._start = file.write(json.dumps(header).encode() + b"\n")
            self.clear()
        elif header["fingerprint"].matches(self.header["fingerprint"], self.header.get(RELEASE)):
            storage.check_resumable(self.folder, self.header, header)
        else:
            raise MoonyardError(f"{self.folder}: holds {other}. Choose another folder.")


class ScoreLog(JobLog):
    """A result log that also records episodes lost to errors. A resumed run retries them."""

    def note_lost(self, result: SeedResult) -> None:
        self.append(EpisodeScore.lost(result.seed, result.error)._asdict())


class EvaluationFolder(WorkFolder):
    """An evaluation's output folder: one without scores, or one from the same job."""

    def __init__(self, folder: Path, fingerprint: Digest) -> None:
        header = {**storage.stamp(FORMAT, VERSION), "fingerprint": fingerprint}
        super().__init__(folder, FILE_NAME, json.dumps(header).encode() + b"\n")
        try:
            self.log = ScoreLog(self.path, FILE_NAME, has_header=True)
            self._check(header)
        except MoonyardError:
            self.close()
            raise

    def close(self) -> None:
        if hasattr(self, "log"):
            self.log.close()
        super().close()

    @property
    def scores(self) -> dict[int, EpisodeScore]:
        """The scores by seed, without the episodes that were lost to errors."""
        return {seed: _score(line) for seed, line in self.log.lines.items()}

    def _check(self, header: Line) -> None:
        with storage.refusing(self.path / FILE_NAME, "Choose another folder."):
            other = "the scores of another agent, suite, scenario, robot or engine"
            self.log.resume(header, bool(self.log.lines), other)
            for line in self.log.lines.values():
                _score(line)


def _score(line: Line) -> EpisodeScore:
    """Validate a line, ignoring any keys that a later release has added."""
    score = SCORE.validate_python({key: line[key] for key in EpisodeScore._fields if key in line})
    if not score.track or any(len(xy) != 2 for xy in (score.goal, *score.track)):
        raise ValueError(f"seed {score.seed} has no track")
    return score

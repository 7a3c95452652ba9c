"""The output folder of `search` and `shrink`, whose logs let an interrupted run resume."""

import json
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from moonyard import storage
from moonyard.errors import MoonyardError
from moonyard.evaluation.folder import JobLog
from moonyard.evaluation.job import EvaluationJob
from moonyard.evaluation.search.cases import case_name
from moonyard.evaluation.search.proposals import Point
from moonyard.evaluation.search.trials import TrialResult
from moonyard.evaluation.worker import ERROR
from moonyard.storage.folders import WorkFolder
from moonyard.storage.result_log import ResultLog

FORMAT, VERSION = "moonyard-search", 1
SEARCHED, SHRINKING, CASES = "searched.jsonl", "shrinking.jsonl", "cases"
POINT, RESULT = TypeAdapter(Point), TypeAdapter(TrialResult)


class SearchFolder(WorkFolder):
    def __init__(self, folder: Path, job: EvaluationJob, seed: int | None) -> None:
        """`seed` is that of the search, or None for a folder of `moonyard shrink`."""
        header = {**storage.stamp(FORMAT, VERSION), "fingerprint": job.fingerprint(), "seed": seed}
        super().__init__(folder, SEARCHED, json.dumps(header).encode() + b"\n")
        try:
            self._searched = JobLog(self.path, SEARCHED, has_header=True, key="episode")
            self._shrinking = ResultLog(self.path, SHRINKING, key="digest")
            self._read(header)
        except MoonyardError:
            self.close()
            raise
        if job.may_have_changed and (self.points or self._results):
            warnings.warn(
                f"{self.path}: its earlier episodes and cases are kept. If you have changed "
                f"{job.agent} or a file that it loads, choose a new folder.",
                stacklevel=1,
            )

    def _read(self, header: dict[str, Any]) -> None:
        with storage.refusing(self.path, "Choose another folder."):
            other = "the episodes of another agent, scenario, robot or engine"
            has_results = self._has_results()
            self._searched.resume(header, has_results, other)
            if self._shrinking.lines and not has_results:
                self._shrinking.clear()
            self.points = list(map(POINT.validate_python, self._searched.lines.values()))
            """The episodes that earlier runs have searched."""
            lines = self._shrinking.lines.items()
            self._results = {key: RESULT.validate_python(line) for key, line in lines}

    def _has_results(self) -> bool:
        """Return whether earlier runs have searched an episode, or found a failure to shrink."""
        searched, shrunk = self._searched.lines.values(), self._shrinking.lines.values()
        return (
            (self.path / CASES).exists()
            or any(line.get("result", {}).get("outcome") != ERROR for line in searched)
            or any(line.get("outcome") != "success" for line in shrunk)
        )

    def case_path(self, outcome: str, seed: int) -> Path:
        return self.path / CASES / case_name(outcome, seed)

    def add_point(self, point: Point) -> None:
        self._searched.append(asdict(point) | {"result": _logged(point.result, "track")})

    def result_of(self, trial: Any) -> TrialResult | None:
        """Return the result that was logged for a description of a trial."""
        return self._results.get(_key(trial))

    def add_result(self, trial: Any, result: TrialResult) -> None:
        self._shrinking.append({"digest": _key(trial), **_logged(result)})
        self._results[_key(trial)] = result


def _key(trial: Any) -> int:
    return int(storage.digest(trial)[:15], 16)


def _logged(result: TrialResult, *omitted: str) -> dict[str, Any]:
    return {k: value for k, value in asdict(result).items() if k not in ("files", *omitted)}

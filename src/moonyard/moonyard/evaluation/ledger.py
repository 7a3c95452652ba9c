"""The episodes that have been scored, kept as they finish so that a run can go on."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from moonyard import stored
from moonyard.errors import MoonyardError
from moonyard.evaluation.examiner import ERROR, Record
from moonyard.folders import WorkFolder
from moonyard.scratch import writing

FORMAT, VERSION = "moonyard-evaluation", 1
FILE_NAME = "episodes.jsonl"
RECORD = TypeAdapter(Record)


class Ledger(WorkFolder):
    def __init__(self, folder: Path, fingerprint: str) -> None:
        header = {**stored.stamp(FORMAT, VERSION), "fingerprint": fingerprint}
        super().__init__(folder, FILE_NAME, _line(header))
        self._path = self.path / FILE_NAME
        self._start = self._length = 0
        try:
            records = self._read(header)
        except MoonyardError:
            self.close()
            raise
        self.records = {record.seed: record for record in records if record.outcome != ERROR}
        """By seed. Those that an error cost are left out, and so get another try."""

    def clear(self) -> None:
        self._length, self.records = self._start, {}

    def add(self, record: Record) -> None:
        remedy = "Mend that, and repeat the command to resume."
        with writing(self._path, remedy), open(self._path, "r+b") as file:
            file.seek(self._length)
            file.write(_line(record._asdict()))
            length = file.truncate()
        self._length = length

    def _read(self, header: dict[str, Any]) -> list[Record]:
        with stored.refusing(self._path, "Choose another folder."):
            content = stored.read_file(self.path, FILE_NAME)
            (found, *lines), self._length = stored.parse_lines(content)
            self._start = content.index(b"\n") + 1
            stored.check_version(found, FORMAT, VERSION, self.path)
            if found["fingerprint"] != header["fingerprint"]:
                raise MoonyardError(
                    f"{self.path}: holds the scores of another agent, suite, scenario, robot or engine. "
                    "Choose another folder."
                )
            stored.check_resumable(self.path, found, header)
            return list(map(_record, lines))


def _record(line: dict[str, Any]) -> Record:
    """A later release may add keys."""
    record = RECORD.validate_python({key: line[key] for key in Record._fields if key in line})
    places = record.goal, *record.track
    if record.outcome != ERROR and (not record.track or any(len(xy) != 2 for xy in places)):
        raise ValueError(f"seed {record.seed} has no track")
    return record


def _line(fields: dict[str, object]) -> bytes:
    return json.dumps(fields).encode() + b"\n"

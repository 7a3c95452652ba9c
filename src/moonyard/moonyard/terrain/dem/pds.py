"""The samples of a PDS3 image, as its label describes them.

GDAL serves for the map projection. It takes every 32-bit sample for a float, mistakes the byte
order of several integer types, and passes on neither the unit nor most ways of marking gaps.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

LABEL_BYTES = 1_000_000
GAP_KEYS = ("MISSING_CONSTANT", "MISSING", "INVALID_CONSTANT", "NULL", "CORE_NULL")
STATEMENT = re.compile(r'/\*.*|(?<![\w^:])([\w^:]+)\s*=\s*("[^"]*"|\([^()]*\)|[^\s/]+(?: *<\w+>)?)')
"""A comment, or a key and its value."""


@dataclass(frozen=True)
class Label:
    path: Path
    values: dict[str, str]
    """The IMAGE object's keys, and the pointer to it and the length of a record."""

    @classmethod
    def read(cls, path: Path) -> "Label":
        with path.open("rb") as file:
            text = re.split(r"\n\s*END\s*\n", file.read(LABEL_BYTES).decode("latin-1"))[0]
        values: dict[str, str] = {}
        inside = False
        for key, written in STATEMENT.findall(text):
            value = written.strip("\"'")
            if key in ("OBJECT", "END_OBJECT") and (inside or value == "IMAGE"):
                inside = key == "OBJECT"
            elif inside or key in ("^IMAGE", "RECORD_BYTES", "ENCODING_TYPE"):
                values.setdefault(key, value)
        return cls(path, values)

    @property
    def unit(self) -> str:
        """Of the scaled values. It may be written beside the factor."""
        beside = re.search(r"<(\w+)>", self.values.get("SCALING_FACTOR", ""))
        return self.values.get("UNIT") or (beside[1] if beside else "")

    @property
    def gaps(self) -> list[float]:
        """Those written as bit patterns are huge floats, which count as gaps anyway."""
        written = (self.values.get(key, "") for key in GAP_KEYS)
        return [float(text) for text in written if re.fullmatch(r"-?\d+\.?\d*([eE].?\d+)?", text)]

    def samples(self, files: list[str], columns: int, rows: int) -> np.ndarray | None:
        """Mapped [row, column]. None for what GDAL must decode. Raises ValueError if cut short."""
        name = self.values.get("SAMPLE_TYPE", "").replace(" ", "_")
        is_packed = self.values.get("ENCODING_TYPE", "N/A") not in ("N/A", "DCT_DECOMPRESSED")
        is_plain = name.endswith(("INTEGER", "REAL")) and name != "VAX_REAL"
        if is_packed or not is_plain or self._count("BANDS") > 1:
            return None
        order = "<" if name.startswith(("LSB", "PC", "VAX")) else ">"
        kind = "f" if "REAL" in name else "u" if "UNSIGNED" in name else "i"
        line = [
            ("prefix", "u1", (self._count("LINE_PREFIX_BYTES"),)),
            ("samples", f"{order}{kind}{self._count('SAMPLE_BITS') // 8}", (columns,)),
            ("suffix", "u1", (self._count("LINE_SUFFIX_BYTES"),)),
        ]
        path, offset = self._start(files)
        return np.memmap(path, np.dtype(line), "r", offset, rows)["samples"]

    def _start(self, files: list[str]) -> tuple[Path, int]:
        """The pointer is a file's name, a place counted from 1 in records or bytes, or both."""
        pointer = self.values.get("^IMAGE", "")
        place = re.search(r"(?:^|[(,])\s*(\d+)\s*(<BYTES>)?\s*\)?$", pointer, re.IGNORECASE)
        step = 1 if place and place[2] else self._count("RECORD_BYTES")
        # GDAL has found the file, whatever the case of its name.
        named = (file for file in map(Path, files) if file.name.lower() in pointer.lower())
        return next(named, self.path), (int(place[1]) - 1) * step if place else 0

    def _count(self, key: str) -> int:
        digits = re.match(r"\d+", self.values.get(key, ""))
        return int(digits[0]) if digits else 0

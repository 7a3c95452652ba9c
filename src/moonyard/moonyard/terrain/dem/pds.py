"""Read the samples of a PDS3 image as its label describes them.

GDAL supplies the map projection, but is unreliable for the samples. It reads every 32-bit sample as
a float, gets the byte order of several integer types wrong, and reports neither the unit nor most
kinds of no-data marker.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

LABEL_BYTES = 1_000_000
GAP_KEYS = ("MISSING_CONSTANT", "MISSING", "INVALID_CONSTANT", "NULL", "CORE_NULL")
STATEMENT = re.compile(r'/\*.*|(?<![\w^:])([\w^:]+)\s*=\s*("[^"]*"|\([^()]*\)|[^\s/]+(?: *<\w+>)?)')
"""A pattern that matches a comment, or a key and its value."""


@dataclass(frozen=True)
class Label:
    path: Path
    values: dict[str, str]
    """The keys of the IMAGE object, and also ^IMAGE, RECORD_BYTES and ENCODING_TYPE."""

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
        """The unit of the scaled values, from UNIT or from the suffix of SCALING_FACTOR."""
        beside = re.search(r"<(\w+)>", self.values.get("SCALING_FACTOR", ""))
        return self.values.get("UNIT") or (beside[1] if beside else "")

    @property
    def gaps(self) -> list[float]:
        """The no-data values that are written as decimal numbers.

        Those written as bit patterns are huge floats, which are treated as gaps anyway.
        """
        written = (self.values.get(key, "") for key in GAP_KEYS)
        return [float(text) for text in written if re.fullmatch(r"-?\d+\.?\d*([eE].?\d+)?", text)]

    def samples(self, files: list[str], columns: int, rows: int) -> np.ndarray | None:
        """Return the memory-mapped samples [row, column], or None if GDAL must decode them.

        Raises:
            ValueError: If the file is truncated.
        """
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
        """Return the file and the byte offset at which the image starts.

        The ^IMAGE pointer holds a file name, a 1-based position in records or bytes, or both.
        """
        pointer = self.values.get("^IMAGE", "")
        place = re.search(r"(?:^|[(,])\s*(\d+)\s*(<BYTES>)?\s*\)?$", pointer, re.IGNORECASE)
        step = 1 if place and place[2] else self._count("RECORD_BYTES")
        # Use the file that GDAL found, since the case of its name may differ from the label's.
        named = (file for file in map(Path, files) if file.name.lower() in pointer.lower())
        return next(named, self.path), (int(place[1]) - 1) * step if place else 0

    def _count(self, key: str) -> int:
        digits = re.match(r"\d+", self.values.get(key, ""))
        return int(digits[0]) if digits else 0

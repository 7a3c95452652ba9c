"""Read what GDAL leaves out of a PDS4 label.

GDAL takes a no-data value that is written as a bit pattern for 0, and fills a truncated image with
zeros.
"""

import re
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np

NAMESPACE = b"pds.nasa.gov/pds4"
HEAD = 4096
BITS = re.compile(r"(?:0x|16#)([0-9a-f]+)#?", re.IGNORECASE)
NUMBER = re.compile(r"[-+]?\d+\.?\d*(e[-+]?\d+)?", re.IGNORECASE)


def label_of(image: Path) -> Path | None:
    """Return the PDS4 label that lies beside an image, if there is one."""
    for path in filter(Path.is_file, map(image.with_suffix, (".xml", ".XML"))):
        with path.open("rb") as file:
            if NAMESPACE in file.read(HEAD):
                return path
    return None


def gaps_and_offset(label: Path, kind: np.dtype) -> tuple[np.ndarray, int]:
    """Return the stored values that mark gaps in the first image, and the byte where it starts."""
    arrays = (one for one in ET.parse(label).iter() if re.search(r"\bArray_[23]D", one.tag))
    array, gaps = next(arrays, ET.Element("none")), []
    for constant in array.iterfind("{*}Special_Constants/*"):
        text = (constant.text or "").strip()
        if "valid_m" in constant.tag:  # These are the limits of real values.
            continue
        if bits := BITS.fullmatch(text):
            pattern = np.array(int(bits[1], 16) % 256**kind.itemsize, f"u{kind.itemsize}")
            gaps.append(float(pattern.view(kind)))
        elif NUMBER.fullmatch(text):
            gaps.append(float(text))
    with np.errstate(over="ignore"):
        values = np.array(gaps, kind if kind.kind == "f" else float)
    offset = array.findtext("{*}offset", "").strip()
    return values, int(offset) if offset.isdecimal() else 0

"""Reading untrusted files: only within their folder, with size limits, and without pickle.

Damaged data raises one of the exceptions in DAMAGE, which `refusing` turns into a MoonyardError.
"""

import io
import json
import math
import os
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from moonyard.errors import MoonyardError, describe

MAX_BYTES = 1_000_000_000
MAX_DEPTH = 32
MAX_MEMBERS = 10_000
DAMAGE = (
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
    *(EOFError, MemoryError, OSError, RuntimeError),
    *(SyntaxError, tokenize.TokenError, zipfile.BadZipFile, zlib.error),
)


@contextmanager
def refusing(place: object, remedy: str, verdict: str = "is damaged") -> Iterator[None]:
    """Turn any exception in DAMAGE into a MoonyardError that names `place` and a remedy."""
    try:
        yield
    except DAMAGE as error:
        reason = "".join(c if c.isprintable() else " " for c in _reason(error)[:200])
        raise MoonyardError(f"{place}: {verdict} ({reason}). {remedy}") from None


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        path = (*first["loc"], first.get("ctx", {}).get("key", ""))
        return f"{'.'.join(map(str, path)).strip('.')}: {first['msg']}"
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    if isinstance(error, OSError) and error.filename:
        return f"{os.path.basename(error.filename)}: {error.strerror}"
    return describe(error)


def read_file(folder: Path, name: str, limit: int = MAX_BYTES) -> bytes:
    """Read a regular file of at most `limit` bytes that is inside `folder`.

    Anything else is rejected, since a link could lead anywhere, and a pipe or a device may never
    end.
    """
    path = folder / name
    if not _lies_in(path, folder) or (path.exists() and not path.is_file()):
        hint = "; copy a folder of links with `cp -rL`" if path.is_symlink() else ""
        raise ValueError(f"{name} is not a file of this folder{hint}")
    if path.stat().st_size > limit:
        raise ValueError(f"{name} is over {limit:,} bytes")
    return path.read_bytes()


def check_no_links(folder: Path) -> None:
    """Raise MoonyardError if a folder holds a special file or a link that leads out of it.

    Call this before writing to a folder that may have come from someone else.
    """
    for path in folder.rglob("*"):
        leads_out = path.is_symlink() and not _lies_in(path, folder)
        if leads_out or (path.exists() and not (path.is_file() or path.is_dir())):
            raise MoonyardError(
                f"{path}: is a link or a special file, which leads out of the folder. "
                "Put a copy in its place."
            )


def _lies_in(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def parse_json(text: str | bytes) -> Any:
    """Parse JSON, rejecting numbers that are not finite and nesting too deep to recurse through."""
    level = [tree := json.loads(text)]
    for _ in range(MAX_DEPTH):
        inner: list[Any] = []
        for node in level:
            if isinstance(node, float) and not math.isfinite(node):
                raise ValueError("it holds a number that is not finite")
            if isinstance(node, dict | list):
                inner += node.values() if isinstance(node, dict) else node
        if not (level := inner):
            return tree
    raise ValueError(f"it is nested over {MAX_DEPTH} levels deep")


def parse_lines(content: bytes) -> tuple[list[Any], int]:
    """Parse the complete lines of a JSON Lines file, and return them with their size in bytes.

    The last line may be incomplete if its writer was killed.
    """
    length = content.rfind(b"\n") + 1
    return list(map(parse_json, content[:length].splitlines())), length


def parse_array(content: bytes) -> np.ndarray:
    """Parse a .npy file. Its size is checked first, since NumPy allocates what the header says."""
    file, npy = io.BytesIO(content), np.lib.format
    is_first = npy.read_magic(file) == (1, 0)
    shape, _, kind = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)
    if kind.hasobject:
        raise ValueError("an array holds a pickle")
    if max(kind.itemsize, 1) * math.prod(shape) != len(content) - file.tell():
        raise ValueError("an array is not of the size that it claims")
    return np.load(io.BytesIO(content), allow_pickle=False)


def parse_arrays(content: bytes, limit: int = MAX_BYTES) -> dict[str, np.ndarray]:
    """Parse a .npz file, and return its arrays by name."""
    return {name.removesuffix(".npy"): parse_array(data) for name, data in unzip(content, limit)}


def unzip(content: bytes, limit: int = MAX_BYTES) -> Iterator[tuple[str, bytes]]:
    """Yield each member's name and content. Raise ValueError if they exceed `limit` bytes."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > limit:
            raise ValueError(f"it unpacks to over {limit:,} bytes or {MAX_MEMBERS:,} files")
        for member in members:
            # zipfile stops at the declared size only for these methods, and only if asked to.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is compressed in an unusual way")
            with archive.open(member) as file:
                yield member.filename, file.read(member.file_size)

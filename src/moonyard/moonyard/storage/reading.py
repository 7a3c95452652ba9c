"""Reading what someone else may have written: within its folder, within bounds, and with no pickle.

Damage raises one of DAMAGE, which `refusing` turns into a message.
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
    """A link could lead anywhere, and a pipe or a device would never end."""
    path = folder / name
    if not _lies_in(path, folder) or (path.exists() and not path.is_file()):
        hint = "; copy a folder of links with `cp -rL`" if path.is_symlink() else ""
        raise ValueError(f"{name} is not a file of this folder{hint}")
    if path.stat().st_size > limit:
        raise ValueError(f"{name} is over {limit:,} bytes")
    return path.read_bytes()


def check_no_links(folder: Path) -> None:
    """Before writing in a folder that may have come from elsewhere."""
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
    """With finite numbers only, and shallow enough for any code to walk."""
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
    """The whole lines of a JSON Lines file, and the bytes they take. A kill may have cut the last."""
    length = content.rfind(b"\n") + 1
    return list(map(parse_json, content[:length].splitlines())), length


def parse_array(content: bytes) -> np.ndarray:
    """A .npy file's. NumPy would reserve whatever its header claims."""
    file, npy = io.BytesIO(content), np.lib.format
    is_first = npy.read_magic(file) == (1, 0)
    shape, _, kind = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)
    if kind.hasobject:
        raise ValueError("an array holds a pickle")
    if max(kind.itemsize, 1) * math.prod(shape) != len(content) - file.tell():
        raise ValueError("an array is not of the size that it claims")
    return np.load(io.BytesIO(content), allow_pickle=False)


def parse_arrays(content: bytes, limit: int = MAX_BYTES) -> dict[str, np.ndarray]:
    """A .npz file's."""
    return {name.removesuffix(".npy"): parse_array(data) for name, data in unzip(content, limit)}


def unzip(content: bytes, limit: int = MAX_BYTES) -> Iterator[tuple[str, bytes]]:
    """Each member's name and content, if they come to `limit` bytes at most."""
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

"""The types, size limits and number syntax of the values in a tree of settings."""

import os
import re
from collections.abc import Mapping
from datetime import date
from numbers import Integral, Real
from typing import Any

import numpy as np

from moonyard.errors import MoonyardError, shown

MAX_BYTES = 1_000_000
MAX_VALUES = 20_000
MAX_DEPTH = 20
MAX_KEY = 1_000
"""The largest number of characters in a dotted key."""

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
NUMBER = re.compile(
    rf"[-+]?(?:(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?|\.(?i:inf|nan))\Z"
)
"""Numbers are always decimal. YAML 1.1 would read 010 as 8, 1:30 as 90, and 1e-2 as text."""
DECIMAL_COMMA = re.compile(r"[-+]?[0-9.]+,[0-9]+(?:[eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "false": False}
_TEXT = re.compile(r"description|extends|terrain\.layers\..*")
"""The keys at which a quoted number stays text. A user's layer defines its own types."""

Keys = tuple[str, ...]
"""The path from a tree's root to one of its values."""


def typed(text: str) -> bool | int | float | str:
    """Convert text to a number or a boolean if it is one, and otherwise return it unchanged."""
    if not NUMBER.match(word := text.strip()):
        return _BOOLEANS.get(word.lower(), text)
    try:
        return int(word)
    except ValueError:
        return float(word.replace(".", "") if word[-1].isalpha() else word)


def typing_hint(value: Any, length: int = 1) -> str:
    """Return a hint if `value`, which should be `length` numbers, has a common typing mistake.

    The hint starts with a space, so that it can be appended to a message. It is "" otherwise.
    """
    words = value if isinstance(value, list | tuple) else [value]
    text = " ".join(word for word in words if isinstance(word, str))
    is_split = len(words) > length > 1 and all(isinstance(typed(str(w)), int) for w in words)
    if is_split or DECIMAL_COMMA.search(text):
        return " Write decimals with a point, and thousands with no mark."
    if re.search("[\u2010-\u2015\u2212][0-9.]", text):
        return " Write the minus sign as a plain hyphen."
    if re.search(r"[0-9]\s*;|\[", text):
        return " Write a list as [first, second], with decimal points and no quotes around it."
    if re.match(r"[-+]?[0-9.]+\s*([^\W\d]|[°%])", text):
        return " Give the number alone, in SI units or degrees."
    return ""


class SizeLimit:
    """Limits a tree's size while it is built. An alias or a shared list counts at every use."""

    def __init__(self) -> None:
        self._values = self._characters = 0

    def spend(self, place: str, keys: Keys, value: Any) -> None:
        """Count one value, and raise MoonyardError if it exceeds a limit or holds invalid text."""
        text = "".join(keys[-1:]) + (value if isinstance(value, str) else "")
        self._values += 1
        self._characters += len(text)
        if self._values > MAX_VALUES or len(keys) > MAX_DEPTH or self._characters > MAX_BYTES:
            raise too_big(place)
        if sum(map(len, keys)) + len(keys) > MAX_KEY:
            raise MoonyardError(f"{place}: a key is over {MAX_KEY:,} characters. Shorten it.")
        if found := re.search("[\0\ud800-\udfff]", text):
            raise MoonyardError(f"{place}: holds {found[0]!r}, which is no character. Remove it.")


def too_big(place: str) -> MoonyardError:
    return MoonyardError(
        f"{place}: holds over {MAX_VALUES:,} values, {MAX_DEPTH} levels or {MAX_BYTES:,} "
        "characters, aliases expanded. Simplify it."
    )


def plain(value: Any, keys: Keys, place: str, size_limit: SizeLimit) -> Any:
    """Return a copy that holds only YAML's types, with quoted numbers converted to numbers."""
    size_limit.spend(place, keys, value)
    if isinstance(value, np.generic | np.ndarray):
        value = list(np.asarray(value)[:MAX_VALUES]) if value.ndim else value.item()
    if isinstance(value, Mapping):
        items = ((str(name), item) for name, item in value.items())
        return {name: plain(item, (*keys, name), place, size_limit) for name, item in items}
    if isinstance(value, list | tuple):
        return [plain(item, (*keys, str(k)), place, size_limit) for k, item in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str):
        is_text = _TEXT.fullmatch(".".join(keys)) or re.fullmatch("0[0-9]+", value)  # as in "007"
        return value if is_text else typed(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    raise MoonyardError(
        f"{place}: {'.'.join(keys)}: should be a number, text, a list or a dict, "
        f"not {shown(value)}."
    )

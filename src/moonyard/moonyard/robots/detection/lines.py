"""The lines of a robot file, with their comments."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import yaml


class Line(NamedTuple):
    """A key with a value, or with the lines of a group."""

    key: str
    value: Any
    comment: str = ""


def rounded(value: Any, decimals: int = 4) -> Any:
    """Return a number or an array as plain numbers, without a negative zero."""
    return (np.round(np.asarray(value, float), decimals) + 0.0).tolist()


def to_text(lines: list[Line], indent: str = "") -> str:
    """Format lines as YAML. A list of lines becomes a block, and any other value stays on its line."""
    text = []
    for key, value, comment in lines:
        is_group = isinstance(value, list) and value and isinstance(value[0], Line)
        own = f"{indent}{_flow(key)}:" + ("" if is_group else f" {_flow(value)}")
        note = " ".join(comment.split())
        text.append("\n" * bool(is_group and not indent) + own + f"  # {note}" * bool(note) + "\n")
        text.append(to_text(value, indent + "  ") if is_group else "")
    return "".join(text)


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(one)}" for key, one in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, float):
        return np.format_float_positional(value, trim="-")
    text = yaml.safe_dump([value], default_flow_style=True, width=np.inf, allow_unicode=True)
    return re.sub(r"^\[|\]\n$", "", text)

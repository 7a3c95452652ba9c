"""Digests that folders keep, and that a later release must therefore arrive at again."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel

DECIMALS = 9
"""Beyond these, two builds may differ."""


def digest(tree: Any) -> str:
    """Of plain values, settings and dataclasses.

    Neither the order of keys counts nor a field that is at its default, so a class may gain one.
    """
    return hashlib.sha256(json.dumps(_essence(tree), sort_keys=True).encode()).hexdigest()


def _essence(node: Any) -> Any:
    if isinstance(node, BaseModel):
        return _essence(node.model_dump(exclude_defaults=True))
    if dataclasses.is_dataclass(node):
        fields = ((one, _essence(getattr(node, one.name))) for one in dataclasses.fields(node))
        return {one.name: value for one, value in fields if value != _essence(one.default)}
    if isinstance(node, Mapping):
        return {str(key): _essence(value) for key, value in node.items()}
    if isinstance(node, list | tuple | np.ndarray):
        return list(map(_essence, node))
    if isinstance(node, float):
        number = round(float(node), DECIMALS)
        return int(number) if number.is_integer() else number
    return node

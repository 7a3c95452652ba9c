"""Digests that are stored in output folders, and so must stay the same in later releases."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel

FIRST_RELEASE = "0.1.0"
DECIMALS = 9
"""Floats are rounded to this many decimals, since two builds may differ beyond them."""


class Digest(str):
    """A digest, together with those that the first release may have computed for the same thing."""

    earlier: tuple[str, ...] = ()

    @classmethod
    def of(cls, tree: Any, *earlier_trees: Any) -> "Digest":
        result = cls(digest(tree))
        result.earlier = tuple(map(digest, earlier_trees))
        return result

    def matches(self, stored: object, release: object) -> bool:
        """Return whether a digest that some release has stored is of the same thing."""
        return stored == self or (release == FIRST_RELEASE and stored in self.earlier)


def digest(tree: Any) -> str:
    """Return the SHA-256 of a tree of plain values, settings and dataclasses.

    The order of keys is ignored. So are fields at their defaults, so that adding a field to a class
    does not change existing digests.
    """
    return hashlib.sha256(json.dumps(_canonical(tree), sort_keys=True).encode()).hexdigest()


def _canonical(node: Any) -> Any:
    """Convert a tree to the plain values that are hashed."""
    if isinstance(node, Digest):
        return str(node)
    if isinstance(node, BaseModel):
        return _canonical(node.model_dump(exclude_defaults=True))
    if dataclasses.is_dataclass(node):
        fields = ((one, _canonical(getattr(node, one.name))) for one in dataclasses.fields(node))
        return {one.name: value for one, value in fields if value != _canonical(one.default)}
    if isinstance(node, Mapping):
        return {str(key): _canonical(value) for key, value in node.items()}
    if isinstance(node, list | tuple | np.ndarray):
        return list(map(_canonical, node))
    if isinstance(node, float):
        number = round(float(node), DECIMALS)
        return int(number) if number.is_integer() else number
    return node

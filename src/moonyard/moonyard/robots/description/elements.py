"""What URDF and SDF write alike. Mistakes are raised as ValueError."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from moonyard.robots.model import Shape

INERTIA = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
SIZES = {"box": ("size",), "sphere": ("radius",), "cylinder": ("radius", "length")}
UNLIMITED = 1e6
"""Limits beyond this many radians are a way of writing "none"."""
SLIPPERY = 0.1
"""A collider given less friction than this is taken for a caster."""

Part = TypeVar("Part")


def each(elements: Iterable[ET.Element], read: Callable[[ET.Element], Part]) -> tuple[Part, ...]:
    """Read links or joints, and name the one that has a mistake."""
    parts = []
    for element in elements:
        if not element.get("name"):
            raise ValueError(f"a <{element.tag}> has no name. Give it one.")
        try:
            parts.append(read(element))
        except ValueError as error:
            raise ValueError(f"{element.tag} '{element.get('name')}': {error}") from None
    return tuple(parts)


def numbers(text: str | None, *default: float, endless: bool = False) -> tuple[float, ...]:
    """As many numbers as there are defaults, which stand for a blank. A limit may be `endless`."""
    try:
        values = tuple(map(float, text.split() if text and text.strip() else default))
    except ValueError:
        values = ()
    wrong = (math.isnan(value) or (abs(value) > 1e30 and not endless) for value in values)
    if len(values) != len(default) or any(wrong):
        count = "a finite number" if len(default) == 1 else f"{len(default)} finite numbers"
        raise ValueError(f"{text!r:.100} should be {count}, with decimal points.")
    return values


def quaternion(values: tuple[float, ...]) -> tuple[float, ...]:
    """x, y, z and w, of length 1."""
    return unit(values if np.linalg.norm(values) else (0, 0, 0, 1))


def unit(axis: tuple[float, ...] | np.ndarray) -> tuple[float, ...]:
    return tuple((np.array(axis) / (np.linalg.norm(axis) or 1)).tolist())


def shape_sizes(shape: Shape) -> dict[str, Any]:
    """A primitive's dimensions by their names."""
    sizes = [shape.size] if shape.kind == "box" else shape.size
    return dict(zip(SIZES[shape.kind], sizes, strict=True))

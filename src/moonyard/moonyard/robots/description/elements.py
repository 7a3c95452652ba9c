"""Parsing shared by the URDF and SDF readers. Errors are raised as ValueError."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from moonyard.robots.model import Shape

INERTIA = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
SIZES = {"box": ("size",), "sphere": ("radius",), "cylinder": ("radius", "length")}
UNLIMITED = 1e6
"""A joint whose limits exceed this many radians is treated as unlimited."""
SLIPPERY = 0.1
"""A collider with a friction coefficient below this is treated as a caster."""

Part = TypeVar("Part")


def each(elements: Iterable[ET.Element], read: Callable[[ET.Element], Part]) -> tuple[Part, ...]:
    """Apply `read` to each link or joint element, and add the element's name to any error."""
    parts = []
    for element in elements:
        try:
            parts.append(read(element))
        except ValueError as error:
            raise ValueError(f"{element.tag} '{element.get('name', '')}': {error}") from None
    return tuple(parts)


def numbers(text: str | None, *default: float, endless: bool = False) -> tuple[float, ...]:
    """Parse as many numbers as there are defaults, or return the defaults for blank text.

    `endless` allows infinite values, which a joint limit may have.
    """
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
    """Return the normalized xyzw quaternion, or the identity if all the values are 0."""
    return unit(values if np.linalg.norm(values) else (0, 0, 0, 1))


def unit(axis: tuple[float, ...] | np.ndarray) -> tuple[float, ...]:
    return tuple((np.array(axis) / (np.linalg.norm(axis) or 1)).tolist())


def shape_sizes(shape: Shape) -> dict[str, Any]:
    """Return a primitive shape's dimensions, keyed by their XML names."""
    sizes = [shape.size] if shape.kind == "box" else shape.size
    return dict(zip(SIZES[shape.kind], sizes, strict=True))

"""Arithmetic on 3-vectors as tuples, for compiled code that must not allocate."""

import math
from typing import Any

from moonyard.runtime.compiled import exact_kernel

Vec = tuple[float, float, float]
ZERO, UP = (0.0, 0.0, 0.0), (0.0, 0.0, 1.0)


@exact_kernel(inline=True)
def get(array: Any, start: int = 0) -> Vec:
    return array[start], array[start + 1], array[start + 2]


@exact_kernel(inline=True)
def put(array: Any, a: Vec) -> None:
    array[0], array[1], array[2] = a


@exact_kernel(inline=True)
def add(a: Vec, b: Vec, factor: float = 1.0) -> Vec:
    """Return a + factor × b."""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@exact_kernel(inline=True)
def scaled(a: Vec, factor: float) -> Vec:
    return factor * a[0], factor * a[1], factor * a[2]


@exact_kernel(inline=True)
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@exact_kernel(inline=True)
def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@exact_kernel(inline=True)
def norm(a: Vec) -> float:
    return math.sqrt(dot(a, a))


@exact_kernel(inline=True)
def unit(a: Vec, fallback: Vec) -> Vec:
    length = norm(a)
    return scaled(a, 1 / length) if length > 1e-9 else fallback


@exact_kernel(inline=True)
def turned(a: Vec, axis: Vec, w: float) -> Vec:
    """Rotate a vector by a unit quaternion, which is given as its vector part and its w."""
    return add(a, cross(axis, add(cross(axis, a), a, w)), 2.0)


@exact_kernel(inline=True)
def rotated(motion: Any, a: Vec, way: float) -> Vec:
    """Rotate a vector from a link's axes to the world's, or back if `way` is -1.

    `motion` holds the link's position, quaternion, linear velocity and angular velocity.
    """
    return turned(a, scaled(get(motion, 3), way), motion[6])


@exact_kernel(inline=True)
def velocity_at(motion: Any, arm: Vec) -> Vec:
    """Return the velocity of the point of a link that lies `arm` from its origin."""
    return add(get(motion, 7), cross(get(motion, 10), arm))


@exact_kernel(inline=True)
def push(wrench: Any, arm: Vec, force: Vec) -> None:
    """Add a force that acts `arm` from a link's origin to the link's wrench."""
    torque = cross(arm, force)
    for axis in range(3):
        wrench[axis] += force[axis]
        wrench[3 + axis] += torque[axis]

"""Decodes Gazebo's contact and wrench messages.

They are read straight from protobuf's wire format, because conda-forge's Harmonic has no Python
classes for them.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

WHOLE_WRENCH = struct.Struct("<" + "2xxdxdxd" * 2)
"""The layout of a wrench that has no element of 0, which is quicker to decode."""


class RawContact(NamedTuple):
    """A contact between two collision entities. The force may be that on either one."""

    own: int
    other: int
    position: np.ndarray
    normal: np.ndarray
    """The direction in which the contact pushes the entity that `force` acts on."""
    force: np.ndarray


def decode_contacts(message: bytes) -> Iterator[RawContact]:
    """Yield each point of a `gz.msgs.Contacts`."""
    for pair in map(_fields, _fields(message)[2]):
        own, other = (_fields(pair[number][0])[2][0] for number in (2, 3))
        for position, normal, wrenches in zip(pair[4], pair[5], pair[7], strict=True):
            (force,) = _fields(_fields(wrenches)[6][0])[2]
            yield RawContact(own, other, *(np.array(_vector(v)) for v in (position, normal, force)))


def decode_effort(message: bytes, axis: Sequence[float], slides: bool) -> float:
    """Return the force or else the torque of a `gz.msgs.Wrench`, along an axis."""
    if len(message) == WHOLE_WRENCH.size:
        x, y, z = WHOLE_WRENCH.unpack(message)[0 if slides else 3 :][:3]
    else:
        x, y, z = _vector(b"".join(_fields(message)[2 if slides else 3]))
    return x * axis[0] + y * axis[1] + z * axis[2]


def _vector(message: bytes) -> list[float]:
    """Decode a `gz.msgs.Vector3d`. It has a tag and a double for each element that is not 0."""
    values = [0.0, 0.0, 0.0]
    for tag, value in struct.iter_unpack("<Bd", message):
        values[(tag >> 3) - 2] = value
    return values


def _fields(message: bytes) -> dict[int, list[Any]]:
    """Return the values of each field by its number: integers, or else their bytes."""
    fields: dict[int, list[Any]] = defaultdict(list)
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        value, at = (8, at) if tag & 7 == 1 else _varint(message, at)
        if tag & 7:  # a double, or something with a length
            fields[tag >> 3].append(message[at : at + value])
            at += value
        else:
            fields[tag >> 3].append(value)
    return fields


def _varint(message: bytes, at: int) -> tuple[int, int]:
    """Return the integer that starts at an offset, and the offset after it."""
    value = shift = 0
    while message[at] & 0x80:
        value, shift, at = value | (message[at] & 0x7F) << shift, shift + 7, at + 1
    return value | message[at] << shift, at + 1

"""Converts Gazebo's contact messages to a robot's contacts."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from moonyard.engines.gazebo.messages import decode_contacts
from moonyard.robots import Body
from moonyard.state import SELF, BodyState, Contact


class CollisionOwner(NamedTuple):
    """What a collision entity belongs to."""

    owner: str
    """What a contact calls it: the ground, a rock, or a prop's or a robot's name."""
    link: str = ""
    shape: int = 0
    """The index of the shape among the link's."""


def robot_contacts(
    message: bytes, colliders: Mapping[int, CollisionOwner], body: Body, values: np.ndarray
) -> list[Contact]:
    """Return the contacts in a message, for a robot whose state is the array `values`."""
    state, contacts = BodyState.from_array(values), []
    centres: dict[int, np.ndarray] = {}
    for raw in (raw for raw in decode_contacts(message) if raw.force.any()):
        _, link, shape = colliders[raw.own]
        if raw.own not in centres:
            pose = body.model.link_pose(link, state.pose, state.joint_positions)
            middle = body.model.link(link).collisions[shape].outline().mean(axis=0)
            centres[raw.own] = pose.transform(middle)
        # Gazebo gives both colliders the same force. A convex shape is pushed towards its inside.
        sign = 1 if (centres[raw.own] - raw.position) @ raw.normal > 0 else -1
        other = colliders[raw.other]
        name = SELF if other.link and other.owner == body.name else other.owner
        contacts.append(Contact(link, name, raw.position, sign * raw.force))
    return contacts

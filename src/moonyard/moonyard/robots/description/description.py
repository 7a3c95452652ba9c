"""What a reader finds in a robot's description."""

import xml.etree.ElementTree as ET
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from moonyard.pose import Pose
from moonyard.robots.model import Model
from moonyard.state import Mode


class DescribedSensor(NamedTuple):
    link: str
    pose: Pose
    """The sensor's pose in that link's frame, with x along its view."""
    element: ET.Element
    """The sensor as SDF."""


@dataclass(frozen=True)
class Description:
    model: Model
    sensors: tuple[DescribedSensor, ...] = ()
    modes: Mapping[str, Mode] = field(default_factory=dict)
    """The joints that the description gives an actuator or a command interface, and its mode."""

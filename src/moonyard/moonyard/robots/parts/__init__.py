"""The parts that robots are made of. Each has its own settings, controls and motors."""

from moonyard.robots.parts.arm import Arm
from moonyard.robots.parts.bucket import Bucket
from moonyard.robots.parts.drive import Drive
from moonyard.robots.parts.gripper import Gripper
from moonyard.robots.parts.joints import Joints
from moonyard.robots.parts.legs import Legs, WalkingLegs
from moonyard.robots.parts.lights import Lights
from moonyard.robots.parts.locomotion import Locomotion
from moonyard.robots.parts.part import Part
from moonyard.robots.parts.power import Power
from moonyard.robots.parts.radio import Radio
from moonyard.robots.parts.rotor import Rotor
from moonyard.robots.parts.thrusters import Thrusters

__all__ = [
    "PARTS",
    "Arm",
    "Bucket",
    "Drive",
    "Gripper",
    "Joints",
    "Legs",
    "Lights",
    "Locomotion",
    "Part",
    "Power",
    "Radio",
    "Rotor",
    "Thrusters",
    "WalkingLegs",
]

PARTS: tuple[type[Part], ...] = (
    Drive,
    Legs,
    Rotor,
    Thrusters,
    Arm,
    Gripper,
    Joints,
    Lights,
    Bucket,
    Power,
    Radio,
)
"""Every kind of part, in the order of their controls in an action."""

"""Labels for the things in a scene, from which `moonyard distill` teaches a student to see."""

from typing import NamedTuple

from moonyard.pose import Vector

EXAMPLES = 3
"""The number of instructions that the built-in tasks give each thing that can be a goal."""


class Referent(NamedTuple):
    """Something that matters to a task, and that a camera can see.

    Attributes:
        category: A name for all things that the robot treats alike, such as "obstacle".
        position: Its middle (3,) in the world frame, in metres.
        radius: The radius of a sphere about that position which it roughly fills, in metres.
        instructions: Examples of instructions that would make it the goal, and no other referent.
    """

    category: str
    position: Vector
    radius: float
    instructions: tuple[str, ...] = ()

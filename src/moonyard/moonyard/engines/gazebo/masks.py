"""Gazebo's collision bitmasks. Two shapes collide if their masks share one of the 16 bits.

SDF cannot exclude one pair of a model's links. So the links of a robot that collides with itself are
put into groups, none of which holds two that overlap. In place of ON_GROUND and OFF_GROUND, such a
link has a copy of those bits for each of its groups. Every other shape has all the copies.
"""

import warnings
from functools import lru_cache
from itertools import combinations

from moonyard.robots.model import Body, Shape
from moonyard.storage.xmltree import add
from moonyard.world.sdf.scene import OFF_GROUND, ON_GROUND, Scene

GROUND_ONLY = 0b100
MASKS = {"all": ON_GROUND | OFF_GROUND, "ground": GROUND_ONLY, "objects": OFF_GROUND}
"""The bitmask of a shape, by what it touches."""
SHIFTS = range(3, 15, 2)
"""Where each group's copy of ON_GROUND and OFF_GROUND is."""


def shape_mask(body: Body, link: str, shape: Shape) -> int:
    mask = MASKS[shape.touches]
    if body.overlapping is None:
        return mask
    solid = tuple(one.name for one in body.model.links if one.collisions)
    groups = zip(SHIFTS, _groups(solid, body.overlapping), strict=False)
    return _copies(mask, [shift for shift, group in groups if link in group]) | mask & GROUND_ONLY


def complete(scene: Scene) -> None:
    """Give every collider a bitmask, so that only the ground has the bit for wheels' spheres."""
    for collision in scene.element.iter("collision"):
        is_ground = collision.find("geometry/heightmap") is not None
        element = collision
        for tag in "surface", "contact", "collide_bitmask":
            child = element.find(tag)
            element = add(element, tag) if child is None else child
        mask = ON_GROUND | GROUND_ONLY if is_ground else int(element.text or MASKS["all"])
        element.text = str(mask | _copies(mask, list(SHIFTS)))


def _copies(mask: int, shifts: list[int]) -> int:
    return sum((mask & MASKS["all"]) << shift for shift in shifts)


@lru_cache(16)
def _groups(links: tuple[str, ...], overlapping: frozenset[frozenset[str]]) -> list[set[str]]:
    """Return groups of links such that each pair shares one, unless it overlaps."""
    groups: list[set[str]] = []
    wanted = set(map(frozenset, combinations(links, 2))) - overlapping
    wanted |= {frozenset([link]) for link in links}
    while wanted and len(groups) < len(SHIFTS):
        group = set(min(wanted, key=lambda names: (len(names), sorted(names))))
        while others := [
            k for k in links if k not in group and not any({k, g} in overlapping for g in group)
        ]:
            group.add(max(others, key=lambda k: sum({k, g} in wanted for g in (k, *group))))
        groups.append(group)
        wanted = {names for names in wanted if not names <= group}
    if wanted:
        pairs = "; ".join(sorted(" and ".join(sorted(names)) for names in wanted))
        warnings.warn(
            f"so many of the robot's links overlap that Gazebo cannot make these collide: {pairs}",
            stacklevel=1,
        )
    return groups

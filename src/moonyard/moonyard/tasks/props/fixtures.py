"""Procedural objects that tasks add to a world. Each stands on its frame's origin, with z up."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from moonyard.assets import Variant, Variants
from moonyard.assets.bases import Base, debris_blocks
from moonyard.assets.geometry.blocks import Block, box, lathe, shape_of
from moonyard.pose import Pose
from moonyard.seed import Seed

PLAIN = {
    "geometry.scale": 1,
    "collision": {"shape": "decomposition", "max_pieces": 64},
    "colour.hue": {"uniform": [-8, 8]},
    "texture.size": 128,
}
WALL = 0.015
"""The thickness of a container's wall, in metres."""
PROFILES = ("square", "rectangle", "hexagon", "octagon", "dodecagon", "cross")
SIDES = {"square": 4, "hexagon": 6, "octagon": 8, "dodecagon": 12}
HANDLE = np.array([0, 0, -0.2])
"""The end of the handle in the frame of a piece of debris, before scaling."""
HANDLE_WIDTH = 0.05

Slab = tuple[float, float, float, float, float]
"""A rectangle seen from above: its yaw, then its x, y, length and width in the rotated frame."""


def build_asset(
    name: str, blocks: list[Block], seed: Seed, density: float, **settings: Any
) -> Variant:
    """Build an asset from blocks. `settings` are keys of `moonyard vary`, with __ for each dot."""
    base = Base(name, lambda _: shape_of(blocks), blocks[0][1], PLAIN, density)
    return Variants(base, {k.replace("__", "."): v for k, v in settings.items()}, seed).draft(0)


def section(profile: str, width: float, gap: float) -> tuple[list[Slab], list[Slab]]:
    """Return a peg's cross-section, and the walls that surround it at a distance of `gap`.

    Both are unions of boxes, which every engine collides exactly. The peg is `width` along y.
    """
    half = width / 2
    if profile == "cross":
        arm = 0.22 * width
        peg: list[Slab] = [(turn, 0, 0, width, 2 * arm) for turn in (0, math.pi / 2)]
        block, middle = half - arm + WALL, (half + arm + WALL) / 2 + gap
        turns = np.arange(4) * math.pi / 2
        ends = [(turn, half + gap + WALL / 2, 0, WALL, 2 * (arm + gap)) for turn in turns]
        return peg, [*ends, *((turn, middle, middle, block, block) for turn in turns)]
    if profile == "rectangle":
        return [(0, 0, 0, 1.4 * width, width)], fence(1.4 * width + 2 * gap, width + 2 * gap)
    turns = math.pi / 2 + np.arange(count := SIDES[profile]) * math.tau / count
    tangent = math.tan(math.pi / count)
    peg = [
        (turn, 0, 0, width, width * tangent) for turn in turns[: 1 if count == 4 else count // 2]
    ]
    length = 2 * (half + gap + WALL) * tangent
    return peg, [(turn, half + gap + WALL / 2, 0, WALL, length) for turn in turns]


def symmetry(profile: str) -> int:
    """Return the number of orientations in which a peg fits its hole."""
    return SIDES.get(profile, 2 if profile == "rectangle" else 4)


def fence(length: float, width: float) -> list[Slab]:
    """Return four walls around a rectangle."""
    return [
        (k * math.pi / 2, (across + WALL) / 2, 0, WALL, along + 2 * WALL)
        for k, (across, along) in enumerate(2 * [(length, width), (width, length)])
    ]


def extruded(slabs: Sequence[Slab], bottom: float, top: float, material: str) -> list[Block]:
    return [
        (
            "part",
            material,
            Pose.from_angles((0, 0, 0), yaw=turn).transform(
                box((x, y, (bottom + top) / 2), (length / 2, width / 2, (top - bottom) / 2))
            ),
        )
        for turn, x, y, length, width in slabs
    ]


def cup(walls: Sequence[Slab], depth: float, foot: float, material: str) -> list[Block]:
    """Return walls on a base that is `foot` metres thick. The origin is the centre of the floor."""
    sides = extruded(walls, 0, depth, material)
    length, width, _ = 2 * abs(np.concatenate([points for *_, points in sides])).max(axis=0)
    return [*sides, *extruded([(0, 0, 0, length, width)], -foot, 0, "aluminium")]


def debris(seed: Seed, scale: float) -> Variant:
    """Return a torn panel with a handle that sticks out along -z."""
    handle = box(HANDLE / 2, (HANDLE_WIDTH / 2, HANDLE_WIDTH / 2, -HANDLE[2] / 2 - 0.008))
    blocks = [*debris_blocks(seed.child("shape").rng()), ("handle", "plastic", handle)]
    return build_asset("debris", blocks, seed, 600, geometry__scale=scale, texture__wear=0.4)


def satellite(seed: Seed) -> Variant:
    """Return a satellite with solar wings, and a port on its +x face whose marker points up."""
    rng = seed.child("shape").rng()
    x, y, z = halves = rng.uniform(0.3, 0.5, 3)
    span = rng.uniform(0.25, 0.45)
    blocks = [
        ("bus", "gold_foil", box((0, 0, 0), halves)),
        ("port", "painted_metal", lathe([(x, 0.24), (x + 0.14, 0.18)], 16)),
        ("hatch", "rubber", lathe([(x, 0.13), (x + 0.15, 0.13)], 16)),
        ("mark", "plastic", box((x + 0.1, 0, 0.22), (0.1, 0.03, 0.08))),
        ("dish", "aluminium", lathe([(-x, 0.04), (-x - 0.16, 0.3)], 16)),
    ]
    for side in (-1, 1):
        wing = box((0, side * (y + span), 0), (0.01, span, 0.8 * z))
        blocks.append(("wing", "solar_cell", wing))
    return build_asset("satellite", blocks, seed, 250, collision__shape="hull")

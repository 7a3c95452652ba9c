"""Push's crate and landmarks. Each stands on its frame's origin, and has random proportions."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from moonyard.assets import Variant, Variants
from moonyard.assets.bases import Base
from moonyard.assets.geometry.blocks import BaseShape, Block, box, built, lathe, upright
from moonyard.assets.geometry.solid import interior
from moonyard.pose import Pose
from moonyard.seed import Seed
from moonyard.tasks.built_in.push.instructions import Name

REACH = 1.0
"""The maximum horizontal radius of a landmark, in metres."""
PAINTS = {
    "red": (0.85, 0.13, 0.1),
    "yellow": (0.93, 0.82, 0.12),
    "green": (0.15, 0.68, 0.2),
    "blue": (0.12, 0.33, 0.9),
    "purple": (0.62, 0.17, 0.78),
    "white": (0.95, 0.95, 0.95),
}
PAINTED = "painted_metal"
FOOT = -0.15
"""The z of a landmark's bottom, in metres. It is underground, so uneven terrain leaves no gap."""
VARIED = {
    "geometry.scale": {"uniform": [0.85, 1.0]},
    "colour.hue": {"uniform": [-8, 8]},
    "colour.saturation": {"uniform": [-0.15, 0.1]},
    "colour.value": {"uniform": [-0.15, 0.05]},
    "texture.size": 32,
    "collision.max_vertices": 24,
}


def _strut(start: tuple[float, ...], end: tuple[float, ...], half: float) -> np.ndarray:
    return np.concatenate([box(point, (half, half, 0))[::2] for point in (start, end)])


def _habitat(rng: np.random.Generator) -> list[Block]:
    radius, wall, dome = rng.uniform((0.8, 0.35, 0.55), (0.92, 0.55, 0.75))
    rings = [(wall + dome * math.sin(a), radius * math.cos(a)) for a in (0, 0.5, 1.0, 1.4)]
    return [
        ("dome", PAINTED, upright([(FOOT, radius), *rings], 12)),
        ("airlock", "aluminium", box((0.7, 0, 0.25), (0.27, 0.22, 0.4))),
    ]


def _solar_array(rng: np.random.Generator) -> list[Block]:
    height, span, pitch = rng.uniform((1.1, 0.8, 0.6), (1.35, 0.9, 0.9))
    tilted = Pose.from_angles((0, 0, height), pitch=pitch)
    wings = (
        box((0, side * (span + 0.08) / 2, 0), (0.5, (span - 0.08) / 2, 0.03)) for side in (-1, 1)
    )
    return [
        *(("wing", PAINTED, tilted.transform(wing)) for wing in wings),
        ("post", "aluminium", _strut((0, 0, FOOT), (0, 0, height), 0.08)),
    ]


def _antenna(rng: np.random.Generator) -> list[Block]:
    height, radius, pitch = rng.uniform((1.7, 0.3, -0.9), (2.0, 0.4, -0.4))
    dish = Pose.from_angles((0, 0, height), pitch=pitch)
    return [
        ("mast", PAINTED, upright([(FOOT, 0.27), (height, 0.09)], 4)),
        ("dish", PAINTED, dish.transform(lathe([(0, 0.08), (0.2, radius)], 10))),
        ("feed", "aluminium", dish.transform(box((0.35, 0, 0), (0.15, 0.02, 0.02)))),
    ]


def _tank(rng: np.random.Generator) -> list[Block]:
    radius, height = rng.uniform((0.42, 1.55), (0.52, 1.9))
    rings = [(0.1, radius), (height - 0.25, radius), (height - 0.07, 0.7 * radius), (height, 0.1)]
    return [
        ("shell", PAINTED, upright(rings)),
        ("skirt", "aluminium", upright([(FOOT, radius + 0.04), (0.15, radius + 0.04)])),
    ]


def _lander(rng: np.random.Generator) -> list[Block]:
    belly, radius, nose = rng.uniform((0.5, 0.55, 0.5), (0.65, 0.65, 0.7))
    deck = belly + 0.45
    corners = (1, 0), (0, 1), (-1, 0), (0, -1)
    legs = (
        _strut((0.9 * x, 0.9 * y, FOOT), (0.45 * x, 0.45 * y, deck - 0.1), 0.05) for x, y in corners
    )
    return [
        ("stage", PAINTED, upright([(belly, radius), (deck, radius)], 8)),
        ("cabin", PAINTED, upright([(deck, 0.42), (deck + nose, 0.14)], 8)),
        ("nozzle", "aluminium", upright([(belly - 0.25, 0.2), (belly, 0.1)], 6)),
        *(("leg", "aluminium", leg) for leg in legs),
    ]


def _boulder(rng: np.random.Generator) -> list[Block]:
    turns = np.arange(21) * math.tau * 0.382 + rng.uniform(-0.3, 0.3, 21)
    rises = np.linspace(-0.2, 0.97, 21)
    flat = np.sqrt(1 - rises**2) * rng.uniform(0.75, 1, 21)
    points = np.column_stack([flat * np.cos(turns), flat * np.sin(turns), rises])
    return [("rock", "basalt", points * rng.uniform((0.7, 0.55, 0.65), (0.85, 0.7, 0.85)))]


BUILDERS: dict[str, Callable[[np.random.Generator], list[Block]]] = {
    "habitat": _habitat,
    "solar_array": _solar_array,
    "antenna": _antenna,
    "tank": _tank,
    "lander": _lander,
    "boulder": _boulder,
}


def painted(blocks: list[Block], colour: tuple[float, float, float]) -> BaseShape:
    """Return the shape of some blocks, with the first block's material in an sRGB colour."""
    mesh = built(blocks)
    main, *trim = mesh.surfaces
    return BaseShape(replace(mesh, surfaces=(replace(main, colour=colour), *trim)))


def make_landmark(name: Name, seed: Seed) -> Variant:
    """Return a landmark with its main parts in the named colour. It collides as its convex hull."""

    def shape(rng: np.random.Generator) -> BaseShape:
        return painted(BUILDERS[name.kind](rng), PAINTS[name.colour])

    return Variants(Base(name.kind, shape, PAINTED, VARIED, 200), None, seed).draft(0)


def make_crate(seed: Seed, side: float, height: float, mass: float, friction: float) -> Variant:
    """Return a square box with two straps. The straps have no collision geometry."""
    body = box((0, 0, height / 2), (side / 2, side / 2, height / 2))
    straps = (
        ("strap", "rubber", box((0, y, height / 2 + 0.002), (side / 2 + 0.002, 0.015, height / 2)))
        for y in (-side / 4, side / 4)
    )
    shape = BaseShape(built([("box", "plastic", body), *straps]), (body,))
    return make_load("crate", shape, seed, mass, friction, hue=8)


def make_load(
    name: str, shape: BaseShape, seed: Seed, mass: float, friction: float, hue: float
) -> Variant:
    """Return a plastic object to push, whose hue varies by up to `hue` degrees."""
    settings = {
        "geometry.scale": 1,
        "colour.hue": {"uniform": [-hue, hue]},
        "texture.size": 32,
        "collision.shape": "decomposition",
        "material.friction": friction,
    }
    base = Base(name, lambda _: shape, "plastic", settings, mass / interior(shape.mesh).volume)
    return Variants(base, None, seed).draft(0)

"""Push-v1's objects, obstacles and cart, as variants with materials and collision shapes."""

import numpy as np

from moonyard.assets import Variant, Variants
from moonyard.assets.bases import Base
from moonyard.assets.geometry.blocks import BaseShape, box, built, lathe
from moonyard.seed import Seed
from moonyard.tasks.built_in.push.landmarks import make_load, painted
from moonyard.tasks.built_in.push_v1.instructions import Thing
from moonyard.tasks.built_in.push_v1.shapes import CORNERS, MAIN, SHAPES

SURFACES = {
    "white": ("painted_metal", (0.88, 0.87, 0.83)),
    "red": ("painted_metal", (0.6, 0.13, 0.13)),
    "blue": ("painted_metal", (0.22, 0.36, 0.58)),
    "green": ("painted_metal", (0.28, 0.45, 0.27)),
    "orange": ("plastic", (0.9, 0.42, 0.1)),
    "black": ("plastic", (0.17, 0.17, 0.18)),
    "wood": ("wood", (0.72, 0.57, 0.4)),
    "gold": ("gold_foil", (0.85, 0.68, 0.2)),
    "rust": ("mars_rock", (0.45, 0.26, 0.16)),
}
"""The material preset and the sRGB colour of each finish."""
WEATHERED = {
    "geometry.scale": {"uniform": [0.88, 1.0]},
    "colour.hue": {"uniform": [-5, 5]},
    "colour.saturation": {"uniform": [-0.15, 0.1]},
    "colour.value": {"uniform": [-0.12, 0.08]},
    "texture.size": 32,
    "texture.dust": {"uniform": [0, 0.25]},
    "texture.wear": {"uniform": [0, 0.3]},
    "collision.max_vertices": 24,
}
ROCK = {
    "geometry.size": {"uniform": [0.5, 0.7]},
    "geometry.scale": 1,
    "texture.size": 32,
    "collision.max_vertices": 24,
}
CART_SIDE, CART_HEIGHT = 0.36, 0.44
"""In metres. The cart fits between the front wheels of `rover`, and meets the bumper of `quadruped`."""


def make_object(thing: Thing, seed: Seed) -> Variant:
    """Return an object of a kind and a finish. It collides as its convex hull."""
    material, colour = SURFACES[thing.finish]

    def shape(rng: np.random.Generator) -> BaseShape:
        blocks = SHAPES[thing.kind](rng)
        finished = [(name, material if k == MAIN else k, points) for name, k, points in blocks]
        return painted(finished, colour)

    return Variants(Base(thing.kind, shape, material, WEATHERED, 200), None, seed).draft(0)


def make_obstacle(seed: Seed) -> Variant:
    """Return a boulder, whose origin is at its middle."""
    return Variants("lunar_rock", ROCK, seed).draft(0)


def make_cart(seed: Seed, mass: float, friction: float) -> Variant:
    """Return a tub on four casters. It collides as one box, whose friction stands for the casters'."""
    half, wheel = CART_SIDE / 2, lathe([(-0.02, 0.06), (0.02, 0.06)], 10)[:, [1, 0, 2]]
    tub = np.vstack(
        [box((0, 0, z), (k, k, 0)) for z, k in ((0.11, half - 0.03), (0.41, half - 0.01))]
    )
    mesh = built(
        [
            ("tub", "plastic", tub),
            ("lid", "aluminium", box((0, 0, CART_HEIGHT - 0.015), (half, half, 0.015))),
            *(("caster", "rubber", np.add(wheel, (0.12 * x, 0.14 * y, 0.06))) for x, y in CORNERS),
        ]
    )
    body = box((0, 0, CART_HEIGHT / 2), (half, half, CART_HEIGHT / 2))
    return make_load("cart", BaseShape(mesh, (body,)), seed, mass, friction, hue=180)


def radius(variant: Variant) -> float:
    """Return the radius of the circle about a variant's origin that holds it, seen from above."""
    return float(np.hypot(*variant.mesh.vertices[:, :2].T).max())

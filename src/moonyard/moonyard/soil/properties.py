"""The soil's mechanical properties, and how they vary from place to place.

One number, the looseness, describes a place. At 0 the soil is the scenario's, at 1 it is as loose
as a fresh crater's rim or a drift of sand, and below 0 it is firmer.
"""

import math
from statistics import NormalDist
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from moonyard.runtime.compiled import compiled, exact_kernel
from moonyard.seed import Seed
from moonyard.terrain import Ground
from moonyard.terrain.hashing import lattice, uniform
from moonyard.terrain.layer import smoothstep
from moonyard.world import World
from moonyard.world.soil import Soil
from moonyard.world.world import terrain_seed

SOFTENING = 6.0
"""The factor by which the loosest soil's Bekker moduli are lower. A wheel sinks 3.3 times as far."""
FRICTION_LOSS, COHESION_LOSS = 0.1, 0.5
"""The shares of tan φ and of the cohesion that the loosest soil lacks."""
SPACING, MAX_SAMPLES = 0.25, 1025
"""The spacing of the map of looseness, in m. It is wider if there would be more samples a side."""
PATCH, DRIFT = 3.0, 5.0
"""The typical widths of a loose patch and of a drift of sand, in m."""
NOISE_RMS = 0.24
UNIFORM = np.zeros((2, 2), np.float32)
UNIFORM.flags.writeable = False


class Properties(NamedTuple):
    """The soil at one place, in SI units."""

    cohesion: float
    friction: float
    """The tangent of the friction angle."""
    shear_modulus: float
    cohesive_modulus: float
    frictional_modulus: float
    exponent: float
    density: float
    gravity: float

    @classmethod
    def of(cls, soil: Soil, gravity: float) -> "Properties":
        friction = math.tan(math.radians(soil.friction_angle))
        moduli = soil.shear_modulus, soil.cohesive_modulus, soil.frictional_modulus
        return cls(soil.cohesion, friction, *moduli, soil.exponent, soil.density, float(gravity))


class SoilMap(NamedTuple):
    """Square arrays [iy, ix] that span a world."""

    looseness: np.ndarray
    sand: np.ndarray
    """How much of each place sand covers, from 0 to 1."""


_MAPS: WeakKeyDictionary[Ground, tuple[Soil, SoilMap]] = WeakKeyDictionary()


@exact_kernel
def loosened(soil: Properties, looseness: float) -> Properties:
    """Return the soil at a looseness."""
    softer = math.exp(-looseness * math.log(SOFTENING))
    return Properties(
        soil.cohesion * (1 - COHESION_LOSS * looseness),
        soil.friction * (1 - FRICTION_LOSS * looseness),
        soil.shear_modulus,
        soil.cohesive_modulus * softer,
        soil.frictional_modulus * softer,
        soil.exponent,
        soil.density,
        soil.gravity,
    )


@exact_kernel
def passive_pressure(soil: Properties, depth: float) -> float:
    """Return Rankine's pressure on a wall that is pushed into the soil, at a depth, in Pa."""
    root = soil.friction + math.sqrt(1 + soil.friction**2)  # tan(45° + φ/2)
    return soil.density * soil.gravity * depth * root**2 + 2 * soil.cohesion * root


def soil_map(world: World) -> SoilMap:
    """Return the map of a world that is not streamed, which is kept for as long as its ground is."""
    soil = world.settings.soil
    if soil is None or not (soil.patchiness or soil.soft_craters or soil.sand_cover):
        return SoilMap(UNIFORM, UNIFORM)
    if (known := _MAPS.get(world.ground)) is None or known[0] != soil:
        _MAPS[world.ground] = known = soil, _drawn(world, soil)
    return known[1]


def looseness_in(world: World, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the looseness at some points of any world. Their coordinates are broadcast."""
    if world.tiles is None:
        return world.ground.grid.interpolate(soil_map(world).looseness, x, y)
    x, y = np.broadcast_arrays(x, y)
    values = world.tiles.values_at(
        x.flatten(), y.flatten(), lambda i, j: soil_map(world.tile(i, j).world).looseness
    )
    return values.reshape(x.shape)


def _drawn(world: World, soil: Soil) -> SoilMap:
    count = min(math.ceil(world.size / SPACING) + 1, MAX_SAMPLES)
    axes = world.ground.grid.origin[:, None] + np.linspace(-0.5, 0.5, count) * world.size
    seed = terrain_seed(world.settings, world.seed).child("soil")
    looseness, sand = np.zeros((count, count), np.float32), UNIFORM
    if soil.soft_craters:
        _add_craters(
            looseness, world.size, np.concatenate([world.craters, world.ground.outer_craters])
        )
        looseness *= soil.soft_craters
    if soil.patchiness:
        looseness += soil.patchiness / 2 * _noise(axes, PATCH, seed.child("patches"))
    if soil.sand_cover:
        threshold = NormalDist().inv_cdf(min(max(1 - soil.sand_cover, 1e-9), 1 - 1e-9))
        above = _noise(axes, DRIFT, seed.child("sand")) - threshold
        sand = smoothstep(0.5 + 3 * above).astype(np.float32)
        looseness += sand * (1 - looseness)
    looseness = looseness.clip(-1, 1)
    looseness.flags.writeable = sand.flags.writeable = False
    return SoilMap(looseness, sand)


def _noise(axes: np.ndarray, feature: float, seed: Seed) -> np.ndarray:
    """Return two octaves of value noise with an RMS of 1, at the site's x and y in `axes`."""
    total = np.zeros((axes.shape[1],) * 2)
    for octave, (size, weight) in enumerate(((feature, 1.0), (feature / 2.7, 0.5))):
        cells = np.floor(axes / size).astype(np.int64)
        u, v = smoothstep(axes / size - cells)
        (columns, ix), (rows, iy) = (
            np.unique(np.append(one, one + 1), return_inverse=True) for one in cells
        )
        values = weight * (uniform(lattice(seed.child(octave), columns, rows), "value") - 0.5)
        (west, east), (south, north) = np.split(ix, 2), np.split(iy, 2)
        lines = values[:, west] * (1 - u) + values[:, east] * u
        total += lines[south] * (1 - v[:, None]) + lines[north] * v[:, None]
    return total / NOISE_RMS


@compiled
def _add_craters(looseness: np.ndarray, size: float, craters: np.ndarray) -> None:
    """Raise the looseness on each crater's rim and floor, by the share of its depth that is left."""
    last = len(looseness) - 1
    for crater in craters:
        x, y = (crater["x"] / size + 0.5) * last, (crater["y"] / size + 0.5) * last
        radius = crater["diameter"] / 2 / size * last
        freshness, reach = crater["depth"] / max(crater["fresh_depth"], 1e-9), 1.4 * radius
        for iy in range(max(math.ceil(y - reach), 0), min(int(y + reach), last) + 1):
            for ix in range(max(math.ceil(x - reach), 0), min(int(x + reach), last) + 1):
                out = math.sqrt((ix - x) ** 2 + (iy - y) ** 2) / radius
                rim, floor = 1 - ((out - 1) / 0.4) ** 2, 0.7 * (1 - (out / 0.7) ** 2)
                looseness[iy, ix] = max(looseness[iy, ix], freshness * max(rim, floor))

"""The light that reaches each pixel from the ground.

Near the camera, the ground's slope, photometry and shadows change little from one pixel to the next.
They are therefore computed at the ends of short runs of pixels, and only the fine textures and the
shadows of objects are looked up for each one.
"""

import math
from typing import NamedTuple

import numpy as np

from moonyard.rendering.ground_fields import GroundFields, grid_at, sample, sunlit
from moonyard.rendering.materials import Rays, dot, plus, ray_of, unit
from moonyard.rendering.photometry import Tables, reflectance
from moonyard.rendering.raycast import GROUND
from moonyard.rendering.shadows import Lamps, SunShadows, lamp_light, sun_share
from moonyard.rendering.sky import Sky, hazed
from moonyard.rendering.surface_detail import (
    ALBEDO_UNIT,
    LANDFORM_TILE,
    LEVELS,
    LIGHT_UNIT,
    PEBBLE_TILE,
)
from moonyard.rendering.textures import filtered, log2
from moonyard.runtime.compiled import inlined, kernel
from moonyard.world.appearance import TEXTURE_SIZE

FADED = 4.0
"""A texture is left out once one repeat covers fewer than 2 to this power of pixels."""
MAX_RUN, RUN_LENGTH = 12, 0.45
"""The longest run, in pixels and in cells of the ground's grid."""


class Soil(NamedTuple):
    """How the ground looks."""

    table: Tables
    colour: np.ndarray
    """The factor on the table's I/F, for red, green and blue."""
    stone: np.ndarray
    """How much a pebble's factor differs from that."""
    albedo: float
    """The I/F of the table under light from all sides."""
    pebbles: np.ndarray
    pattern: np.ndarray
    landforms: np.ndarray
    gravel: float
    """The strength of the pebbles' texture."""
    bumps: float
    """The strength of the landforms' texture."""


class Smooth(NamedTuple):
    """What changes slowly over the ground, at one pixel."""

    stretch: float
    """The factor on the pixel's depth that moves it from the drawn surface onto the true one."""
    direct: float
    """The I/F in sunlight."""
    diffuse: float
    """The I/F under light from all sides."""
    in_shadow: float
    """The depth in the ground's own shadow, in cells."""
    gravel: float
    detail: float
    """The base-2 logarithm of the pixels that a metre covers."""
    phase: float
    """The cosine of the phase angle."""
    spacing: float
    normal: tuple[float, float, float]
    mu: float


@inlined
def _smooth(rays: Rays, pixel: int, ground: GroundFields, soil: Soil, sky: Sky) -> Smooth:
    (eye, ray), depth = ray_of(rays, pixel), rays.depths[np.uint64(pixel)]
    x, y, z = plus(eye, depth, ray)
    grid, sun = grid_at(ground, x, y), (sky.sun[0], sky.sun[1], sky.sun[2])
    height, slope_x, slope_y, in_shadow = sample(ground, grid, x, y)
    closing, stretch = slope_x * ray[0] + slope_y * ray[1] - ray[2], 1.0
    if abs(z - height) < 0.08 * depth * closing:  # One step of Newton's method.
        stretch += (z - height) / (closing * depth)
        x, y, _ = plus(eye, stretch * depth, ray)
    normal, spacing, shortening = (
        unit((-slope_x, -slope_y, 1.0)),
        ground.grids[grid, 1],
        1 / math.sqrt(dot(ray, ray)),
    )
    mu, phase = max(closing * normal[2] * shortening, 0.01), -dot(ray, sun) * shortening
    detail, tile = log2(rays.focal / depth) + 0.55 * log2(mu), LANDFORM_TILE * spacing
    light, albedo, gravel, _ = filtered(
        soil.landforms, LEVELS, x / tile, y / tile, detail + log2(tile)
    )
    albedo = 1 + soil.bumps * (albedo / ALBEDO_UNIT - 1)
    light = 1 + soil.bumps * _contrast(phase) * (light / LIGHT_UNIT - 1)
    direct = albedo * light * reflectance(soil.table, dot(normal, sun), mu, phase)
    diffuse = albedo * soil.albedo * (0.5 + 0.5 * normal[2])
    return Smooth(
        stretch, direct, diffuse, in_shadow / spacing, gravel, detail, phase, spacing, normal, mu
    )


@inlined
def _contrast(phase: float) -> float:
    """Return how much of the textures' shading shows. Near opposition, things hide their shadows."""
    return min(0.25 + 4 * (1 - phase), 1.0)


@inlined
def _fine(
    soil: Soil, x: float, y: float, detail: float, gravel: float
) -> tuple[float, float, float]:
    """Return the two fine textures' sunlight, albedo and stone."""
    light, albedo, stone, middle = 1.0, 1.0, 0.0, detail + math.log2(TEXTURE_SIZE)
    if middle > FADED:
        # The pattern is shifted by a coarser texture, so that its repeats lie on no lattice.
        u, v = x / TEXTURE_SIZE + gravel / 16000, y / TEXTURE_SIZE
        own, shade, patch, _ = filtered(soil.pattern, LEVELS, u, v, middle)
        light, albedo = 1 + (0.35 + gravel / 255) * (own / LIGHT_UNIT - 1), shade / ALBEDO_UNIT
        fine = detail + math.log2(PEBBLE_TILE)
        if fine > FADED + 1:
            own, shade, stone, grain = filtered(
                soil.pebbles, LEVELS, x / PEBBLE_TILE, y / PEBBLE_TILE, fine
            )
            # Between the patches of gravel, only the grain shows.
            share = soil.gravel * min(max((gravel + patch) / 130 - 1.1, 0.0), 1.0)
            grain = 1 + soil.gravel * (grain / LIGHT_UNIT - 1)
            light *= grain + share * (own / LIGHT_UNIT - grain)
            albedo, stone = (
                albedo * (1 + share * (shade / ALBEDO_UNIT - 1)),
                share * (stone / 255 - 0.1),
            )
    return max(light, 0.0), albedo, stone


@kernel
def shade_ground(
    rays: Rays,
    ground: GroundFields,
    soil: Soil,
    sky: Sky,
    shadows: SunShadows,
    lamps: Lamps,
    out: np.ndarray,
) -> None:
    """Shade the pixels whose hit id is GROUND, and move their depths onto the true surface."""
    (height, width, _), depths, hit_ids = out.shape, rays.depths, rays.hit_ids
    for row in range(height):
        pixel, end, is_known = row * width, row * width + width, False
        while pixel < end:
            if hit_ids[pixel] != GROUND:
                pixel, is_known = pixel + 1, False
                continue
            if not is_known:
                last = _smooth(rays, pixel, ground, soil, sky)
            first, depth = last, depths[pixel]
            most, run = (
                min(RUN_LENGTH * first.spacing * rays.focal / depth, MAX_RUN, end - 1 - pixel),
                0,
            )
            while (
                run + 1 <= most
                and hit_ids[pixel + run + 1] == GROUND
                and abs(depths[pixel + run + 1] - depth) < 0.03 * depth
            ):
                run += 1
            is_known = run > 0
            if is_known:
                last = _smooth(rays, pixel + run, ground, soil, sky)
            run = max(run, 1)
            for k in range(run):
                colour = _colour(rays, pixel + k, first, last, k / run, soil, sky, shadows, lamps)
                own = out[np.uint64(row), np.uint64(pixel + k - row * width)]
                own[0], own[1], own[2] = colour
            pixel += run


@inlined
def _colour(
    rays: Rays,
    pixel: int,
    a: Smooth,
    b: Smooth,
    share: float,
    soil: Soil,
    sky: Sky,
    shadows: SunShadows,
    lamps: Lamps,
) -> tuple[float, float, float]:
    """Return the light from a pixel that lies a share of the way from `a` to `b`."""
    eye, ray = ray_of(rays, pixel)
    depth = rays.depths[np.uint64(pixel)] * (a.stretch + share * (b.stretch - a.stretch))
    rays.depths[np.uint64(pixel)], point = depth, plus(eye, depth, ray)
    gravel = a.gravel + share * (b.gravel - a.gravel)
    light, albedo, stone = _fine(soil, point[0], point[1], a.detail, gravel)
    lit = sunlit(a.in_shadow + share * (b.in_shadow - a.in_shadow), 1.0)
    if lit > 0:
        lit *= sun_share(shadows, point, a.normal, 0.0)
    direct = (
        albedo
        * lit
        * (1 + (light - 1) * _contrast(a.phase))
        * (a.direct + share * (b.direct - a.direct))
    )
    # The sky is brightest towards the Sun, so its light keeps some of the Sun's shading.
    matt = albedo * (a.diffuse + share * (b.diffuse - a.diffuse))
    diffuse = matt * (0.75 + 0.25 * light)
    # Scattered light only raises what is darker than it, so that sunlit ground keeps its photometry.
    fill = max(diffuse * sky.ambient - direct * sky.direct[0], 0.0)
    if len(lamps.rows):
        fill += 1.5 * matt * lamp_light(lamps, point, a.normal, a.mu)
    red = (direct * sky.direct[0] + diffuse * sky.diffuse[0] + fill) * (
        soil.colour[0] + stone * soil.stone[0]
    )
    green = (direct * sky.direct[1] + diffuse * sky.diffuse[1] + fill) * (
        soil.colour[1] + stone * soil.stone[1]
    )
    blue = (direct * sky.direct[2] + diffuse * sky.diffuse[2] + fill) * (
        soil.colour[2] + stone * soil.stone[2]
    )
    return hazed(sky, (red, green, blue), depth, -a.phase)

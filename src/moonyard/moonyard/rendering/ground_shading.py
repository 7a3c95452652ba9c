"""The light that reaches each pixel from the ground.

Pixels are shaded in batches, one stage at a time. Each stage either reads tables or does
arithmetic in single precision, which the compiler can then do for eight pixels at once.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32

from moonyard.rendering.buffers import buffer
from moonyard.rendering.disturbed_ground import add_changes
from moonyard.rendering.ground_fields import PENUMBRA, SAMPLES, GroundFields, sample_batch
from moonyard.rendering.materials import Rays
from moonyard.rendering.penumbra import uncovered
from moonyard.rendering.photometry import Tables, look_up, table_position
from moonyard.rendering.raycast import GROUND
from moonyard.rendering.shadows import SHADOWS, Lamps, SunShadows, lamp_light, sun_share_batch
from moonyard.rendering.sky import Sky, hazed
from moonyard.rendering.surface_detail import (
    ALBEDO_UNIT,
    LANDFORM_TILE,
    LEVELS,
    LIGHT_UNIT,
    PEBBLE_TILE,
)
from moonyard.rendering.textures import BATCH, LOOKUPS, ONE, ZERO, clamp, filter_batch, log2
from moonyard.runtime.compiled import kernel
from moonyard.soil.surface import Surface
from moonyard.terrain.grid import height_of
from moonyard.world.appearance import TEXTURE_SIZE

FADED = 4.0
"""A texture is left out once one repeat covers fewer than 2 to this power of pixels."""
CHURNED_ALBEDO = 0.78
"""The factor on the brightness of soil that has been driven over or dug."""
SAND = 0.55, 0.66, 0.8
"""The factor on the red, green and blue of the ground under drifts of basaltic sand."""
SAND_FADE = 2.0
"""The distance beyond the world's edge over which its sand fades out, in m."""
PER_LIGHT, PER_ALBEDO = f32(1 / LIGHT_UNIT), f32(1 / ALBEDO_UNIT)

PIXELS = np.dtype(
    [
        ("lookups", LOOKUPS),
        ("ground", SAMPLES),
        ("shadows", SHADOWS),
        ("pixel", np.uint32, BATCH),
        ("depth", f32, BATCH),
        ("ray", f32, (3, BATCH)),
        ("point", f32, (3, BATCH)),
        ("normal", f32, (3, BATCH)),
        ("mu", f32, BATCH),  # The cosine of the emission angle.
        ("phase", f32, BATCH),  # The cosine of the phase angle.
        ("detail", f32, BATCH),  # The base-2 logarithm of the pixels that a metre covers.
        ("table", f32, (5, BATCH)),  # The position in the tables of reflectance.
        ("direct", f32, BATCH),  # The I/F in sunlight.
        ("lit", f32, BATCH),  # The share of the Sun that it sees.
        ("lamps", f32, BATCH),
        ("churned", f32, BATCH),
        ("sand", f32, BATCH),
        ("gravel", f32, BATCH),
        ("light", f32, BATCH),  # The factor that the fine textures' shading gives.
        ("albedo", f32, BATCH),
        ("stone", f32, BATCH),
        ("colour", f32, (3, BATCH)),
    ]
)
"""One batch of pixels."""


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
    x: float = 0.0
    y: float = 0.0
    """Where the ground's origin is in a streamed world, which keeps the textures in their places."""


class LooseGround(NamedTuple):
    """What loose soil adds to the look of a world's own ground."""

    surface: Surface
    sand: np.ndarray
    """The `sand` of its `SoilMap`."""


def shade_ground(
    rays: Rays,
    ground: GroundFields,
    loose: LooseGround,
    soil: Soil,
    sky: Sky,
    shadows: SunShadows,
    lamps: Lamps,
    out: np.ndarray,
) -> None:
    """Shade the pixels whose hit id is GROUND, and move their depths onto the true surface."""
    _shade(rays, ground, loose, soil, sky, shadows, lamps, out, buffer("ground", (1,), PIXELS))


@kernel
def _shade(
    rays: Rays,
    ground: GroundFields,
    loose: LooseGround,
    soil: Soil,
    sky: Sky,
    shadows: SunShadows,
    lamps: Lamps,
    out: np.ndarray,
    scratch: np.ndarray,
) -> None:
    batch, pixel, total = scratch[0], np.uint64(0), np.uint64(len(out))
    while pixel < total:
        pixel, count = _next_batch(batch, pixel, rays, ground, loose, sky)
        _find_sand(batch, count, loose)
        _add_landforms(batch, count, soil)
        _add_fine_textures(batch, count, soil)
        for k in range(count if len(ground.penumbra) else np.uint64(0)):
            if batch.lit[k] > ZERO:
                batch.lit[k] *= uncovered(ground, batch.point[0, k], batch.point[1, k], 0.0)
        _find_shadows(batch, count, shadows, lamps)
        _find_colours(batch, count, soil, sky)
        if sky.extinction:
            _add_haze(batch, count, sky)
        for k in range(count):
            rays.depths[batch.pixel[k]], own = batch.depth[k], out[batch.pixel[k]]
            own[0], own[1], own[2] = batch.colour[0, k], batch.colour[1, k], batch.colour[2, k]


def refine_depths(rays: Rays, ground: GroundFields, loose: LooseGround, sky: Sky) -> None:
    """Move the depths as `shade_ground` does, and shade nothing."""
    _refine(rays, ground, loose, sky, buffer("ground", (1,), PIXELS))


@kernel
def _refine(
    rays: Rays, ground: GroundFields, loose: LooseGround, sky: Sky, scratch: np.ndarray
) -> None:
    batch, pixel = scratch[0], np.uint64(0)
    while pixel < np.uint64(len(rays.depths)):
        pixel, count = _next_batch(batch, pixel, rays, ground, loose, sky)
        for k in range(count):
            rays.depths[batch.pixel[k]] = batch.depth[k]


@kernel
def _next_batch(
    batch: Any, pixel: np.uint64, rays: Rays, ground: GroundFields, loose: LooseGround, sky: Sky
) -> tuple[np.uint64, np.uint64]:
    """Find the surface at the ground's pixels from `pixel` on. Return the next, and their number."""
    count, total = np.uint64(0), np.uint64(len(rays.depths))
    while (count < np.uint64(BATCH)) & (pixel < total):
        batch.pixel[count] = pixel
        count += np.uint64(rays.hit_ids[pixel] == GROUND)
        pixel += np.uint64(1)
    for k in range(count):
        batch.depth[k], ray = rays.depths[batch.pixel[k]], rays.directions[batch.pixel[k]]
        batch.ray[0, k], batch.ray[1, k], batch.ray[2, k] = ray[0], ray[1], ray[2]
    _find_surface(batch, count, rays, ground)
    add_changes(loose.surface, batch.ground, batch.churned, count)
    _find_angles(batch, count, rays, sky)
    return pixel, count


@kernel
def _single(values: np.ndarray) -> tuple[f32, f32, f32]:
    return f32(values[0]), f32(values[1]), f32(values[2])


@kernel
def _find_surface(batch: Any, count: np.uint64, rays: Rays, ground: GroundFields) -> None:
    """Turn the rays into the world's frame, and sample the ground where they meet its triangles."""
    rows, eye = (
        (_single(rays.pose[0]), _single(rays.pose[1]), _single(rays.pose[2])),
        _single(rays.pose[:, 3]),
    )
    for k in range(count):
        x, y, z = batch.ray[0, k], batch.ray[1, k], batch.ray[2, k]
        for axis in range(3):
            batch.ray[axis, k] = ray = rows[axis][0] * x + rows[axis][1] * y + rows[axis][2] * z
            batch.point[axis, k] = eye[axis] + batch.depth[k] * ray
            batch.ground.at[axis, k] = batch.point[axis, k]
    sample_batch(ground, batch.ground, count)


@kernel
def _find_angles(batch: Any, count: np.uint64, rays: Rays, sky: Sky) -> None:
    """Move each point onto the true surface, and find how it faces the camera and the Sun."""
    sun, scale = _single(sky.sun), f32(rays.focal)
    for k in range(count):
        x, y, z, depth = batch.ray[0, k], batch.ray[1, k], batch.ray[2, k], batch.depth[k]
        slope_x, slope_y = batch.ground.values[1, k], batch.ground.values[2, k]
        closing, gap = slope_x * x + slope_y * y - z, batch.point[2, k] - batch.ground.values[0, k]
        # This is one step of Newton's method.
        step = gap / closing if abs(gap) < f32(0.08) * depth * closing else ZERO
        batch.depth[k] = depth + step
        up = ONE / np.sqrt(slope_x * slope_x + slope_y * slope_y + ONE)
        normal, shortening = (
            (-slope_x * up, -slope_y * up, up),
            ONE / np.sqrt(x * x + y * y + z * z),
        )
        for axis in range(3):
            batch.point[axis, k] += step * batch.ray[axis, k]
            batch.normal[axis, k] = normal[axis]
        batch.mu[k] = mu = max(closing * up * shortening, f32(0.01))
        batch.phase[k] = phase = -(x * sun[0] + y * sun[1] + z * sun[2]) * shortening
        batch.detail[k] = log2(scale / depth) + f32(0.55) * log2(mu)
        mu0 = normal[0] * sun[0] + normal[1] * sun[1] + up * sun[2]
        position = table_position(mu0, mu, phase)
        for row in range(5):
            batch.table[row, k] = position[row]
        batch.lit[k] = clamp(
            f32(0.5) - batch.ground.values[3, k] / (batch.ground.spacing[k] * f32(PENUMBRA)), 0, 1
        )


@kernel
def _find_sand(batch: Any, count: np.uint64, loose: LooseGround) -> None:
    size = loose.surface.size
    for k in range(count):
        batch.sand[k] = ZERO
    for k in range(count if len(loose.sand) > 2 else np.uint64(0)):
        x, y = batch.point[0, k], batch.point[1, k]
        shown = min(1 + (size / 2 - max(abs(x), abs(y))) / SAND_FADE, 1.0)
        if shown > 0:
            batch.sand[k] = shown * height_of(loose.sand, size, x, y)


@kernel
def _contrast(phase: f32) -> f32:
    """Return how much of the textures' shading shows. Near opposition, things hide their shadows."""
    return min(f32(0.25) + f32(4) * (ONE - phase), ONE)


@kernel
def _add_landforms(batch: Any, count: np.uint64, soil: Soil) -> None:
    """Find the soil's reflectance, with the craters and bumps that are too small for the grid."""
    work, at, bumps, x, y = batch.lookups, batch.table, f32(soil.bumps), f32(soil.x), f32(soil.y)
    for k in range(count):
        batch.direct[k] = look_up(soil.table, at[0, k], at[1, k], at[2, k], at[3, k], at[4, k])
    for k in range(count):
        tile = f32(LANDFORM_TILE) * batch.ground.spacing[k]
        work.u[k], work.v[k] = (batch.point[0, k] + x) / tile, (batch.point[1, k] + y) / tile
        work.detail[k] = batch.detail[k] + log2(tile)
    filter_batch(soil.landforms, LEVELS, work, count)
    for k in range(count):
        light = work.channels[0, k] * PER_LIGHT - ONE
        batch.direct[k] *= ONE + bumps * _contrast(batch.phase[k]) * light
        batch.albedo[k] = ONE + bumps * (work.channels[1, k] * PER_ALBEDO - ONE)
        batch.albedo[k] *= ONE - f32(1 - CHURNED_ALBEDO) * batch.churned[k]
        batch.gravel[k], batch.light[k], batch.stone[k] = work.channels[2, k], ONE, ZERO


@kernel
def _look_up_tile(
    batch: Any,
    count: np.uint64,
    soil: Soil,
    texture: np.ndarray,
    tile: float,
    shift: float,
    least: float,
) -> bool:
    """Filter a texture that repeats every `tile` metres, unless no pixel has `least` detail."""
    work, scale, detail, shown = batch.lookups, f32(1 / tile), f32(math.log2(tile)), ZERO
    x, y = f32(soil.x % tile), f32(soil.y % tile)
    for k in range(count):
        work.u[k] = (batch.point[0, k] + x) * scale + batch.gravel[k] * f32(shift)
        work.v[k], work.detail[k] = (batch.point[1, k] + y) * scale, batch.detail[k] + detail
        shown += ONE if batch.detail[k] > f32(least) else ZERO
    if shown:
        filter_batch(texture, LEVELS, work, count)
    return bool(shown)


@kernel
def _add_fine_textures(batch: Any, count: np.uint64, soil: Soil) -> None:
    found, strength = batch.lookups.channels, f32(soil.gravel)
    # The pattern is shifted by a coarser texture, so that its repeats lie on no lattice.
    least = f32(FADED - math.log2(TEXTURE_SIZE))
    if _look_up_tile(batch, count, soil, soil.pattern, TEXTURE_SIZE, 1 / 16000, least):
        for k in range(count):
            shown, gravel = ONE if batch.detail[k] > least else ZERO, batch.gravel[k]
            relief = f32(0.35) + gravel * f32(1 / 255)
            relief *= ONE - f32(0.6) * batch.churned[k]
            batch.light[k] += shown * relief * (found[0, k] * PER_LIGHT - ONE)
            batch.albedo[k] *= ONE + shown * (found[1, k] * PER_ALBEDO - ONE)
            batch.gravel[k] = gravel + found[2, k]
    least = f32(FADED + 1 - math.log2(PEBBLE_TILE))
    if _look_up_tile(batch, count, soil, soil.pebbles, PEBBLE_TILE, 0.0, least):
        for k in range(count):
            shown = strength if batch.detail[k] > least else ZERO
            # Between the patches of gravel, only the grain shows.
            share = shown * clamp(batch.gravel[k] * f32(1 / 130) - f32(1.1), 0, 1)
            share *= ONE - max(batch.churned[k], batch.sand[k])
            grain = ONE + shown * (found[3, k] * PER_LIGHT - ONE)
            batch.light[k] *= grain + share * (found[0, k] * PER_LIGHT - grain)
            batch.albedo[k] *= ONE + share * (found[1, k] * PER_ALBEDO - ONE)
            batch.stone[k] = share * (found[2, k] * f32(1 / 255) - f32(0.1))


@kernel
def _find_shadows(batch: Any, count: np.uint64, shadows: SunShadows, lamps: Lamps) -> None:
    """Find the light that objects leave of the Sun's, and that of the lamps."""
    for k in range(count):
        batch.lamps[k] = ZERO
        for axis in range(3):
            batch.shadows.at[axis, k] = batch.point[axis, k]
    sun_share_batch(shadows, batch.shadows, batch.lit, count)
    if len(lamps.rows):
        for k in range(count):
            point = batch.point[0, k], batch.point[1, k], batch.point[2, k]
            normal = batch.normal[0, k], batch.normal[1, k], batch.normal[2, k]
            batch.lamps[k] = lamp_light(lamps, point, normal, batch.mu[k])


@kernel
def _find_colours(batch: Any, count: np.uint64, soil: Soil, sky: Sky) -> None:
    sun, around, ambient = _single(sky.direct), _single(sky.diffuse), f32(sky.ambient)
    colour, stone, matt_albedo = _single(soil.colour), _single(soil.stone), f32(soil.albedo / 2)
    for k in range(count):
        light, albedo = max(batch.light[k], ZERO), batch.albedo[k]
        direct = albedo * batch.lit[k] * batch.direct[k]
        direct *= ONE + (light - ONE) * _contrast(batch.phase[k])
        # The sky is brightest towards the Sun, so its light keeps some of the Sun's shading.
        matt = albedo * matt_albedo * (ONE + batch.normal[2, k])
        diffuse = matt * (f32(0.75) + f32(0.25) * light)
        # Scattered light only raises what is darker than it, so sunlit ground keeps its photometry.
        fill = max(diffuse * ambient - direct * sun[0], ZERO) + f32(1.5) * matt * batch.lamps[k]
        for channel in range(3):
            total = direct * sun[channel] + diffuse * around[channel] + fill
            total *= ONE - batch.sand[k] * f32(1 - SAND[channel])
            batch.colour[channel, k] = total * (colour[channel] + batch.stone[k] * stone[channel])


@kernel
def _add_haze(batch: Any, count: np.uint64, sky: Sky) -> None:
    light = batch.colour
    for k in range(count):
        clear = light[0, k] * 1.0, light[1, k] * 1.0, light[2, k] * 1.0
        light[0, k], light[1, k], light[2, k] = hazed(sky, clear, batch.depth[k], -batch.phase[k])

"""The light that reaches each pixel, from objects and from the sky."""

import numpy as np

from moonyard.rendering.ground_fields import GroundFields, grid_at, sample, sunlit
from moonyard.rendering.materials import (
    COLOUR,
    METAL,
    NORMAL,
    ROUGHNESS,
    Fragments,
    Rays,
    dot,
    plus,
    ray_of,
    unit,
)
from moonyard.rendering.penumbra import uncovered
from moonyard.rendering.raycast import NOTHING
from moonyard.rendering.shadows import Lamps, SunShadows, lamp_light, sun_share
from moonyard.rendering.sky import SUN_COSINE, Sky, hazed, sky_colour
from moonyard.runtime.compiled import kernel

SUN_DISC = 100.0
"""The brightness of the Sun's disc, over its irradiance. It is only meant to saturate."""


@kernel
def shade_sky(rays: Rays, sky: Sky, out: np.ndarray) -> None:
    """Shade the pixels whose hit id is NOTHING."""
    sun = sky.sun[0], sky.sun[1], sky.sun[2]
    for pixel in range(len(rays.depths)):
        if rays.hit_ids[pixel] == NOTHING:
            ray = unit(ray_of(rays, pixel)[1])
            cosine = dot(ray, sun)
            colour = sky_colour(sky, ray[2], cosine) if sky.extinction else (0.0, 0.0, 0.0)
            if cosine > SUN_COSINE:
                colour = plus(colour, SUN_DISC, (sky.direct[0], sky.direct[1], sky.direct[2]))
            out[pixel, 0], out[pixel, 1], out[pixel, 2] = colour


@kernel
def shade_objects(
    rays: Rays,
    fragments: Fragments,
    ground: GroundFields,
    bounce: np.ndarray,
    sky: Sky,
    shadows: SunShadows,
    lamps: Lamps,
    out: np.ndarray,
) -> None:
    """Shade painted fragments. `bounce` is the light that sunlit ground sends upwards."""
    sun = sky.sun[0], sky.sun[1], sky.sun[2]
    for k in range(len(fragments.pixels)):
        pixel, surface = fragments.pixels[k], fragments.surfaces[k]
        (eye, ray), depth = ray_of(rays, pixel), rays.depths[pixel]
        point, normal = (
            plus(eye, depth, ray),
            (surface[NORMAL], surface[NORMAL + 1], surface[NORMAL + 2]),
        )
        facing, view, around = max(dot(normal, sun), 0.0), unit(ray), 1.0
        if len(ground.grids):
            grid = grid_at(ground, point[0], point[1])
            height, _, _, in_shadow = sample(ground, grid, point[0], point[1])
            facing *= sunlit(in_shadow - max(point[2] - height, 0.0), ground.grids[grid, 1])
            around = 0.3 + 0.7 * sunlit(in_shadow, 30 * ground.grids[grid, 1])
            if len(ground.penumbra):
                facing *= uncovered(ground, point[0], point[1], max(point[2] - height, 0.0))
                around = 0.3 + (around - 0.3) * uncovered(ground, point[0], point[1], 0.0)
        if facing > 0:
            facing *= sun_share(shadows, point, normal, 1.6)
        gloss, metal = 0.0, surface[METAL]
        if facing > 0 and surface[ROUGHNESS] < 1:
            spread, aligned = (
                max(surface[ROUGHNESS], 0.2) ** 4,
                dot(normal, unit(plus(sun, -1.0, view))),
            )
            gloss = facing * min(spread / (4 * (aligned * aligned * (spread - 1) + 1) ** 2), 12.0)
        # Light from every side would flatten a shape, so it favours the top and the front.
        fill = sky.ambient * (0.75 + 0.25 * normal[2] - 0.25 * dot(normal, view))
        fill += lamp_light(lamps, point, normal, 0.0)
        up = 0.5 + 0.5 * normal[2]
        for channel in range(3):
            albedo, direct = surface[COLOUR + channel], sky.direct[channel]
            light = (1 - 0.55 * metal) * facing * direct + fill + up * sky.diffuse[channel]
            light += (1 - up) * around * bounce[channel]
            out[pixel, channel] = albedo * light + (0.03 + metal * albedo) * gloss * direct
        colour = out[pixel, 0] * 1.0, out[pixel, 1] * 1.0, out[pixel, 2] * 1.0
        out[pixel, 0], out[pixel, 1], out[pixel, 2] = hazed(sky, colour, depth, dot(view, sun))


@kernel
def soften_edges(depths: np.ndarray, light: np.ndarray, is_edge: np.ndarray) -> None:
    """Blend the neighbours across each outline, which would otherwise crawl as the camera moves.

    `is_edge` is scratch space for one row.
    """
    height, width = depths.shape
    for row in range(1, height - 1):
        above, here, below = depths[row - 1], depths[row], depths[row + 1]
        for k in range(width - 2):  # This loop is vectorized.
            twice = here[k + 1] + here[k + 1]
            bend = max(abs(here[k] + here[k + 2] - twice), abs(above[k + 1] + below[k + 1] - twice))
            is_edge[k + 1] = bend > np.float32(0.02) * twice
        for column in range(1, width - 1):
            if is_edge[np.uint64(column)]:
                for k in range(3):
                    around = light[row - 1, column, k] + light[row + 1, column, k]
                    around += light[row, column - 1, k] + light[row, column + 1, k]
                    light[row, column, k] = 0.6 * light[row, column, k] + 0.1 * around

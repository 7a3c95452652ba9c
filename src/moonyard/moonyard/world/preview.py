"""A world seen from above, lit by its own sun."""

import math
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from moonyard.runtime.compiled import compiled
from moonyard.terrain.catalogues.rock_shapes import MODULE
from moonyard.terrain.catalogues.rocks import rock_triangles

if TYPE_CHECKING:
    from moonyard.world.world import World

PIXELS = 768


def preview(world: "World") -> Image.Image:
    """Return the shaded map with a scale bar and a caption."""
    image = Image.fromarray(shaded_map(world))
    draw, font = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(16)
    decade = 10 ** math.floor(math.log10(world.size / 4))
    metres = max(step * decade for step in (1, 2, 5) if step * decade <= world.size / 3.99)
    end = 16 + metres / world.size * PIXELS
    draw.rectangle((0, PIXELS - 36, PIXELS, PIXELS), fill=(0, 0, 0, 170))
    draw.rectangle((16, PIXELS - 21, end, PIXELS - 16), fill="white")
    draw.text((end + 8, PIXELS - 18), f"{metres:g} m", "white", font, anchor="lm")
    caption = f"seed {world.seed}    relief {np.ptp(world.heights):.1f} m    x right, y up"
    draw.text((PIXELS - 16, PIXELS - 18), caption, "white", font, anchor="rm")
    return image


def shaded_map(world: "World", pixels: int = PIXELS) -> np.ndarray:
    """Render the whole world from above as uint8 RGB [row, column, 3], with +y up and +x right."""
    sun, appearance = world.settings.sun, world.settings.appearance
    if not world.settings.terrain.surface:
        return np.full((pixels, pixels, 3), np.round(255 * np.array(appearance.sky)), np.uint8)
    cell = world.size / pixels
    axis = (np.arange(pixels) + 0.5) * cell - world.size / 2
    surface, colour = (
        _smooth_heights(world, pixels),
        np.full((pixels, pixels, 3), appearance.colour("ground")),
    )
    built = world.rocks["shape"] == MODULE
    for rows, paint in ((~built, appearance.colour("rocks")), (built, appearance.modules)):
        below = surface.copy()
        _raise_rocks(surface, axis, rock_triangles(world.rocks[rows], world.ground.rock_shapes))
        colour[surface > below] = paint
    for prop in world.props:
        below = surface.copy()
        for vertices, faces in prop.solid.hulls:
            _raise_rocks(
                surface, axis, prop.pose.transform(vertices)[faces][None].astype(np.float32)
            )
        colour[surface > below] = prop.visual.colour

    sx, sy, sz = sun.direction
    rise_y, rise_x = np.gradient(surface, cell)
    facing = np.maximum(sz - sx * rise_x - sy * rise_y, 0) / np.sqrt(1 + rise_x**2 + rise_y**2)
    lit = _sunlit(surface, cell, sun.direction)
    # Normalize by the brightness of level ground, so that a low sun does not darken the map, and
    # raise the contrast when the sun is high.
    brightness = (facing / max(sz, 0.12)) ** (0.7 + 2 * max(sz, 0))
    light = 0.08 + 1.7 * np.tanh(0.7 * brightness) * np.where(lit, 1, 0.1)
    return np.round(255 * np.clip(colour * light[..., None], 0, 1))[::-1].astype(np.uint8)


def _smooth_heights(world: "World", pixels: int) -> np.ndarray:
    """Interpolate bicubic heights at the pixel centres. The true facets would show as stripes."""
    samples = len(world.heights)
    padded = Image.fromarray(np.pad(world.heights, 2, "reflect", reflect_type="odd"))
    box = (2.5, 2.5, samples + 1.5, samples + 1.5)
    return np.asarray(padded.resize((pixels, pixels), Image.Resampling.BICUBIC, box), float)


@compiled
def _raise_rocks(surface: np.ndarray, axis: np.ndarray, rocks: np.ndarray) -> None:
    """Rasterize upward-facing triangles into the height map `surface`, in place."""
    for a, b, c in rocks.reshape(-1, 3, 3):
        area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
        if area <= 0:
            continue
        left, right = min(a[0], b[0], c[0]), max(a[0], b[0], c[0])
        bottom, top = min(a[1], b[1], c[1]), max(a[1], b[1], c[1])
        for iy in range(np.searchsorted(axis, bottom), np.searchsorted(axis, top)):
            for ix in range(np.searchsorted(axis, left), np.searchsorted(axis, right)):
                dx, dy = axis[ix] - a[0], axis[iy] - a[1]
                u = (dx * (c[1] - a[1]) - dy * (c[0] - a[0])) / area
                v = (dy * (b[0] - a[0]) - dx * (b[1] - a[1])) / area
                if u >= 0 and v >= 0 and u + v <= 1:
                    z = a[2] + u * (b[2] - a[2]) + v * (c[2] - a[2])
                    surface[iy, ix] = max(surface[iy, ix], z)


def _sunlit(surface: np.ndarray, cell: float, sun: np.ndarray) -> np.ndarray:
    """Return a mask of the cells that the sun reaches.

    The sweep moves away from the sun row by row, and tracks the height of the shadow.
    """
    across, along, up = sun
    if abs(across) > abs(along):
        return _sunlit(surface.T, cell, np.array([along, across, up])).T
    if along > 0:
        return _sunlit(surface[::-1], cell, np.array([across, -along, up]))[::-1]
    lit, columns = np.ones(surface.shape, bool), np.arange(len(surface))
    shift, drop = across / -along, cell * up / -along
    shadow = surface[0]
    for row in range(1, len(surface)):
        shadow = np.interp(columns + shift, columns, shadow, -1e9, -1e9) - drop
        lit[row] = surface[row] >= shadow
        shadow = np.maximum(shadow, surface[row])
    return lit

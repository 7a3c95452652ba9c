"""Rocks as instances of their shapes, and their rough, dusty surfaces."""

import math
from typing import NamedTuple

import numpy as np

from moonyard.assets.geometry.mesh import distinct_rows
from moonyard.rendering.geometry import placed, pooled
from moonyard.rendering.ground_fields import GroundFields, grid_at, sample
from moonyard.rendering.materials import (
    COLOUR,
    METAL,
    NORMAL,
    ROUGHNESS,
    Fragments,
    Rays,
    cross,
    find_face,
    meet,
    plus,
    unit,
)
from moonyard.rendering.rasterizer import Instances, Meshes
from moonyard.rendering.raycast import DISTANT_ROCK
from moonyard.rendering.surface_detail import ALBEDO_UNIT, LEVELS, SLOPE_UNIT
from moonyard.rendering.textures import filtered, log2
from moonyard.runtime.compiled import kernel
from moonyard.terrain.catalogues.rock_shapes import MODULE

FINE_TILE = 0.45
"""The size of the finer of a rock's two textures, in m. The coarser one grows with the rock."""
ROUNDING = 0.55
"""How far a face's normal is turned towards that of a ball, which softens the rock's edges."""


class RockPaint(NamedTuple):
    texture: np.ndarray
    colours: np.ndarray
    """The albedos of rock, of dust and of an outpost's modules, as rows of red, green and blue."""
    dustiness: float
    own: int
    """The number of the rocks that lie within the world, and so have hit ids."""
    x: float = 0.0
    y: float = 0.0
    """Where the rocks' origin is in a streamed world, which keeps the textures in their places."""


def rock_instances(rocks: np.ndarray, shapes: np.ndarray) -> tuple[Meshes, Instances]:
    welded = (distinct_rows(shape.reshape(-1, 3)) for shape in shapes)
    meshes = pooled([(points, corners.reshape(-1, 3), False) for points, corners in welded])
    cos, sin, transforms = np.cos(rocks["yaw"]), np.sin(rocks["yaw"]), np.zeros((len(rocks), 3, 4))
    long, short, tall = rocks["diameter"] / 2, rocks["width"] / 2, rocks["height"] / 2
    transforms[:, :2, :2] = np.transpose([[cos * long, sin * long], [-sin * short, cos * short]])
    transforms[:, 2, 2] = tall
    transforms[:, :, 3] = np.column_stack([rocks["x"], rocks["y"], rocks["top"] - tall])
    return meshes, placed(meshes, np.array(rocks["shape"]), transforms, np.maximum(long, tall))


@kernel
def paint_rocks(
    rays: Rays,
    fragments: Fragments,
    meshes: Meshes,
    instances: Instances,
    how: RockPaint,
    ground: GroundFields,
) -> None:
    """Paint the fragments that show rocks, whose ids come first."""
    last, rock, colours = -1, 0, how.colours
    corner = flat = right = down = (0.0, 0.0, 0.0)
    for k in range(len(fragments.ids)):
        id_, pixel, out = fragments.ids[k], fragments.pixels[k], fragments.surfaces[k]
        if id_ >= instances.firsts[-1]:
            continue
        if id_ != last:
            last, (rock, _, corner, first, second) = id_, find_face(meshes, instances, id_)
            flat = unit(cross(first, second))
            # The texture is projected along the axis that the face is most square to.
            is_level, faces_x = (
                abs(flat[2]) > max(abs(flat[0]), abs(flat[1])),
                abs(flat[0]) > abs(flat[1]),
            )
            right = (0.0, 1.0, 0.0) if faces_x and not is_level else (1.0, 0.0, 0.0)
            down = (0.0, 1.0, 0.0) if is_level else (0.0, 0.0, 1.0)
        (x, y, z), size = meet(rays, pixel, corner, flat)
        rays.hit_ids[pixel], out[ROUGHNESS], out[METAL] = (
            rock if rock < how.own else DISTANT_ROCK,
            1.0,
            0.0,
        )
        if instances.meshes[rock] == MODULE:
            for axis in range(3):
                out[NORMAL + axis], out[COLOUR + axis] = flat[axis], colours[2, axis]
            continue
        sphere = instances.spheres[rock]
        east, north, tile = x + how.x, y + how.y, 3.5 * sphere[3]
        u, v = east * right[0] + north * right[1], north * down[1] + z * down[2]
        detail = log2(1 / size)
        sx, sy, shade, dust = filtered(how.texture, LEVELS, u / tile, v / tile, detail + log2(tile))
        fx, fy, grain, _ = filtered(
            how.texture, LEVELS, u / FINE_TILE, v / FINE_TILE, detail + math.log2(FINE_TILE)
        )
        normal = plus(flat, ROUNDING, unit((x - sphere[0], y - sphere[1], z - sphere[2])))
        normal = plus(normal, (224 - sx - 0.75 * fx) * 1.6 / SLOPE_UNIT, right)
        normal = unit(plus(normal, (224 - sy - 0.75 * fy) * 1.6 / SLOPE_UNIT, down))
        above = z - sample(ground, grid_at(ground, x, y), x, y)[0]
        foot = max(1 - above / (0.01 + 0.12 * sphere[3]), 0.0)
        luck = ((sphere[0] + how.x) * 37.1 + (sphere[1] + how.y) * 91.7) % 1
        settled = 2.2 * (normal[2] - 0.85) + 2.4 * (dust / 255 - 0.5) + 1.1 * foot + luck * 0.8
        settled = min(max(settled, 0.15), 0.9) * how.dustiness
        shade *= grain / ALBEDO_UNIT**2 * (0.8 + 0.4 * (luck * 7 % 1))
        for axis in range(3):
            out[NORMAL + axis] = normal[axis]
            out[COLOUR + axis] = (1 - settled) * shade * colours[0, axis] + settled * colours[
                1, axis
            ]

"""Renders images with sunlight and hard shadows by ray casting, without OpenGL."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moonyard.rendering.props import prop_texels
from moonyard.rendering.raycast import GROUND, NOTHING, trace
from moonyard.rendering.solids import Solids, parts_of, robot_solids, world_index
from moonyard.robots import Body, Model
from moonyard.runtime.compiled import compiled
from moonyard.state import BodyState, PropStates, State
from moonyard.world import World
from moonyard.world.appearance import TEXELS, TEXTURE_SIZE, Appearance, tilts
from moonyard.world.camera import Camera

FAR = 1e7
GREY = (0.7, 0.7, 0.7)
LUNAR_EXPOSURE = 2.2 / 1361
GRAIN_RANGE = 2.5
"""The texels per pixel at which the ground's texture has faded by half, to avoid aliasing."""


class Frame(NamedTuple):
    """A rendered image. Each array is indexed by [row, column]."""

    rgb: np.ndarray
    depth: np.ndarray
    """The depth along the optical axis, in metres. It is infinite for the sky."""
    hit_ids: np.ndarray
    """The hit id of each pixel, as `trace` returns it."""


class RayTracer:
    def render(
        self, world: World, bodies: Sequence[Body], state: State, camera: Camera
    ) -> np.ndarray:
        robots = [(body.model, state.bodies[body.name]) for body in bodies]
        frame = render_frame(world, robots, state.props, camera)
        return frame.depth if camera.lens.depth else frame.rgb

    def close(self) -> None:
        """Do nothing, because the ray tracer holds no resources."""


def render_frame(
    world: World, robots: Sequence[tuple[Model, BodyState]], props: PropStates, camera: Camera
) -> Frame:
    """Render the colour, depth and hit id of each pixel.

    The robots in `robots` are drawn as the convex hulls of their primitive visuals. A link that
    has a mesh visual, or no visual, is drawn as its collision shapes.
    """
    lens, eye = camera.lens, np.array([camera.pose.position], float)
    solids, props = [robot_solids(*figure) for figure in robots], props or world.prop_starts
    rays = lens.rays().reshape(-1, 3) @ camera.pose.rotation.T
    depth, all_hits = trace(world, eye, rays, FAR, solids, props)

    sun, appearance, seen = world.settings.sun, world.settings.appearance, all_hits != NOTHING
    points, hit_ids = eye + rays[seen] * depth[seen, None], all_hits[seen]
    normals = surface_normals(world, solids, points, hit_ids)
    parts = [(shape.colour or GREY)[:3] for model, _ in robots for _, shape in parts_of(model)[0]]
    scenery = appearance.colour("ground"), appearance.colour("rocks")
    palette = np.array([*scenery, *parts, *[GREY] * len(props)])
    rocks = len(world.rocks)
    colours = palette[np.where(hit_ids < rocks, hit_ids != GROUND, hit_ids - rocks + 2)]
    for index in range(len(props)):
        if len(rows := np.flatnonzero(hit_ids == rocks + len(parts) + index)):
            colours[rows], normals[rows] = prop_texels(world, props, index, eye, points[rows] - eye)

    texels = depth[seen] / lens.focal_length * TEXELS / TEXTURE_SIZE
    fading = (hit_ids < rocks) / (1 + (texels / GRAIN_RANGE) ** 2)
    grain = _grain(appearance, points, hit_ids == GROUND) * fading[:, None]
    facing = np.maximum(normals @ sun.direction + grain[:, :2] @ sun.direction[:2], 0)
    risen = sun.elevation > 0 or not world.settings.terrain.surface
    facing *= (normals @ sun.direction > 0) & risen
    lit = np.flatnonzero(facing)
    towards = np.tile(sun.direction, (len(lit), 1))
    _, blocked = trace(world, points[lit] + 0.004 * normals[lit], towards, FAR, solids, props)
    facing[lit] *= blocked == NOTHING
    light = facing * sun.irradiance * appearance.exposure * LUNAR_EXPOSURE + appearance.ambient
    light *= 0.7 + grain[:, 2]

    picture, shape = np.tile(appearance.sky, (len(rays), 1)), (lens.height, lens.width)
    picture[seen] = np.clip(colours * light[:, None], 0, 1) ** (1 / 2.2)
    rgb = np.round(255 * picture).astype(np.uint8).reshape(*shape, 3)
    return Frame(rgb, depth.astype(np.float32).reshape(shape), all_hits.reshape(shape))


def surface_normals(
    world: World, robots: Sequence[Solids], points: np.ndarray, hit_ids: np.ndarray
) -> np.ndarray:
    """Return the unit normal at each point that `trace` hit. A prop gets that of the ground."""
    x, y, step = points[:, 0], points[:, 1], world.ground.grid.spacing / 2
    falls = (
        world.height_at(x - a, y - b) - world.height_at(x + a, y + b) for a, b in step * np.eye(2)
    )
    normals, first = np.column_stack([*falls, np.full(len(x), 2 * step)]), 0
    for solids in (world_index(world)[1], *robots):
        _face_normals(solids, points, hit_ids - first, normals)
        first += len(solids.radii)
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


@compiled
def _face_normals(
    solids: Solids, points: np.ndarray, hit_ids: np.ndarray, normals: np.ndarray
) -> None:
    """For each point on one of `solids`, set its row of `normals` from the nearest face."""
    for k, solid in enumerate(hit_ids):
        if 0 <= solid < len(solids.radii):
            to_local, highest = solids.to_local[solid], -np.inf
            x, y, z = points[k] - solids.centres[solid]
            for row in range(solids.spans[solid, 0], solids.spans[solid, 1]):
                a, b, c, offset = solids.planes[row]
                nx = a * to_local[0, 0] + b * to_local[1, 0] + c * to_local[2, 0]
                ny = a * to_local[0, 1] + b * to_local[1, 1] + c * to_local[2, 1]
                nz = a * to_local[0, 2] + b * to_local[1, 2] + c * to_local[2, 2]
                above = nx * x + ny * y + nz * z + offset
                if above > highest and (nx or ny or nz):
                    highest, normals[k, 0], normals[k, 1], normals[k, 2] = above, nx, ny, nz


def _grain(appearance: Appearance, points: np.ndarray, on_ground: np.ndarray) -> np.ndarray:
    """Return the texture's x and y tilt and its deviation from the mean albedo at each point."""
    column, row = (points[:, :2] * (TEXELS / TEXTURE_SIZE) // 1).astype(int).T
    row, column = -row % TEXELS, column % TEXELS
    grain = tilts(appearance.ground_texture.pattern_settings)[row, column]
    grain[~on_ground] = tilts(appearance.rocks_texture.pattern_settings)[
        row[~on_ground], column[~on_ground]
    ]
    return grain

"""Casting rays against the ground, the rocks, robots and props, on the CPU."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.assets.geometry import rays as mesh_rays
from moonyard.assets.geometry.mesh import unit
from moonyard.pose import Pose
from moonyard.rendering.geometry import link_poses, prop_drawable, robot_drawable
from moonyard.rendering.solids import BLOCK, Blocks, Solids, world_index
from moonyard.robots import Model
from moonyard.runtime.compiled import compiled
from moonyard.soil.ground import DeformableGround
from moonyard.soil.surface import CELL, Surface, add_extents, sample, surface_height
from moonyard.state import NO_PROPS, BodyState, PropStates
from moonyard.terrain.grid import height_of
from moonyard.terrain.horizon import ground_hits
from moonyard.world import World
from moonyard.world.far_field import horizon_of
from moonyard.world.world import Region

GROUND, NOTHING, DISTANT_ROCK = -1, -2, -3
"""The hit ids of the ground, of the sky, and of a rock beyond the world's edge."""
LONG_RANGE = 300.0
"""A ray that is longer than this, in m, sees only the nearest streamed tiles in every detail."""
Point = tuple[float, float, float]


def cast(
    world: World,
    eye: Pose,
    directions: np.ndarray,
    limit: float,
    others: Sequence[tuple[Model, BodyState]] = (),
    props: PropStates = NO_PROPS,
) -> np.ndarray:
    """Return the distance from `eye` to the first surface along each of `directions` (..., 3).

    The directions are in the frame of `eye`. Distances and `limit` are in multiples of each
    direction's length, and a distance is infinite if nothing is hit within `limit`. If `props` is
    omitted, the props are at their initial poses.
    """
    rays = directions.reshape(-1, 3) @ eye.rotation.T
    lengths, _ = trace(world, np.array([eye.position], float), rays, limit, others, props)
    return lengths.reshape(directions.shape[:-1])


def trace(
    world: World,
    origins: np.ndarray,
    rays: np.ndarray,
    limit: float,
    robots: Sequence[tuple[Model, BodyState]] = (),
    props: PropStates = NO_PROPS,
    normals: np.ndarray | None = None,
    ground: DeformableGround | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Cast world-frame rays (k, 3) from one origin or k origins, and return distances and hit ids.

    The distances are as in `cast`. A hit id is `NOTHING`, `GROUND` or an object's number: the rocks
    come first, then the robots, then the props. `normals` (k, 3) takes the normal at each hit.
    The ground is undisturbed, unless an episode's `ground` is given.

    In a streamed world, the rocks are those of `region_of`. Beyond that region, a ray meets the
    coarser ground that cameras show there.
    """
    region = region_of(world, origins, limit)
    near = region.world
    hits, hit_ids = np.full(len(rays), float(limit)), np.full(len(rays), NOTHING)
    states = props or world.prop_starts
    placed = [(robot_drawable(model)[0], link_poses(model, body)) for model, body in robots]
    placed += [(prop_drawable(prop), [states[prop.name].pose]) for prop in world.props]
    for number, (drawable, poses) in enumerate(placed, len(near.rocks)):
        for mesh, sphere, pose in zip(drawable.shapes, drawable.meshes.spheres, poses, strict=True):
            rows = _passing(origins, rays, hits, pose.transform(sphere[:3]), sphere[3] + 1e-6)
            if len(rows):
                starts = origins[rows] if len(origins) > 1 else origins
                local = (starts - pose.position) @ pose.rotation, rays[rows] @ pose.rotation
                found = mesh_rays.cast(mesh, *local, hits[rows], drawable.two_sided)
                met = found.faces >= 0
                hits[rows], hit_ids[rows[met]] = found.lengths, number
                if normals is not None:
                    normals[rows[met]] = unit(mesh.areas[found.faces[met]]) @ pose.rotation.T
    if world.settings.terrain.surface:
        surface = (ground or DeformableGround(near)).surface_in(region)
        (blocks, rocks), origins = world_index(near), origins - (region.x, region.y, 0)
        add_extents(surface, extents := np.zeros_like(blocks.ground_tops), blocks.side)
        blocks = blocks._replace(highest=blocks.highest + float(extents.max()))
        _hit_world(origins, rays, surface, extents, blocks, rocks, hits, hit_ids)
        if normals is not None:
            _scenery_normals(origins, rays, surface, rocks, hits, hit_ids, normals)
        if world.tiles and limit > near.size / 2 - abs(origins[:, :2]).max():
            rows = np.flatnonzero(hit_ids == NOTHING)
            starts = np.broadcast_to(origins, rays.shape)[rows]
            lengths = ground_hits(horizon_of(near), starts, rays[rows], float(limit))
            rows, lengths = rows[lengths < limit], lengths[lengths < limit]
            hits[rows], hit_ids[rows] = lengths, GROUND
            if normals is not None:
                normals[rows] = 0, 0, 1
    return np.where(hit_ids == NOTHING, np.inf, hits), hit_ids


def region_of(world: World, origins: np.ndarray, limit: float) -> Region:
    """Return the part of a world in which `trace` sees every detail."""
    x, y, _ = origins[-1].tolist()
    return world.region(x, y, limit if limit < LONG_RANGE else 0.0)


@compiled(error_model="numpy", _nrt=False)
def _scenery_normals(
    origins: np.ndarray,
    rays: np.ndarray,
    surface: Surface,
    rocks: Solids,
    hits: np.ndarray,
    hit_ids: np.ndarray,
    normals: np.ndarray,
) -> None:
    """Set the unit normal of each ray that has hit the ground or a rock."""
    heights, size = surface.heights[0], surface.size
    step = size / (len(heights) - 1) / 2
    for k in range(len(rays)):
        if GROUND <= hit_ids[k] < len(rocks.radii):
            start, ray = _row(origins, min(k, len(origins) - 1)), _row(rays, k)
            x, y = start[0] + hits[k] * ray[0], start[1] + hits[k] * ray[1]
            if hit_ids[k] == GROUND:
                a = height_of(heights, size, x - step, y) - height_of(heights, size, x + step, y)
                b = height_of(heights, size, x, y - step) - height_of(heights, size, x, y + step)
                c = 2 * step
                a += (
                    c
                    / CELL
                    * (sample(surface, x - CELL / 2, y)[0] - sample(surface, x + CELL / 2, y)[0])
                )
                b += (
                    c
                    / CELL
                    * (sample(surface, x, y - CELL / 2)[0] - sample(surface, x, y + CELL / 2)[0])
                )
            else:
                a, b, c = _face_normal(rocks, hit_ids[k], (x, y, start[2] + hits[k] * ray[2]))
            length = math.sqrt(a * a + b * b + c * c)
            normals[k, 0], normals[k, 1], normals[k, 2] = a / length, b / length, c / length


@compiled(inline="always")
def _face_normal(solids: Solids, k: int, point: Point) -> Point:
    """Return a normal of the face of solid `k` that is nearest to a point on it."""
    centre, m, highest, normal = solids.centres, solids.to_local, -np.inf, (0.0, 0.0, 1.0)
    x, y, z = point[0] - centre[k, 0], point[1] - centre[k, 1], point[2] - centre[k, 2]
    for row in range(solids.spans[k, 0], solids.spans[k, 1]):
        a, b, c = _row(solids.planes, row)
        nx = a * m[k, 0, 0] + b * m[k, 1, 0] + c * m[k, 2, 0]
        ny = a * m[k, 0, 1] + b * m[k, 1, 1] + c * m[k, 2, 1]
        nz = a * m[k, 0, 2] + b * m[k, 1, 2] + c * m[k, 2, 2]
        above = nx * x + ny * y + nz * z + solids.planes[row, 3]
        if above > highest and (nx or ny or nz):
            highest, normal = above, (nx, ny, nz)
    return normal


@compiled
def _passing(
    origins: np.ndarray, rays: np.ndarray, limits: np.ndarray, centre: np.ndarray, reach: float
) -> np.ndarray:
    """Return the indices of the rays that pass within `reach` of `centre`."""
    rows, count = np.empty(len(rays), np.int64), 0
    for k in range(len(rays)):
        o, dx, dy, dz = min(k, len(origins) - 1), rays[k, 0], rays[k, 1], rays[k, 2]
        x, y, z = centre[0] - origins[o, 0], centre[1] - origins[o, 1], centre[2] - origins[o, 2]
        t = min(max((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz), 0.0), limits[k])
        if (x - t * dx) ** 2 + (y - t * dy) ** 2 + (z - t * dz) ** 2 <= reach**2:
            rows[count], count = k, count + 1
    return rows[:count]


@compiled(inline="always")
def _row(points: np.ndarray, k: int) -> Point:
    return points[k, 0], points[k, 1], points[k, 2]


@compiled(inline="always")
def _times(m: np.ndarray, k: int, x: float, y: float, z: float) -> Point:
    """Return the product of matrix `k` and a vector."""
    return (
        m[k, 0, 0] * x + m[k, 0, 1] * y + m[k, 0, 2] * z,
        m[k, 1, 0] * x + m[k, 1, 1] * y + m[k, 1, 2] * z,
        m[k, 2, 0] * x + m[k, 2, 1] * y + m[k, 2, 2] * z,
    )


@compiled(error_model="numpy", inline="always")
def _enter(
    origin: Point, dx: float, dy: float, dz: float, solids: Solids, k: int, nearest: float
) -> float:
    """Return the distance at which a ray enters solid `k`, or `nearest` if that is smaller."""
    centre, m = solids.centres, solids.to_local
    x, y, z = origin[0] - centre[k, 0], origin[1] - centre[k, 1], origin[2] - centre[k, 2]
    closest = (x * dx + y * dy + z * dz) ** 2 / (dx * dx + dy * dy + dz * dz)
    result = nearest
    if x * x + y * y + z * z - closest <= solids.radii[k] ** 2:
        enter, leave = 0.0, nearest
        (x, y, z), (dx, dy, dz) = _times(m, k, x, y, z), _times(m, k, dx, dy, dz)
        for row in range(solids.spans[k, 0], solids.spans[k, 1]):
            a, b, c = _row(solids.planes, row)
            above, closing = (
                solids.planes[row, 3] + a * x + b * y + c * z,
                -a * dx - b * dy - c * dz,
            )
            if closing > 0:
                enter = max(enter, above / closing)
            elif closing < 0:
                leave = min(leave, above / closing)
            elif above > 0:
                leave = -1.0
            if enter >= leave:
                break
        if enter < leave:
            result = enter
    return result


@compiled(error_model="numpy", _nrt=False)
def _hit_world(
    origins: np.ndarray,
    rays: np.ndarray,
    surface: Surface,
    extents: np.ndarray,
    blocks: Blocks,
    rocks: Solids,
    hits: np.ndarray,
    hit_ids: np.ndarray,
) -> None:
    """Update `hits` and `hit_ids` for the terrain and rocks, following each ray block by block.

    `extents` bounds the size of the surface's offsets in each block.
    """
    count, side, heights, size = (
        len(blocks.ground_tops),
        blocks.side,
        surface.heights[0],
        surface.size,
    )
    for k in range(len(rays)):
        x, y, z = origin = _row(origins, min(k, len(origins) - 1))
        dx, dy, dz = rays[k, 0] or 1e-12, rays[k, 1] or 1e-12, rays[k, 2]
        edge_x, edge_y = math.copysign(size / 2, dx), math.copysign(size / 2, dy)
        t = max(0.0, (-edge_x - x) / dx, (-edge_y - y) / dy)
        end = min((edge_x - x) / dx, (edge_y - y) / dy)
        if dz > 0:
            end = min(end, (blocks.highest - z) / dz)
        level, inside = math.hypot(dx, dy), t + 1e-7 * side
        ix = min(max(int((x + inside * dx + size / 2) / side), 0), count - 1)
        iy = min(max(int((y + inside * dy + size / 2) / side), 0), count - 1)
        out_x = ((ix + (dx > 0)) * side - size / 2 - x) / dx
        out_y = ((iy + (dy > 0)) * side - size / 2 - y) / dy
        along_x, along_y = side / abs(dx), side / abs(dy)
        way_x, way_y = 1 if dx > 0 else -1, 1 if dy > 0 else -1
        while t < min(end, hits[k]) and min(ix, iy) >= 0 and max(ix, iy) < count:
            out = max(min(out_x, out_y, end, hits[k]), t)
            block, lowest = iy * count + ix, z + min(t * dz, out * dz)
            if lowest <= blocks.rock_tops[block]:
                for member in range(blocks.starts[block], blocks.starts[block + 1]):
                    length = _enter(origin, dx, dy, dz, rocks, blocks.members[member], hits[k])
                    if length < hits[k]:
                        hits[k], hit_ids[k] = length, blocks.members[member]
            if lowest <= blocks.ground_tops[iy, ix] + extents[iy, ix]:
                steps = 1 + int(2 * BLOCK * (out - t) * level / side)
                closing = blocks.slopes[iy, ix] * level - dz
                if extents[iy, ix]:
                    ray, margin = (dx, dy, dz), float(extents[iy, ix])
                    length = _march_disturbed(surface, margin, origin, ray, t, out, closing)
                else:
                    length = _march(heights, size, origin, dx, dy, dz, t, out, steps, closing)
                if length < hits[k]:
                    hits[k], hit_ids[k] = length, GROUND
            if out_x < out_y:
                t, ix, out_x = out, ix + way_x, out_x + along_x
            else:
                t, iy, out_y = out, iy + way_y, out_y + along_y


@compiled(error_model="numpy", _nrt=False, forceinline=True, fastmath={"arcp", "contract"})
def _march(
    heights: np.ndarray,
    size: float,
    origin: Point,
    dx: float,
    dy: float,
    dz: float,
    start: float,
    end: float,
    steps: int,
    closing: float,
) -> float:
    """Step half a cell at a time until the ray is under the ground, then bisect.

    The ray nears the ground at a rate of at most `closing`, so steps that cannot hit are skipped.
    """
    x, y, z = origin[0], origin[1], origin[2]
    low, high, step, length = start, math.inf, 1, (end - start) / steps
    while step <= steps:
        t = start + length * step
        gap = z + t * dz - height_of(heights, size, x + t * dx, y + t * dy)
        if gap <= 0:
            low, high = t - length, t
            break
        step += 1 + int(min(gap / max(closing * length, 1e-12), steps))
    while high < math.inf and high - low > 2e-4:
        t = (low + high) / 2
        if z + t * dz <= height_of(heights, size, x + t * dx, y + t * dy):
            high = t
        else:
            low = t
    return (low + high) / 2


@compiled(error_model="numpy", _nrt=False)
def _march_disturbed(
    surface: Surface,
    extent: float,
    origin: Point,
    ray: Point,
    start: float,
    end: float,
    closing: float,
) -> float:
    """Do what `_march` does, on ground that lies up to `extent` above or below its usual height."""
    (x, y, z), (dx, dy, dz) = origin, ray
    step = CELL / 2 / max(math.hypot(dx, dy), abs(dz) / 4)
    low = high = start
    while True:
        gap = z + high * dz - surface_height(surface, x + high * dx, y + high * dy)
        if gap <= 0:
            break
        if high >= end:
            return math.inf
        low, high = high, min(high + max((gap - 2 * extent) / max(closing, 1e-12), step), end)
    while high - low > 2e-4:
        t = (low + high) / 2
        if z + t * dz <= surface_height(surface, x + t * dx, y + t * dy):
            high = t
        else:
            low = t
    return (low + high) / 2

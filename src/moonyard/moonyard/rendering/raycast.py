"""Casting rays against the ground, the rocks, robots and props, on the CPU."""

import math
from collections.abc import Sequence

import numpy as np

from moonyard.rendering.props import hit_props
from moonyard.rendering.solids import BLOCK, Blocks, Solids, robot_solids, world_index
from moonyard.robots import Model
from moonyard.runtime.compiled import compiled
from moonyard.state import NO_PROPS, BodyState, Pose, PropStates
from moonyard.terrain.grid import height_of
from moonyard.world import World

GROUND, NOTHING = -1, -2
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
    robots = [robot_solids(model, body) for model, body in others]
    lengths, _ = trace(world, np.array([eye.position], float), rays, limit, robots, props)
    return lengths.reshape(directions.shape[:-1])


def trace(
    world: World,
    origins: np.ndarray,
    rays: np.ndarray,
    limit: float,
    robots: Sequence[Solids],
    props: PropStates = NO_PROPS,
) -> tuple[np.ndarray, np.ndarray]:
    """Cast world-frame rays (k, 3) from one origin or k origins, and return distances and hit ids.

    The distances are as in `cast`. A hit id is `NOTHING`, `GROUND` or the index of a solid. The
    rocks are numbered first, then each robot's parts, then the props.
    """
    hits, hit_ids = np.full(len(rays), float(limit)), np.full(len(rays), NOTHING)
    first = len(world.rocks)
    for solids in robots:
        _hit_solids(origins, rays, solids, first, hits, hit_ids)
        first += len(solids.radii)
    if world.props:
        hit_props(world, props or world.prop_starts, origins, rays, first, hits, hit_ids)
    if world.settings.terrain.surface:
        _hit_world(origins, rays, world.heights, world.size, *world_index(world), hits, hit_ids)
    return np.where(hit_ids == NOTHING, np.inf, hits), hit_ids


@compiled(error_model="numpy")
def _hit_solids(
    origins: np.ndarray,
    rays: np.ndarray,
    solids: Solids,
    first: int,
    hits: np.ndarray,
    hit_ids: np.ndarray,
) -> None:
    """Update `hits` and `hit_ids` for the rays that hit one of `solids`.

    For speed, a separate tight loop first culls the rays with each solid's bounding sphere.
    """
    count = len(rays)
    starts, ways = np.empty((3, count)), np.empty((3, count))
    for k in range(count):
        size = math.sqrt(rays[k, 0] ** 2 + rays[k, 1] ** 2 + rays[k, 2] ** 2)
        for i in range(3):
            starts[i, k], ways[i, k] = origins[min(k, len(origins) - 1), i], rays[k, i] / size
    near = np.empty(count, np.bool_)
    for solid in range(len(solids.radii)):
        _cull(starts, ways, _row(solids.centres, solid), solids.radii[solid] + 1e-6, near)
        for n in np.flatnonzero(near):
            origin = starts[0, n], starts[1, n], starts[2, n]
            length = _enter(origin, rays[n, 0], rays[n, 1], rays[n, 2], solids, solid, hits[n])
            if length < hits[n]:
                hits[n], hit_ids[n] = length, first + solid


@compiled
def _cull(
    starts: np.ndarray, ways: np.ndarray, centre: Point, radius: float, near: np.ndarray
) -> None:
    """Set `near` for the rays that hit a sphere. Each ray is a column and has unit length."""
    for k in range(len(near)):
        x, y, z = centre[0] - starts[0, k], centre[1] - starts[1, k], centre[2] - starts[2, k]
        along = max(x * ways[0, k] + y * ways[1, k] + z * ways[2, k], 0.0)
        near[k] = x * x + y * y + z * z - along * along <= radius * radius


@compiled(inline="always")
def _row(points: np.ndarray, k: int) -> Point:
    return points[k, 0], points[k, 1], points[k, 2]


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
        for row in range(solids.spans[k, 0], solids.spans[k, 1]):
            above, closing = solids.planes[row, 3], 0.0
            for i in range(3):
                above += solids.planes[row, i] * (m[k, i, 0] * x + m[k, i, 1] * y + m[k, i, 2] * z)
                closing -= solids.planes[row, i] * (
                    m[k, i, 0] * dx + m[k, i, 1] * dy + m[k, i, 2] * dz
                )
            if closing > 0:
                enter = max(enter, above / closing)
            elif closing < 0:
                leave = min(leave, above / closing)
            elif above > 0:
                leave = -1.0
        if enter < leave:
            result = enter
    return result


@compiled(error_model="numpy")
def _hit_world(
    origins: np.ndarray,
    rays: np.ndarray,
    heights: np.ndarray,
    size: float,
    blocks: Blocks,
    rocks: Solids,
    hits: np.ndarray,
    hit_ids: np.ndarray,
) -> None:
    """Update `hits` and `hit_ids` for the terrain and rocks, following each ray block by block."""
    count, side = len(blocks.ground_tops), blocks.side
    for k in range(len(rays)):
        x, y, z = origin = _row(origins, min(k, len(origins) - 1))
        dx, dy, dz = rays[k, 0] or 1e-12, rays[k, 1] or 1e-12, rays[k, 2]
        edge_x, edge_y = math.copysign(size / 2, dx), math.copysign(size / 2, dy)
        t = max(0.0, (-edge_x - x) / dx, (-edge_y - y) / dy)
        end = min((edge_x - x) / dx, (edge_y - y) / dy)
        while t < min(end, hits[k]):
            inside = t + 1e-7 * side
            ix = min(max(int((x + inside * dx + size / 2) / side), 0), count - 1)
            iy = min(max(int((y + inside * dy + size / 2) / side), 0), count - 1)
            out_x = ((ix + (dx > 0)) * side - size / 2 - x) / dx
            out_y = ((iy + (dy > 0)) * side - size / 2 - y) / dy
            out = max(min(out_x, out_y, end, hits[k]), inside)
            block = iy * count + ix
            for member in range(blocks.starts[block], blocks.starts[block + 1]):
                length = _enter(origin, dx, dy, dz, rocks, blocks.members[member], hits[k])
                if length < hits[k]:
                    hits[k], hit_ids[k] = length, blocks.members[member]
            if z + min(t * dz, out * dz) <= blocks.ground_tops[iy, ix]:
                steps = 1 + int(2 * BLOCK * (out - t) * math.hypot(dx, dy) / side)
                length = _march(heights, size, origin, dx, dy, dz, t, out, steps)
                if length < hits[k]:
                    hits[k], hit_ids[k] = length, GROUND
            t = out


@compiled(error_model="numpy", inline="always")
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
) -> float:
    """Step half a cell at a time until the ray is under the ground, then bisect."""
    x, y, z = origin[0], origin[1], origin[2]
    low, high = start, math.inf
    for step in range(1, steps + 1):
        t = start + (end - start) * step / steps
        if z + t * dz <= height_of(heights, size, x + t * dx, y + t * dy):
            high = t
            break
        low = t
    while high < math.inf and high - low > 2e-4:
        t = (low + high) / 2
        if z + t * dz <= height_of(heights, size, x + t * dx, y + t * dy):
            high = t
        else:
            low = t
    return (low + high) / 2

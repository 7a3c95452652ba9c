"""Rocks and robots as convex solids, and a spatial index that finds the rocks along a ray."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from moonyard.robots import Model
from moonyard.robots.model import Shape
from moonyard.runtime.compiled import compiled
from moonyard.state import BodyState
from moonyard.world import World

BLOCK = 8
"""The side length, in grid cells, of the terrain blocks that a ray can skip in one step."""


class Solids(NamedTuple):
    """Convex solids, each the intersection of half-spaces.

    A point p is inside a solid if plane · (to_local (p - centre), 1) ≤ 0 for all of its planes.
    """

    centres: np.ndarray
    radii: np.ndarray
    to_local: np.ndarray
    spans: np.ndarray
    """The start and the exclusive end of each solid's rows in `planes`."""
    planes: np.ndarray


class Blocks(NamedTuple):
    """A coarse grid that holds the highest terrain point and the rocks of each block."""

    side: float
    ground_tops: np.ndarray
    starts: np.ndarray
    """The rocks that touch the block with flat index b are members[starts[b]:starts[b + 1]]."""
    members: np.ndarray


@lru_cache(16)
def world_index(world: World) -> tuple[Blocks, Solids]:
    count = math.ceil((len(world.heights) - 1) / BLOCK)
    padded = np.pad(world.heights, (0, count * BLOCK + 1 - len(world.heights)), "edge")
    tops = ndimage.maximum_filter(padded, BLOCK + 1)[BLOCK // 2 :: BLOCK, BLOCK // 2 :: BLOCK]
    side, rocks = BLOCK * world.ground.grid.spacing, world.rocks

    pairs = _touched_blocks(rocks, world.size, side, count)
    pairs = pairs[pairs[:, 0].argsort()]
    starts = pairs[:, 0].searchsorted(np.arange(count * count + 1))
    blocks = Blocks(side, np.array(tops), starts, pairs[:, 1].copy())

    a, b, c = np.moveaxis(world.ground.rock_shapes.astype(float), 2, 0)
    normals = np.cross(b - a, c - a)
    planes = np.dstack([normals, -(normals * a).sum(axis=-1)])
    cos, sin, zero = np.cos(rocks["yaw"]), np.sin(rocks["yaw"]), np.zeros(len(rocks))
    turns = np.array([[cos, sin, zero], [-sin, cos, zero], [zero, zero, zero + 1]])
    halves = np.array([rocks["diameter"], rocks["width"], rocks["height"]]) / 2
    return blocks, Solids(
        centres=np.column_stack([rocks["x"], rocks["y"], rocks["top"] - halves[2]]),
        radii=np.hypot(halves[0], halves[2]),
        to_local=np.ascontiguousarray(np.moveaxis(turns / halves[:, None], 2, 0)),
        spans=(rocks["shape"][:, None] + (0, 1)) * planes.shape[1],
        planes=planes.reshape(-1, 4),
    )


@lru_cache(8)
def parts_of(model: Model) -> tuple[list[tuple[str, Shape]], Solids]:
    """Return a robot's (link name, shape) pairs, and each shape's convex hull in its link's frame.

    A link that has a mesh visual, or no visual, uses its collision shapes instead.
    """
    links, centres, radii, planes = [], [], [], []
    for link in model.links:
        primitives = all(shape.kind != "mesh" for shape in link.visuals)
        for shape in (link.visuals if primitives else ()) or link.collisions:
            points = shape.outline()
            centres.append(points.mean(axis=0))
            radii.append(np.linalg.norm(points - centres[-1], axis=1).max())
            planes.append(np.unique(ConvexHull(points - centres[-1]).equations.round(9), axis=0))
            links.append((link.name, shape))
    ends = np.cumsum([0, *map(len, planes)])
    spans = np.column_stack([ends[:-1], ends[1:]])
    return links, Solids(
        np.array(centres), np.array(radii), np.empty(0), spans, np.concatenate(planes)
    )


def robot_solids(model: Model, body: BodyState) -> Solids:
    links, parts = parts_of(model)
    poses = model.link_poses(body.pose, body.joint_positions)
    centres = [
        poses[link].transform(centre)
        for (link, _), centre in zip(links, parts.centres, strict=True)
    ]
    to_local = np.array([poses[link].rotation.T for link, _ in links])
    return parts._replace(centres=np.array(centres), to_local=to_local)


@compiled
def _touched_blocks(rocks: np.ndarray, size: float, side: float, count: int) -> np.ndarray:
    """Return a (flat block index, rock index) pair for each block that each rock touches."""
    pairs = []
    for k in range(len(rocks)):
        x, y, reach = rocks[k]["x"] + size / 2, rocks[k]["y"] + size / 2, rocks[k]["diameter"] / 2
        for iy in range(max(int((y - reach) / side), 0), min(int((y + reach) / side) + 1, count)):
            for ix in range(
                max(int((x - reach) / side), 0), min(int((x + reach) / side) + 1, count)
            ):
                pairs.append(iy * count + ix)
                pairs.append(k)
    return np.array(pairs, np.int64).reshape(-1, 2)

"""The convex solids that a rock catalogue refers to."""

from functools import cache

import numpy as np

from moonyard.seed import Seed

ROCK_SHAPES = 64
MODULE = ROCK_SHAPES
"""The shape index of an outpost's habitat module, which comes after the rock shapes."""
CORNERS = 18


@cache
def rock_shapes() -> np.ndarray:
    """Return convex polyhedra as triangles [shape, face, corner, xyz], with r ≤ 1 and |z| ≤ 1."""
    clouds = [*map(_boulder, range(ROCK_SHAPES)), _module()]
    return np.array([_hull(points) for points in clouds], np.float32)


def _boulder(index: int) -> np.ndarray:
    """Return points on the unit sphere, so that all of them are vertices of their hull.

    They follow a jittered spiral, which covers the sphere without thin triangles.
    """
    z, turn = np.linspace(-0.9, 0.9, CORNERS), 2.4 * np.arange(CORNERS)
    points = np.stack([np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z], 1)
    points += Seed(0).child("rock", index).rng().normal(0, 0.3, points.shape)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def _module() -> np.ndarray:
    """Return the corners of an octagonal prism that lies along x and has pointed ends."""
    long, short = 0.6, 0.25
    ring = [
        (y * a, z * b) for a, b in ((long, short), (short, long)) for y in (-1, 1) for z in (-1, 1)
    ]
    return np.array(
        [(x, *corner) for x in (-0.8, 0.8) for corner in ring] + [(-1, 0, 0), (1, 0, 0)]
    )


def _hull(points: np.ndarray) -> np.ndarray:
    """Return the outward-facing triangles of the convex hull, scaled to fit the unit cylinder."""
    from scipy.spatial import ConvexHull

    hull = ConvexHull(points)
    corners = points[hull.simplices]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    inward = (normals * hull.equations[:, :3]).sum(axis=1) < 0
    corners[inward] = corners[inward, ::-1]
    corners[..., :2] /= np.hypot(points[:, 0], points[:, 1]).max()
    corners[..., 2] = np.interp(corners[..., 2], (points[:, 2].min(), points[:, 2].max()), (-1, 1))
    return corners

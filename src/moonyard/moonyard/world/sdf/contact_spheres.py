"""What a prop stands on in Gazebo.

dartsim takes any mesh's friction for 1, and a mesh on a heightmap costs three times what spheres
do. So only spheres in the corners of a prop's hulls meet the ground, and the hulls meet all else.
"""

import math
from collections.abc import Iterator

import numpy as np

from moonyard.assets.geometry.solid import Solid

MAX_RADIUS = 0.03
RADIUS = 0.4
"""Of a stud, as a share of the depth of its hull's middle."""
CORE = 0.9
"""The same, of the spheres that catch a prop which lands so hard that its studs pass through."""


def contact_spheres(solid: Solid) -> Iterator[tuple[np.ndarray, float]]:
    """Centres and radii. Each stud touches the faces around its corner from inside."""
    outermost = {tuple(corner) for corner in solid.envelope.vertices.tolist()}
    for piece in solid.hulls:
        planes, middle = piece.planes(), piece.vertices.mean(axis=0)
        depth = -float(((planes[:, :3] * middle).sum(axis=1) + planes[:, 3]).max())
        corners = np.array([one for one in piece.vertices.tolist() if tuple(one) in outermost])
        corners, radius = corners.reshape(-1, 3), min(RADIUS * depth, MAX_RADIUS)
        for centre in _thinned(_inset(planes, middle, corners, radius), 0.05 * radius):
            yield centre, radius
        for centre in _thinned(_inset(planes, middle, corners, CORE * depth), 2 * depth):
            yield centre, 0.9 * CORE * depth


def _inset(planes: np.ndarray, middle: np.ndarray, corners: np.ndarray, depth: float) -> np.ndarray:
    """For each corner, the nearest corner of what lies `depth` under every plane."""
    from scipy.spatial import HalfspaceIntersection

    moved = planes + np.array([0, 0, 0, depth])
    inner = HalfspaceIntersection(moved, middle, qhull_options="QJ").intersections
    return inner[np.linalg.norm(corners[:, None] - inner, axis=2).argmin(axis=1)].round(6)


def _thinned(points: np.ndarray, apart: float) -> list[np.ndarray]:
    kept: list[np.ndarray] = []
    for point in points:
        if all(math.dist(point, other) > apart for other in kept):
            kept.append(point)
    return kept

"""The contact spheres on which a prop rests in Gazebo.

dartsim uses a friction of 1 for every mesh, and a mesh on a heightmap costs three times as much as
spheres. So only spheres in the corners of a prop's hulls collide with the ground, and the hulls
collide with everything else.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from moonyard.assets.geometry.solid import Solid

MAX_RADIUS = 0.03
MAX_ROW = 16
RADIUS = 0.4
"""A corner sphere's radius, as a fraction of the distance from its hull's centre to the surface."""
CORE = 0.9
"""The same fraction for the inner spheres.

They stop a prop that lands so hard that its corner spheres pass through the ground.
"""


def contact_spheres(solid: Solid, is_filled: bool = False) -> Iterator[tuple[np.ndarray, float]]:
    """Yield each sphere's centre and radius. A corner sphere touches the faces from inside.

    With `is_filled`, a row of inner spheres also joins the two that are furthest apart.
    """
    outermost = {tuple(corner) for corner in solid.envelope.vertices.tolist()}
    for piece in solid.hulls:
        planes, middle = piece.planes(), piece.vertices.mean(axis=0)
        depth = -float(((planes[:, :3] * middle).sum(axis=1) + planes[:, 3]).max())
        corners = np.array([one for one in piece.vertices.tolist() if tuple(one) in outermost])
        corners, radius = corners.reshape(-1, 3), min(RADIUS * depth, MAX_RADIUS)
        for centre in _thinned(_inset(planes, middle, corners, radius), 0.05 * radius):
            yield centre, radius
        cores = _thinned(_inset(planes, middle, corners, CORE * depth), 2 * depth)
        if is_filled and len(cores) > 1:
            ends = max(combinations(cores, 2), key=lambda pair: math.dist(*pair))
            count = min(math.ceil(math.dist(*ends) / depth), MAX_ROW)
            cores += list(np.linspace(*ends, count + 1)[1:-1])
        for centre in cores:
            yield centre, 0.9 * CORE * depth


def _inset(planes: np.ndarray, middle: np.ndarray, corners: np.ndarray, depth: float) -> np.ndarray:
    """Return, for each corner, the nearest vertex of the hull shrunk by `depth` on every face."""
    from scipy.spatial import HalfspaceIntersection

    moved = planes + np.array([0, 0, 0, depth])
    inner = HalfspaceIntersection(moved, middle, qhull_options="QJ").intersections
    return inner[np.linalg.norm(corners[:, None] - inner, axis=2).argmin(axis=1)].round(6)


def _thinned(points: np.ndarray, apart: float) -> list[np.ndarray]:
    """Return the points, omitting any that is within `apart` of one already kept."""
    kept: list[np.ndarray] = []
    for point in points:
        if all(math.dist(point, other) > apart for other in kept):
            kept.append(point)
    return kept

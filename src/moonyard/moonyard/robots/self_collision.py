"""Finding the links that overlap by design, and so must not collide with each other."""

from itertools import combinations, product

import numpy as np

from moonyard.robots.model import Model

CLEARANCE = 0.005
"""Links that are closer than this count as overlapping, in m."""
WEIGHT = 1e3
"""The weight of the equations that keep each nearest point inside its shape."""


def overlapping_links(model: Model, positions: np.ndarray) -> frozenset[frozenset[str]]:
    """Return the pairs of links whose convex colliders overlap at some joint positions.

    The two links of one joint are left out, since no engine makes those collide.
    """
    poses = model.link_poses(positions=positions)
    shapes = {
        k.name: [poses[k.name].transform(s.outline()) for s in k.collisions] for k in model.links
    }
    joined = {frozenset((joint.parent, joint.child)) for joint in model.joints}
    return frozenset(
        frozenset((first, second))
        for first, second in combinations(shapes, 2)
        if {first, second} not in joined
        and any(_are_close(*pair) for pair in product(shapes[first], shapes[second]))
    )


def _are_close(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether the convex hulls of two sets of points come within CLEARANCE."""
    from scipy.optimize import nnls  # slow to import

    apart = np.maximum(first.min(0) - second.max(0), second.min(0) - first.max(0))
    if apart.max() > CLEARANCE:
        return False
    sums = WEIGHT * np.repeat(np.eye(2), (len(first), len(second)), axis=1)
    matrix = np.concatenate([np.concatenate([first, -second]).T, sums])
    return bool(nnls(matrix, np.array([0, 0, 0, WEIGHT, WEIGHT]))[1] < CLEARANCE)

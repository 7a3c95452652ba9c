"""The plain perspective views from which the pixels of any lens are taken."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from moonyard.pose import Pose
from moonyard.rendering.panorama import Panorama
from moonyard.world.camera import Lens

CUBE = [
    *(Pose.from_angles((0, 0, 0), yaw=k * math.pi / 2) for k in range(4)),
    *(Pose.from_angles((0, 0, 0), pitch=k * math.pi / 2) for k in (1, -1)),
]
MAX_SIDE = 4096
OVERSAMPLING = 1.5
"""How much finer the views are than the image. At 1, whole stretches of an outline would shift."""


class Face(NamedTuple):
    pose: Pose
    """The view's direction, in the camera's frame."""
    focal: float
    shape: tuple[int, int]
    start: int
    """Where its pixels begin in the buffers, which all faces share."""


class Projection(NamedTuple):
    directions: np.ndarray
    """Each pixel's ray, with shape (pixels, 3)."""
    faces: list[Face]
    size: int
    """The number of the faces' pixels."""
    sources: np.ndarray
    """The faces' pixel that is nearest to each ray. It is empty if they are the same pixels."""
    scales: np.ndarray
    """The depth in its face of the end of each ray."""


@lru_cache(8)
def projection(lens: Lens) -> Projection:
    rays, focal = lens.rays().reshape(-1, 3), lens.focal_length
    sources, scales = np.zeros(len(rays), np.int32), np.ones(len(rays), np.float32)
    is_panorama = isinstance(lens, Panorama)
    if not (is_panorama or any(lens.distortion)):
        face = Face(Pose(), focal, (lens.height, lens.width), 0)
        return Projection(rays.astype(np.float32), [face], len(rays), sources[:0], scales[:0])
    poses, faces, size = CUBE if is_panorama else CUBE[:1], [], 0
    owners = np.argmax([rays @ pose.rotation[:, 0] for pose in poses], axis=0)
    for index, pose in enumerate(poses):
        if not (own := owners == index).any():
            continue
        depth, *aside = (rays[own] @ pose.rotation).T
        spread = np.abs(aside / depth).max(axis=1)
        fine = min(focal * OVERSAMPLING, MAX_SIDE / 2 / spread.max())
        width, height = (2 * np.ceil(spread * fine).astype(int) + 1).tolist()
        column, row = np.rint([[width // 2], [height // 2]] - fine * np.array(aside) / depth)
        sources[own], scales[own] = size + row * width + column, depth
        faces.append(Face(pose, fine, (height, width), size))
        size += width * height
    return Projection(rays.astype(np.float32), faces, size, sources, scales)

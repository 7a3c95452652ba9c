"""Finding and measuring the foot at the end of a leg."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from moonyard.pose import Pose, cross
from moonyard.robots.description.report import Report
from moonyard.robots.kinematics import Chain
from moonyard.robots.model import Model, Shape

RADIUS = 0.08
"""The radius of a sphere that is added as a foot, as a share of the foot's distance from the base."""
PROUD = 0.003
"""How far that sphere stands out of the leg's own collider, in m."""


def find_foot(model: Model, last: str, positions: np.ndarray) -> tuple[str, Shape]:
    """Return the lowest collider on a leg's last link or below it, with the link that has it.

    Raises:
        ValueError: If there is none.
    """
    poses = model.link_poses(positions=positions)
    shapes = [(k, shape) for k in model.subtree(last) for shape in model.link(k).collisions]
    if not shapes:
        raise ValueError(f"the leg that ends in '{last}' has no collider to stand on. Add one.")
    return min(shapes, key=lambda pair: _lowest(poses[pair[0]], pair[1])[2])


def with_spherical_feet(
    model: Model, lasts: Iterable[str], positions: np.ndarray, report: Report
) -> Model:
    """Return the model with a sphere at the tip of each leg that does not already stand on one."""
    poses, links = model.link_poses(positions=positions), []
    for name, shape in (find_foot(model, last, positions) for last in lasts):
        if shape.kind != "sphere":
            tip, link = _lowest(poses[name], shape), model.link(name)
            radius = round(RADIUS * float(np.linalg.norm(tip)), 4)
            centre = poses[name].inverse().transform(tip + np.array([0, 0, radius - PROUD]))
            sphere = Shape("sphere", (radius,), Pose(tuple(centre.round(6).tolist())))
            links.append(replace(link, collisions=(*link.collisions, sphere)))
    report.change("a sphere is added as the foot of these links", (link.name for link in links))
    return model.with_links(links)


def foot_mass(chain: Chain, rows: np.ndarray, positions: np.ndarray, mobility: np.ndarray) -> float:
    """Return the least mass that a force on a foot meets while the leg's joints are free.

    `mobility` is the inverse of the model's mass matrix, and `rows` holds the leg's joints.
    """
    place, jacobian = chain.tool(positions[rows]).position, np.zeros((3, len(mobility)))
    jacobian[:, :3] = np.eye(3)
    jacobian[:, 3:6] = np.transpose([cross(axis, place) for axis in np.eye(3)])
    jacobian[:, 6 + rows] = chain.jacobian(positions[rows])[:3]
    # Single precision, so that it is the same whichever BLAS kernel ran.
    return float(np.float32(1 / np.linalg.eigvalsh(jacobian @ mobility @ jacobian.T)[-1]))


def _lowest(pose: Pose, shape: Shape) -> np.ndarray:
    """Return the middle of a shape's lowest part, in the base frame."""
    if shape.kind == "sphere":
        return np.array((pose @ shape.pose).position) - (0, 0, shape.size[0])
    points = pose.transform(shape.outline())
    low = points[:, 2].min()
    return np.append(points[points[:, 2] < low + 2 * PROUD, :2].mean(axis=0), low)

"""Reads and pushes single links in Gazebo. This module runs in the child process."""

from collections.abc import Sequence
from typing import Any

from moonyard.engines.gazebo import components
from moonyard.engines.gazebo.server import gzmath, sim


def tracked_link(ecm: Any, model: Any, name: str) -> Any:
    """Return a model's link, whose `motion` Gazebo will compute from the next update on."""
    link = sim.Link(model.link_by_name(ecm, name))
    link.enable_velocity_checks(ecm, True)
    components.remove_local_velocities(ecm, link.entity())
    return link


def push(ecm: Any, link: Any, wrench: Sequence[float]) -> None:
    """Apply a world-frame wrench at the link's origin for one update. Repeated calls add up."""
    if any(wrench[:6]):
        link.add_world_wrench(ecm, gzmath.Vector3d(*wrench[:3]), gzmath.Vector3d(*wrench[3:6]))


def motion(ecm: Any, link: Any) -> list[float]:
    """Return a link's position, quaternion (x, y, z, w) and velocities in the world frame."""
    pose = link.world_pose(ecm)
    p, q = pose.pos(), pose.rot()
    v, w = link.world_linear_velocity(ecm), link.world_angular_velocity(ecm)
    return [
        *(p.x(), p.y(), p.z(), q.x(), q.y(), q.z(), q.w()),
        *(v.x(), v.y(), v.z(), w.x(), w.y(), w.z()),
    ]

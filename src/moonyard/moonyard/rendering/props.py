"""Casts rays against props, using their visual meshes instead of their collision hulls."""

from weakref import WeakKeyDictionary

import numpy as np

from moonyard.assets.geometry import rays as mesh_rays
from moonyard.assets.geometry.mesh import unit
from moonyard.runtime.compiled import compiled
from moonyard.state import PropStates
from moonyard.world import World
from moonyard.world.props import Prop

_REACHES: WeakKeyDictionary[Prop, float] = WeakKeyDictionary()


def hit_props(
    world: World,
    states: PropStates,
    origins: np.ndarray,
    rays: np.ndarray,
    first: int,
    hits: np.ndarray,
    hit_ids: np.ndarray,
) -> None:
    """Where a prop is the nearest hit, shorten `hits` and set `hit_ids` to `first` plus its index."""
    for index, prop in enumerate(world.props):
        pose = states[prop.name].pose
        reach = _reach(prop)
        rows = _passing(origins, rays, hits, pose.transform(prop.solid.centre), reach)
        if len(rows):
            starts = origins[rows] if len(origins) > 1 else origins
            local = (starts - pose.position) @ pose.rotation, rays[rows] @ pose.rotation
            found = mesh_rays.cast(prop.visual.shape, *local, hits[rows])
            hits[rows], hit_ids[rows[found.faces >= 0]] = found.lengths, first + index


def prop_texels(
    world: World, states: PropStates, index: int, eye: np.ndarray, rays: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the linear colours and world-frame normals at the points where rays hit one prop."""
    prop = world.props[index]
    pose = states[prop.name].pose
    local = (eye - pose.position) @ pose.rotation, rays @ pose.rotation
    found = mesh_rays.cast(prop.visual.shape, *local, np.full(len(rays), np.inf))
    texels = mesh_rays.texels(prop.visual.mesh, found.faces, found.shares)
    return texels.colours, unit(texels.normals @ pose.rotation.T)


def _reach(prop: Prop) -> float:
    """Return the radius of the mesh's bounding sphere about the prop's centre of mass."""
    if prop not in _REACHES:
        offsets = prop.visual.shape.vertices - prop.solid.centre
        _REACHES[prop] = float(np.linalg.norm(offsets, axis=1).max()) + 1e-6
    return _REACHES[prop]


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

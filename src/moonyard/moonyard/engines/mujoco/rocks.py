"""Collision meshes for a world's rocks in MuJoCo."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import mujoco
import numpy as np

from moonyard.engines.mujoco.bodies import MASKS
from moonyard.runtime.compiled import compiled
from moonyard.runtime.vectors import add, dot, get, norm, put, scaled
from moonyard.world import World

LEEWAY = 0.6
"""The distance that a body may move before the nearby rocks are selected again, in metres."""
SPARE = 4
"""The pool has twice as many meshes as were last needed, and this many more."""
PARKED = (0, 0, -1e6)
"""The position of unused meshes, far below the terrain."""
Motion = tuple[list[float], list[float]]
"""A body's position and velocity."""


class RockPool:
    """A small pool of meshes that are reshaped to match the rocks near a robot or movable prop.

    Compiling a mesh for every rock would take longer than most episodes do.
    """

    def __init__(self, world: World, radii: Sequence[float]) -> None:
        """`radii` holds the radius of each body's bounding sphere about its base frame."""
        self._world, self._radii = world, radii
        self._period = world.settings.control.period
        self._anchors = [[math.inf] * 3] * len(radii)
        self._corners = 2 + world.ground.rock_shapes.shape[1] // 2  # by Euler's formula
        self._held: list[Any] = []
        """The key of each mesh's rock, or None if the mesh is spare."""
        self.wanted: dict[Any, np.ndarray] = {}
        """The selected rocks, each as an array of one row, by a key that identifies it."""

    @property
    def too_small(self) -> bool:
        return len(self.wanted) > len(self._held)

    def choose(self, bodies: Sequence[Motion]) -> bool:
        """Select the rocks that the next step may touch. Return False if no update was due."""
        for (position, velocity), anchor in zip(bodies, self._anchors, strict=True):
            if math.dist(position, anchor) + 2 * self._period * math.hypot(*velocity) >= LEEWAY:
                break
        else:
            return False
        self._anchors, self.wanted = [position for position, _ in bodies], {}
        for ((x, y, z), velocity), radius in zip(bodies, self._radii, strict=True):
            stride = 2 * self._period * math.hypot(*velocity)
            rocks = self._world.rocks_near(x, y, reach := radius + LEEWAY + stride + 0.1)
            for row in _within(rocks, float(x), float(y), float(z), reach).tolist():
                # A streamed rock has no lasting row, so its fields identify it. The hash of its
                # place decides the order of the meshes, on which a trajectory depends.
                fields = rocks[row].item()
                key = (hash(fields[:2]), fields) if self._world.tiles else row
                self.wanted[key] = rocks[row : row + 1]
        return True

    def add_to(self, spec: Any) -> None:
        """Add a mesh for each selected rock, and spare meshes for later selections."""
        rocks = self._world.ground.rocks
        largest = np.hypot(rocks["diameter"], rocks["height"]).max(initial=0)
        if self._world.tiles:
            terrain = self._world.settings.terrain
            largest = math.sqrt(2) * terrain.widest_rock
            if terrain.add:  # Only an added rock can be taller than it is wide.
                largest = terrain.add.rock_rows(np.zeros(2))["height"].max(initial=largest)
        # Every mesh slows each physics step down, so there are none until one is needed.
        self._held = [None] * (2 * len(self.wanted) + SPARE if self.wanted else 0)
        # Compiled bounding boxes cannot be changed, so each mesh starts as a cube that is large
        # enough to contain any rock. Its other vertices are inside, where they are quick to compile.
        cube = 2.0 * np.indices((2, 2, 2)).reshape(3, -1).T - 1
        inside = np.linspace((-0.5, 0, 0), (0.5, 0, 0), self._corners - len(cube))
        vertices = (largest * np.concatenate([cube, inside])).ravel().tolist()
        for slot in range(len(self._held)):
            spec.add_mesh(name=f"rock{slot}", uservert=vertices)
            body = spec.worldbody.add_body(mocap=True, pos=PARKED)
            body.add_geom(
                name=f"rock{slot}",
                type=mujoco.mjtGeom.mjGEOM_MESH,
                meshname=f"rock{slot}",
                **MASKS["objects"],
            )

    def place(self, model: Any, data: Any) -> None:
        """Park the meshes of rocks that are no longer selected, and assign meshes to new ones."""
        for slot, index in enumerate(self._held):
            if index not in self.wanted:
                self._held[slot], data.mocap_pos[slot] = None, PARKED
        for index in sorted(self.wanted.keys() - set(self._held)):
            slot = self._held.index(None)
            self._held[slot] = index
            self._shape(model, data, slot, self.wanted[index])

    def _shape(self, model: Any, data: Any, slot: int, rock: np.ndarray) -> None:
        """Give the mesh in `slot` the vertices and position of `rock`."""
        geom = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, f"rock{slot}")
        first = model.mesh_vertadr[slot]
        outline = _corners(self._world.ground.rock_shapes[rock["shape"][0]].tobytes())
        mujoco.mju_quat2Mat(axes := np.empty(9), model.geom_quat[geom])
        vertices = model.mesh_vert[first : first + self._corners]
        *centre, model.geom_rbound[geom] = _fill(vertices, outline, rock.copy(), axes)
        # The hull graph describes the placeholder cube, so make MuJoCo search every vertex.
        model.mesh_graphadr[slot] = -1
        data.mocap_pos[slot] = centre - model.geom_pos[geom]


@compiled
def _fill(
    vertices: np.ndarray, outline: np.ndarray, rocks: np.ndarray, axes: np.ndarray
) -> tuple[float, float, float, float]:
    """Place a shape's corners as `rock_triangles` does, about their centre and along some axes.

    Returns that centre in the world frame, and the radius of a bounding sphere about it.
    """
    rock, corners = rocks[0], np.empty((len(outline), 3))
    cos, sin = math.cos(rock.yaw), math.sin(rock.yaw)
    for k in range(len(outline)):
        x, y = outline[k, 0] * rock.diameter / 2, outline[k, 1] * rock.width / 2
        z = rock.top + (outline[k, 2] - 1) * rock.height / 2
        put(corners[k], (rock.x + cos * x - sin * y, rock.y + sin * x + cos * y, z))
    centre, radius = scaled(get(corners.sum(axis=0)), 1 / len(corners)), 0.0
    for k in range(len(corners)):
        arm = add(get(corners[k]), centre, -1.0)
        radius = max(radius, norm(arm))
        for axis in range(3):
            vertices[k, axis] = dot(arm, get(axes[axis::3]))
    return centre[0], centre[1], centre[2], radius


@compiled
def _within(rocks: np.ndarray, x: float, y: float, z: float, reach: float) -> np.ndarray:
    """Return the rows of the rocks that may be within `reach` of a point."""
    rows, count = np.empty(len(rocks), np.int64), 0
    for row, rock in enumerate(rocks):
        far = reach + rock["diameter"] / 2
        if (rock["x"] - x) ** 2 + (rock["y"] - y) ** 2 < far**2 and z - rock["top"] < reach:
            rows[count], count = row, count + 1
    return rows[:count]


@lru_cache(256)
def _corners(shape: bytes) -> np.ndarray:
    """Return the distinct vertices of a shape's triangles."""
    return np.unique(np.frombuffer(shape, np.float32).reshape(-1, 3), axis=0)

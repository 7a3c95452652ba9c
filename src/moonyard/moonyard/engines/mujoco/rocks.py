"""Collision meshes for a world's rocks in MuJoCo."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import mujoco
import numpy as np

from moonyard.engines.mujoco.bodies import MASKS
from moonyard.terrain.catalogues.rocks import rock_triangles
from moonyard.world import World

LEEWAY = 0.6
"""The distance that a body may move before the nearby rocks are selected again, in metres."""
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
        self._anchors = [(math.inf, math.inf)] * len(radii)
        self._corners = 2 + world.ground.rock_shapes.shape[1] // 2  # by Euler's formula
        self._held: list[int | None] = []
        self.wanted: dict[int, np.ndarray] = {}
        """The selected rocks, each as an array of one row, by a number that identifies it."""

    @property
    def too_small(self) -> bool:
        return len(self.wanted) > len(self._held)

    def choose(self, bodies: Sequence[Motion]) -> bool:
        """Select the rocks that the next step may touch. Return False if no update was due."""
        places = [position[:2] for position, _ in bodies]
        strides = [2 * self._period * math.hypot(*velocity) for _, velocity in bodies]
        if all(
            math.dist(*pair) + stride < LEEWAY
            for *pair, stride in zip(places, self._anchors, strides, strict=True)
        ):
            return False
        self._anchors, self.wanted = [(x, y) for x, y in places], {}
        for (x, y), radius, stride in zip(places, self._radii, strides, strict=True):
            rocks = self._world.rocks_near(x, y, reach := radius + LEEWAY + stride + 0.1)
            gaps = np.hypot(rocks["x"] - x, rocks["y"] - y) - rocks["diameter"] / 2
            for row in np.flatnonzero(gaps < reach).tolist():
                # A streamed rock has no lasting row, so its place identifies it.
                key = hash(rocks[["x", "y"]][row].item()) if self._world.tiles else row
                self.wanted[key] = rocks[row : row + 1]
        return True

    def add_to(self, spec: Any) -> None:
        """Add a mesh for each selected rock, and spare meshes for later selections."""
        rocks = self._world.ground.rocks
        largest = np.hypot(rocks["diameter"], rocks["height"]).max(initial=0)
        if self._world.tiles:  # No rock is taller than it is wide.
            largest = math.sqrt(2) * self._world.settings.terrain.widest_rock
        self._held = [None] * (2 * len(self.wanted) + 10 if largest else 0)
        # Compiled bounding boxes cannot be changed, so each mesh starts as a ball that is large
        # enough to contain any rock.
        z, turn = np.linspace(-1, 1, self._corners), 2.4 * np.arange(self._corners)
        ball = np.column_stack(
            [np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z]
        )
        ball *= largest
        for slot in range(len(self._held)):
            spec.add_mesh(name=f"rock{slot}", uservert=ball.ravel().tolist())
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
        shapes = self._world.ground.rock_shapes
        corners = rock_triangles(rock, shapes).reshape(-1, 3)[
            _corners(shapes[rock["shape"][0]].tobytes())
        ]
        centre = corners.mean(axis=0)
        geom, axes = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, f"rock{slot}"), np.empty(9)
        mujoco.mju_quat2Mat(axes, model.geom_quat[geom])
        first = model.mesh_vertadr[slot]
        model.mesh_vert[first : first + self._corners] = (corners - centre) @ axes.reshape(3, 3)
        # The hull graph describes the placeholder ball, so make MuJoCo search every vertex.
        model.mesh_graphadr[slot] = -1
        model.geom_rbound[geom] = np.linalg.norm(corners - centre, axis=1).max()
        data.mocap_pos[slot] = centre - model.geom_pos[geom]


@lru_cache(256)
def _corners(shape: bytes) -> np.ndarray:
    """Return the index of each distinct vertex's first occurrence among a shape's triangles."""
    return np.unique(np.frombuffer(shape, np.float32).reshape(-1, 3), axis=0, return_index=True)[1]

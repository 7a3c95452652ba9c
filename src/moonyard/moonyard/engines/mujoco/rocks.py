"""A world's rocks in MuJoCo."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import mujoco
import numpy as np

from moonyard.state import CONTROL_PERIOD
from moonyard.terrain.catalogues.rocks import rock_triangles
from moonyard.world import World

LEEWAY = 0.6
"""Metres that a body may move before the rocks around it are chosen again."""
PARKED = (0, 0, -1e6)
Motion = tuple[list[float], list[float]]
"""A body's position and velocity."""


class RockPool:
    """A few meshes that take the exact shapes of whichever rocks are near a body.

    Compiling a mesh for every rock would take longer than most episodes do.
    """

    def __init__(self, world: World, radii: Sequence[float]) -> None:
        """`radii` are those of spheres about the bodies' base frames that hold them."""
        self._world, self._radii = world, radii
        self._anchors = [(math.inf, math.inf)] * len(radii)
        self._corners = 2 + world.ground.rock_shapes.shape[1] // 2  # by Euler's formula
        self._held: list[int | None] = []
        self.wanted: set[int] = set()

    @property
    def too_small(self) -> bool:
        return len(self.wanted) > len(self._held)

    def choose(self, bodies: Sequence[Motion]) -> bool:
        """Choose the rocks that the coming step may touch. Returns whether they were chosen anew."""
        places = [position[:2] for position, _ in bodies]
        strides = [2 * CONTROL_PERIOD * math.hypot(*velocity) for _, velocity in bodies]
        if all(
            math.dist(*pair) + stride < LEEWAY
            for *pair, stride in zip(places, self._anchors, strides, strict=True)
        ):
            return False
        rocks, self.wanted = self._world.rocks, set()
        self._anchors = [(x, y) for x, y in places]
        for (x, y), radius, stride in zip(places, self._radii, strides, strict=True):
            gaps = np.hypot(rocks["x"] - x, rocks["y"] - y) - rocks["diameter"] / 2
            self.wanted.update(np.flatnonzero(gaps < radius + LEEWAY + stride + 0.1).tolist())
        return True

    def add_to(self, spec: Any) -> None:
        """Add more than enough meshes for the rocks that are wanted."""
        rocks = self._world.rocks
        self._held = [None] * (2 * len(self.wanted) + 10 if len(rocks) else 0)
        # The compiler's bounding boxes cannot be changed, so it gets a ball that holds any rock.
        z, turn = np.linspace(-1, 1, self._corners), 2.4 * np.arange(self._corners)
        ball = np.column_stack(
            [np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z]
        )
        ball *= np.hypot(rocks["diameter"], rocks["height"]).max(initial=0)
        for slot in range(len(self._held)):
            spec.add_mesh(name=f"rock{slot}", uservert=ball.ravel().tolist())
            body = spec.worldbody.add_body(mocap=True, pos=PARKED)
            body.add_geom(
                name=f"rock{slot}", type=mujoco.mjtGeom.mjGEOM_MESH, meshname=f"rock{slot}"
            )

    def place(self, model: Any, data: Any) -> None:
        for slot, index in enumerate(self._held):
            if index not in self.wanted:
                self._held[slot], data.mocap_pos[slot] = None, PARKED
        for index in sorted(self.wanted - set(self._held)):
            slot = self._held.index(None)
            self._held[slot] = index
            self._shape(model, data, slot, self._world.rocks[index : index + 1])

    def _shape(self, model: Any, data: Any, slot: int, rock: np.ndarray) -> None:
        shapes = self._world.ground.rock_shapes
        corners = rock_triangles(rock, shapes).reshape(-1, 3)[
            _corners(shapes[rock["shape"][0]].tobytes())
        ]
        centre = corners.mean(axis=0)
        geom, axes = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, f"rock{slot}"), np.empty(9)
        mujoco.mju_quat2Mat(axes, model.geom_quat[geom])
        first = model.mesh_vertadr[slot]
        model.mesh_vert[first : first + self._corners] = (corners - centre) @ axes.reshape(3, 3)
        model.mesh_graphadr[slot] = -1  # the ball's edges are not this rock's: search every corner
        model.geom_rbound[geom] = np.linalg.norm(corners - centre, axis=1).max()
        data.mocap_pos[slot] = centre - model.geom_pos[geom]


@lru_cache(256)
def _corners(shape: bytes) -> np.ndarray:
    """Where each corner first comes among a shape's triangles."""
    return np.unique(np.frombuffer(shape, np.float32).reshape(-1, 3), axis=0, return_index=True)[1]

"""Applies the soil's forces in MuJoCo, before every physics step."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import mujoco
import numpy as np

from moonyard.engines.mujoco.bodies import link_names
from moonyard.engines.mujoco.props import loose_name
from moonyard.robots import Body
from moonyard.runtime.compiled import Boxed, compiled, exact_kernel
from moonyard.runtime.vectors import add, cross, get
from moonyard.soil.model import Arrays, SoilModel, step_soil
from moonyard.soil.surface import Surface


class Views(NamedTuple):
    """MuJoCo's arrays, by body."""

    roots: np.ndarray
    positions: np.ndarray
    quaternions: np.ndarray
    centres: np.ndarray
    tree_centres: np.ndarray
    velocities: np.ndarray
    wrenches: np.ndarray
    commanded: np.ndarray
    """The wrenches that hold for the whole control step."""


class SoilStepper:
    """Steps a compiled model, and adds the soil's forces in each physics step."""

    def __init__(
        self,
        model: Any,
        data: Any,
        bodies: Mapping[str, Body],
        soil: SoilModel,
        surface: Surface,
    ) -> None:
        """`bodies` maps MuJoCo names to robots."""
        self._model, self._data = model, data
        motion = data.xpos, data.xquat, data.xipos, data.subtree_com, data.cvel
        views = Views(model.body_rootid, *motion, data.xfrc_applied, np.zeros((model.nbody, 6)))
        self.commanded = views.commanded
        names = [link_names(name, body.model) for name, body in bodies.items()]
        pushed = (names[k][link] if link else loose_name(k - len(names)) for k, link in soil.links)
        rows = np.array([model.body(name).id for name in pushed], np.int64)
        self._soil = Boxed((views, rows, soil.arrays, surface))

    def step(self, updates: int) -> None:
        model, data, soil = self._model, self._data, self._soil
        for _ in range(updates):
            mujoco.mj_step1(model, data)
            _apply_boxed_soil(soil)
            mujoco.mj_step2(model, data)


@compiled
def _apply_boxed_soil(boxed: Boxed) -> None:
    _apply_soil(*boxed.value)


@exact_kernel
def _apply_soil(views: Views, rows: np.ndarray, arrays: Arrays, surface: Surface) -> None:
    for body in range(len(views.wrenches)):
        for column in range(6):
            views.wrenches[body, column] = views.commanded[body, column]
    _read(views, rows, arrays.motions)
    step_soil(arrays, surface)
    _add(views, rows, arrays.wrenches)


@exact_kernel
def _read(views: Views, rows: np.ndarray, motions: np.ndarray) -> None:
    """Fill in the bodies' motions. MuJoCo gives velocities at each robot's centre of mass."""
    for k, body in enumerate(rows):
        position, spin = get(views.positions[body]), get(views.velocities[body])
        arm = add(position, get(views.tree_centres[views.roots[body]]), -1.0)
        velocity = add(get(views.velocities[body], 3), cross(spin, arm))
        motions[k, 6] = views.quaternions[body, 0]
        for axis in range(3):
            motions[k, axis], motions[k, 3 + axis] = (
                position[axis],
                views.quaternions[body, 1 + axis],
            )
            motions[k, 7 + axis], motions[k, 10 + axis] = velocity[axis], spin[axis]


@exact_kernel
def _add(views: Views, rows: np.ndarray, wrenches: np.ndarray) -> None:
    """Add wrenches about the bodies' origins. MuJoCo applies them at the centres of mass."""
    for k, body in enumerate(rows):
        arm = add(get(views.positions[body]), get(views.centres[body]), -1.0)
        torque = add(get(wrenches[k], 3), cross(arm, get(wrenches[k])))
        for axis in range(3):
            views.wrenches[body, axis] += wrenches[k, axis]
            views.wrenches[body, 3 + axis] += torque[axis]

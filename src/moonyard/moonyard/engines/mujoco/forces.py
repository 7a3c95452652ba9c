"""Applies the bodies' link forces in MuJoCo, before every physics step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from moonyard.engines.mujoco.bodies import link_names
from moonyard.robots import Body
from moonyard.robots.model import LinkForce


def forced_bodies(model: Any, bodies: Mapping[str, Body]) -> list[np.ndarray]:
    """Return the MuJoCo bodies that each of the robots' forces acts on."""
    return [
        np.array([model.body(link_names(name, body.model)[link]).id for link in force.links])
        for name, body in bodies.items()
        for force in body.forces
    ]


def add_link_forces(
    model: Any, data: Any, forces: Sequence[LinkForce], targets: Sequence[np.ndarray]
) -> None:
    """Add each force to `xfrc_applied`. Call this between `mj_step1` and `mj_step2`."""
    for force, rows in zip(forces, targets, strict=True):
        positions, spins = data.xpos[rows], data.cvel[rows, :3]
        # MuJoCo gives velocities at the robot's centre of mass, and applies forces at the link's.
        arms = positions - data.subtree_com[model.body_rootid[rows]]
        velocities = data.cvel[rows, 3:] + np.cross(spins, arms)
        motions = np.hstack([positions, data.xquat[rows][:, [1, 2, 3, 0]], velocities, spins])
        wrenches = np.array(force(motions, model.opt.timestep), float)
        wrenches[:, 3:] += np.cross(positions - data.xipos[rows], wrenches[:, :3])
        np.add.at(data.xfrc_applied, rows, wrenches)

"""Adds a world's props to a MuJoCo model, and reads their states."""

from typing import Any

import mujoco
import numpy as np

from moonyard.engines.mujoco.bodies import CONTACT, GEOMS, MASKS, PRECISE_CONTACT, placed
from moonyard.runtime.compiled import compiled
from moonyard.state import PropStates
from moonyard.world import World


def loose_name(number: int) -> str:
    """Return the MuJoCo name of a prop, given its index among the movable props."""
    return f"loose{number}"


class Props:
    """A world's props. Movable ones are free bodies, which sleep at rest and then cost little."""

    def __init__(self, world: World) -> None:
        self._world, self.states = world, world.prop_starts
        self._loose = np.flatnonzero([not prop.fixed for prop in world.props])
        solids = (world.props[index].solid for index in self._loose)
        self.reaches = [
            float(np.linalg.norm(one.envelope.vertices, axis=1).max()) for one in solids
        ]
        """For each movable prop, the radius of a bounding sphere about its origin, in metres."""

    def add_to(self, spec: Any) -> None:
        """Add the props. Call this after adding the robots, so that the props' joints come last."""
        for index, prop in enumerate(self._world.props):
            solid, body = prop.solid, spec.worldbody.add_body(**placed(prop.pose))
            body.explicitinertial, body.mass, body.ipos = True, solid.mass, solid.centre
            body.fullinertia = solid.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
            if not prop.fixed:
                body.name = loose_name(int(self._loose.searchsorted(index)))
                body.add_freejoint()
            contact = {
                "priority": 1,  # A prop's friction overrides the ground's, but not a robot's.
                "condim": 3 if solid.friction else 1,
                "friction": (solid.friction, 0, 0),
                **(PRECISE_CONTACT if prop.machined else CONTACT),
                **MASKS["all"],
            }
            for number, piece in enumerate(solid.hulls):
                if prop.machined and (box := piece.as_box()):
                    body.add_geom(type=GEOMS["box"], size=box[1] / 2, **placed(box[0]), **contact)
                    continue
                name = f"prop{index}/{number}"
                spec.add_mesh(
                    name=name,
                    uservert=piece.vertices.ravel().tolist(),
                    userface=piece.faces.ravel().tolist(),
                )
                body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, **contact)

    def names(self, model: Any) -> dict[int, str]:
        """Return the props' names by their MuJoCo bodies, which are the model's last ones."""
        props = self._world.props
        return {body: prop.name for body, prop in enumerate(props, model.nbody - len(props))}

    def start(self, data: Any) -> None:
        """Set the initial velocities of the movable props."""
        for row, index in enumerate(self._loose, -len(self._loose)):
            prop = self._world.props[index]
            data.qvel[6 * row :][:6] = *prop.velocity[:3], *prop.velocity[3:] @ prop.pose.rotation

    def read(self, data: Any) -> PropStates:
        if count := len(self._loose):
            values = self.states.array.copy()
            _read(values, self._loose, data.qpos[-7 * count :], data.qvel[-6 * count :])
            self.states = PropStates(self.states.names, values)
        return self.states

    def motions(self) -> list[tuple[list[float], list[float]]]:
        """Return the position and linear velocity of each movable prop."""
        return [(row[:3], row[7:10]) for row in self.states.array[self._loose].tolist()]


@compiled
def _read(values: np.ndarray, rows: np.ndarray, qpos: np.ndarray, qvel: np.ndarray) -> None:
    """Copy the states of the movable props into the given `rows` of `values`.

    MuJoCo stores quaternions with w first and angular velocities in the body frame, so both are
    converted.
    """
    for k in range(len(rows)):
        row, w = values[rows[k]], qpos[7 * k + 3]
        for i in range(3):
            row[i], row[3 + i], row[7 + i] = qpos[7 * k + i], qpos[7 * k + 4 + i], qvel[6 * k + i]
        a, b, c, x, y, z = row[3], row[4], row[5], qvel[6 * k + 3], qvel[6 * k + 4], qvel[6 * k + 5]
        tx, ty, tz = 2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)
        row[6], row[10] = w, x + w * tx + b * tz - c * ty
        row[11], row[12] = y + w * ty + c * tx - a * tz, z + w * tz + a * ty - b * tx

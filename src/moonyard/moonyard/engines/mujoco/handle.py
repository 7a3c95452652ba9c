"""Reads and commands one robot of a compiled MuJoCo model. This code runs on every step."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from moonyard.engines.motors import Drives
from moonyard.engines.mujoco.bodies import motor_limit
from moonyard.robots.model import Body
from moonyard.runtime.compiled import compiled
from moonyard.state import BodyState


class Handle:
    """Views into MuJoCo's arrays for one robot.

    Each motor has two degrees of freedom: a slipping joint, followed by a flywheel. The docstring
    of `bodies.py` explains why.
    """

    def __init__(self, model: Any, data: Any, name: str, body: Body) -> None:
        free, joints = model.joint(name), body.model.movable
        self.base, (q,), (v,) = model.jnt_bodyid[free.id], free.qposadr, free.dofadr
        count = 6 + len(joints) + len(body.motors)
        self._qpos, self._qvel = data.qpos[q : q + count + 1], data.qvel[v : v + count]
        self._forces, self._friction = data.qfrc_applied[v:][:count], model.dof_frictionloss[v:]
        self._centre, self._damping = model.body_ipos[self.base], model.dof_damping[v : v + count]
        dofs = {joint.name: model.joint(f"{name}/{joint.name}").dofadr[0] - v for joint in joints}
        self._firsts = np.array(list(dofs.values()), np.int64)
        self._slips = np.array([dofs[motor] for motor in body.motors], np.int64)
        links = model.dof_bodyid[v + self._firsts].astype(np.int64)
        self._loads = self._firsts, links, data.cdof[v:], data.cfrc_int

        # Gazebo applies friction along and across a wheel separately, so a skid-steer rover turns
        # as commanded. With MuJoCo's friction cone it would turn more slowly. This matrix
        # compensates by scaling the part of the wheel speeds that turns the rover.
        self._gearing = np.eye(len(body.motors))
        if skid := body.skid:
            wheels = slice(len(skid.pattern))
            self._gearing[wheels, wheels] += (skid.loss - 1) * np.outer(skid.pattern, skid.pattern)
        self._joints = np.eye(count)[list(dofs.values())].reshape(len(joints), count)
        """The matrix that maps MuJoCo's degrees of freedom to the robot model's joints."""
        rows = body.model.rows(body.motors)
        slips = self._joints[rows]
        self._joints[rows] = np.linalg.solve(self._gearing, slips + np.roll(slips, 1, axis=1))
        self._efforts: list[float] = []

    def start(self, body: Body) -> None:
        """Set the robot's initial velocity, and its joints' positions and velocities."""
        self._qvel[:6] = *body.velocity[:3], *body.velocity[3:] @ body.pose.rotation
        self._qpos[self._firsts + 1] = body.positions or 0
        self._qvel[self._firsts] = body.joint_velocities or 0

    def apply(self, drives: Drives) -> None:
        if drives.efforts != self._efforts:
            self._efforts = drives.efforts
            self._friction[self._slips] = list(map(motor_limit, drives.efforts))
        speeds = np.array(drives.speeds, float)
        _drive(speeds, self._qvel, self._forces, self._slips, self._gearing, self._damping)

    def at_centre(self, wrench: Sequence[float]) -> np.ndarray:
        """Move a wrench from the base's origin to its centre of mass, where MuJoCo applies it."""
        arm = self.read().pose.rotation @ self._centre
        return np.append(wrench[:3], wrench[3:] - np.cross(arm, wrench[:3]))

    def read(self, **fields: Any) -> BodyState:
        """Return the robot's state, with the given other fields."""
        values, efforts = _read(self._qpos, self._qvel, self._joints, *self._loads)
        return BodyState.from_fields(values, joint_efforts=efforts, **fields)


@compiled
def _drive(
    speeds: np.ndarray,
    qvel: np.ndarray,
    forces: np.ndarray,
    slips: np.ndarray,
    gearing: np.ndarray,
    damping: np.ndarray,
) -> None:
    """Set the speeds of the flywheels."""
    for motor, slip in enumerate(slips):
        target = (gearing[motor] * speeds).sum()
        qvel[slip] += qvel[slip + 1] - target  # the wheel itself keeps its speed
        qvel[slip + 1], forces[slip] = target, -damping[slip] * target


@compiled
def _read(
    qpos: np.ndarray,
    qvel: np.ndarray,
    joints: np.ndarray,
    dofs: np.ndarray,
    links: np.ndarray,
    axes: np.ndarray,
    loads: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the robot's state in the array layout of `BodyState`, and its joints' efforts.

    MuJoCo stores quaternions with w first and angular velocities in the body frame, so both are
    converted.
    """
    w, axis, spin = qpos[3], qpos[4:7], qvel[3:6]
    turned = spin + 2 * np.cross(axis, np.cross(axis, spin) + w * spin)
    angles, rates = (joints * qpos[1:]).sum(axis=1), (joints * qvel).sum(axis=1)
    efforts = np.zeros(len(dofs))
    for joint in range(len(dofs)):
        for k in range(6):
            efforts[joint] += axes[dofs[joint], k] * loads[links[joint], k]
    return np.concatenate((qpos[:3], axis, qpos[3:4], qvel[:3], turned, angles, rates)), efforts

"""Reads and commands one robot of a compiled MuJoCo model. This code runs on every step."""

from typing import Any

import numpy as np

from moonyard.robots.model import Body
from moonyard.runtime.compiled import compiled
from moonyard.state import CONTROL_PERIOD, SERVO_SPEED, BodyState


class Handle:
    """Views into MuJoCo's arrays for one robot.

    Each motor has two degrees of freedom: a slipping joint, followed by a flywheel. The docstring
    of `bodies.py` explains why.
    """

    def __init__(self, model: Any, data: Any, name: str, body: Body) -> None:
        free, joints = model.joint(name), body.model.movable
        base, (q,), (v,) = model.jnt_bodyid[free.id], free.qposadr, free.dofadr
        count = 6 + len(joints) + len(body.motors)
        self._qpos, self._qvel = data.qpos[q : q + count + 1], data.qvel[v : v + count]
        self._forces, self._wrench = data.qfrc_applied[v : v + count], data.xfrc_applied[base]
        self._centre, self._damping = model.body_ipos[base], model.dof_damping[v : v + count]
        dofs = {joint.name: model.joint(f"{name}/{joint.name}").dofadr[0] - v for joint in joints}
        self._firsts = np.array(list(dofs.values()), np.int64)
        self._slips = np.array([dofs[motor] for motor in body.motors], np.int64)
        self._servos = np.array([motor in body.servos for motor in body.motors], bool)

        # Gazebo applies friction along and across a wheel separately, so a skid-steer rover turns
        # as commanded. With MuJoCo's friction cone it would turn more slowly. This matrix
        # compensates by scaling the part of the wheel speeds that turns the rover.
        self._gearing = np.eye(len(body.motors))
        if body.skid:
            self._gearing += (body.skid.loss - 1) * np.outer(body.skid.pattern, body.skid.pattern)
        self._joints = np.eye(count)[list(dofs.values())].reshape(len(joints), count)
        """The matrix that maps MuJoCo's degrees of freedom to the robot model's joints."""
        rows = body.model.rows(body.motors)
        slips = self._joints[rows]
        self._joints[rows] = np.linalg.solve(self._gearing, slips + np.roll(slips, 1, axis=1))
        self._pushed = False

    def start(self, body: Body) -> None:
        """Set the robot's initial velocity and joint positions."""
        self._qvel[:6] = *body.velocity[:3], *body.velocity[3:] @ body.pose.rotation
        if body.positions:
            self._qpos[self._firsts + 1] = body.positions

    def apply(self, command: np.ndarray) -> None:
        motors = self._slips, self._servos, self._gearing, self._damping
        pushed = _drive(command, self._qpos, self._qvel, self._forces, *motors)
        if pushed or self._pushed:
            arm = self.read().pose.rotation @ self._centre  # MuJoCo pushes at the centre of mass
            self._wrench[:] = *command[:3], *(command[3:6] - np.cross(arm, command[:3]))
        self._pushed = pushed

    def read(self) -> BodyState:
        return BodyState.from_array(_read(self._qpos, self._qvel, self._joints))


@compiled
def _drive(
    command: np.ndarray,
    qpos: np.ndarray,
    qvel: np.ndarray,
    forces: np.ndarray,
    slips: np.ndarray,
    servos: np.ndarray,
    gearing: np.ndarray,
    damping: np.ndarray,
) -> bool:
    """Set the speeds of the flywheels, and return whether the command has a nonzero wrench."""
    for motor, slip in enumerate(slips):
        target = (gearing[motor] * command[6:]).sum()
        if servos[motor]:
            error = target - qpos[slip + 1] - qpos[slip + 2]
            target = min(max(error / CONTROL_PERIOD, -SERVO_SPEED), SERVO_SPEED)
        qvel[slip] += qvel[slip + 1] - target  # the wheel itself keeps its speed
        qvel[slip + 1], forces[slip] = target, -damping[slip] * target
    return bool(command[:6].any())


@compiled
def _read(qpos: np.ndarray, qvel: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Return the robot's state in the array layout of `BodyState`.

    MuJoCo stores quaternions with w first and angular velocities in the body frame, so both are
    converted.
    """
    w, axis, spin = qpos[3], qpos[4:7], qvel[3:6]
    turned = spin + 2 * np.cross(axis, np.cross(axis, spin) + w * spin)
    angles, rates = (joints * qpos[1:]).sum(axis=1), (joints * qvel).sum(axis=1)
    return np.concatenate((qpos[:3], axis, qpos[3:4], qvel[:3], turned, angles, rates))

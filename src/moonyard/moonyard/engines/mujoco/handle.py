"""Reads and commands one robot of a compiled MuJoCo model. This code runs on every step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from moonyard.engines.motors import Drives
from moonyard.engines.mujoco.bodies import motor_limit
from moonyard.robots.model import Body
from moonyard.runtime.compiled import Boxed, compiled
from moonyard.runtime.vectors import Vec, add, cross, get, put, turned
from moonyard.state import BodyState


class Handle:
    """Views into MuJoCo's arrays for one robot.

    Each servo has two degrees of freedom: a slipping joint, followed by a flywheel. The docstring
    of `bodies.py` explains why.
    """

    def __init__(self, model: Any, data: Any, name: str, body: Body) -> None:
        free, joints = model.joint(name), body.model.movable
        self._base, (q,), (v,) = int(model.jnt_bodyid[free.id]), free.qposadr, free.dofadr
        count = 6 + len(joints) + len(body.servos)
        self._qpos, self._qvel = data.qpos[q : q + count + 1], data.qvel[v : v + count]
        self._forces, self._friction = data.qfrc_applied[v:][:count], model.dof_frictionloss[v:]
        self._centre, self._damping = model.body_ipos[self._base], model.dof_damping[v : v + count]
        dofs = {joint.name: model.joint(f"{name}/{joint.name}").dofadr[0] - v for joint in joints}
        self._firsts = np.array(list(dofs.values()), np.int64)
        self._slips = np.array([dofs[motor] for motor in body.servos], np.int64)
        links = model.dof_bodyid[v + self._firsts].astype(np.int64)
        loads = self._firsts, links, data.cdof[v:], data.cfrc_int

        # Gazebo applies friction along and across a wheel separately, so a skid-steer rover turns
        # as commanded. With MuJoCo's friction cone it would turn more slowly. This matrix
        # compensates by scaling the part of the wheel speeds that turns the rover.
        self._gearing = np.eye(len(body.servos))
        if skid := body.skid:
            wheels = slice(len(skid.pattern))
            self._gearing[wheels, wheels] += (skid.loss - 1) * np.outer(skid.pattern, skid.pattern)
        self._joints = np.eye(count)[list(dofs.values())].reshape(len(joints), count)
        """The matrix that maps MuJoCo's degrees of freedom to the robot model's joints."""
        rows = body.model.rows(body.servos)
        slips = self._joints[rows]
        self._joints[rows] = np.linalg.solve(self._gearing, slips + np.roll(slips, 1, axis=1))
        self._efforts: list[float] = []
        self._size = 13 + 2 * len(joints)
        self._motors = Boxed((self._qvel, self._forces, self._slips, self._gearing, self._damping))
        first = model.actuator(f"{name}/{next(iter(body.gains))}").id if body.gains else 0
        actuators = data.ctrl, model.actuator_biasprm, model.actuator_forcerange
        self._actuators = Boxed(tuple(one[first:] for one in actuators)) if body.gains else None
        self._state = Boxed((self._qpos, self._qvel, self._joints, *loads))

    def start(self, body: Body) -> None:
        """Set the robot's initial velocity, and its joints' positions and velocities."""
        self._qvel[:6] = *body.velocity[:3], *body.velocity[3:] @ body.pose.rotation
        self._qpos[self._firsts + 1] = body.positions or 0
        self._qvel[self._firsts] = body.joint_velocities or 0

    def apply(self, drives: Drives) -> None:
        if drives.efforts != self._efforts:
            self._efforts = drives.efforts
            self._friction[self._slips] = list(map(motor_limit, drives.efforts))
        if drives.speeds:
            _drive(np.array(drives.speeds, float), self._motors)
        self.apply_pd(drives.pd)

    def apply_pd(self, rows: np.ndarray) -> None:
        if self._actuators is not None:
            _actuate(rows, self._actuators)

    def push(self, wrenches: np.ndarray, wrench: Sequence[float]) -> None:
        """Set the base's row of `wrenches` from a wrench about its origin."""
        _push(wrenches, self._base, self._qpos, self._centre, *wrench)

    def read(self, fields: Mapping[str, Any]) -> BodyState:
        """Return the robot's state, with the given other fields."""
        values, size = _read(self._state), self._size
        return BodyState.from_fields(values[:size], joint_efforts=values[size:], **fields)


@compiled
def _drive(speeds: np.ndarray, motors: Boxed) -> None:
    """Set the speeds of the flywheels."""
    qvel, forces, slips, gearing, damping = motors.value
    for motor, slip in enumerate(slips):
        target = 0.0
        for other, speed in enumerate(speeds):
            target += gearing[motor, other] * speed
        qvel[slip] += qvel[slip + 1] - target  # the wheel itself keeps its speed
        qvel[slip + 1], forces[slip] = target, -damping[slip] * target


@compiled
def _actuate(rows: np.ndarray, actuators: Boxed) -> None:
    controls, biases, ranges = actuators.value
    for k, row in enumerate(rows):
        controls[k], biases[k, 1], biases[k, 2] = row[0], -row[1], -row[2]
        ranges[k, 0], ranges[k, 1] = row[3], row[4]


@compiled
def _push(
    wrenches: np.ndarray, base: int, qpos: np.ndarray, centre: np.ndarray, *wrench: float
) -> None:
    """MuJoCo applies a wrench at the centre of mass."""
    force = get(wrench)
    put(wrenches[base], force)
    put(wrenches[base, 3:], add(get(wrench, 3), cross(_to_world(qpos, get(centre)), force), -1.0))


@compiled
def _to_world(qpos: np.ndarray, vector: Vec) -> Vec:
    """Rotate a vector from the base's axes to the world's. MuJoCo's quaternions start with w."""
    return turned(vector, get(qpos, 4), qpos[3])


@compiled
def _read(state: Boxed) -> np.ndarray:
    """Return the robot's state in the array layout of `BodyState`, and then its joints' efforts."""
    qpos, qvel, joints, dofs, links, axes, loads = state.value
    count = len(dofs)
    values = np.zeros(13 + 3 * count)
    put(values, get(qpos))
    put(values[3:], get(qpos, 4))
    values[6] = qpos[3]
    put(values[7:], get(qvel))
    put(values[10:], _to_world(qpos, get(qvel, 3)))
    for joint in range(count):
        for k in range(6, len(qvel)):
            values[13 + joint] += joints[joint, k] * qpos[k + 1]
            values[13 + count + joint] += joints[joint, k] * qvel[k]
        for k in range(6):
            values[13 + 2 * count + joint] += axes[dofs[joint], k] * loads[links[joint], k]
    return values

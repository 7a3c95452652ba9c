"""Between a rover's commands and an engine's motors: a stuck wheel, and slip."""

import math

import numpy as np

from moonyard.control.controller import Controller
from moonyard.control.randomized_body import stuck_wheel
from moonyard.robots import Rover
from moonyard.runtime.compiled import compiled
from moonyard.soil.traction import SLIPS, Traction
from moonyard.state import BodyState, Command, Moment, PropStates


class DriveController(Controller[Rover]):
    """An engine's ground is rigid. So there a wheel turns only as fast as it covers ground, and
    the turning that soil would swallow is added to what its encoder reports."""

    def prepare(self) -> None:
        robot, settings = self.robot, self.world.settings
        self._stuck = stuck_wheel(robot, settings.fault)
        self._traction, self._rolling = Traction.of_robot(robot, settings), robot.drive.rolling
        self._wheels = np.array(robot.model.rows(robot.drive.wheels))
        self._spin = np.ones(len(robot.model.movable))
        """In this step, each joint's true speed over the engine's."""
        self._angles = np.zeros((2, len(self._spin)))
        """The engine's, and the true ones."""

    def convert(self, due: Command, now: Moment) -> Command:
        motors = np.array(due.motors, float)
        if len(motors) and self._stuck is not None:
            motors[self._stuck] = 0
        if self._traction:
            rise = now.body.pose.rotation[2, 0]
            _slip(motors, self._spin, self._wheels, self._rolling, rise, self._traction.grades)
        return Command(motors.tolist(), due.wrench)

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        if not self._traction:
            return body
        joints = _spun(self._angles, self._spin, body.joint_positions, body.joint_velocities)
        return BodyState(body.pose, body.linear_velocity, body.angular_velocity, *joints)


@compiled
def _slip(
    motors: np.ndarray,
    spin: np.ndarray,
    wheels: np.ndarray,
    rolling: np.ndarray,
    rise: float,
    grades: np.ndarray,
) -> None:
    """Slow each wheel by its slip. `rise` is the sine of the slope straight ahead."""
    spin[:] = 1
    grade = rise / math.sqrt(max(1 - rise**2, 1e-9))
    for index, joint in enumerate(wheels[: len(motors)]):
        if motors[index]:
            travel = 1 - np.interp(grade * np.sign(motors[index] * rolling[index]), grades, SLIPS)
            motors[index] *= travel
            spin[joint] = 1 / travel


@compiled
def _spun(
    angles: np.ndarray, spin: np.ndarray, positions: np.ndarray, velocities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    angles[1] += spin * (positions - angles[0])
    angles[0] = positions
    return angles[1].copy(), spin * velocities

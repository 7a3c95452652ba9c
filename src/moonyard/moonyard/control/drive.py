"""The drive controller, which computes the motor targets and applies a stuck wheel and slip."""

import math

import numpy as np

from moonyard.control.controller import Actuation, Controller
from moonyard.control.randomized_body import stuck_wheel
from moonyard.runtime.compiled import compiled
from moonyard.soil.traction import SLIPS, Traction
from moonyard.state import BodyState, JointCommand, Moment, PropStates, Vector


class DriveController(Controller):
    """Models wheel slip in loose soil, although the engines simulate rigid ground.

    In the engine, each wheel is slowed to the speed at which it covers ground. The rotation lost to
    slip is then added to the joint state that is reported, as an encoder would measure it.
    """

    def prepare(self) -> None:
        robot, settings = self.robot, self.world.settings
        self._stuck = stuck_wheel(robot, settings.fault)
        self._traction, self._rolling = (
            Traction.of_robot(robot, settings),
            robot.drive.kinematics.rolling,
        )
        self._names = robot.drive.wheels
        self._by_speed = [
            pair for pair in enumerate(self._names) if robot.motors[pair[1]] == "velocity"
        ]
        self._wheels = np.array(robot.model.rows(self._names))
        self._spin = np.ones(len(robot.model.movable))
        """The ratio of each joint's true speed to its speed in the engine, during this step."""
        self._angles = np.zeros((2, len(self._spin)))
        """The joint angles: the engine's in row 0, and the true ones in row 1."""

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        if controls is not None:
            drive = self.robot.drive
            actuation.targets.update(zip(drive.motors, drive.motor_targets(*controls), strict=True))

    def adjust(self, now: Moment, actuation: Actuation) -> None:
        targets, others = actuation.targets, actuation.others
        if self._stuck is not None:
            others[self._names[self._stuck]] = JointCommand("velocity", 0.0)
            targets[self._names[self._stuck]] = 0.0
        if self._traction:
            # Slip is modelled only for a wheel that is given a speed.
            speeds = np.zeros(len(self._names))
            driven = (
                [pair for pair in self._by_speed if pair[1] not in others]
                if others
                else self._by_speed
            )
            for index, name in driven:
                speeds[index] = targets[name]
            rise = now.body.pose.rotation[2, 0]
            _slip(speeds, self._spin, self._wheels, self._rolling, rise, self._traction.grades)
            slowed = speeds.tolist()
            for index, name in driven:
                targets[name] = slowed[index]

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        if not self._traction:
            return body
        positions, velocities = _spun(
            self._angles, self._spin, body.joint_positions, body.joint_velocities
        )
        motion = body.pose, body.linear_velocity, body.angular_velocity, positions, velocities
        return BodyState(*motion, joint_efforts=body.joint_efforts, contacts=body.contacts)


@compiled
def _slip(
    motors: np.ndarray,
    spin: np.ndarray,
    wheels: np.ndarray,
    rolling: np.ndarray,
    rise: float,
    grades: np.ndarray,
) -> None:
    """Slow each wheel by its slip, in place. `rise` is the sine of the slope straight ahead."""
    spin[:] = 1
    grade = rise / math.sqrt(max(1 - rise**2, 1e-9))
    for index, joint in enumerate(wheels):
        if motors[index]:
            travel = 1 - np.interp(grade * np.sign(motors[index] * rolling[index]), grades, SLIPS)
            motors[index] *= travel
            spin[joint] = 1 / travel


@compiled
def _spun(
    angles: np.ndarray, spin: np.ndarray, positions: np.ndarray, velocities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Update `angles` in place, and return the joint positions and velocities including slip."""
    angles[1] += spin * (positions - angles[0])
    angles[0] = positions
    return angles[1].copy(), spin * velocities

"""The drive controller, which computes the motor targets and applies a stuck wheel."""

from moonyard.control.controller import Actuation, Controller
from moonyard.control.randomized_body import stuck_wheel
from moonyard.pose import Vector
from moonyard.state import JointCommand, Moment


class DriveController(Controller):
    def prepare(self) -> None:
        self._stuck = stuck_wheel(self.robot, self.world.settings.fault)
        self._turn_gain = self.robot.drive.turn_gain(self.world.settings.has_soil)

    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        if controls is not None:
            drive, (speed, turn_rate) = self.robot.drive, controls
            targets = drive.motor_targets(speed, self._turn_gain * turn_rate)
            actuation.targets.update(zip(drive.motors, targets, strict=True))

    def adjust(self, now: Moment, actuation: Actuation) -> None:
        if self._stuck is not None:
            wheel = self.robot.drive.wheels[self._stuck]
            actuation.others[wheel], actuation.targets[wheel] = JointCommand("velocity", 0.0), 0.0

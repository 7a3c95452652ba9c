"""The arm controller, which converts a twist of the tool to joint speeds."""

from moonyard.control.controller import Actuation, Controller
from moonyard.pose import Vector
from moonyard.state import Moment


class ArmController(Controller):
    def command(self, controls: Vector | None, now: Moment, actuation: Actuation) -> None:
        if controls is not None:
            arm = self.robot.arm
            speeds = arm.chain.speeds(
                arm.angles(now.body),
                controls,
                arm.settings.arm.home,
                arm.limits.joint_speed,
                self.period,
            )
            actuation.targets.update(zip(arm.motors, speeds.tolist(), strict=True))

"""The controller of a whole robot, which combines those of its parts."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from moonyard.control.arm import ArmController
from moonyard.control.autopilot import Autopilot
from moonyard.control.controller import Actuation, Controller
from moonyard.control.drive import DriveController
from moonyard.control.gripper import GripperController
from moonyard.control.joints import JointsController
from moonyard.control.legs import LegsController, WalkingController
from moonyard.control.lights import LightsController
from moonyard.control.power import PowerController
from moonyard.control.radio import RadioController
from moonyard.control.thrusters import ThrusterController
from moonyard.robots import Body, Robot, parts
from moonyard.state import BodyState, Command, JointCommand, Moment, PropStates
from moonyard.world import World

CONTROLLERS: dict[type[parts.Part], type[Controller]] = {
    parts.Drive: DriveController,
    parts.Legs: LegsController,
    parts.WalkingLegs: WalkingController,
    parts.Rotor: Autopilot,
    parts.Thrusters: ThrusterController,
    parts.Arm: ArmController,
    parts.Gripper: GripperController,
    parts.Joints: JointsController,
    parts.Lights: LightsController,
    parts.Power: PowerController,
    parts.Radio: RadioController,
}
"""The controller of each kind of part that needs one."""


class RobotController:
    """Converts one robot's commands for the engine, and completes the states that come back.

    Args:
        robot: The robot's nominal description.
        body: The body that the engine simulates, with this episode's randomization.
        world: The episode's world.
    """

    def __init__(self, robot: Robot, body: Body, world: World) -> None:
        self._modes, self._delay = robot.motors, world.settings.delay.action
        self._parts = [
            (CONTROLLERS[type(part)](robot, body, world), robot.spans.get(part))
            for part in robot.parts
            if type(part) in CONTROLLERS
        ]
        self._joints, self._latch = robot.joint_names, ""
        self._inner = next((one for one, span in self._parts if span and one.inner_period), None)
        self.inner_period = self._inner.inner_period if self._inner else 0.0
        """The seconds between two calls of `inner_step`, or 0 if the robot needs none."""
        self._direct: Collection[str] = ()
        """The motors that were given targets of their own in this control step."""

    def compute_command(self, command: Command, history: Sequence[Moment]) -> Command:
        """Apply the scenario's action delay, and convert the result for the engine.

        It is called once before every control step.

        Args:
            command: The command that was just given to the robot.
            history: The robot's moments in this episode, with the latest last.

        Returns:
            The command for the engine to apply during this step.
        """
        due, now = command, history[-1]
        if now.body.battery.is_empty:
            return self._switched_off(now, command)
        if self._delay:  # The wrench is an external disturbance, so it is not delayed.
            due = replace(history[-min(self._delay, len(history))].command, wrench=command.wrench)
        actuation = Actuation(dict.fromkeys(self._modes, 0.0), due.wrench)
        for controller, span in self._parts:
            if span:
                controller.command(
                    due.controls[span] if len(due.controls) else None, now, actuation
                )
        if len(due.motors):
            actuation.targets.update(zip(self._modes, due.motors, strict=True))
        for name, one in due.joints.items():
            if one.mode == self._modes[name]:
                actuation.targets[name] = one.target
            else:
                actuation.others[name] = one
        self._direct = self._modes if len(due.motors) else due.joints
        return self._adjusted(now, actuation)

    def inner_step(self, body: BodyState, time: float) -> Command:
        """Return this control step's motor targets, updated by the part that has its own rate."""
        assert self._inner
        new, last = self._inner.inner_step(body, time), self._actuation
        last.targets.update(pair for pair in new.items() if pair[0] not in self._direct)
        return Command(list(last.targets.values()), joints=last.others)

    def _switched_off(self, now: Moment, command: Command) -> Command:
        """Return the command of a robot without power. Its motors brake, and a latch stays shut."""
        brakes = dict.fromkeys(self._modes, JointCommand("velocity", 0.0))
        positions = dict(zip(self._joints, now.body.joint_positions.tolist(), strict=True))
        targets = {k: positions[k] * (mode == "position") for k, mode in self._modes.items()}
        return self._adjusted(now, Actuation(targets, command.wrench, self._latch, brakes))

    def _adjusted(self, now: Moment, actuation: Actuation) -> Command:
        for controller, _ in self._parts:
            controller.adjust(now, actuation)
        self._actuation = actuation
        targets, self._latch = list(actuation.targets.values()), actuation.latch
        return Command(targets, actuation.wrench, actuation.latch, joints=actuation.others)

    def report(self, body: BodyState, props: PropStates) -> BodyState:
        """Complete the engine's state with what only the controllers simulate, such as fuel."""
        for controller, _ in self._parts:
            body = controller.report(body, props)
        return body

"""Low-level controllers, which convert a robot's controls to engine commands.

They also apply the episode's randomized conditions, such as delays and faults, which are not in the
robot's description. Engines know nothing about controllers.
"""

from moonyard.control.arm import ArmController
from moonyard.control.autopilot import Autopilot
from moonyard.control.controller import Controller
from moonyard.control.drive import DriveController
from moonyard.control.thrusters import ThrusterController
from moonyard.robots import Arm, Body, Robot, Rotorcraft, Rover, Spacecraft
from moonyard.world import World

__all__ = ["Controller", "make_controller"]

KINDS: dict[type[Robot], type[Controller]] = {
    Rover: DriveController,
    Arm: ArmController,
    Rotorcraft: Autopilot,
    Spacecraft: ThrusterController,
}


def make_controller(robot: Robot, body: Body, world: World) -> Controller:
    """Create the controller for this kind of robot, for one episode."""
    return KINDS[type(robot)](robot, body, world)

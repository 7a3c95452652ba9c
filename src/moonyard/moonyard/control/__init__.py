"""A robot as it is in one episode, and not as its description has it. No engine knows of this."""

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
    return KINDS[type(robot)](robot, body, world)

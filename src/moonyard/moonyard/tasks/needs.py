"""What tasks need of a robot and of a world. Each need gives the reason why it is not met, if any."""

from collections.abc import Callable
from typing import cast

from moonyard.robots import Arm, Robot, Rotorcraft, Rover, Spacecraft
from moonyard.world.settings import Settings

Need = Callable[[Robot, Settings], str | None]

SPARE_LIFT = 1.1
"""A flyer needs this many times its weight, to have any left to steer with."""


def _kind(wanted: type[Robot]) -> Need:
    def need(robot: Robot, _: Settings) -> str | None:
        fits = isinstance(robot, wanted)
        return None if fits else f"{wanted.noun}, and {robot.source} is {robot.noun}"

    return need


drive, arm, rotor, thrusters = _kind(Rover), _kind(Arm), _kind(Rotorcraft), _kind(Spacecraft)
"""The robot must have this part."""


def ground(_: Robot, settings: Settings) -> str | None:
    return None if settings.terrain.surface else "ground, and terrain.surface is false"


def free_fall(_: Robot, settings: Settings) -> str | None:
    if settings.terrain.surface or settings.physics.gravity:
        return "free fall in open space: physics.gravity 0 and terrain.surface false"
    return None


def gripper(opening: float) -> Need:
    """Of a fixed arm, whose fingers part by so many metres."""

    def need(robot: Robot, _: Settings) -> str | None:
        arm = cast(Arm, robot)
        if arm.opening < opening:
            has = f"opens {arm.opening:g} m" if arm.fingers else "has a latch"
            return f"a gripper that opens {opening:g} m, and {robot.source} {has}"
        return None if arm.settings.arm.anchored else f"a fixed base, and {robot.source} floats"

    return need


def lift(robot: Robot, settings: Settings) -> str | None:
    if not settings.physics.gravity:
        return "gravity, and physics.gravity is 0"
    weight = robot.model.mass * settings.physics.mass_scale * settings.physics.gravity
    if isinstance(robot, Rotorcraft):
        most, where = (
            robot.most_lift(settings.air.density),
            f" at air.density {settings.air.density:g}",
        )
    else:
        most, where = cast(Spacecraft, robot).ranges[2][1], ""
    if most < SPARE_LIFT * weight:
        return (
            f"lift of {SPARE_LIFT:g} times the weight, and {robot.source} weighs {weight:.3g} N "
            f"and lifts {most:.3g} N{where}"
        )
    return None


def control(*names: str) -> Need:
    """Of a robot that can go both ways with each of these."""

    def need(robot: Robot, _: Settings) -> str | None:
        ranges = dict(zip(robot.controls, robot.ranges, strict=True))
        lacking = [name for name in names if not ranges[name][0] < 0 < ranges[name][1]]
        return f"{', '.join(lacking)} both ways, which {robot.source} lacks" if lacking else None

    return need

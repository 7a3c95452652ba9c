"""Requirements that a task can list in `Task.needs`.

Each requirement is a function of a robot and a scenario's settings. It returns None if it is met,
or else text that completes the sentence "The task needs ...".
"""

from collections.abc import Callable
from typing import cast

from moonyard.robots import Arm, Robot, Rotorcraft, Rover, Spacecraft
from moonyard.world.settings import Settings

Need = Callable[[Robot, Settings], str | None]

SPARE_LIFT = 1.1
"""The minimum ratio of lift to weight, which leaves a flying robot some thrust for steering."""


def _kind(wanted: type[Robot]) -> Need:
    """Return a requirement that the robot is an instance of `wanted`."""

    def need(robot: Robot, _: Settings) -> str | None:
        fits = isinstance(robot, wanted)
        return None if fits else f"{wanted.noun}, and {robot.source} is {robot.noun}"

    return need


drive, arm, rotor, thrusters = _kind(Rover), _kind(Arm), _kind(Rotorcraft), _kind(Spacecraft)
"""Requirements that the robot is a rover, an arm, a rotorcraft or a spacecraft, respectively."""


def ground(_: Robot, settings: Settings) -> str | None:
    """Require a world with ground. Return the reason if there is none, or else None."""
    return None if settings.terrain.surface else "ground, and terrain.surface is false"


def free_fall(_: Robot, settings: Settings) -> str | None:
    """Require a world without ground or gravity. Return the reason if it has either, or None."""
    if settings.terrain.surface or settings.physics.gravity:
        return "free fall in open space: physics.gravity 0 and terrain.surface false"
    return None


def gripper(opening: float) -> Need:
    """Return a requirement for a fixed-base arm whose gripper opens at least `opening` metres."""

    def need(robot: Robot, _: Settings) -> str | None:
        arm = cast(Arm, robot)
        if arm.opening < opening:
            has = f"opens {arm.opening:g} m" if arm.fingers else "has a latch"
            return f"a gripper that opens {opening:g} m, and {robot.source} {has}"
        return None if arm.settings.arm.anchored else f"a fixed base, and {robot.source} floats"

    return need


def lift(robot: Robot, settings: Settings) -> str | None:
    """Require gravity, and lift of at least SPARE_LIFT times the robot's weight."""
    if not settings.physics.gravity:
        return "gravity, and physics.gravity is 0"
    weight = robot.model.mass * settings.physics.mass_scale * settings.physics.gravity
    if isinstance(robot, Rotorcraft):
        most, where = (
            robot.max_lift(settings.air.density),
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
    """Return a requirement that each named control takes both positive and negative values."""

    def need(robot: Robot, _: Settings) -> str | None:
        ranges = dict(zip(robot.controls, robot.ranges, strict=True))
        lacking = [name for name in names if not ranges[name][0] < 0 < ranges[name][1]]
        return f"{', '.join(lacking)} both ways, which {robot.source} lacks" if lacking else None

    return need

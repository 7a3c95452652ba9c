"""Requirements that a task can list in `Task.needs`.

Each requirement is a function of a robot and a scenario's settings. It returns None if it is met,
or else text that completes the sentence "The task needs ...".
"""

from collections.abc import Callable

from moonyard.robots import Robot
from moonyard.robots.parts import Arm, Bucket, Drive, Legs, Part, Rotor, Thrusters
from moonyard.tasks.ground.visibility import range_sensors
from moonyard.world.settings import Settings

Need = Callable[[Robot, Settings], str | None]

SPARE_LIFT = 1.1
"""The minimum ratio of lift to weight, which leaves a flying robot some thrust for steering."""


def _part(kind: type[Part]) -> Need:
    """Return a requirement that the robot has a kind of part."""

    def need(robot: Robot, _: Settings) -> str | None:
        return None if robot.has(kind.name) else f"{kind.noun}, and {robot.summary}"

    return need


wheels, legs = _part(Drive), _part(Legs)
"""Requirements that the robot has wheels or legs, respectively."""
arm, rotor, thrusters = _part(Arm), _part(Rotor), _part(Thrusters)
"""Requirements that the robot has an arm, a rotor or thrusters, respectively."""
bucket = _part(Bucket)
"""The requirement that the robot has a bucket or a blade."""


def drive(robot: Robot, settings: Settings) -> str | None:
    """Require a robot that takes a speed and a turn rate: on wheels, or with a walking policy."""
    if robot.has("legs") and not robot.is_driven:
        return (
            f"wheels or a walking policy, and {robot.source} has no `legs.policy`, which "
            "`moonyard train Walk-v0 --robot` makes"
        )
    return None if robot.is_driven else wheels(robot, settings)


def power(robot: Robot, _: Settings) -> str | None:
    """Require a robot with a battery. Return the reason if it has none, or else None."""
    lacking = f"a battery, and {robot.source} has none. Use polar_rover, or give it `power`"
    return None if robot.has("power") else lacking


def range_sensor(robot: Robot, _: Settings) -> str | None:
    """Require a lidar with rings, a depth camera or a stereo camera."""
    lacking = f"a lidar with rings, a depth camera or a stereo camera, and {robot.source} has none"
    return None if range_sensors(robot) else lacking


def soil(robot: Robot, settings: Settings) -> str | None:
    """Require a world with loose soil. Return the reason if there is none, or else None."""
    lacking = "loose soil, such as `soil: lunar`, and soil is null"
    return ground(robot, settings) or (None if settings.soil else lacking)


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
        hand = robot.gripper
        if hand.opening < opening:
            has = f"opens {hand.opening:.3g} m" if hand.fingers else "has a latch"
            return f"a gripper that opens {opening:g} m, and {robot.source} {has}"
        return None if robot.arm.anchored else f"a fixed base, and that of {robot.source} moves"

    return need


def lift(robot: Robot, settings: Settings) -> str | None:
    """Require gravity, and lift of at least SPARE_LIFT times the robot's weight."""
    if not settings.physics.gravity:
        return "gravity, and physics.gravity is 0"
    weight = robot.model.mass * settings.physics.mass_scale * settings.physics.gravity
    most, where = robot.thrusters.controls[2].high if robot.has("thrusters") else 0.0, ""
    if robot.has("rotor"):
        most += robot.rotor.max_lift(settings.air.density)
        where = f" at air.density {settings.air.density:g}"
    if most < SPARE_LIFT * weight:
        return (
            f"lift of {SPARE_LIFT:g} times the weight, and {robot.source} weighs {weight:.3g} N "
            f"and lifts {most:.3g} N{where}"
        )
    return None


def control(*names: str) -> Need:
    """Return a requirement that each named control takes both positive and negative values."""

    def need(robot: Robot, _: Settings) -> str | None:
        both_ways = {one.name for one in robot.ranges if one.low < 0 < one.high}
        lacking = [name for name in names if name not in both_ways]
        return f"{', '.join(lacking)} both ways, which {robot.source} lacks" if lacking else None

    return need

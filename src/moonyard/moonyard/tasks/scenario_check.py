"""Validation of a task and a robot against a scenario's ranges, before the first episode."""

import math
import warnings
from collections.abc import Callable, Iterator

import numpy as np

from moonyard.control.legs import walking_policy
from moonyard.control.randomized_body import build_body
from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.robots import Robot
from moonyard.robots.sensors import ImageSensor
from moonyard.sensors.cameras import lens
from moonyard.soil.traction import climbed_slopes
from moonyard.tasks.base import Task
from moonyard.tasks.ground.stability import tipping_angle
from moonyard.tasks.selection import check_fit
from moonyard.world import Scenario
from moonyard.world.settings import Settings

FIT_KEYS = (
    "air.density",
    "camera.distortion",
    "fault.kind",
    "physics.gravity",
    "physics.mass_scale",
    "terrain.surface",
)
"""The scenario keys that determine whether a robot can do a task at all."""
LOWEST_RATE = 5.0
STALLING_SLIP = 0.8
"""The slip ratio on level ground above which a wheel makes almost no progress."""

Check = Callable[[Settings], None]


def check_scenario(
    task: type[Task], robot: Robot, scenario: Scenario, robots: int, check: Check = lambda _: None
) -> Settings:
    """Raise MoonyardError now if a later episode would be invalid, and warn about a poor match.

    `check` may refuse settings for further reasons. Returns the scenario's settings at the median
    of every distribution.
    """
    draws = list(_checked_draws(task, robot, scenario, robots, check))  # the median comes first
    if len({settings.control.rate for settings in draws}) > 1:
        raise scenario.document.error("control.rate", "cannot be a distribution. Give one rate.")
    if draws[0].control.rate < LOWEST_RATE:
        warnings.warn(
            f"control.rate: below {LOWEST_RATE:g} Hz, the autopilot, arms and the experts may be "
            "unstable. To decide less often, raise action_repeat instead.",
            stacklevel=1,
        )
    sites = {(one.terrain.dem, one.terrain.grid, one.terrain.is_streamed) for one in draws}
    for dem, grid, is_streamed in sites:
        if dem:
            dem.check(grid, is_streamed)
    if robot.has("drive"):
        _warn_of_stalling(robot, draws)
        _warn_of_tipping(robot, draws)
    elif robot.is_driven:
        _warn_of_other_legs(robot)
        _warn_of_gravity(robot, draws)
    return draws[0]


def _checked_draws(
    task: type[Task], robot: Robot, scenario: Scenario, robots: int, check: Check
) -> Iterator[Settings]:
    """Validate and yield the scenario's median settings, and then its extreme ones."""
    document, advice = scenario.document, ""
    for values in document.extreme_draws(FIT_KEYS):
        try:
            settings = document.validate(Settings, document.filled(values))
            document.validate(task.Settings, settings.task, "task")
            check_fit(task, robot, settings, robots)
            build_body(robot, "", Pose(), settings)
            _check_lenses(robot, settings)
            check(settings)
        except MoonyardError as error:
            raise MoonyardError(f"{error}{advice}") from None
        yield settings
        advice = " This affects only part of the scenario's ranges, so you can narrow them."


def _check_lenses(robot: Robot, settings: Settings) -> None:
    for name, sensor in robot.settings.sensors.mounted().items():
        if isinstance(sensor, ImageSensor):
            lens(sensor).check(f"{robot.source}: sensors.{name}.")
            lens(sensor, settings).check(f"camera.distortion is too strong for '{name}', whose ")


def _warn_of_other_legs(robot: Robot) -> None:
    trained = walking_policy(robot).header.legs
    if keys := [
        f"legs.{k}" for k, own in robot.legs.policy_keys.items() if trained.get(k, own) != own
    ]:
        warnings.warn(
            f"{robot.source}: its walking policy was trained with other values of {', '.join(keys)}, "
            "and may fall. Train another with `moonyard train Walk-v0 --robot`.",
            stacklevel=1,
        )


def _warn_of_gravity(robot: Robot, draws: list[Settings]) -> None:
    least, most = robot.legs.layout.gravity or (0, math.inf)
    if others := [one.physics.gravity for one in draws if not least <= one.physics.gravity <= most]:
        warnings.warn(
            f"{robot.source}: its walking policy was trained for a gravity of {least:g} to {most:g} "
            f"m/s², and may fall in this scenario's {others[0]:.3g}. Train another with `moonyard "
            "train Walk-v0 --scenario`, and set legs.policy and legs.gravity.",
            stacklevel=1,
        )


def _warn_of_stalling(robot: Robot, draws: list[Settings]) -> None:
    slips = np.linspace(0.1, STALLING_SLIP, 8)
    stalls = [one.has_soil and climbed_slopes(robot, one, slips).max() < 0 for one in draws]
    if any(stalls):
        soil = "soil" if stalls[0] else "softest soil"
        warnings.warn(
            f"{robot.source}: this scenario's {soil} stalls these wheels, which dig in on level "
            "ground. Use larger wheels, set their true drive.wheel_width and drive.grousers, or "
            "set the scenario's soil to null for rigid ground.",
            stacklevel=1,
        )


def _warn_of_tipping(robot: Robot, draws: list[Settings]) -> None:
    offsets = {settings.physics.centre_of_mass for settings in draws}
    least = math.degrees(min(tipping_angle(robot, offset) for offset in offsets))
    if least < robot.drive.limits.slope:
        own = math.degrees(tipping_angle(robot))
        where = f"on a slope of {own:.0f}°" if own > 0 else "on level ground"
        shifted = f"on {least:.0f}°" if least > 0 else "even on level ground"
        if least < own - 1 and own > 0:
            where += f", and {shifted} when the scenario shifts physics.centre_of_mass"
        warnings.warn(
            f"{robot.source}: the robot tips {where}, but its limits.slope is "
            f"{robot.drive.limits.slope:g}°. Lower that limit, or check the robot's centre of mass.",
            stacklevel=1,
        )

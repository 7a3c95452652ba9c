"""How a rover slips when it climbs at a steady speed, and so which slopes the soil allows."""

import math
from typing import Any

import numpy as np

from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.soil.building import wheel_record
from moonyard.soil.properties import Properties, loosened, looseness_in
from moonyard.soil.stresses import arc_of, bearing_load, carried_layer, pressure_share, resistances
from moonyard.world import World
from moonyard.world.settings import Settings

MAX_SLIP = 0.6
"""The slip ratio beyond which a slope counts as too steep, since the wheels start to dig in."""
LEAST_SLOPE = 5.0
"""Slopes below this many degrees always count as allowed, so that any rover can be placed."""
LOOSENESSES = np.linspace(-1, 1, 9)


def climbed_slopes(robot: Robot, settings: Settings, slips: Any, looseness: Any = 0) -> np.ndarray:
    """Return the slope, in degrees, that a rover climbs at each looseness and slip [looseness, slip].

    Its wheels are taken to share the weight equally, and each to run on fresh soil.
    """
    assert settings.soil
    physics, drive = settings.physics, robot.drive
    wheel = drive.soil_wheel(drive.wheels[0])
    wheel = wheel._replace(radius=wheel.radius * physics.wheel_scale)
    mass = robot.model.mass * physics.mass_scale / len(drive.sizes)
    soil = Properties.of(settings.soil, physics.gravity)
    places, ratios = (np.array(one, float, ndmin=1) for one in (looseness, slips))
    pulls = _pulls(soil, wheel_record(wheel, mass, physics.gravity), places, ratios)
    return np.degrees(np.arctan(pulls * len(drive.wheels) / len(drive.sizes)))


def slope_limits(world: World, robot: Robot, x: np.ndarray, y: np.ndarray) -> Any:
    """Return the steepest slope that both the rover and the soil allow at some places, in degrees."""
    looseness = looseness_in(world, x, y) if world.settings.has_soil else 0.0
    return slope_limit_at(robot, world.settings, looseness)


def slope_limit_at(robot: Robot, settings: Settings, looseness: Any) -> Any:
    """Return the same limit for soil of some looseness, which is 0 for the usual soil.

    Soil lowers it only for wheels.
    """
    own = robot.locomotion.limits.slope
    if not (settings.has_soil and robot.has("drive")):
        return own
    slopes = climbed_slopes(robot, settings, np.linspace(0.1, MAX_SLIP, 6), LOOSENESSES)
    limits = np.minimum(np.maximum(slopes.max(axis=1), LEAST_SLOPE), own).round(6)
    return np.interp(looseness, LOOSENESSES, limits)


@compiled
def _pulls(
    usual: Properties, wheels: np.ndarray, loosenesses: np.ndarray, slips: np.ndarray
) -> np.ndarray:
    """Return the drawbar pull over the load."""
    wheel, pulls = wheels[0], np.empty((len(loosenesses), len(slips)))
    for row, looseness in enumerate(loosenesses):
        soil = loosened(usual, looseness)
        sinkage = math.pow(wheel.load / bearing_load(soil, wheel, 1.0), 1 / (soil.exponent + 0.5))
        for column, slip in enumerate(slips):
            dug = carried_layer(wheel, sinkage) * abs(slip) / (1 - slip)
            depth = max(min(sinkage + dug, wheel.radius), sinkage)
            arc = arc_of(soil, wheel, wheel.load, depth, 1.0, (slip, 0.0))
            resistance = resistances(soil, wheel, arc, wheel.load, sinkage, depth)[0]
            thrust = arc.strength * arc.along * arc.cos / wheel.load
            pulls[row, column] = pressure_share(arc, wheel.load, arc.along) * (thrust - resistance)
    return pulls

"""The stresses under a rigid wheel that rolls steadily through soil.

Normal pressure follows Bekker, with its peak where Wong and Reece put it. Shear follows Janosi and
Hanamoto, along and across the wheel. docs/reference/soil.md describes the model and its limits.
"""

import math
from typing import Any, NamedTuple

from moonyard.runtime.compiled import exact_kernel
from moonyard.soil.properties import Properties, passive_pressure

STRIPS = 6
PEAK = 0.4, 0.15
"""The coefficients (a, b) of the angle of peak pressure: (a + b × slip) × the entry angle."""
SMOOTH_DIGGING, GROUSER_DIGGING = 0.15, 0.1
"""The layer that a slipping wheel carries back, as shares of its sinkage and of its grousers."""
GROUSER_THRUST = 3.0
"""A grouser's thrust, as a multiple of Rankine's for a smooth wall. It was fitted to NASA's tests."""
MAX_PLOUGHING = 3.0
"""The most that pushing soil aside resists a wheel, as a multiple of its load."""
STILL, CRAWL = 1e-6, 1e-3
"""The speeds, in m/s, below which a rim counts as still, and its slip stops moving the peak."""


class Arc(NamedTuple):
    """The stresses summed over the arc of contact."""

    length: float
    """The arc's length, in m."""
    strength: float
    """The shear force at which all the soil under the wheel would fail, in N."""
    along: float
    across: float
    """The shares of that strength which the present slip mobilizes, with the slip's signs."""
    cos: float
    sin: float
    """The mean cosine and sine of the angle at which the pressure acts."""


@exact_kernel
def bearing_load(soil: Properties, wheel: Any, sinkage: float) -> float:
    """Return the load that a wheel carries at a sinkage, by Bekker's closed form, in N."""
    modulus = soil.cohesive_modulus + wheel.width * soil.frictional_modulus
    shape = (3 - soil.exponent) / 3 * math.sqrt(2 * wheel.radius)
    return modulus * shape * sinkage ** (soil.exponent + 0.5)


@exact_kernel
def carried_layer(wheel: Any, sinkage: float) -> float:
    """Return the thickness of the soil that a slipping rim moves backwards, in m."""
    return SMOOTH_DIGGING * sinkage + GROUSER_DIGGING * wheel.grouser_height


@exact_kernel
def arc_of(
    soil: Properties, wheel: Any, load: float, depth: float, rim: float, slip: tuple[float, float]
) -> Arc:
    """Sum the stresses under a wheel.

    Args:
        soil: The soil at the wheel.
        wheel: Its WHEEL record.
        load: The force that presses it into the ground, in N.
        depth: The depth of its lowest point below the soil that it meets, in m.
        rim: The speed at which its rim would roll it forwards, in m/s.
        slip: The velocity of the soil against the rim, forwards and to the left, in m/s.
    """
    radius, speed = wheel.radius, max(abs(rim), STILL)
    cos_entry = 1 - min(depth / radius, 1.0)
    entry, sin_entry = math.acos(cos_entry), math.sqrt(1 - cos_entry**2)
    peak = (PEAK[0] + PEAK[1] * min(max(slip[0] * rim / (rim**2 + CRAWL**2), -1.0), 1.0)) * entry
    total = cos = sin = 0.0
    by_pressure, by_area = (0.0, 0.0), (0.0, 0.0)
    for strip in range(STRIPS):
        angle = (strip + 0.5) * entry / STRIPS
        ahead = angle if angle > peak else entry - angle / peak * (entry - peak)
        pressure = max(math.cos(ahead) - cos_entry, 1e-15)
        if soil.exponent != 1:
            pressure **= soil.exponent
        turned, travelled = radius * (entry - angle), radius * (sin_entry - math.sin(angle))
        x = (rim * (turned - travelled) + slip[0] * travelled) / speed
        y = slip[1] * turned / speed
        shear = math.sqrt(x * x + y * y) + 1e-15
        share = (1 - math.exp(-shear / soil.shear_modulus)) / shear
        by_pressure = by_pressure[0] + pressure * share * x, by_pressure[1] + pressure * share * y
        by_area = by_area[0] + share * x, by_area[1] + share * y
        total += pressure
        cos, sin = cos + pressure * math.cos(angle), sin + pressure * math.sin(angle)
    frictional = soil.friction * load * total / cos
    # Each grouser in the soil also pushes against the passive pressure at its own depth.
    engaged = (
        GROUSER_THRUST * wheel.grouser_count * entry / math.tau * min(wheel.grouser_height, depth)
    )
    cohesive = wheel.width * (
        soil.cohesion * radius * entry + engaged * passive_pressure(soil, depth * 2 / 3)
    )
    cohesive = min(cohesive, load)  # A wheel that barely touches cannot pull hard.
    strength = frictional + cohesive + 1e-15
    first, second = frictional / total / strength, cohesive / STRIPS / strength
    along = first * by_pressure[0] + second * by_area[0]
    across = first * by_pressure[1] + second * by_area[1]
    return Arc(radius * entry, strength, along, across, cos / total, sin / total)


@exact_kernel
def pressure_share(arc: Arc, load: float, driving: float) -> float:
    """Return the share of the load left to normal pressure, since driving shear lifts as well."""
    return load / (load + arc.strength * max(driving, 0.0) * arc.sin + 1e-15)


@exact_kernel
def resistances(
    soil: Properties, wheel: Any, arc: Arc, load: float, sinkage: float, wall: float
) -> tuple[float, float]:
    """Return the resistance to rolling and to sliding sideways, each as a share of the load.

    `wall` is the height of the soil ahead above the wheel's lowest point. It is less than the
    sinkage in a rut, and negative where the wheel runs down into a hole.
    """
    if wall < 0:
        descent = max(wall / arc.length, -0.5)
        return descent + 0.45 * arc.sin / arc.cos, descent
    compaction = arc.sin / arc.cos * math.sqrt(min(max(wall / sinkage, 0.2), 1.0))
    heaped = max(wall - sinkage, 0.0)
    ahead = wheel.width * heaped * passive_pressure(soil, heaped / 2)
    beside = 4 / 3 * arc.length * wall * passive_pressure(soil, 0.4 * wall)
    sideways = min(0.75 * wall / wheel.width, 1.0)
    return compaction + min(ahead / load, MAX_PLOUGHING), sideways + min(
        beside / load, MAX_PLOUGHING
    )

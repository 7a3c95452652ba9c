"""A model of how much a rigid wheel slips in loose soil.

Normal pressure follows Bekker's pressure-sinkage law, with its peak at the angle given by Wong and
Reece. Shear stress follows Janosi and Hanamoto. Integrating both over the contact arc gives the
drawbar pull at each slip ratio. docs/reference/randomization.md gives the model's limits.
"""

import math
from dataclasses import dataclass

import numpy as np

from moonyard.robots import Robot
from moonyard.runtime.compiled import compiled
from moonyard.world.conditions import Soil
from moonyard.world.settings import Settings

SLIPS = np.concatenate([[-0.5, -0.3, -0.2], np.arange(-3, 10) / 20, [0.6, 0.7, 0.85, 0.98]])
"""The tabulated slip ratios, 1 - ground speed / rim speed. Below 0, a wheel skids downhill."""
PEAK = 0.4, 0.15
"""The coefficients (a, b) of the angle of peak pressure: (a + b × slip) × the entry angle."""
STRIPS = 16


@dataclass(frozen=True)
class Traction:
    """A look-up table between the grade of a slope and a wheel's slip ratio."""

    grades: np.ndarray
    """The grade (rise over run) that a wheel climbs at a steady speed, for each value in SLIPS."""

    @classmethod
    def of_wheel(cls, soil: Soil, radius: float, width: float, load: float) -> "Traction":
        """Compute the table for one wheel. `radius` and `width` are in m, and `load` is in N."""
        modulus = soil.cohesive_modulus / width + soil.frictional_modulus
        strength = soil.cohesion, math.tan(math.radians(soil.friction_angle)), soil.shear_modulus
        grades = _grades(radius, max(load, 1e-3) / width, modulus, soil.exponent, *strength)
        return cls(np.maximum.accumulate(grades))

    @classmethod
    def of_robot(cls, robot: Robot, settings: Settings) -> "Traction | None":
        """Compute the table for a rover, or return None on rigid ground.

        The driven wheels are assumed to share the weight equally.
        """
        if settings.soil is None:
            return None
        physics, radius = settings.physics, robot.drive.wheel_radius
        weight = robot.model.mass * physics.mass_scale * physics.gravity
        load = weight / len(robot.drive.wheels)
        return cls.of_wheel(
            settings.soil, radius * physics.wheel_scale, robot.drive.wheel_width, load
        )

    def slip(self, grade: np.ndarray | float) -> np.ndarray:
        return np.interp(grade, self.grades, SLIPS)


@compiled
def _grades(
    radius: float,
    load: float,
    modulus: float,
    exponent: float,
    cohesion: float,
    friction: float,
    shear_modulus: float,
) -> np.ndarray:
    """Return the grade for each value in SLIPS. `load` is in N per metre of wheel width.

    For each slip ratio, bisection finds the sinkage at which the soil supports the load.
    """
    grades = np.empty(len(SLIPS))
    for index, slip in enumerate(SLIPS):
        shallow, deep = 0.0, 1.5
        for _ in range(14):
            entry = (shallow + deep) / 2
            peak, lift, pull = (PEAK[0] + PEAK[1] * slip) * entry, 0.0, 0.0
            for angle in (np.arange(STRIPS) + 0.5) * entry / STRIPS:
                ahead = angle if angle > peak else entry - angle / peak * (entry - peak)
                pressure = modulus * (radius * (math.cos(ahead) - math.cos(entry))) ** exponent
                shear = radius * (entry - angle - (1 - slip) * (math.sin(entry) - math.sin(angle)))
                mobilized = math.copysign(1 - math.exp(-abs(shear) / shear_modulus), shear)
                stress = (cohesion + pressure * friction) * mobilized
                lift += pressure * math.cos(angle) + stress * math.sin(angle)
                pull += stress * math.cos(angle) - pressure * math.sin(angle)
            if lift * radius * entry / STRIPS < load:
                shallow = entry
            else:
                deep = entry
        grades[index] = pull / lift
    return grades

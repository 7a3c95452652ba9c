import math

import numpy as np
import pytest

from moonyard.soil.traction import SLIPS, Traction
from moonyard.world.conditions import Soil


def test_slip_follows_the_tests_of_nasas_viper_prototype():
    """MGRU3 on GRC-1 simulant, 2021; docs/reference/randomization.md gives the source."""
    measured = {0: 0.03, 5: 0.05, 10: 0.13, 15: 0.43, 20: 0.76, 25: 0.88}
    traction = Traction.of_wheel(Soil(cohesion=0, friction_angle=37.2), 0.25, 0.2, 88 * 9.81 / 4)
    slips = traction.slip(np.tan(np.radians(list(measured))))
    assert slips == pytest.approx(list(measured.values()), abs=0.11)


def test_on_firm_ground_that_shears_at_once_a_wheel_climbs_to_the_friction_angle():
    soil = Soil(cohesion=0, friction_angle=30, shear_modulus=1e-4, frictional_modulus=1e9)
    steepest = Traction.of_wheel(soil, 0.5, 0.3, 200).grades[-1]
    assert math.degrees(math.atan(steepest)) == pytest.approx(30, abs=1)


@pytest.mark.parametrize(
    "weaker",
    [{"cohesion": 0}, {"friction_angle": 30}, {"shear_modulus": 0.03}, {"exponent": 1.6}],
)
def test_each_weaker_soil_slips_more(weaker):
    usual, weak = (Traction.of_wheel(Soil(**keys), 0.25, 0.2, 200) for keys in ({}, weaker))
    assert weak.slip(0.2) > usual.slip(0.2) + 0.01


@pytest.mark.parametrize("load", [0, 1e-2, 1e7])
@pytest.mark.parametrize("soil", [Soil(cohesion=1e5), Soil(frictional_modulus=1e4, exponent=2)])
def test_the_extremes_give_a_finite_rising_curve(soil, load):
    slips = Traction.of_wheel(soil, 0.15, 0.1, load).slip(np.linspace(-2, 2, 41))
    assert (np.diff(slips) >= 0).all()
    assert SLIPS[0] <= slips[0] <= slips[-1] < 1

"""Size-frequency laws: how many craters or rocks per m² are larger than a diameter in m."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Law = Callable[[Any], Any]


@dataclass(frozen=True)
class PowerLaw:
    coefficient: float
    exponent: float

    def __call__(self, diameter: Any) -> Any:
        return self.coefficient * np.power(diameter, self.exponent)


@dataclass(frozen=True)
class GolombekRapp:
    """The law for Martian rocks: those larger than D cover a fraction k·exp(−qD) of the ground."""

    k: float

    def __call__(self, diameter: Any) -> Any:
        from scipy.special import exp1

        q = 1.79 + 0.152 / self.k
        return 4 * self.k * q / np.pi * (np.exp(-q * diameter) / diameter - q * exp1(q * diameter))


CRATER_LAWS = {
    "trask": PowerLaw(0.079433, -2.0),  # the equilibrium of an old surface; holds to 200 m
    "viper": PowerLaw(0.029174, -1.92),  # the south-polar design case; holds to 80 m
}

ROCK_LAWS = {
    "viper": PowerLaw(0.0003, -2.482),
    "surveyor_1": PowerLaw(0.00234, -2.11),
    "surveyor_7": PowerLaw(0.02739, -1.82),  # the blocky ejecta of Tycho
}

"""A terrain layer of one's own. From this folder, where `type` finds the module:

../../run moonyard generate mesa.yaml --out ../../out/mesa
"""

from typing import Self

import numpy as np
from pydantic import PositiveFloat

from moonyard.seed import Seed
from moonyard.terrain import Grid, Layer


class Terraces(Layer):
    """Cuts slopes into benches, as wind does to layered rock."""

    thickness: PositiveFloat = 0.5
    """The thickness of one bed, in m."""
    sharpness: PositiveFloat = 4.0
    """How many times steeper a scarp is than the slope that it is cut from."""

    def apply(self, heights: np.ndarray, grid: Grid, seed: Seed) -> None:
        offset = seed.rng().random()
        bed, within = np.divmod(heights / self.thickness + offset, 1)
        scarp = np.clip(0.5 + self.sharpness * (within - 0.5), 0, 1)
        heights[:] = (bed + scarp - offset) * self.thickness

    def at_difficulty(self, difficulty: float) -> Self:
        return self.but(sharpness=self.sharpness * (0.5 + difficulty))

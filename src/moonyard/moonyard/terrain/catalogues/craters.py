"""Sample a catalogue of impact craters from a size-frequency law."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from moonyard.config import Share
from moonyard.seed import Seed
from moonyard.terrain.catalogues import crater_profiles
from moonyard.terrain.catalogues.laws import CRATER_LAWS, Law
from moonyard.terrain.catalogues.population import Diameter, Population
from moonyard.terrain.grid import Grid

CRATER = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("diameter", "f8"),  # m, rim to rim when fresh
        ("depth", "f8"),  # m, from rim to floor, after erosion
        ("fresh_depth", "f8"),
        ("wear", "f8"),  # τ = κt/D²
        ("lobes", "f8", 4),  # cosine and sine amplitudes of the outline's 2nd and 3rd harmonics
        ("key", "u8"),  # identifies the crater in every tile of its site
    ]
)

FRESH_DEPTH_RATIOS = ((10, 40, 100, 200, 400), (0.10, 0.11, 0.13, 0.15, 0.17, 0.21))
"""Diameter thresholds in m, and a fresh crater's depth-to-diameter ratio in each interval."""
WEAR_SHARES = ((0.0, 0.5, 0.8, 0.97, 1.0), (0.02 / 0.15, 0.07 / 0.15, 0.10 / 0.15, 0.9, 1.0))
"""Quantiles of craters, and the fraction of fresh depth left at each. Most craters are eroded."""
SAMPLES_PER_BOWL = 4
MAX_LOBE = 0.035
REACH = crater_profiles.REACH / (1 - 3 * MAX_LOBE)
"""The distance from a crater's centre, in radii, beyond which it never changes the ground."""


def fresh_depth_ratio(diameter: Any) -> Any:
    limits, ratios = FRESH_DEPTH_RATIOS
    return np.take(ratios, np.searchsorted(limits, diameter))


class CraterField(Population):
    """Impact craters sampled from a size-frequency law and eroded according to their age."""

    law: Literal["trask", "viper"] = "trask"
    min_diameter: Diameter = 0.5
    """The smallest diameter in m. If omitted, 4 × the resolution, enough to resolve a bowl."""
    max_diameter: Diameter = 24.0
    depth_ratio: Annotated[float, Field(gt=0, le=0.3)] | None = None
    """Fresh depth over diameter. By default, it rises with the diameter from 0.10 to 0.21."""
    freshness: Share = 0.0
    """How fresh the craters are: 0 gives the observed mix of ages, and 1 gives no erosion."""

    def published_law(self) -> Law:
        return CRATER_LAWS[self.law]

    def finer_than(self, length: float) -> Self | None:
        largest = min(self.max_diameter, length)
        return self.but(max_diameter=largest) if self.min_diameter < largest else None

    def coarser_than(self, length: float) -> Self | None:
        """Return the field of only the craters larger than `length` m, or None if it is empty."""
        smallest = max(self.min_diameter, length)
        return self.but(min_diameter=smallest) if smallest < self.max_diameter else None

    def draw(self, grid: Grid, seed: Seed) -> np.ndarray:
        """Sample every crater that affects the grid, in the site frame and youngest first."""
        found = self.scatter(grid, seed, lambda diameter: REACH / 2 * diameter)
        ratio = self.depth_ratio or fresh_depth_ratio(found.diameter)
        youth = self.freshness + (1 - self.freshness) * found.uniform("age")
        kept = np.interp(youth, *WEAR_SHARES)
        row = crater_profiles.nearest_rows(kept)

        craters = np.zeros(len(row), CRATER)
        craters["x"], craters["y"], craters["diameter"] = found.x, found.y, found.diameter
        craters["fresh_depth"] = ratio * found.diameter
        craters["depth"] = craters["fresh_depth"] * crater_profiles.depths()[row]
        craters["wear"], craters["key"] = crater_profiles.TAUS[row], found.keys
        for index in range(4):
            craters["lobes"][:, index] = MAX_LOBE * (2 * found.uniform(f"lobe{index}") - 1)
        return craters.take(np.lexsort((found.keys, craters["wear"] * found.diameter**2)))

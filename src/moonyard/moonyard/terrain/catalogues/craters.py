"""Impact craters: a catalogue drawn from a law, and its stamp on the ground."""

from typing import Annotated, Literal, Self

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
        ("depth", "f8"),  # m, from rim to floor, as worn
        ("fresh_depth", "f8"),
        ("wear", "f8"),  # τ = κt/D²
        ("lobes", "f8", 4),  # cosine and sine amplitudes of the outline's 2nd and 3rd harmonics
        ("key", "u8"),  # names the crater in every tile of its site
    ]
)

FRESH_DEPTH_RATIOS = ((10, 40, 100, 200, 400), (0.10, 0.11, 0.13, 0.15, 0.17, 0.21))
"""Depth over diameter of a fresh crater, between these diameters in m."""
WEAR_SHARES = ((0.0, 0.5, 0.8, 0.97, 1.0), (0.02 / 0.15, 0.07 / 0.15, 0.10 / 0.15, 0.9, 1.0))
"""This share of all craters keeps at most that share of its depth: most are worn."""
SAMPLES_PER_BOWL = 4
MAX_LOBE = 0.035
REACH = crater_profiles.REACH / (1 - 3 * MAX_LOBE)
"""Radii from its centre beyond which no crater changes the ground."""


class CraterField(Population):
    """Impact craters drawn from a size-frequency law and worn down by age."""

    law: Literal["trask", "viper"] = "trask"
    min_diameter: Diameter = 0.5
    """Smallest crater, in m. Left out of a terrain, four samples: the least that draws a bowl."""
    max_diameter: Diameter = 24.0
    depth_ratio: Annotated[float, Field(gt=0, le=0.3)] | None = None
    """Depth over diameter when fresh. Left out, 0.10 for the smallest, rising to 0.21."""
    freshness: Share = 0.0
    """0 for the observed mix of ages, 1 for no wear at all."""

    def published_law(self) -> Law:
        return CRATER_LAWS[self.law]

    def finer_than(self, length: float) -> Self | None:
        largest = min(self.max_diameter, length)
        return self.but(max_diameter=largest) if self.min_diameter < largest else None

    def coarser_than(self, length: float) -> Self | None:
        smallest = max(self.min_diameter, length)
        return self.but(min_diameter=smallest) if smallest < self.max_diameter else None

    def draw(self, grid: Grid, seed: Seed) -> np.ndarray:
        """Every crater that touches the grid, in the site frame, youngest first."""
        found = self.scatter(grid, seed, lambda diameter: REACH / 2 * diameter)
        limits, ratios = FRESH_DEPTH_RATIOS
        ratio = self.depth_ratio or np.take(ratios, np.searchsorted(limits, found.diameter))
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

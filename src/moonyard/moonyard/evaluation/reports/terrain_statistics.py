"""Terrain statistics, measured over one or more worlds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import ndimage

from moonyard.errors import MoonyardError
from moonyard.robots import Robot
from moonyard.tasks.ground.hazard_map import HazardMap
from moonyard.terrain import statistics
from moonyard.terrain.catalogues.population import Population
from moonyard.terrain.catalogues.rock_shapes import MODULE
from moonyard.world import World

KINDS = ("craters", "rocks")
SLOPE_BINS = np.linspace(0, 90, 9001)
"""Slopes are pooled as a histogram, so that many large worlds take no more memory than one."""


@dataclass(frozen=True)
class Counts:
    """The number of objects larger than each diameter: found, and expected from their size law."""

    law: str
    diameter: np.ndarray
    found: np.ndarray
    expected: np.ndarray


@dataclass(frozen=True, eq=False)
class TerrainStatistics:
    """Statistics pooled over worlds. The first world is mapped, and its size sets the baselines."""

    world: World
    robot: Robot
    hazards: HazardMap
    seeds: list[int]
    counts: dict[str, Counts]
    depths: np.ndarray
    """Crater diameters, catalogued depths and measured depths in metres, with shape (3, k)."""
    baselines: np.ndarray
    slopes: np.ndarray
    """The median, 90th and 99th percentile slopes in degrees, with shape (3, baselines)."""
    deviations: np.ndarray
    drivable: float
    """The fraction of the ground on which the robot fits clear of hazards."""
    connected: float
    """The fraction of the ground in the largest connected drivable region."""
    is_partial: bool
    """Whether the worlds are streamed, so that only their middles were measured."""

    @classmethod
    def survey(cls, worlds: Iterable[World], robot: Robot) -> Self:
        seeds: list[int] = []
        censuses, depths, histograms, variances, shares = [], [], [], [], []
        for whole in worlds:
            world = whole.central
            if not world.settings.terrain.surface:
                raise MoonyardError(
                    "terrain.surface: this world has no ground to inspect. Choose another."
                )
            hazards, ground = HazardMap.survey(world, robot), world.ground
            if not seeds:
                first, first_hazards = world, hazards
                lags = 2.0 ** np.arange(max(int(math.log2(ground.grid.samples)) - 1, 1))
                baselines = ground.grid.spacing * lags
            seeds.append(world.seed)
            censuses.append(_census(world))
            craters, measured = statistics.crater_depths(ground)
            depths.append([craters["diameter"], craters["depth"], measured])
            histograms.append(
                [np.histogram(statistics.slopes(ground, b), SLOPE_BINS)[0] for b in baselines]
            )
            variances.append([statistics.deviation(ground, b) ** 2 for b in baselines])
            patches = np.bincount(ndimage.label(hazards.free, np.ones((3, 3)))[0].ravel())[1:]
            shares.append(np.array([patches.sum(), patches.max(initial=0)]) / hazards.free.size)

        below = np.sum(histograms, axis=0).cumsum(axis=1)
        slopes = [
            SLOPE_BINS[row.searchsorted(row[-1] * np.array([0.5, 0.9, 0.99]))] for row in below
        ]
        fields = {kind: [census[kind] for census in censuses if kind in census] for kind in KINDS}
        drivable, connected = np.mean(shares, axis=0).tolist()
        return cls(
            first,
            robot,
            first_hazards,
            seeds,
            counts={kind: _pool(found) for kind, found in fields.items() if found},
            depths=np.concatenate(depths, axis=1),
            baselines=baselines,
            slopes=np.transpose(slopes),
            deviations=np.sqrt(np.mean(variances, axis=0)),
            drivable=drivable,
            connected=connected,
            is_partial=whole.tiles is not None,
        )

    @property
    def hurst(self) -> float | None:
        """The Hurst exponent over all baselines, or None for level ground or one baseline."""
        if len(self.baselines) < 2 or not self.deviations.all():
            return None
        return statistics.hurst(self.baselines, self.deviations)

    def summary(self) -> dict[str, Any]:
        """Return the statistics as a JSON-serializable dict."""
        diameter, catalogued, measured = self.depths
        ratios = {"catalogued": catalogued / diameter, "measured": measured / diameter}
        return {
            "seeds": self.seeds,
            "counts": {
                kind: {name: np.asarray(value).tolist() for name, value in vars(counts).items()}
                for kind, counts in self.counts.items()
            },
            "depth_over_diameter": {
                name: float(np.median(values)) for name, values in ratios.items() if len(values)
            },
            "baselines": self.baselines.tolist(),
            "median_slopes": self.slopes[0].round(2).tolist(),
            "hurst": self.hurst,
            "robot": self.robot.source,
            "drivable": self.drivable,
            "connected": self.connected,
        }

    def headlines(self) -> list[tuple[str, str]]:
        """Return the main statistics as (label, text) rows."""
        summary, rows = self.summary(), []
        for kind, counts in self.counts.items():
            asked = f"{counts.law} asks for {counts.expected[0]:,.0f}"
            rows.append((f"{kind} over {counts.diameter[0]:g} m", f"{counts.found[0]:,}; {asked}"))
        if ratios := summary["depth_over_diameter"]:
            words = "; ".join(f"{value:.3f} {name}" for name, value in ratios.items())
            rows.append(("median depth over diameter", words))
        for index in sorted({0, len(self.baselines) - 1}):
            rows.append(
                (f"median slope over {self.baselines[index]:g} m", f"{self.slopes[0, index]:.1f}°")
            )
        if self.hurst is not None:
            span = f"{self.baselines[0]:g} to {self.baselines[-1]:g} m"
            rows.append((f"Hurst exponent, {span}", f"{self.hurst:.2f}"))
        reach = f"{self.drivable:.0%} of the ground; {self.connected:.0%} in one piece"
        return [*rows, (f"{self.robot.source} can drive on", reach)]


Census = tuple[Population, float, np.ndarray]
"""A population's settings as applied, the area that it covers, and the diameters found."""


def _census(world: World) -> dict[str, Census]:
    terrain = world.settings.terrain.adjusted(world.settings.difficulty, world.ground.site)
    area = world.size**2
    if terrain.outpost:
        x, y = world.ground.grid.site_axes()
        area *= 1 - terrain.outpost.covers(x, y[:, None]).mean()
    found = {"craters": world.craters, "rocks": world.rocks[world.rocks["shape"] != MODULE]}
    fields = {kind: getattr(terrain, kind) for kind in KINDS}
    return {kind: (field, area, found[kind]["diameter"]) for kind, field in fields.items() if field}


def _pool(censuses: list[Census]) -> Counts:
    smallest = min(field.min_diameter for field, _, _ in censuses)
    largest = max(field.max_diameter for field, _, _ in censuses)
    steps = smallest * 2 ** np.arange(0, math.log2(largest / smallest), 0.5)
    found, expected = np.zeros(len(steps), int), np.zeros(len(steps))
    for field, area, diameters in censuses:
        found += (diameters[:, None] >= steps).sum(axis=0)
        expected += area * field.larger_than(steps.clip(field.min_diameter, field.max_diameter))
    laws = sorted({field.law for field, _, _ in censuses})
    return Counts(" or ".join(laws), steps, found, expected)

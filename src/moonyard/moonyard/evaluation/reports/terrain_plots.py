"""The plots of the terrain report."""

import io
from typing import Any

import numpy as np

from moonyard.evaluation.reports.terrain_statistics import KINDS, Counts, TerrainStatistics
from moonyard.rendering.maps import shaded_map
from moonyard.runtime.extras import require

FOUND, ASKED, HAZARD = "#1f6fb2", "#444444", (0.85, 0.2, 0.1)
MAX_DOTS = 2000


def plots(statistics: TerrainStatistics) -> bytes:
    """Return the report's six plots as one PNG image."""
    figure = require("matplotlib.figure", "plots", "A report").Figure(
        (13.5, 8.4), layout="constrained"
    )
    craters, rocks, depths, slopes, roughness, drivable = figure.subplots(2, 3).flat
    for kind, axes in zip(KINDS, (craters, rocks), strict=True):
        _counts(axes, kind, statistics.counts.get(kind))
    _depths(depths, statistics)
    _slopes(slopes, statistics)
    _roughness(roughness, statistics)
    _drivable(drivable, statistics)
    for axes in (craters, rocks, depths, slopes, roughness):
        if axes.has_data():
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.grid(alpha=0.25)
            axes.legend()
        else:
            axes.set_axis_off()
            axes.text(0.5, 0.5, "nothing to measure", ha="center", transform=axes.transAxes)
    figure.savefig(image := io.BytesIO(), format="png", dpi=90)
    return image.getvalue()


def _counts(axes: Any, kind: str, counts: Counts | None) -> None:
    axes.set(
        title=f"{kind.capitalize()} against their law", xlabel="diameter, m", ylabel="number larger"
    )
    if counts is None or not counts.found.any():
        return
    shown = (counts.expected > 0.3) | (counts.found > 0)
    diameter, found, expected = counts.diameter[shown], counts.found[shown], counts.expected[shown]
    error = 2 * np.sqrt(expected)
    axes.fill_between(diameter, expected - error, expected + error, color=ASKED, alpha=0.15, lw=0)
    axes.plot(diameter, expected, color=ASKED, label=f"{counts.law}, ± 2σ")
    axes.plot(diameter[found > 0], found[found > 0], "o", color=FOUND, label="found")
    axes.set(yscale="log", ylim=(0.3, None))


def _depths(axes: Any, statistics: TerrainStatistics) -> None:
    axes.set(title="Depth over diameter", xlabel="diameter, m")
    diameter, catalogued, measured = statistics.depths[
        :, :: statistics.depths.shape[1] // MAX_DOTS + 1
    ]
    if len(diameter):
        axes.plot(
            diameter, catalogued / diameter, "x", ms=4, color=ASKED, alpha=0.5, label="catalogued"
        )
        axes.plot(diameter, measured / diameter, ".", color=FOUND, alpha=0.5, label="measured")


def _slopes(axes: Any, statistics: TerrainStatistics) -> None:
    axes.set(title="Slope by baseline", xlabel="baseline, m", ylabel="degrees")
    for slopes, name in zip(statistics.slopes, ("median", "90%", "99%"), strict=True):
        axes.plot(statistics.baselines, slopes, "o-", label=name)
    axes.axhline(
        statistics.robot.locomotion.limits.slope, color=HAZARD, ls="--", label="the robot's limit"
    )
    axes.set_ylim(bottom=0)


def _roughness(axes: Any, statistics: TerrainStatistics) -> None:
    axes.set(title="Roughness", xlabel="baseline, m", ylabel="RMS difference in height, m")
    if statistics.hurst is None:
        return
    power = statistics.baselines**statistics.hurst
    fit = power * np.exp(np.log(statistics.deviations / power).mean())
    axes.plot(
        statistics.baselines, fit, color=ASKED, label=f"Hurst exponent {statistics.hurst:.2f}"
    )
    axes.semilogy(statistics.baselines, statistics.deviations, "o", color=FOUND, label="measured")


def _drivable(axes: Any, statistics: TerrainStatistics) -> None:
    world, hazards = statistics.world, statistics.hazards
    extent = np.array([-1, 1, -1, 1]) * world.size / 2
    overlay = np.full((*hazards.free.shape, 4), (*HAZARD, 0.0))
    overlay[..., 3] = np.select([hazards.occupied, ~hazards.free], [0.9, 0.3])
    axes.imshow(shaded_map(world, 512), extent=extent)
    axes.imshow(overlay, extent=extent, origin="lower")
    axes.set(title=f"Seed {world.seed}: where the robot cannot go", xlabel="x, m", ylabel="y, m")

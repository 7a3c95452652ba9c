"""Maps of a site's slopes, and of the time for which it has the Sun and the Earth in view."""

import io
import math
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from moonyard.config.times import format_time, parse_time
from moonyard.errors import MoonyardError
from moonyard.runtime.extras import require
from moonyard.terrain.dem.geotiff import geotiff_of
from moonyard.terrain.horizon import POINT
from moonyard.world import World
from moonyard.world.site_map import SiteMap
from moonyard.world.sky import SkyTrack

STEPS = {"moon": 3600.0, "mars": 300.0}
"""The seconds between samples of the sky, in which the Sun moves by about a degree or less."""
MAX_SAMPLES = 10_000
DAYS = {"moon": 29.53059, "mars": 1.027491}
"""The length of a solar day, in days on Earth."""
LABELS = {
    "slope": ("Slope over {baseline:,.4g} m, in degrees", "YlOrRd"),
    "sunlight": ("Share of the time in sunlight", "inferno"),
    "earth": ("Share of the time with the Earth in view", "viridis"),
}


def file_names() -> list[str]:
    return [f"{name}.{ending}" for name in LABELS for ending in ("png", "tif")]


def axes_frame(world: World) -> tuple[np.ndarray, np.ndarray, str]:
    """Return the scales and offsets from the world's x and y to a plot's axes, and their name."""
    a, b, c, d, e, f = world.site_transform
    if b or d:  # The site's axes are turned.
        return np.ones(2), np.zeros(2), "the world's frame"
    return np.array([a, e]), np.array([c, f]), "the site's coordinates"


class SiteMaps:
    """The maps of a whole world, for a span of time and a height above the ground in m."""

    def __init__(
        self, world: World, start: datetime | None, end: datetime | None, height: float, cells: int
    ) -> None:
        sky, self._world = world.settings.sky, world
        self._figure = require("matplotlib.figure", "plots", "--maps").Figure
        require("rasterio", "dem", "--maps")
        if not world.settings.terrain.surface:
            raise MoonyardError("terrain.surface: this world has no ground to map. Choose another.")
        if sky is None:
            raise MoonyardError(
                "--maps: needs a place and a time. Give the scenario a `sky`, or for a georeferenced "
                "elevation model add --start."
            )
        if world.site and world.settings._untrusted:
            raise MoonyardError(
                "--maps: a bundle lacks the real ground around it. Name the scenario that made it."
            )
        start, body = start or parse_time(sky.time), str(sky.body)
        seconds = (end - start).total_seconds() if end else DAYS[body] * 86400
        if seconds < 0:
            raise MoonyardError(f"--end: should not be before the start, {format_time(start)}.")
        count = min(max(math.ceil(seconds / STEPS[body]), 1), MAX_SAMPLES)
        dated = sky.model_copy(update={"time": format_time(start), "time_scale": 1.0})
        track = SkyTrack(world.settings.model_copy(update={"sky": dated}))
        # Times that are spaced evenly could all fall on the same hour of the day.
        shares = np.arange(count) + (0.5 + np.arange(count) * (math.sqrt(5) - 1) / 2) % 1
        suns, earths = zip(*(track.at(seconds * one / count) for one in shares), strict=True)
        finest = max(4 * round(world.size / world.ground.grid.spacing / 4), 4)
        self.site = site = SiteMap(world, world.size, min(4 * round(cells / 4), finest))
        self.caption = (
            f"{seconds / 86400:.4g} days from {dated.time}, {height:g} m above the ground"
        )
        self.layers = {
            "slope": site.slope,
            "sunlight": site.share_of_time(suns, track.sun_radius, height),
            "earth": site.share_of_time(earths, POINT, height),
        }

    def summary(self) -> dict[str, Any]:
        """Return the mean and the extremes of each map, as JSON values."""
        return {
            name: {kind: float(getattr(values, kind)()) for kind in ("min", "mean", "max")}
            for name, values in self.layers.items()
        }

    def headlines(self) -> list[tuple[str, str]]:
        slope, sun, earth = self.summary().values()
        return [
            ("maps", f"{self.site.size:g} m in cells of {self.site.cell:,.4g} m; {self.caption}"),
            ("slope on the map", f"{slope['mean']:.1f}° on average, {slope['max']:.1f}° at most"),
            ("time in sunlight", f"{sun['mean']:.0%} on average, {sun['max']:.0%} at best"),
            (
                "time with the Earth in view",
                f"{earth['mean']:.0%} on average, {earth['max']:.0%} at best",
            ),
        ]

    def files(self, folder: Path) -> dict[Path, bytes]:
        files, site = {}, self.site
        for name, values in self.layers.items():
            corner = site.x[0] - site.cell / 2, site.y[-1] + site.cell / 2
            unit = "degree" if name == "slope" else ""
            own = values.astype(np.float32)
            files[folder / f"{name}.tif"] = geotiff_of(own, site.cell, corner, self._frame(), unit)
            files[folder / f"{name}.png"] = self._picture(name)
        return files

    def _frame(self) -> tuple[tuple[float, ...], str]:
        site = self._world.site
        return self._world.site_transform, site.crs if site else ""

    def _picture(self, name: str) -> bytes:
        (label, colours), site, values = LABELS[name], self.site, self.layers[name]
        (a, e), (c, f), frame = axes_frame(self._world)
        x, y = (one[[0, -1]] + np.array([-0.5, 0.5]) * site.cell for one in (site.x, site.y))
        figure = self._figure((8, 7), dpi=110, layout="constrained")
        axes, top = figure.subplots(), max(values.max(), 1 if name == "slope" else 0.01)
        extent = (*(a * x + c), *(e * y + f))
        image = axes.imshow(
            values, colours, origin="lower", extent=extent, vmin=0, vmax=top, aspect=abs(a / e)
        )
        figure.colorbar(image, shrink=0.8)
        title = label.format(baseline=2 * site.cell)
        axes.set_title(title if name == "slope" else f"{title}\n{self.caption}")
        axes.set(xlabel=f"x in {frame}", ylabel=f"y in {frame}")
        axes.locator_params("x", nbins=6)
        axes.ticklabel_format(useOffset=False, style="plain")
        figure.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()

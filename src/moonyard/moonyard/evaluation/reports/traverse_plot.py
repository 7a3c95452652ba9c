"""A picture of one traverse: its route over the site's shadows, and its charge over time."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np

from moonyard.evaluation.reports.site_maps import axes_frame
from moonyard.robots import Robot
from moonyard.tasks.built_in.traverse.energy import mapped_height
from moonyard.tasks.ground.coarse_map import CoarseMap
from moonyard.world import World

MARGIN = 80.0
LEGEND = (
    "The dashed line is the route that was proven on the coarse map, and the track has the colour of "
    "the charge. Blue ground is in shadow at the start, and the blue outline "
    "is the shadow at the end. Red ground is too steep. In the plot, the panels are in shadow where "
    "it is blue. "
)
SHADOW, STEEP = (0.1, 0.16, 0.42), (0.85, 0.25, 0.2)


def traverse_plot(world: World, robot: Robot, journey: Mapping[str, Any]) -> bytes:
    """Return a JPEG picture of what `Traverse.report_data` returned."""
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    *centre, size = journey["map"]
    coarse, route = CoarseMap(world, robot, centre, size), np.array(journey["route"])
    time, x, y, charge, sunlight = np.transpose(journey["log"])
    first, last = (coarse.sunlight(one, mapped_height(robot)) for one in (0.0, float(time[-1])))
    figure = Figure((6.4, 8), dpi=110, layout="constrained")
    above, below = figure.subplots(2, height_ratios=(4, 1))
    edges = [one[k] + (k + 0.5) * -coarse.cell for one in (coarse.x, coarse.y) for k in (0, -1)]
    above.imshow(_colours(coarse, first), origin="lower", extent=edges, interpolation="bilinear")
    if last.min() < 0.5 < last.max():
        above.contour(coarse.x, coarse.y, last, [0.5], colors="#5b8cff", linewidths=0.4)
    above.plot(*route.T, "--", color="white", linewidth=1)
    track = np.column_stack([x, y])
    line = LineCollection(list(np.stack([track[:-1], track[1:]], 1)), cmap="RdYlGn", linewidths=3)
    line.set(array=100 * charge[1:], clim=(0, 100), capstyle="round")
    above.add_collection(line)
    circle = {"boxstyle": "circle", "facecolor": "white"}
    for label, place in [("S", track[0]), *enumerate(journey["waypoints"], 1)]:
        above.annotate(str(label), place, ha="center", va="center", bbox=circle, fontsize=8)
    points = np.vstack([route, track])
    middle, half = (points.max(0) + points.min(0)) / 2, np.ptp(points, axis=0).max() / 2 + MARGIN
    half = min(half, size / 2)
    middle = middle.clip(np.add(centre, half - size / 2), np.add(centre, size / 2 - half))
    above.set(xlim=middle[0] + (-half, half), ylim=middle[1] + (-half, half))
    _label_axes(above, world)
    below.fill_between(time / 60, 0, 100, sunlight < 0.5, color=SHADOW, alpha=0.25, linewidth=0)
    below.plot(time / 60, 100 * charge, color="black")
    below.set(xlabel="Simulated minutes", ylabel="Charge, %", ylim=(0, 102))
    below.margins(x=0)
    figure.savefig(file := io.BytesIO(), format="jpeg", pil_kwargs={"quality": 85})
    return file.getvalue()


def _label_axes(axes: Any, world: World) -> None:
    """Label a plot of the world's x and y with the site's coordinates."""
    scales, offsets, frame = axes_frame(world)
    axes.set(xticks=[], yticks=[])
    sides = (axes.secondary_xaxis, "bottom", "x"), (axes.secondary_yaxis, "left", "y")
    for (add, side, name), scale, offset in zip(sides, scales, offsets, strict=True):
        line = np.polynomial.Polynomial([offset, scale])
        own = add(side, functions=(line, np.polynomial.Polynomial([-offset, 1]) / scale))
        own.ticklabel_format(useOffset=False, style="plain")
        own.set(**{f"{name}label": f"{name} in {frame}"})


def _colours(coarse: CoarseMap, sunlight: np.ndarray) -> np.ndarray:
    """Return the relief in grey, tinted where it is in shadow or too steep."""
    north, east = np.gradient(coarse.heights, coarse.cell)
    grey = np.clip(0.72 + 1.2 * (east - north), 0.3, 1)[..., None]
    ground = np.where(coarse.hazards.occupied[..., None], grey * STEEP, grey)
    shade = 0.7 * (1 - sunlight[..., None])
    colours: np.ndarray = (1 - shade) * ground + shade * SHADOW
    return colours

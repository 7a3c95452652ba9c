"""Sample a catalogue of rocks from a size-frequency law, and build their partly buried meshes."""

from statistics import NormalDist
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from moonyard.config import Share
from moonyard.seed import Seed
from moonyard.terrain.catalogues import ejecta
from moonyard.terrain.catalogues.laws import ROCK_LAWS, GolombekRapp, Law
from moonyard.terrain.catalogues.population import Diameter, Population
from moonyard.terrain.catalogues.rock_shapes import ROCK_SHAPES
from moonyard.terrain.grid import Grid

ROCK = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("diameter", "f8"),  # m, the long axis of the ellipse around its outline
        ("width", "f8"),  # m, the short axis
        ("height", "f8"),  # m, from bottom to top, the buried part included
        ("exposed", "f8"),  # m, from the ground at its centre to its top
        ("top", "f8"),  # z of its highest point
        ("yaw", "f8"),  # rad, of the long axis
        ("shape", "i8"),  # index into the shapes
    ]
)

BURIAL = (0.15, 0.6)
"""The range of the buried fraction of a rock's height. With less, it would stand on a corner."""
_SHARES = np.linspace(0.01, 0.99, 50)
_HEIGHT_RATIOS = np.clip([NormalDist(0.60, 0.28).inv_cdf(share) for share in _SHARES], 0.2, 1.0)


class RockField(Population):
    """Angular rocks sampled from a size-frequency law."""

    law: Literal["viper", "surveyor_1", "surveyor_7", "golombek_rapp"] = "viper"
    min_diameter: Diameter = 0.1
    max_diameter: Diameter = 2.0
    abundance: Annotated[float, Field(ge=0.005, le=0.5)] = 0.07
    """The k of the golombek_rapp law: the fraction of the ground covered by rocks of all sizes."""
    ejecta: Share = 1.0
    """The fraction of the rocks near a fresh crater that are concentrated around its rim."""

    def published_law(self) -> Law:
        return GolombekRapp(self.abundance) if self.law == "golombek_rapp" else ROCK_LAWS[self.law]

    def draw(self, grid: Grid, seed: Seed, blankets: np.ndarray) -> np.ndarray:
        """Sample the rocks on and around the grid, in the site frame.

        `blankets` holds the fresh craters around which rocks are concentrated.
        """
        # Rocks from beyond the edge can land inside it.
        found = self.scatter(grid, seed, lambda diameter: ejecta.farthest_move(blankets, diameter))
        rocks = np.zeros(len(found.keys), ROCK)
        rocks["x"], rocks["y"], rocks["diameter"] = found.x, found.y, found.diameter
        rocks["width"] = found.diameter * (0.52 + 0.38 * found.uniform("width"))
        rocks["height"] = found.diameter * np.interp(
            found.uniform("height"), _SHARES, _HEIGHT_RATIOS
        )
        rocks["exposed"] = rocks["height"] * (
            1 - np.interp(found.uniform("burial"), (0, 1), BURIAL)
        )
        rocks["yaw"] = 2 * np.pi * found.uniform("yaw")
        rocks["shape"] = ROCK_SHAPES * found.uniform("shape")
        ejecta.gather(rocks, found.uniform("ejecta") < self.ejecta, blankets)
        return rocks


def place_on_ground(rocks: np.ndarray, grid: Grid, heights: np.ndarray) -> np.ndarray:
    """Return the rocks on the grid in the world frame, with `top` set from the ground's height."""
    rocks = grid.localized(rocks)
    rocks["top"] = grid.interpolate(heights, rocks["x"], rocks["y"]) + rocks["exposed"]
    return rocks


def rock_triangles(rocks: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """Return the rocks' triangles in the world frame, as float32 [rock, face, corner, xyz]."""
    column = rocks[:, None, None]
    x, y, z = np.moveaxis(shapes[rocks["shape"]], -1, 0)
    x, y = x * column["diameter"] / 2, y * column["width"] / 2
    cos, sin = np.cos(column["yaw"]), np.sin(column["yaw"])
    x, y = column["x"] + cos * x - sin * y, column["y"] + sin * x + cos * y
    return np.stack([x, y, column["top"] + (z - 1) * column["height"] / 2], -1, dtype=np.float32)

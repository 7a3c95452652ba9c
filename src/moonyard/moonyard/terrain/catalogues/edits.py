"""Rocks and craters that a scenario lists itself, and generated ones that it removes.

Their places are in the world frame. `origin` is where that frame's origin lies in the site.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from moonyard.config import Config, Length
from moonyard.terrain.catalogues import crater_profiles
from moonyard.terrain.catalogues.craters import CRATER, MAX_LOBE, REACH, fresh_depth_ratio
from moonyard.terrain.catalogues.rock_shapes import ROCK_SHAPES
from moonyard.terrain.catalogues.rocks import ROCK
from moonyard.terrain.grid import Grid

MAX_LISTED = 500
DECIMALS = 4

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
RockSize = Annotated[float, Field(ge=0.001, le=50)]
Lobe = Annotated[float, Field(ge=-MAX_LOBE, le=MAX_LOBE)]


class Rock(Config):
    x: Coordinate
    y: Coordinate
    diameter: RockSize
    """The long axis of its outline, in m."""
    width: RockSize | None = None
    """The short axis, in m. By default, 0.7 of the diameter."""
    height: Annotated[float, Field(gt=0, le=50)] | None = None
    """How far it stands above the ground, in m. By default, 0.4 of the diameter."""
    buried: Annotated[float, Field(ge=0, le=0.9)] = 0.35
    """The share of the whole rock's height that is under the ground."""
    yaw: float = 0.0
    """The direction of the long axis, in degrees anticlockwise from +x."""
    shape: Annotated[int, Field(ge=0, lt=ROCK_SHAPES)] = 0
    """Which of the built-in shapes it has."""

    def row(self) -> tuple[Any, ...]:
        """Return it as a ROCK, whose `top` is not yet known."""
        width, exposed = self.width or 0.7 * self.diameter, self.height or 0.4 * self.diameter
        turn = math.radians(self.yaw + 90 * (width > self.diameter))
        sizes = max(self.diameter, width), min(self.diameter, width), exposed / (1 - self.buried)
        return self.x, self.y, *sizes, exposed, 0, turn, self.shape

    @staticmethod
    def keys_of(row: np.void) -> dict[str, Any]:
        """Return the scenario keys that describe a ROCK."""
        keys = {name: row[name] for name in ("x", "y", "diameter", "width")}
        keys |= {"height": row["exposed"], "buried": 1 - row["exposed"] / row["height"]}
        turn = round(math.degrees(row["yaw"]), 1)
        return _rounded(keys) | {"yaw": turn, "shape": int(row["shape"])}


class Crater(Config):
    x: Coordinate
    y: Coordinate
    diameter: Annotated[float, Field(ge=0.001, le=1e6)]
    """From rim to rim, in m."""
    depth: Length | None = None
    """From the rim to the floor, in m. By default, that of a generated crater with this erosion."""
    erosion: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    """The share of its fresh depth that it has lost. It also rounds the rim."""
    lobes: tuple[Lobe, Lobe, Lobe, Lobe] = (0, 0, 0, 0)
    """The cosine and sine amplitudes of the outline's second and third harmonics."""

    def row(self, key: int) -> tuple[Any, ...]:
        profile = crater_profiles.nearest_rows(np.array(1 - self.erosion))
        kept = crater_profiles.depths()[profile]
        depth = self.depth or kept * fresh_depth_ratio(self.diameter) * self.diameter
        wear = crater_profiles.TAUS[profile]
        return self.x, self.y, self.diameter, depth, depth / kept, wear, self.lobes, key

    @staticmethod
    def keys_of(row: np.void) -> dict[str, Any]:
        """Return the scenario keys that describe a CRATER."""
        keys = {name: row[name] for name in ("x", "y", "diameter", "depth")}
        keys["erosion"] = max(1 - row["depth"] / row["fresh_depth"], 0)
        return _rounded(keys) | {"lobes": row["lobes"].round(DECIMALS).tolist()}


class Additions(Config):
    """Rocks and craters besides the generated ones."""

    rocks: Annotated[tuple[Rock, ...], Field(max_length=MAX_LISTED)] = ()
    craters: Annotated[tuple[Crater, ...], Field(max_length=MAX_LISTED)] = ()
    """The youngest comes first. They all lie on top of the generated ones."""

    def rock_rows(self, origin: np.ndarray) -> np.ndarray:
        return _in_site(np.array([rock.row() for rock in self.rocks], ROCK), origin)

    def crater_rows(self, origin: np.ndarray, grid: Grid) -> np.ndarray:
        """Return the craters that reach a grid."""
        rows = np.array([one.row(key) for key, one in enumerate(self.craters)], CRATER)
        rows = _in_site(rows, origin)
        gaps = np.maximum(abs(rows["x"] - grid.origin[0]), abs(rows["y"] - grid.origin[1]))
        return rows[gaps < grid.size / 2 + REACH / 2 * rows["diameter"]]


class Circle(Config):
    x: Coordinate
    y: Coordinate
    radius: Length = 0.25
    """Everything whose centre is within this many metres is removed."""


class Removals(Config):
    """Places that are cleared of generated rocks and craters. The others stay where they are."""

    rocks: Annotated[tuple[Circle, ...], Field(max_length=MAX_LISTED)] = ()
    craters: Annotated[tuple[Circle, ...], Field(max_length=MAX_LISTED)] = ()


def without(rows: np.ndarray, circles: Sequence[Circle], origin: np.ndarray) -> np.ndarray:
    """Return the rows of a catalogue in the site frame that lie outside some circles."""
    east, north, is_kept = rows["x"].copy(), rows["y"], np.ones(len(rows), bool)
    for circle in circles:
        x, y = origin[0] + circle.x, origin[1] + circle.y
        near = np.flatnonzero(abs(east - x) <= circle.radius)
        is_kept[near] &= np.hypot(east[near] - x, north[near] - y) > circle.radius
    return rows[is_kept]


def _in_site(rows: np.ndarray, origin: np.ndarray) -> np.ndarray:
    rows["x"] += origin[0]
    rows["y"] += origin[1]
    return rows


def _rounded(keys: dict[str, Any]) -> dict[str, Any]:
    return {name: round(float(value), DECIMALS) for name, value in keys.items()}

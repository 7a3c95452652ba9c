"""A generated world, and the function that generates one."""

import math
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.seed import Seed
from moonyard.state import PropStates
from moonyard.terrain import Ground
from moonyard.terrain.dem.window import Site
from moonyard.terrain.tiles import Tiles
from moonyard.world.bundle.writing import save_world
from moonyard.world.prop_placement import place_props
from moonyard.world.props import Prop
from moonyard.world.scenario import Scenario
from moonyard.world.settings import Settings
from moonyard.world.sky import SkyTrack, under_sky

MAX_RINGS = 4
"""The most rings of tiles that a region has around its middle one."""


class Region(NamedTuple):
    """A part of a world, as a small world of its own."""

    world: "World"
    """The part, with the original's settings and z. Its props keep the original's frame."""
    x: float = 0.0
    y: float = 0.0
    """Where its origin is in the original world, in m."""

    def local(self, pose: Pose) -> Pose:
        """Return a pose of the original world in the region's frame."""
        if not (self.x or self.y):
            return pose
        return Pose(np.subtract(pose.position, (self.x, self.y, 0)), pose.orientation)


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """The ground, rocks, props, sun and physics generated from a scenario and a seed.

    Get one from `generate` or `load_world`. The world frame is in metres, with z up and with x and
    y equal to 0 at the centre of the terrain.
    """

    seed: int
    """The seed that the world was generated from."""
    settings: Settings
    """The scenario with every distribution sampled. Its attributes are the scenario's keys."""
    parameters: Mapping[str, Any]
    """The conditions, such as physics and sun, and every other sampled value, by dotted key."""
    ground: Ground
    """All the ground, or for a streamed world the nine tiles around the origin."""
    props: tuple[Prop, ...] = ()
    """The props, each with its initial pose."""
    tiles: Tiles | None = None
    """The ground of a streamed world."""

    @classmethod
    def draw(cls, scenario: Scenario, seed: int) -> "World":
        """Sample the scenario's settings with a seed, build the terrain and place the props."""
        settings, parameters = scenario.resolve(seed)
        terrain, own = settings.terrain, (terrain_seed(settings, seed), settings.difficulty)
        tiles = Tiles(terrain, *own) if terrain.is_streamed else None
        ground = tiles.square(0, 0, 1) if tiles else terrain.build(*own)
        if ground.site:
            parameters["terrain.dem.centre"] = ground.site.centre
        if settings.sky:
            settings = under_sky(settings, ground.site)
            parameters |= settings.conditions()
        stream, surface = Seed(seed).child("props"), settings.terrain.surface
        props = place_props(settings.props, ground, surface, scenario.document, stream)
        return cls(int(seed), settings, parameters, ground, props, tiles)

    def refined(self, step: float) -> "World":
        """Return this world with a physics step of at most `step` seconds."""
        if self.settings.physics.step <= step:
            return self
        period = self.settings.control.period
        step = period / math.ceil(period / step - 1e-9)
        physics = self.settings.physics.model_copy(update={"step": step})
        settings = self.settings.model_copy(update={"physics": physics})
        return replace(
            self, settings=settings, parameters={**self.parameters, "physics.step": step}
        )

    def with_dem_of(self, scenario: Scenario) -> "World":
        """Return a bundle's world with the elevation model of the scenario that generated it.

        A bundle's own paths are never opened, so cameras could not show the ground around it.
        """
        if self.site is None:
            return self
        others = {key: value for key, value in self.settings if key != "terrain"}
        return replace(self, settings=scenario.resolve(self.seed)[0].model_copy(update=others))

    @cached_property
    def prop_starts(self) -> PropStates:
        """The states of the props at the start of an episode."""
        rows = [
            (*prop.pose.position, *prop.pose.orientation, *prop.velocity) for prop in self.props
        ]
        return PropStates([prop.name for prop in self.props], np.array(rows, float).reshape(-1, 13))

    @property
    def heights(self) -> np.ndarray:
        """The ground's heights in metres, as a square float32 array indexed [iy, ix].

        x and y increase with the index, and are 0 at the centre of the array. Like `rocks` and
        `craters`, it raises MoonyardError if the world is too large to be held at once.
        """
        return self.whole.ground.heights

    @property
    def size(self) -> float:
        """The side length of the terrain, from the first sample to the last, in metres."""
        return (self.tiles or self.ground).grid.size

    @property
    def craters(self) -> np.ndarray:
        """A structured array with one row for each crater whose centre is in the world.

        Its fields include "x", "y", "diameter" and "depth", all in metres.
        """
        return self.whole.ground.craters

    @property
    def rocks(self) -> np.ndarray:
        """A structured array with one row for each rock and outpost module.

        Its fields include "x", "y", "diameter" and "height", all in metres.
        """
        return self.whole.ground.rocks

    @property
    def top(self) -> float:
        """A z that no ground or rock is above, before any digging. Streamed ground has no bound."""
        return math.inf if self.tiles else self.ground.top

    @property
    def site(self) -> Site | None:
        """The world's location in the elevation model that it was cut from, or None."""
        return self.ground.site

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """Return the height of the surface that robots collide with, ignoring rocks.

        Args:
            x: The world x coordinate in metres, as a scalar or an array.
            y: The world y coordinate in metres, which is broadcast against `x`.

        Returns:
            The height in metres, as a scalar or an array of the broadcast shape. A point beyond the
            terrain's edge gets the height of the edge, but streamed ground has no edge.
        """
        if self.tiles is None:
            return self.ground.grid.interpolate(self.ground.heights, x, y)[()]
        x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        return self.tiles.heights_at(x.flatten(), y.flatten()).reshape(x.shape)[()]

    def rocks_near(self, x: ArrayLike, y: ArrayLike, reach: float = 0.0) -> np.ndarray:
        """Return rows like those of `rocks`, in a world of any size.

        Args:
            x, y: A point or several, in metres. They are broadcast against each other.
            reach: A distance, in metres.

        Returns:
            Every rock that comes within `reach` of the points' bounding box, and maybe others.
        """
        if self.tiles is None:
            return self.ground.rocks
        return self.tiles.rocks_near(*_flat(x, y), reach)

    def craters_near(self, x: ArrayLike, y: ArrayLike, reach: float = 0.0) -> np.ndarray:
        """Return at least the craters whose centres are within `reach` of the points."""
        if self.tiles is None:
            return self.ground.craters
        return self.tiles.craters_near(*_flat(x, y), reach)

    def region(self, x: float, y: float, reach: float = 0.0) -> Region:
        """Return the world itself, or if it is streamed the tiles around a point.

        They extend at least one tile from the point, and `reach` metres up to MAX_RINGS tiles.
        """
        if (tiles := self.tiles) is None:
            return Region(self)
        (i, j), rings = tiles.index(x, y), min(max(reach / tiles.side, 1), MAX_RINGS)
        return self._region(tiles.square(i, j, math.ceil(rings)), i, j)

    def tile(self, i: int, j: int) -> Region:
        """Return one tile of a streamed world."""
        assert self.tiles
        return self._region(self.tiles.tile(i, j), i, j)

    def _region(self, ground: Ground, i: int, j: int) -> Region:
        assert self.tiles
        world = World(self.seed, self.settings, self.parameters, ground, self.props)
        return Region(world, i * self.tiles.side, j * self.tiles.side)

    @property
    def central(self) -> "World":
        """The world itself, or the middle of a streamed one. Props and short tasks are put there."""
        return self if self.tiles is None else self._unstreamed(self.ground)

    @property
    def whole(self) -> "World":
        """The world with all its ground at once, which a large streamed one cannot give."""
        return self if self.tiles is None else self._whole

    @property
    def exported(self) -> "World":
        """The part that is saved: the whole world, or the middle of one that must be streamed."""
        terrain = self.settings.terrain
        if self.tiles is None or not (terrain.streamed or self._excess()):
            return self.whole
        warnings.warn(
            f"only the middle {self.central.size:g} m of this streamed world of {self.size:g} m is "
            "written. For all of it, set terrain.streamed to false and raise terrain.resolution.",
            stacklevel=1,
        )
        return self.central

    @cached_property
    def _whole(self) -> "World":
        assert self.tiles
        if self._excess():
            raise MoonyardError(
                f"a streamed world of {self.size:g} m is too large to be held at once. Use "
                "World.height_at and World.rocks_near, or lower terrain.size."
            )
        return self._unstreamed(self.tiles.whole())

    def _excess(self) -> bool:
        terrain = self.settings.terrain.model_copy(update={"streamed": False})
        return bool(terrain.adjusted(self.settings.difficulty).excess())

    def _unstreamed(self, ground: Ground) -> "World":
        own = {"streamed": False, "size": ground.grid.size, "resolution": ground.grid.spacing}
        terrain = self.settings.terrain.model_copy(update=own)
        settings = self.settings.model_copy(update={"terrain": terrain})
        return replace(self, settings=settings, ground=ground, tiles=None)

    @cached_property
    def sky(self) -> SkyTrack:
        """The Sun and the Earth. `sky.at(time, x, y)` has their unit vectors `sun` and `earth`."""
        return SkyTrack(self.settings)

    def from_site(self, x: float, y: float) -> tuple[float, float]:
        """Convert the site's coordinates, which are its elevation model's if any, to x and y."""
        a, b, c, d, e, f = self.site_transform
        east, north = np.linalg.solve([[a, b], [d, e]], [x - c, y - f]).round(6).tolist()
        return east, north

    def to_site(self, x: float, y: float) -> list[float]:
        """Return the site's coordinates of a point, which `from_site` turns back."""
        a, b, c, d, e, f = self.site_transform
        return [float(a * x + b * y + c), float(d * x + e * y + f)]

    def place(self, point: tuple[float, float], key: str, margin: float = 0) -> tuple[float, float]:
        """Return `from_site` of a setting, or raise MoonyardError unless it is `margin` m inside."""
        x, y = self.from_site(*point)
        if (beyond := max(abs(x), abs(y)) - self.size / 2) > -margin:
            where = (
                f"{beyond:,.0f} m outside" if beyond > 0 else f"within {margin:g} m of the edge of"
            )
            raise MoonyardError(
                f"{key}: {list(point)} is {where} the world. Use the site's own coordinates, and "
                "check terrain.size. On an elevation model, set terrain.dem.centre."
            )
        return x, y

    @property
    def site_transform(self) -> tuple[float, ...]:
        """The affine transform from x and y to the site's coordinates, in rasterio's order."""
        x, y = self.ground.grid.origin.tolist()
        return self.site.transform if self.site else (1, 0, x, 0, 1, y)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the world atomically as a bundle, which Gazebo and `load_world` can open.

        Of a world with `terrain.streamed: true`, or one too large to be held at once, only the nine
        tiles around the origin are written.

        Args:
            folder: The destination. If it exists, it must be empty or hold another bundle, which is
                replaced.

        Returns:
            The bundle's absolute path.

        Raises:
            MoonyardError: If the folder holds other files, or cannot be written.
        """
        return save_world(self.exported, folder)

    def __repr__(self) -> str:
        counts = f"{len(self.ground.craters)} craters, {len(self.ground.rocks)} rocks"
        return (
            f"<World of seed {self.seed}: {self.size:g} m, {'streamed' if self.tiles else counts}>"
        )


def _flat(x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    return x.flatten(), y.flatten()


def terrain_seed(settings: Settings, seed: int) -> Seed:
    """Return the seed from which the ground of an episode's world is built."""
    return Seed(seed if settings.terrain.seed is None else settings.terrain.seed).child("terrain")


def generate(
    scenario: str | os.PathLike[str] | Scenario,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
) -> World:
    """Generate the world of a scenario for one seed.

    Args:
        scenario: A preset's name, the path of a YAML file, or a loaded scenario.
        seed: An integer from 0 to 2^63 - 1.
        overrides: Values that replace the scenario's, by dotted key, such as `{"physics.gravity":
            3.71}`.

    Returns:
        The world.

    Raises:
        MoonyardError: If the scenario, the seed or an override is invalid.
        DrawError: If this seed's world has no room for a prop.
    """
    if isinstance(scenario, Scenario):  # such as a suite's
        return World.draw(scenario.overridden(overrides or {}), seed)
    return World.draw(Scenario.load(scenario, overrides), seed)

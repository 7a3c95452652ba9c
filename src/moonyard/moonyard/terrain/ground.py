"""The `terrain` settings, and the ground that is generated from them."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from moonyard.config import Config, Length
from moonyard.config.model import refusal
from moonyard.errors import MoonyardError
from moonyard.seed import SEED_LIMIT, Seed
from moonyard.terrain.catalogues import ejecta
from moonyard.terrain.catalogues.crater_stamp import stamp
from moonyard.terrain.catalogues.craters import CRATER, REACH, SAMPLES_PER_BOWL, CraterField
from moonyard.terrain.catalogues.edits import Additions, Coordinate, Removals, without
from moonyard.terrain.catalogues.rock_shapes import rock_shapes
from moonyard.terrain.catalogues.rocks import ROCK, RockField, place_on_ground
from moonyard.terrain.dem.window import Dem, Site
from moonyard.terrain.grid import LANDING_ZONE, Grid
from moonyard.terrain.layer import CustomLayer, Layer
from moonyard.terrain.layers.channels import Channels
from moonyard.terrain.layers.dunes import Dunes, Ripples
from moonyard.terrain.layers.outpost import Outpost
from moonyard.terrain.layers.relief import Relief, Slope

MAX_SAMPLES = 8193
STREAMED_SAMPLES = 4097
"""By default, a world with more samples along a side than this is streamed."""
MAX_STREAMED_SIZE = 200_000.0
TILE_CELLS = 256
SPACINGS_PER_METRE = 640
"""A streamed world's spacing is a multiple of 1/640 m, so that the soil's cells fit its tiles."""
MAX_COUNTS = {"craters": 1_000_000, "rocks": 200_000}
MAX_CHANNEL_WIDTHS = 512
"""The maximum size of a world, in channel widths."""
MAX_LAYERS = 32
SITES = 30
"""The number of sites that are tried in the search for one that satisfies `max_slope`."""


@dataclass(frozen=True, eq=False)
class Ground:
    """Generated terrain, as read-only arrays in the world frame."""

    grid: Grid
    heights: np.ndarray
    craters: np.ndarray
    rocks: np.ndarray
    rock_shapes: np.ndarray
    site: Site | None = None
    """The location in the elevation model, if the ground comes from one."""
    outer_craters: np.ndarray = field(default_factory=lambda: np.zeros(0, CRATER))
    """In a part of a streamed world: the craters that reach in from the parts around it."""

    def __post_init__(self) -> None:
        for array in (self.heights, self.craters, self.rocks, self.rock_shapes):
            array.flags.writeable = False

    @cached_property
    def top(self) -> float:
        """The z of the highest point of the ground and its rocks."""
        return float(self.rocks["top"].max(initial=self.heights.max()))

    def __deepcopy__(self, _: object) -> Self:
        return self


class Terrain(Config):
    """A square of ground, centred on the origin. A layer that is omitted or null is not applied."""

    size: Length = 32.0
    """The side length in metres, from the first sample to the last."""
    resolution: Annotated[float, Field(ge=0.001, le=1e7)] = 0.125
    """Metres between samples, adjusted so that a whole number of them spans the size."""
    streamed: bool | None = None
    """Whether tiles are generated as robots near them. By default, beyond 4,097 samples a side."""
    centre: tuple[Coordinate, Coordinate] = (0.0, 0.0)
    """The centre of this tile within the seed's infinite site, in m, to the nearest sample."""
    seed: Annotated[int, Field(ge=0, lt=SEED_LIMIT)] | None = None
    """A seed that fixes the site in every episode. Everything else is still randomized."""
    surface: bool = True
    """Whether there is ground. If false, the heights are zeros, not rendered or collided with."""
    max_slope: Annotated[float, Field(gt=0, lt=90)] | None = None
    """The steepest mean slope of a site's centre, in degrees. Steeper sites are skipped."""
    dem: Dem | None = None

    # The layers, in the order in which they are applied.
    slope: Slope | None = None
    relief: Relief | None = None
    channels: Channels | None = None
    craters: CraterField | None = None
    dunes: Dunes | None = None
    ripples: Ripples | None = None
    layers: dict[str, CustomLayer | None] = Field(default_factory=dict, max_length=MAX_LAYERS)
    """Custom layers by name, applied in the order in which they are written."""
    outpost: Outpost | None = None
    rocks: RockField | None = None

    add: Additions | None = None
    remove: Removals | None = None

    @property
    def grid(self) -> Grid:
        grid = Grid(self.size, round(self.size / self.resolution) + 1)
        if self.is_streamed:  # The rows then zigzag as those of the tiles do.
            cells = 4 * max(round(self.size / self.streamed_spacing / 4), 1)
            grid = Grid(cells * self.streamed_spacing, cells + 1)
        x, y = (round(offset / grid.spacing) for offset in self.centre)
        return replace(grid, centre=(x, y))

    @property
    def is_streamed(self) -> bool:
        least = 3 * TILE_CELLS if self.streamed else STREAMED_SAMPLES
        is_large = round(self.size / self.resolution) >= least
        return self.surface and is_large and self.streamed is not False

    @property
    def streamed_spacing(self) -> float:
        return max(round(self.resolution * SPACINGS_PER_METRE), 1) / SPACINGS_PER_METRE

    @property
    def widest_rock(self) -> float:
        """A bound on the diameter of the rocks and the outpost's modules, in m."""
        return max(
            self.rocks.max_diameter if self.rocks else 0,
            self.outpost.plot_size if self.outpost else 0,
            *(max(one.diameter, one.width or 0) for one in (self.add.rocks if self.add else ())),
        )

    @field_validator("craters")
    @classmethod
    def _fit_craters(cls, craters: CraterField | None, info: ValidationInfo) -> CraterField | None:
        """Set the default `min_diameter` to the smallest crater that the grid can resolve."""
        if craters is None or "min_diameter" in craters.model_fields_set:
            return craters
        smallest = SAMPLES_PER_BOWL * info.data.get("resolution", 1)
        return craters.but(min_diameter=smallest) if smallest < craters.max_diameter else None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.dem and any(self.centre):
            raise refusal("centre", "has no meaning on a real site. Set terrain.dem.centre.")
        for name in ("dem", *self._built_in(), "layers", "add", "remove"):
            if getattr(self, name) and not self.surface:
                raise refusal(name, "needs ground. Remove it, or set terrain.surface to true.")
        if excess := self.excess():
            raise refusal(*excess)
        return self

    def excess(self) -> tuple[str, str] | None:
        """Return the key that exceeds a size limit and a message with the remedy, or None."""
        if self.is_streamed:
            if self.size > MAX_STREAMED_SIZE:
                return (
                    "size",
                    f"is {self.size:g} m; the limit is {MAX_STREAMED_SIZE:,.0f}. Lower it.",
                )
            nearby = {"streamed": False, "size": 3 * TILE_CELLS * self.resolution}
            excess = self.model_copy(update=nearby).excess()
            note = " In a streamed world, the size that counts is 768 times terrain.resolution."
            return excess and (excess[0], excess[1] + note)
        samples = round(self.size / self.resolution) + 1
        if not 3 <= samples <= MAX_SAMPLES:
            return "size", (
                f"{self.size:g} m at a resolution of {self.resolution:g} m is {samples:,} "
                f"samples a side; the limits are 3 and {MAX_SAMPLES:,}. "
                "Change terrain.size or terrain.resolution."
            )
        for name, limit in MAX_COUNTS.items():
            layer = getattr(self, name)
            count = layer.larger_than(layer.min_diameter) * self.size**2 if layer else 0
            if count > limit:
                return f"{name}.min_diameter", (
                    f"gives about {count:,.0f} {name}; the limit is {limit:,}. "
                    f"Raise it, lower terrain.size, or set terrain.{name} to null."
                )
        if self.channels and (widths := self.size / self.channels.width) > MAX_CHANNEL_WIDTHS:
            return "channels.width", (
                f"makes the world {widths:,.0f} widths across; the limit is {MAX_CHANNEL_WIDTHS}. "
                "Raise it, or lower terrain.size."
            )
        return None

    def adjusted(self, difficulty: float | None, site: Site | None = None) -> Self:
        """Return a copy whose built-in layers are scaled to `difficulty`.

        With a `site`, they are also reduced to the detail that its elevation model cannot resolve.
        """
        layers = {}
        for name, layer in self._built_in().items():
            scaled = layer if difficulty is None else layer.at_difficulty(difficulty)
            layers[name] = scaled.finer_than(site.pixel) if site else scaled
        return self.model_copy(update=layers)

    def build(self, seed: Seed, difficulty: float | None = None) -> Ground:
        """Generate the ground for a seed, with the layers scaled to `difficulty` if it is given."""
        grid, seed = self.grid, self.choose_site(seed)
        window = self.dem.window(grid, seed.child("dem"), self.max_slope) if self.dem else None
        site = window.site if window else None
        terrain = self.adjusted(difficulty, site)
        heights, craters = terrain.natural_heights(grid, seed)
        if window:
            site = window.impose(heights, grid)
        if self.add or self.remove:
            terrain._warn_of_idle_edits(grid, seed, craters)
        return terrain.finished(grid, heights, craters, seed, difficulty, site)

    def finished(
        self,
        grid: Grid,
        heights: np.ndarray,
        craters: np.ndarray,
        seed: Seed,
        difficulty: float | None,
        site: Site | None,
    ) -> Ground:
        """Add listed craters, custom layers, the outpost and the rocks to `natural_heights`."""
        if self.add and len(listed := self.add.crater_rows(self.grid.origin, grid)):
            stamp(heights, grid, listed)
        self.apply_custom_layers(heights, grid, seed, difficulty)
        rocks = self._kept("rocks", self._draw_rocks(grid, seed, craters))
        craters = self.edited_craters(grid, craters)
        if outpost := self.outpost:
            layout = outpost.layout(seed.child("outpost"))
            level = 0.0 if site else self._origin_height(seed)
            outpost.grade(heights, grid, layout, level)
            craters, rocks = (
                rows[~outpost.covers(rows["x"], rows["y"])] for rows in (craters, rocks)
            )
            rocks = np.concatenate([rocks, outpost.modules(layout)])
        if self.add:
            rocks = np.concatenate([rocks, self.add.rock_rows(self.grid.origin)])
        rocks = place_on_ground(rocks, grid, heights)
        return Ground(grid, heights, grid.localized(craters), rocks, rock_shapes(), site)

    def edited_craters(self, grid: Grid, generated: np.ndarray) -> np.ndarray:
        """Return the craters that reach a grid after `add` and `remove`, in the site frame."""
        kept = self._kept("craters", generated)
        if self.add is None:
            return kept
        return np.concatenate([self.add.crater_rows(self.grid.origin, grid), kept])

    def _kept(self, kind: str, rows: np.ndarray) -> np.ndarray:
        return without(rows, getattr(self.remove, kind), self.grid.origin) if self.remove else rows

    def _warn_of_idle_edits(self, grid: Grid, seed: Seed, craters: np.ndarray) -> None:
        """Warn of each entry of `add` and `remove` that has no effect, and so may be mistyped."""
        idle = []
        for kind in ("rocks", "craters"):
            for index, one in enumerate(getattr(self.add, kind, ())):
                reach = REACH / 2 * one.diameter if kind == "craters" else 0
                if max(abs(one.x), abs(one.y)) > grid.size / 2 + reach:
                    idle.append(
                        f"add.{kind}.{index}: is outside the world, which ends {grid.size / 2:g} m "
                        "from its centre, and is left out."
                    )
            # An entry with a radius clears an area, which may well be empty in some worlds.
            circles = dict(enumerate(getattr(self.remove, kind, ())))
            if single := {k: v for k, v in circles.items() if "radius" not in v.model_fields_set}:
                rows = craters if kind == "craters" else self._draw_rocks(grid, seed, craters)
                idle += [
                    f"remove.{kind}.{index}: none has its centre within {one.radius:g} m of there."
                    for index, one in single.items()
                    if len(without(rows, [one], grid.origin)) == len(rows)
                ]
        for text in idle:
            warnings.warn(f"terrain.{text}", stacklevel=1)

    def _built_in(self) -> dict[str, Layer]:
        """Return the enabled built-in layers by name."""
        values = ((name, getattr(self, name)) for name in type(self).model_fields)
        return {name: value for name, value in values if isinstance(value, Layer)}

    def choose_site(self, seed: Seed) -> Seed:
        """Return the seed of a site within `max_slope`, the same for any tile and difficulty."""
        if self.max_slope is None or self.dem:
            return seed
        craters = self.craters and self.craters.coarser_than(
            SAMPLES_PER_BOWL * LANDING_ZONE.spacing
        )
        outline = self.model_copy(update={"craters": craters, "remove": None})
        for candidate in (seed, *(seed.child("site", k) for k in range(1, SITES))):
            heights, _ = outline.natural_heights(LANDING_ZONE, candidate)
            if LANDING_ZONE.mean_slope(heights) <= self.max_slope:
                return candidate
        raise MoonyardError(
            f"terrain.max_slope: {SITES} sites were all steeper than {self.max_slope:g}°. "
            "Raise it, or set it to null."
        )

    def natural_heights(self, grid: Grid, seed: Seed) -> tuple[np.ndarray, np.ndarray]:
        """Return the heights of the natural layers, and their craters in the site frame.

        Those include the removed craters, around which the rocks still gather.
        """
        heights, craters = np.zeros((grid.samples,) * 2, np.float32), np.zeros(0, CRATER)
        for name, layer in self._built_in().items():
            if isinstance(layer, CraterField):
                craters = layer.draw(grid, seed.child(name))
                stamp(heights, grid, self._kept("craters", craters))
            elif not isinstance(layer, Outpost | RockField):  # These two are applied last.
                layer.apply(heights, grid, seed.child(name))
        return heights, craters

    def apply_custom_layers(
        self, heights: np.ndarray, grid: Grid, seed: Seed, difficulty: float | None
    ) -> None:
        for name, custom in self.layers.items():
            if custom is None:
                continue
            layer = custom.load()
            if difficulty is not None:
                layer = layer.at_difficulty(difficulty)
            returned = layer.apply(heights, grid, seed.child("layers", name))  # type: ignore[func-returns-value]
            if returned is not None or not np.isfinite(heights).all():
                raise MoonyardError(
                    f"terrain.layers.{name}: {custom.type}.apply should change `heights` in place, "
                    "keep them finite and return nothing."
                )

    def _draw_rocks(self, grid: Grid, seed: Seed, craters: np.ndarray) -> np.ndarray:
        """Sample the rocks in the site frame, given the `craters` that touch the grid."""
        if self.rocks is None:
            return np.zeros(0, ROCK)
        if self.craters:
            largest = self.rocks.max_diameter
            craters = ejecta.sources(self.craters, craters, grid, seed.child("craters"), largest)
        return self.rocks.draw(grid, seed.child("rocks"), craters)

    def _origin_height(self, seed: Seed) -> float:
        """Return the natural ground's height at the site's origin, which may be off this tile."""
        heights, _ = self.natural_heights(Grid(2 * self.grid.spacing, 3), seed)
        return float(heights[1, 1])

"""One resolved scene."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from moonyard.seed import Seed
from moonyard.state import PropStates
from moonyard.terrain import Ground
from moonyard.terrain.dem.window import Site
from moonyard.world.bundle.writing import save_world
from moonyard.world.prop_placement import place_props
from moonyard.world.props import Prop
from moonyard.world.scenario import Scenario
from moonyard.world.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """Ground, rocks, props, sun and physics: everything that follows from a scenario and a seed."""

    seed: int
    settings: Settings
    parameters: Mapping[str, Any]
    """The physics, the sun and all else that was drawn, by dotted key."""
    ground: Ground
    props: tuple[Prop, ...] = ()

    @classmethod
    def draw(cls, scenario: Scenario, seed: int) -> "World":
        settings, parameters = scenario.resolve(seed)
        site = Seed(seed if settings.terrain.seed is None else settings.terrain.seed)
        ground = settings.terrain.build(site.child("terrain"), settings.difficulty)
        if ground.site:
            parameters["terrain.dem.centre"] = ground.site.centre
        stream, surface = Seed(seed).child("props"), settings.terrain.surface
        props = place_props(settings.props, ground, surface, scenario.document, stream)
        return cls(int(seed), settings, parameters, ground, props)

    def refined(self, step: float) -> "World":
        """The same world, with a physics step that is no longer than this."""
        if self.settings.physics.step <= step:
            return self
        physics = self.settings.physics.model_copy(update={"step": step})
        settings = self.settings.model_copy(update={"physics": physics})
        return replace(
            self, settings=settings, parameters={**self.parameters, "physics.step": step}
        )

    @cached_property
    def prop_starts(self) -> PropStates:
        """The props as an episode finds them."""
        rows = [
            (*prop.pose.position, *prop.pose.orientation, *prop.velocity) for prop in self.props
        ]
        return PropStates([prop.name for prop in self.props], np.array(rows, float).reshape(-1, 13))

    @property
    def heights(self) -> np.ndarray:
        """Metres, as float32 [iy, ix]. x and y grow with the index, and are 0 in the middle."""
        return self.ground.heights

    @property
    def size(self) -> float:
        """Metres from the first sample to the last."""
        return self.ground.grid.size

    @property
    def craters(self) -> np.ndarray:
        """The craters centred in the world, in columns "x", "y", "diameter", "depth" and more."""
        return self.ground.craters

    @property
    def rocks(self) -> np.ndarray:
        """Rocks and outpost modules, in columns "x", "y", "diameter", "height" and more."""
        return self.ground.rocks

    @property
    def site(self) -> Site | None:
        """Where it lies in the elevation model that it was cut from, if any."""
        return self.ground.site

    def height_at(self, x: ArrayLike, y: ArrayLike) -> Any:
        """The height of the ground that robots touch, rocks aside, for scalars or arrays."""
        return self.ground.grid.interpolate(self.heights, x, y)[()]

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write a bundle, all at once. Only an empty folder or another bundle is replaced."""
        return save_world(self, folder)

    def __repr__(self) -> str:
        counts = f"{len(self.craters)} craters, {len(self.rocks)} rocks"
        return f"<World of seed {self.seed}: {self.size:g} m, {counts}>"


def generate(
    scenario: str | os.PathLike[str] | Scenario,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
) -> World:
    """The world of a preset or a YAML file for one seed. `overrides` sets values by dotted key."""
    if isinstance(scenario, Scenario):  # such as a suite's
        return World.draw(scenario.overridden(overrides or {}), seed)
    return World.draw(Scenario.load(scenario, overrides), seed)

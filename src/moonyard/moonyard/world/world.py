"""A generated world, and the function that generates one."""

import math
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
    props: tuple[Prop, ...] = ()
    """The props, each with its initial pose."""

    @classmethod
    def draw(cls, scenario: Scenario, seed: int) -> "World":
        """Sample the scenario's settings with a seed, build the terrain and place the props."""
        settings, parameters = scenario.resolve(seed)
        ground = settings.terrain.build(terrain_seed(settings, seed), settings.difficulty)
        if ground.site:
            parameters["terrain.dem.centre"] = ground.site.centre
        stream, surface = Seed(seed).child("props"), settings.terrain.surface
        props = place_props(settings.props, ground, surface, scenario.document, stream)
        return cls(int(seed), settings, parameters, ground, props)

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

        x and y increase with the index, and are 0 at the centre of the array.
        """
        return self.ground.heights

    @property
    def size(self) -> float:
        """The side length of the terrain, from the first sample to the last, in metres."""
        return self.ground.grid.size

    @property
    def craters(self) -> np.ndarray:
        """A structured array with one row for each crater whose centre is in the world.

        Its fields include "x", "y", "diameter" and "depth", all in metres.
        """
        return self.ground.craters

    @property
    def rocks(self) -> np.ndarray:
        """A structured array with one row for each rock and outpost module.

        Its fields include "x", "y", "diameter" and "height", all in metres.
        """
        return self.ground.rocks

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
            terrain's edge gets the height of the edge.
        """
        return self.ground.grid.interpolate(self.heights, x, y)[()]

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the world atomically as a bundle, which Gazebo and `load_world` can open.

        Args:
            folder: The destination. If it exists, it must be empty or hold another bundle, which is
                replaced.

        Returns:
            The bundle's absolute path.

        Raises:
            MoonyardError: If the folder holds other files, or cannot be written.
        """
        return save_world(self, folder)

    def __repr__(self) -> str:
        counts = f"{len(self.craters)} craters, {len(self.rocks)} rocks"
        return f"<World of seed {self.seed}: {self.size:g} m, {counts}>"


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

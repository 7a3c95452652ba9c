"""The base class of crater and rock fields."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from moonyard.config.model import refusal
from moonyard.seed import Seed
from moonyard.terrain.catalogues.laws import Law
from moonyard.terrain.catalogues.scatter import Scatter, scatter
from moonyard.terrain.grid import Grid
from moonyard.terrain.layer import Layer

Diameter = Annotated[float, Field(ge=0.001, le=1e6)]


class Population(Layer):
    """A layer of objects whose diameters follow a size-frequency law between two limits."""

    law: str
    """The size-frequency law, which gives the number of objects of each size."""
    min_diameter: Diameter
    """The smallest diameter, in m."""
    max_diameter: Diameter
    """The largest diameter, in m."""
    density: Annotated[float, Field(ge=0, le=1000)] = 1.0
    """A factor on the number of objects that the law gives."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.min_diameter >= self.max_diameter:
            reason = f"should be under max_diameter ({self.max_diameter:g}). Change one of them."
            raise refusal("min_diameter", reason)
        return self

    def at_difficulty(self, difficulty: float) -> Self:
        return self.but(density=self.density * 2 * difficulty)

    def published_law(self) -> Law:
        """Return the selected law, before `density` is applied."""
        raise NotImplementedError

    def larger_than(self, diameter: Any) -> Any:
        """Return the expected number of objects per m² between `diameter` and `max_diameter`."""
        law = self.published_law()
        return self.density * (law(diameter) - law(self.max_diameter))

    def scatter(self, grid: Grid, seed: Seed, margin: Callable[[Any], Any]) -> Scatter:
        limits = (self.min_diameter, self.max_diameter)
        return scatter(self.published_law(), self.density, limits, grid, seed, margin)

"""The base class of terrain layers, and the settings that load a user's own layer."""

from typing import Annotated, Self

import numpy as np
from pydantic import ConfigDict, Field, ValidationError, ValidationInfo, model_validator

from moonyard.config import Config
from moonyard.config.model import TRUSTED, explain, refusal
from moonyard.errors import MoonyardError, suggest
from moonyard.runtime.user_code import import_object
from moonyard.seed import Seed
from moonyard.terrain.grid import Grid


class Layer(Config):
    """The base class of a process that shapes the ground.

    A subclass declares its settings as pydantic fields, which become its keys in a scenario, and
    implements `apply`. To use it, set `terrain.layers.NAME.type` to `package.module:Class`.
    """

    def apply(self, heights: np.ndarray, grid: Grid, seed: Seed) -> None:
        """Modify the height field in place, and return None.

        This is called when the ground is generated. Custom layers run in the order written, after
        the natural layers and the elevation model, and before the outpost and the rocks.

        Args:
            heights: The heights in m, as float32 [iy, ix] with shape (grid.samples, grid.samples).
                They must remain finite.
            grid: The sample positions. Use `grid.site_axes()` so that neighbouring tiles agree.
            seed: This layer's own seed, which must be its only source of randomness.

        Raises:
            NotImplementedError: If the subclass does not override this method.
        """
        raise NotImplementedError

    def at_difficulty(self, difficulty: float) -> Self:
        """Return this layer adjusted to a difficulty.

        This is called before `apply` if the scenario has a difficulty. The default ignores it.

        Args:
            difficulty: A value from 0 (easiest) to 1 (hardest). At 0.5 the layer should be
                unchanged.

        Returns:
            The layer to apply, usually made with `but`.
        """
        return self

    def finer_than(self, length: float) -> Self | None:
        """Return the part of this layer that is too fine for an elevation model to resolve.

        This is called on built-in layers, after `at_difficulty`, if `terrain.dem` is set. It is not
        called on custom layers. The default keeps the whole layer.

        Args:
            length: The shorter side of the model's pixels, in m.

        Returns:
            The layer to apply, or None to omit it.
        """
        return self

    def but(self, **changes: object) -> Self:
        """Return a copy with some fields changed.

        Args:
            **changes: The new values by field name. They are not validated.

        Raises:
            MoonyardError: If a name is not a field of this layer.
        """
        kind = type(self)
        for name in changes.keys() - kind.model_fields.keys():  # pydantic would accept these
            remedy = suggest(name, kind.model_fields)
            raise MoonyardError(f"{kind.__name__}.but: there is no field '{name}'. {remedy}")
        return self.model_copy(update=changes)


def steepness(difficulty: float) -> float:
    """Return the factor by which heights are scaled at a difficulty."""
    return 0.5 + difficulty


def smoothstep(share: np.ndarray) -> np.ndarray:
    """Return a smooth ramp that is 0 for inputs below 0 and 1 for inputs above 1."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


class CustomLayer(Config):
    """A user's `Layer` class and its settings. Storing these does not import the class."""

    model_config = ConfigDict(extra="allow")

    type: Annotated[str, Field(strict=True)]
    """The layer's class, written as package.module:Class."""

    @model_validator(mode="after")
    def _check_class(self, info: ValidationInfo) -> Self:
        if info.context == TRUSTED:
            try:
                self.load()
            except ValidationError as error:
                raise refusal(*explain(error)) from None
            except MoonyardError as error:
                raise refusal("type", str(error)) from None
        return self

    def load(self) -> Layer:
        """Import the class, and return an instance with the validated settings."""
        found = import_object(self.type)
        if not (isinstance(found, type) and issubclass(found, Layer)) or found.apply is Layer.apply:
            raise MoonyardError(
                f"{self.type} is no layer. Subclass moonyard.terrain.Layer and define apply."
            )
        return found.model_validate(self.model_extra)

"""What every layer of terrain can do, and the way in for a user's own."""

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
    """One process that shapes the ground. Its fields are its keys in a scenario."""

    def apply(self, heights: np.ndarray, grid: Grid, seed: Seed) -> None:
        """Change `heights`, float32 [iy, ix] in m, in place, drawing only from `seed`."""
        raise NotImplementedError

    def at_difficulty(self, difficulty: float) -> Self:
        """This layer made easier or harder. A difficulty of 0.5 leaves it as it is."""
        return self

    def finer_than(self, length: float) -> Self | None:
        """The part of this layer that an elevation model with pixels of `length` m cannot see."""
        return self

    def but(self, **changes: object) -> Self:
        """A copy with some fields changed."""
        kind = type(self)
        for name in changes.keys() - kind.model_fields.keys():  # which pydantic would let pass
            remedy = suggest(name, kind.model_fields)
            raise MoonyardError(f"{kind.__name__}.but: there is no field '{name}'. {remedy}")
        return self.model_copy(update=changes)


def steepness(difficulty: float) -> float:
    """What a difficulty multiplies heights by."""
    return 0.5 + difficulty


def smoothstep(share: np.ndarray) -> np.ndarray:
    """0 below 0 and 1 above 1, with no kink."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


class CustomLayer(Config):
    """The name of a user's `Layer`, and its keys. Merely holding one imports nothing."""

    model_config = ConfigDict(extra="allow")

    type: Annotated[str, Field(strict=True)]
    """As package.module:Class."""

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
        found = import_object(self.type)
        if not (isinstance(found, type) and issubclass(found, Layer)) or found.apply is Layer.apply:
            raise MoonyardError(
                f"{self.type} is no layer. Subclass moonyard.terrain.Layer and define apply."
            )
        return found.model_validate(self.model_extra)

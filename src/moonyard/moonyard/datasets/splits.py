"""Assigning worlds to splits. A split depends only on the world, so it holds across datasets."""

import os
from typing import Literal, NamedTuple, get_args

from moonyard.errors import MoonyardError
from moonyard.seed import Seed
from moonyard.world import World

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)


class SplitFractions(NamedTuple):
    """The fractions of worlds in the validation and test splits. The rest are for training."""

    validation: float = 0.1
    test: float = 0.1

    def check(self) -> None:
        if not (min(self) >= 0 and sum(self) <= 1):
            raise MoonyardError(
                "--validation and --test: should be 0 or more and add up to at most 1, "
                f"not {self.validation:g} and {self.test:g}."
            )

    def split(self, world: World) -> Split:
        draw = Seed(0).child("split", site(world)).rng().random()
        return "test" if draw < self.test else "validation" if draw < sum(self) else "train"


def site(world: World) -> str:
    """Return a name that identifies a world's terrain.

    Crops of one elevation model may overlap, so they all get the same name.
    """
    terrain = world.settings.terrain
    if terrain.dem:
        return os.path.basename(terrain.dem.path)
    return str(world.seed if terrain.seed is None else terrain.seed)

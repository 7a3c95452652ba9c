"""Wave function collapse: fill a square with tiles whose touching edges fit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))
"""The (x, y) offsets to the east, north, west and south neighbours."""


@dataclass(frozen=True)
class Tile:
    kind: str
    edges: tuple[str, ...]
    """The types of its east, north, west and south edges."""
    weight: float

    def turns(self) -> list["Tile"]:
        """Return the tile's distinct rotations, with its weight divided equally among them."""
        turned = dict.fromkeys(self.edges[k:] + self.edges[:k] for k in range(4))
        return [Tile(self.kind, edges, self.weight / len(turned)) for edges in turned]


def collapse(
    tiles: Sequence[Tile],
    fits: Collection[frozenset[str]],
    border: Collection[str],
    size: int,
    required: Mapping[tuple[int, int], str],
    rng: np.random.Generator,
) -> dict[tuple[int, int], Tile] | None:
    """Return a tile for each (x, y), or None if the constraints lead to a contradiction.

    `fits` holds the pairs of edges that may touch, `border` the edges that may face outward, and
    `required` the kind of tile that some positions must have.
    """
    allowed = np.array(
        [
            [[frozenset((a.edges[side], b.edges[side - 2])) in fits for b in tiles] for a in tiles]
            for side in range(4)
        ]
    )
    wave = np.ones((size, size, len(tiles)), bool)
    for side, rim in enumerate((wave[-1], wave[:, -1], wave[0], wave[:, 0])):
        rim &= [tile.edges[side] in border for tile in tiles]
    for place, kind in required.items():
        wave[place] &= [tile.kind == kind for tile in tiles]

    weights = np.array([tile.weight for tile in tiles])
    changed = [(x, y) for x in range(size) for y in range(size)]
    while _propagate(wave, allowed, changed):
        options = wave.sum(axis=-1)
        if options.max() == 1:
            return {(x, y): tiles[wave[x, y].argmax()] for x in range(size) for y in range(size)}
        x, y = rng.choice(np.argwhere(options == options[options > 1].min()))
        chances = weights * wave[x, y]
        wave[x, y] = np.arange(len(tiles)) == rng.choice(len(tiles), p=chances / chances.sum())
        changed = [(x, y)]
    return None


def _propagate(wave: np.ndarray, allowed: np.ndarray, changed: list[tuple[int, int]]) -> bool:
    """Remove the tiles that no longer fit. Return False if a position is left with none."""
    while changed:
        x, y = changed.pop()
        if not wave[x, y].any():
            return False
        for side, (dx, dy) in enumerate(STEPS):
            place = (x + dx, y + dy)
            if min(place) >= 0 and max(place) < len(wave):
                left = wave[place] & allowed[side, wave[x, y]].any(axis=0)
                if (left != wave[place]).any():
                    wave[place] = left
                    changed.append(place)
    return True

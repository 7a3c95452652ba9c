"""Random numbers computed by hashing keys, so that every window of a site gets the same ones."""

from functools import lru_cache
from typing import Any

import numpy as np

from moonyard.runtime.compiled import vectorized
from moonyard.seed import Seed

u64 = np.uint64


def lattice(seed: Seed, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return hash keys [row, column] for the points of an integer lattice."""
    return mix(mix(u64(seed.integer()), columns), rows[:, None])


def child_keys(keys: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Derive `counts[i]` keys from each `keys[i]`. Return the parent indices and the new keys."""
    owner = np.repeat(np.arange(len(keys)), counts)
    rank = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    return owner, mix(keys[owner], rank)


def uniform(keys: np.ndarray, attribute: str) -> np.ndarray:
    """Return a number in [0, 1) for each key, independent of those for other attributes."""
    return (mix(keys, _salt(attribute)) >> u64(11)).view(np.int64) * 2.0**-53


@lru_cache(maxsize=64)
def _salt(attribute: str) -> int:
    return Seed(0, (attribute,)).integer()


@vectorized("uint64(uint64, int64)")
def mix(key: Any, value: Any) -> Any:
    """Hash an integer into a 64-bit key, with the finalizer of SplitMix64."""
    z = u64(key) + (u64(value) + u64(1)) * u64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
    return z ^ (z >> u64(31))

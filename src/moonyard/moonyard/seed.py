"""Random streams identified by a path of names, so that adding one leaves the others unchanged."""

import hashlib
import json
import operator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from moonyard.errors import MoonyardError

SEED_LIMIT = 2**63
"""Seeds stay below this, since ROS integers are signed and have 64 bits."""
HELD_OUT = range(9 * 10**9, 10**10)
"""The seeds reserved for evaluation suites. `Seed.episode` never derives one of them."""
_ENCODER = json.JSONEncoder(separators=(",", ":"), default=operator.index)


@dataclass(frozen=True)
class Seed:
    """A reproducible random stream, identified by a root integer and a path of names.

    Args:
        root: An integer from 0 to 2^63 - 1.
        path: The names that lead from the root to this stream.

    Raises:
        MoonyardError: If `root` is not an integer in that range.
    """

    root: int
    path: tuple[str | int, ...] = ()

    def __post_init__(self) -> None:
        root: object = self.root
        if type(root) is int and 0 <= root < SEED_LIMIT:
            return
        if (
            isinstance(root, bool)
            or not isinstance(root, Integral)
            or not 0 <= int(root) < SEED_LIMIT
        ):
            raise MoonyardError(f"seed: {root!r} is not a whole number from 0 to 2^63 - 1.")
        object.__setattr__(self, "root", int(root))

    def child(self, *names: str | int) -> "Seed":
        """Derive the seed of an independent stream.

        Args:
            *names: Strings or integers to append to the path.

        Returns:
            A new seed. The same names always give the same seed.
        """
        return Seed(self.root, (*self.path, *names))

    def integer(self) -> int:
        """Return a hash of the root and the path, which is itself a valid root."""
        text = _ENCODER.encode([self.root, *self.path])
        return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1

    def rng(self) -> np.random.Generator:
        """Create a NumPy generator for this stream.

        Returns:
            A new generator. Every call starts from the same state, so keep one generator, or use
            `child`, to get different samples.
        """
        return np.random.Generator(np.random.PCG64(self.integer()))

    def episode(self, index: int) -> int:
        """Return the seed of episode `index` in the sequence that starts with this root."""
        if not index:
            return self.root
        seed = self.child("episode", index).integer()
        return seed + len(HELD_OUT) if seed in HELD_OUT else seed

"""Estimation of an object's position from per-pixel votes in one or more images."""

import numpy as np

KEPT = 96
"""The number of highest-weighted votes kept from each image, and also from the past."""


class Belief:
    """Weighted votes for a position. Positions are complex: ahead + i * left, in metres."""

    def __init__(self, radius: float, memory: float = 0.0) -> None:
        """Cluster votes within `radius` metres. Each image scales older weights by `memory`."""
        self._radius, self._memory = radius, memory
        self._places, self._weights = np.zeros(0, complex), np.zeros(0)

    def move(self, travel: complex, turn: float) -> None:
        """Shift the votes after the robot moves by `travel` (old frame) and `turn` radians."""
        self._places = (self._places - travel) * np.exp(-1j * turn)

    def update(self, places: np.ndarray, weights: np.ndarray) -> complex:
        """Add an image's votes, and return the weighted centre of the heaviest cluster.

        Using one cluster avoids averaging the positions of two objects that look alike.
        """
        new, old = weights.argsort()[-KEPT:], self._weights.argsort()[-KEPT:]
        self._places = np.concatenate([places[new], self._places[old]])
        self._weights = np.concatenate([weights[new], self._memory * self._weights[old]])
        agree = abs(self._places - self._places[:, None]) < self._radius
        cluster = agree[(agree @ self._weights).argmax()]
        return complex(np.average(self._places[cluster], weights=self._weights[cluster]))

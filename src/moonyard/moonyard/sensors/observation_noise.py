"""Delay, noise, bias and dropout in a task's observation."""

from collections.abc import Sequence

import numpy as np

from moonyard.seed import Seed
from moonyard.state import Moment
from moonyard.world.settings import Settings

BLOCK = 128
"""The number of steps whose noise is sampled at once.

Creating a generator for every step would take a tenth of the step's time.
"""


class ObservationNoise:
    """Delay, noise, bias and dropout for one robot's observations in one episode.

    They depend only on the seed and the step, however often an observation is requested.
    """

    def __init__(self, settings: Settings, seed: Seed, deviations: np.ndarray) -> None:
        """`deviations` holds the nominal standard deviation of each element of the observation."""
        self._delay, self._sensing, self._seed = settings.delay.observation, settings.sensing, seed
        self._noise = self._sensing.noise * deviations
        self._bias = seed.child("bias").rng().normal(0, self._sensing.bias * deviations)
        self._blocks: dict[int, tuple[np.ndarray, list[bool]]] = {}

    def measured(self, history: Sequence[Moment]) -> Moment:
        """Return the moment that the latest observation shows, after delay and dropout."""
        index = max(len(history) - 1 - self._delay, 0)
        while index and self._draws(history[index].step)[1]:
            index -= 1
        return history[index]

    def error(self, moment: Moment) -> np.ndarray:
        """Return the noise and bias to add to the observation of `moment`."""
        return self._draws(moment.step)[0]

    def _draws(self, step: int) -> tuple[np.ndarray, bool]:
        """Return a step's errors, and whether its observation is dropped."""
        block, row = divmod(step, BLOCK)
        if block not in self._blocks:
            rng = self._seed.child(block).rng()
            errors = self._bias + self._noise * rng.standard_normal((BLOCK, len(self._noise)))
            lost = rng.random(BLOCK) < self._sensing.dropout
            self._blocks.pop(block - 2, None)
            self._blocks[block] = errors.astype(np.float32), lost.tolist()
        errors, losses = self._blocks[block]
        return errors[row], losses[row]

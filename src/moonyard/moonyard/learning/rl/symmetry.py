"""A policy with left-right symmetry, so that what it learns on one side also holds on the other.

Each network sees an observation and its mirror image, and the two answers are averaged.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import nn

from moonyard.envs.core import EnvCore
from moonyard.envs.observations import CONDITIONS, CRITIC
from moonyard.errors import MoonyardError
from moonyard.learning.rl.networks import Encoder, FeedForwardPolicy, Observations

Mirror = Mapping[str, np.ndarray]
"""The matrices of `Task.mirror`."""


def find_mirror(core: EnvCore, space: Any) -> Mirror:
    """Return the symmetry of an environment, or raise MoonyardError if it has none."""
    mirror = core.task.mirror(core.robot)
    if mirror is None:
        raise MoonyardError(
            f"network.symmetric: {core.spec.env_id} has no left-right symmetry with "
            f"{core.robot.source}. Give --config a file in which it is false."
        )
    if set(space) - {"state", CRITIC}:
        raise MoonyardError("network.symmetric: cannot mirror cameras or added sensors.")
    if CRITIC in mirror:
        mirror = {**mirror, CRITIC: block_diag(mirror[CRITIC], np.eye(len(CONDITIONS)))}
    sizes = {key: box.shape[0] for key, box in space.items()} | {"action": len(core.robot.controls)}
    for key in (k for k, size in sizes.items() if np.shape(mirror.get(k, 0)) != (size, size)):
        raise MoonyardError(
            f"network.symmetric: {core.task.__name__}.mirror has no matrix that fits '{key}'. "
            "Override that method, or give --config a file in which this key is false."
        )
    return mirror


class PairEncoder(nn.Module):
    """Encodes observations and their mirror images, as [batch, side, feature]."""

    def __init__(self, encoder: Encoder, mirror: Mirror) -> None:
        super().__init__()
        self.encoder, self.features_dim = encoder, encoder.features_dim
        self._matrices = {key: torch.tensor(one.T).float() for key, one in mirror.items()}

    def forward(self, observations: Observations) -> torch.Tensor:
        return self.encoder(self._paired(observations)).reshape(-1, 2, self.features_dim)

    def fit(self, observations: Observations) -> None:
        self.encoder.fit(self._paired(observations))

    def _paired(self, observations: Observations) -> Observations:
        return {
            key: torch.stack([values, values @ self._matrices[key]], 1).flatten(0, 1)
            for key, values in observations.items()
        }


class PairMean(nn.Module):
    """Mirrors the second of two answers back, and averages them."""

    def __init__(self, matrix: np.ndarray) -> None:
        super().__init__()
        self._matrix = torch.tensor(matrix.T).float()

    def forward(self, pairs: torch.Tensor) -> torch.Tensor:
        return (pairs[:, 0] + pairs[:, 1] @ self._matrix) / 2


class SymmetricPolicy(FeedForwardPolicy):
    action_net: Any
    value_net: Any

    def __init__(self, *arguments: Any, mirror: Mirror, **keywords: Any) -> None:
        self._mirror = mirror
        super().__init__(*arguments, **keywords)
        self.action_net = nn.Sequential(self.action_net, PairMean(mirror["action"]))
        self.value_net = nn.Sequential(self.value_net, PairMean(np.eye(1)))

    def make_features_extractor(self) -> Any:
        return PairEncoder(super().make_features_extractor(), self._mirror)

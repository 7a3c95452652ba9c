"""The depth student's training loss and validation metrics."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from moonyard.agents.student.depth.network import DepthNetwork, Votes
from moonyard.learning.distillation.depth.examples import TrainingBuffer

PICTURES, DECISIONS = 16, 256
"""The batch sizes for the vision network and for the action network."""
VALIDATION_SAMPLES = 32
"""The number of batches over which validation metrics are computed."""
SPREADS = 0.1, 0.35
"""The tolerated errors of a pixel's vote for the crate and for a landmark, in metres."""
JITTER = np.array([[0.02], [0.15]], np.float32)
"""Metres of noise on the crate and the target, so that actions tolerate errors in vision."""
WORD_DROPOUT = 0.2
FOUND = 1.2
"""A vote counts for a landmark if it is within this many metres of the landmark's centre."""


class Metrics(NamedTuple):
    grounding: float
    """The fraction of landmarks that were located by name, each from a single image."""
    crate_error: float
    """The median error in the crate's position, in metres."""
    action_error: float
    """The mean absolute error of the actions, given the true positions."""


def loss(network: DepthNetwork, buffer: TrainingBuffer, rng: np.random.Generator) -> Tensor:
    rgb, depth, up, tokens, places, asked = map(torch.from_numpy, buffer.pictures(PICTURES, rng))
    kept = rng.random((*tokens.shape[:2], 1, tokens.shape[-1]), np.float32) > WORD_DROPOUT
    kept[..., 0] = True  # a zero there marks the end of a sentence
    crate, named = network.eyes(
        rgb, depth, up, tokens * torch.from_numpy(kept) / (1 - WORD_DROPOUT)
    )
    seeing = _negative_log_likelihood(crate, places[:, :1], SPREADS[0]).mean()
    seeing = seeing + _negative_log_likelihood(named, places[:, 1:], SPREADS[1])[asked].mean()
    seeing = seeing + 5 * (_mean(crate) - places[:, :1]).abs().clamp(max=0.3).mean()

    seen, actions = buffer.decisions(DECISIONS, rng)
    seen = seen + JITTER * rng.standard_normal(seen.shape, np.float32)
    # Where the expert might go either way, this loss picks one. A squared error would average them.
    return seeing + functional.smooth_l1_loss(_act(network, seen), torch.tensor(actions), beta=0.05)


def validation_metrics(network: DepthNetwork, buffer: TrainingBuffer) -> Metrics:
    rng, found, errors = np.random.default_rng(0), [], []
    with torch.no_grad():
        for _ in range(VALIDATION_SAMPLES):
            *given, places, asked = map(torch.from_numpy, buffer.pictures(PICTURES, rng))
            crate, named = network.eyes(*given)
            near = _distances(named, places[:, 1:]) < FOUND
            found.append(((named.weights.exp() * near).sum(-1) > 0.5)[asked])
            errors.append((_mean(crate) - places[:, :1]).norm(dim=-1))
        seen, actions = buffer.decisions(VALIDATION_SAMPLES * DECISIONS, rng)
        slips = abs(_act(network, seen).numpy().clip(-1, 1) - actions)
    shares = torch.cat(found).float().mean(), torch.cat(errors).median(), slips.mean()
    return Metrics(*(round(float(value), 4) for value in shares))


def _act(network: DepthNetwork, places: np.ndarray) -> Tensor:
    return network.hands(*(torch.tensor(places[:, k]) for k in range(2)))


def _distances(votes: Votes, places: Tensor) -> Tensor:
    x, y = (votes.places[:, :, k] - places[..., k, None] for k in range(2))
    return (x * x + y * y + 1e-4).sqrt()


def _negative_log_likelihood(votes: Votes, places: Tensor, spread: float) -> Tensor:
    """Return the negative log-likelihood of the true positions, up to a constant.

    The distribution is a mixture with an exponential peak at each pixel's vote.
    """
    return -(votes.weights - (_distances(votes, places) / spread).clamp(max=30)).logsumexp(-1)


def _mean(votes: Votes) -> Tensor:
    return (votes.weights.exp()[:, :, None] * votes.places).sum(-1)

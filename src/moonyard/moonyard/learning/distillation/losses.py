"""The general student's losses and validation metrics."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from moonyard.agents.student.detector import Cells
from moonyard.agents.student.memory import Summary
from moonyard.agents.student.network import Network, unit_images
from moonyard.agents.student.pretrained import DEVICE
from moonyard.learning.distillation.clips import Batch, ImageSampler

IMAGES, DECISIONS = 32, 256
"""The batch sizes of the detector and of the action network."""
VALIDATION_BATCHES = 32
FEATURE_DROPOUT = 0.15
"""The share of a sentence's embedding features that is left out."""
JITTER, THING_DROPOUT = 0.02, 0.05
"""The noise on remembered places as a share of their distance, and the share of things left out."""
GEOMETRY_WEIGHTS = 3.0, 6.0, 0.5


def tensor(array: np.ndarray) -> Tensor:
    return torch.tensor(array, device=DEVICE)


def recoloured(images: Tensor, rng: np.random.Generator) -> Tensor:
    """Vary the exposure, white balance, tone curve, saturation and sharpness, as cameras do."""

    def drawn(spread: float, channels: int = 1) -> Tensor:
        return tensor(
            np.exp(rng.uniform(-spread, spread, (len(images), channels, 1, 1)), dtype="f4")
        )

    images = images.contiguous()
    images = torch.lerp(images.mean(1, keepdim=True), images, drawn(0.25))
    around = images[..., 1:-1, :-2] + images[..., 1:-1, 2:]
    around.add_(images[..., :-2, 1:-1]).add_(images[..., 2:, 1:-1]).div_(4)
    images[..., 1:-1, 1:-1].lerp_(around, (1.6 * drawn(0.4) - 1.6).clamp(min=0))
    toned = images.clamp_(1e-3, 1).log_().mul_(drawn(0.3)).exp_()
    return toned.mul_(drawn(0.3) * drawn(0.04, 3)).clamp_(max=1)


def detector_loss(network: Network, sample: ImageSampler, rng: np.random.Generator) -> Tensor:
    batch = sample(IMAGES, rng)
    kept = (
        rng.random((*batch.referred.shape, 1, batch.tokens.shape[-1]), np.float32) > FEATURE_DROPOUT
    )
    tokens = tensor(batch.tokens) * tensor(kept / np.float32(1 - FEATURE_DROPOUT))
    cells = network.detector(
        recoloured(unit_images(tensor(batch.images)), rng), tensor(batch.rays), tokens
    )
    kinds = np.arange(len(network.header.categories))[:, None, None]
    wanted = tensor(batch.categories[:, None] == kinds).float()
    shares = _shares(batch.owners)
    weights = tensor(np.maximum(shares, 0.1))[:, None]
    finding = functional.binary_cross_entropy_with_logits(
        cells.categories, wanted, weights, reduction="sum"
    )
    errors = (cells.geometry - tensor(batch.geometry)).abs()
    placing = errors * tensor(np.array(GEOMETRY_WEIGHTS, "f4")[:, None, None] * shares[:, None])
    is_referred, weights = _matches(network, batch, shares)
    matching = functional.binary_cross_entropy_with_logits(
        cells.matches, is_referred, weights, reduction="sum"
    )
    return (finding + placing.sum() + matching) / IMAGES


def _shares(owners: np.ndarray) -> np.ndarray:
    """Return each cell's share of its thing's cells, so that a near thing counts as a far one does."""
    keys = owners + (owners.max() + 2) * np.arange(len(owners))[:, None, None] + 1
    return ((owners >= 0) / np.bincount(keys.ravel())[keys]).astype(np.float32)


def _matches(network: Network, batch: Batch, shares: np.ndarray) -> tuple[Tensor, Tensor]:
    """Return whether each sentence refers to each cell's thing, and the weight of that label."""
    is_named = np.array([category.is_named for category in network.header.categories])
    referred = batch.referred[..., None, None]
    weights = (shares * is_named[batch.categories])[:, None] * (referred >= 0)
    return tensor(batch.owners[:, None] == referred).float(), tensor(weights)


@torch.no_grad()
def detector_metrics(network: Network, sample: ImageSampler) -> dict[str, float]:
    """Return how often a thing's best match is its own sentence, and the mean error of a distance."""
    rng, sums = np.random.default_rng(0), np.zeros(4)
    for _ in range(VALIDATION_BATCHES):
        batch = sample(IMAGES, rng)
        given = unit_images(tensor(batch.images)), tensor(batch.rays), tensor(batch.tokens).float()
        cells: Cells = network.detector(*given)
        is_referred, weights = _matches(network, batch, shares := _shares(batch.owners))
        own, scores = is_referred * weights, cells.matches.masked_fill(weights == 0, -torch.inf)
        errors = (cells.geometry - tensor(batch.geometry))[:, 0].abs() * tensor(shares)
        right = own.gather(1, scores.argmax(1, keepdim=True))
        sums += [float(one.sum()) for one in (right, own, errors, shares)]
    grounding, error = sums[::2] / np.maximum(sums[1::2], 1e-9)
    return {"grounding": round(float(grounding), 4), "distance_error": round(float(error), 4)}


def action_loss(
    network: Network, columns: Sequence[np.ndarray], rng: np.random.Generator
) -> Tensor:
    """Return the loss of a batch, given the arrays of a Summary and then the expert's actions."""
    rows = rng.integers(len(columns[0]), size=DECISIONS)
    things, anchors, turned, actions = (column[rows] for column in columns)
    things = things[:, : max((things[..., 2] > 0).sum(1).max(), 1)]
    things[..., 2] *= rng.random(things.shape[:2]) > THING_DROPOUT
    for places in things[..., :2], anchors[..., :2]:
        distances = np.linalg.norm(places, axis=-1, keepdims=True)
        places += JITTER * distances * rng.standard_normal(places.shape, np.float32)
    sides = rng.choice(np.array([-1, 1], "f4"), DECISIONS)
    chosen = network.actions(*map(tensor, (things, anchors, turned, sides)))
    # Where the expert might go either way, this loss picks one. A squared error would average them.
    return functional.smooth_l1_loss(chosen, tensor(actions), beta=0.1)


def action_error(network: Network, columns: Sequence[np.ndarray]) -> float:
    return round(float(abs(network.act(Summary(*columns[:-1])) - columns[-1]).mean()), 4)

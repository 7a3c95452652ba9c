"""The network that finds things in one image, and scores each against some sentences."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from moonyard.agents.student.images import ImageEncoder
from moonyard.agents.student.weights import CELL, StudentHeader

FEATURES, QUERIES, KEYS = 64, 4, 48
"""The features of a cell, the queries that a sentence becomes, and the length of each."""
CONTEXT, CONTEXT_COLUMNS = 12, 13
"""The features of a match, and the columns of cells across which matches inform each other."""


class Cells(NamedTuple):
    """What each cell of an image shows. Each tensor is indexed [image, value, row, column]."""

    categories: Tensor
    """The logit of each category."""
    geometry: Tensor
    """The log of the horizontal distance to the thing's middle, the angle from the cell's own
    azimuth to that of the middle, and the log of the thing's radius."""
    matches: Tensor
    """The logit that each sentence refers to the thing."""


class SentenceQueries(nn.Module):
    """Pools a sentence's tokens into several queries, each with its own attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, 32)
        self.scores = nn.Sequential(
            nn.Conv1d(32, 32, 9, padding=4), nn.GELU(), nn.Conv1d(32, QUERIES, 5, padding=2)
        )
        self.values = nn.Linear(width, KEYS)

    def forward(self, tokens: Tensor) -> Tensor:
        """Map [sentence, token, feature], with zeros after the end, to [sentence, query, KEYS]."""
        is_word = tokens.any(-1)[:, None]
        scores = self.scores(self.narrow(tokens).mT * is_word).masked_fill(~is_word, -1e4)
        return self.values(scores.softmax(-1) @ tokens)


def _layer(dilation: int) -> nn.Module:
    convolution = nn.Conv2d(FEATURES, FEATURES, 3, 1, dilation, dilation, bias=False)
    return nn.Sequential(nn.BatchNorm2d(FEATURES), nn.ReLU(), convolution)


class Detector(nn.Module):
    def __init__(self, header: StudentHeader) -> None:
        super().__init__()
        self.encoder = ImageEncoder(header.image_encoder)
        self.inputs = nn.ModuleList(
            nn.Sequential(nn.Conv2d(width, FEATURES, 1, bias=False), nn.BatchNorm2d(FEATURES))
            for width in self.encoder.widths
        )
        self.pixels = nn.Conv2d(3, FEATURES, CELL // 2, CELL // 2)
        self.rays = nn.Conv2d(3, FEATURES, 1)
        self.layers = nn.ModuleList([_layer(1), _layer(2)])
        self._sizes = [len(header.categories), 3, KEYS]
        self.outputs = nn.Sequential(
            nn.BatchNorm2d(FEATURES), nn.ReLU(), nn.Conv2d(FEATURES, sum(self._sizes), 1)
        )
        self.sentences = SentenceQueries(header.width)
        self.own, self.shared = nn.Linear(QUERIES, CONTEXT), nn.Linear(QUERIES, QUERIES)
        self.context = nn.Conv1d(QUERIES, CONTEXT, CONTEXT_COLUMNS, padding="same")
        self.match = nn.Linear(CONTEXT + QUERIES, 1)

    def forward(self, images: Tensor, rays: Tensor, tokens: Tensor) -> Cells:
        """Describe each cell.

        Args:
            images: From 0 to 1, as [image, colour, row, column].
            rays: Each cell's unit ray in a level frame, as [image, xyz, row, column].
            tokens: Sentences' embeddings, as [image, sentence, token, feature].
        """
        images = images.contiguous(memory_format=torch.channels_last)
        halved = functional.interpolate(images, scale_factor=0.5, mode="bilinear")
        features = self.pixels(4 * halved - 2) + self.rays(4 * rays)
        for layer, values in zip(self.inputs, self.encoder(images), strict=True):
            features = features + functional.interpolate(
                layer(values), rays.shape[2:], mode="bilinear"
            )
        for layer in self.layers:
            features = features + layer(features)
        categories, geometry, keys = self.outputs(features).split(self._sizes, 1)
        categories = categories - 3  # Most cells show nothing.
        queries = self.sentences(tokens.flatten(0, 1)).unflatten(0, tokens.shape[:2])
        likeness = torch.einsum("bsqk,bkyx->bsyxq", queries, keys) / KEYS**0.5
        presence = categories.detach().amax(1).sigmoid()[:, None, ..., None]
        columns = (self.shared(likeness).sigmoid() * presence).amax(2)
        around = self.context(2 * columns.flatten(0, 1).mT).mT.unflatten(0, tokens.shape[:2])
        mixed = functional.relu(self.own(likeness) + around[:, :, None])
        return Cells(categories, geometry / 2, self.match(torch.cat([mixed, likeness], -1))[..., 0])

"""The depth student's networks, which map images and text to positions, and positions to an action.

Positions are horizontal, in metres ahead of the robot and to its left.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from moonyard.agents.student.weights import DepthHeader, Weights
from moonyard.errors import MoonyardError
from moonyard.rendering.panorama import Panorama

CELL = 4
"""The side of the cells for which shape features are computed, in pixels."""
SHAPES, HUES = 12, 8
"""The numbers of shape features per cell and colour features per pixel, to match against text."""
FARTHEST = 16.0
"""The range beyond which a pixel counts as sky, in metres."""


class Votes(NamedTuple):
    """Each pixel's prediction of the centre of the object that it shows."""

    weights: Tensor
    """The log-probability that a pixel shows the queried object, as [image, query, pixel]."""
    places: Tensor
    """The predicted positions, as [image, 1, 2, pixel]."""


class CircularConv(nn.Conv2d):
    """A convolution and a ReLU over an image whose left and right edges wrap around."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: int = 1, gap: int = 1) -> None:
        self._margin = margin = gap * (size - 1) // 2
        super().__init__(inputs, outputs, size, stride, (margin, 0), gap)
        nn.init.kaiming_normal_(self.weight, nonlinearity="relu")

    def forward(self, input: Tensor) -> Tensor:
        ends = input[..., -self._margin :], input, input[..., : self._margin]
        return super().forward(torch.cat(ends, -1)).relu_()


class TextAttention(nn.Module):
    """Pools a sentence's tokens into shape and colour queries, each with its own attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 2 + SHAPES + HUES)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        scores, shapes, hues = self.project(tokens).split([2, SHAPES, HUES], -1)
        attention = scores.masked_fill(tokens[..., :1] == 0, -1e4).softmax(-2)
        return (attention[..., :1] * shapes).sum(-2), (attention[..., 1:] * hues).sum(-2)


class VisionEncoder(nn.Module):
    """Infers shape from depth alone and colour from RGB alone, to generalize to unseen pairs."""

    rays: Tensor
    eye: Tensor

    def __init__(self, header: DepthHeader) -> None:
        super().__init__()
        rays = Panorama.of(header.camera, header.image_size).rays()
        self.register_buffer("rays", torch.tensor(rays).float().flatten(0, 1).T.contiguous(), False)
        self.register_buffer("eye", torch.tensor(header.camera.position).float()[:, None], False)
        self.near = CircularConv(3, 16, 4, 2)
        self.down = CircularConv(16, 40, 4, 2)
        self.wide = nn.ModuleList([CircularConv(40, 40, 3), CircularConv(40, 40, 3, gap=2)])
        self.cells = nn.Conv2d(40, SHAPES + 5, 1)
        self.pixels = nn.Conv2d(16, 2 * 4, 1)
        self.tints, self.hues = nn.Linear(4, 16), nn.Linear(16, HUES)
        self.crate = nn.Parameter(torch.zeros(HUES))
        self.reader = TextAttention(header.width)

    def forward(
        self, rgb: Tensor, depth: Tensor, up: Tensor, tokens: Tensor
    ) -> tuple[Votes, Votes]:
        """Return votes for the crate and for each sentence's target.

        `tokens` is indexed [image, sentence, token, feature].
        """
        count, shape = len(depth), depth.shape[1:]
        ranges = depth.flatten(1)[:, None].clamp(0.05, FARTHEST)
        points = levelling(up) @ (self.eye + self.rays * ranges)
        solid = (ranges < FARTHEST).float()
        geometry = torch.cat(
            [2 * points[:, 2:].clamp(-1, 2.5) * solid, ranges.log() - 1, 1 - solid], 1
        )
        near = self.near(geometry.view(count, 3, *shape).to(memory_format=torch.channels_last))
        features = self.down(near)
        for layer in self.wide:
            features = features + layer(features)
        shapes, rest = self.cells(features).split([SHAPES, 5], 1)
        crate_cells, crate_shifts, shifts = _spread(rest).split([1, 2, 2], 1)
        crate_pixels, pixels = functional.pixel_shuffle(self.pixels(near), 2).flatten(2).split(1, 1)

        colours = rgb.flatten(1, 2).float() / 255
        brightness = colours.amax(-1, keepdim=True)
        tints = torch.cat([4 * (colours / (brightness + 0.02) - 0.8), 2 * brightness - 1], -1)
        tints = self.tints(tints).relu_()
        wanted_shapes, wanted_hues = self.reader(tokens)
        # The last colour layer is applied to the few queries, which is cheaper than to all pixels.
        queries = torch.cat([self.crate.expand(count, 1, -1), wanted_hues], 1) @ self.hues.weight
        crate_hues, hues = (queries @ tints.mT).split([1, tokens.shape[1]], 1)
        named = _spread(torch.einsum("bqf,bfyx->bqyx", wanted_shapes, shapes)) + hues + pixels
        crate = crate_cells + crate_hues + crate_pixels
        return (
            Votes(crate.log_softmax(-1), self._shifted(points, 0.1 * crate_shifts)),
            Votes(named.log_softmax(-1), self._shifted(points, 0.3 * shifts)),
        )

    def _shifted(self, points: Tensor, shifts: Tensor) -> Tensor:
        """Offset the points along and across each pixel's azimuth, so all azimuths act alike."""
        along = functional.normalize(self.rays[:2], dim=0)
        across = torch.stack([-along[1], along[0]])
        return (points[:, :2] + shifts[:, :1] * along + shifts[:, 1:] * across)[:, None]


class ActionHead(nn.Module):
    """Maps the positions of the crate and the target to an action."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Linear(11, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()),
            *(nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 2)),
        )

    def forward(self, crate: Tensor, target: Tensor) -> Tensor:
        near, way = torch.view_as_complex(crate), torch.view_as_complex(target - crate)
        directions = torch.view_as_real(torch.stack([near, way, way * near.conj()], -1).sgn())
        distances = torch.stack([near.abs(), 2 / (near.abs() + 0.2), way.abs() / 4], -1)
        return self.layers(torch.cat([2 * directions.flatten(-2), 3 * crate.tanh(), distances], -1))


class DepthNetwork(nn.Module):
    def __init__(self, header: DepthHeader) -> None:
        super().__init__()
        self.header, self.eyes, self.hands = header, VisionEncoder(header), ActionHead()

    @classmethod
    def of(cls, weights: Weights[DepthHeader]) -> "DepthNetwork":
        network = cls(weights.header)
        try:
            network.load({k: torch.tensor(array) for k, array in weights.arrays.items()})
        except RuntimeError:
            raise MoonyardError(
                "agent: the student's weights do not fit its network. Distil it again."
            ) from None
        return network

    def learned(self) -> dict[str, Tensor]:
        return self.state_dict()

    def load(self, tensors: dict[str, Tensor]) -> None:
        self.load_state_dict(tensors)

    def weights(self) -> Weights[DepthHeader]:
        arrays = {name: np.array(value.numpy()) for name, value in self.state_dict().items()}
        return Weights(self.header, arrays)


def levelling(up: Tensor) -> Tensor:
    """Return rotations from the base frame to a level frame with the same heading.

    `up` is the world's vertical in the base frame, with the shape [batch, 3].
    """
    up = functional.normalize(up, dim=-1)
    ahead = functional.normalize(torch.tensor([1.0, 0, 0]) - up[:, :1] * up, dim=-1)
    return torch.stack([ahead, torch.linalg.cross(up, ahead), up], 1)


def _spread(cells: Tensor) -> Tensor:
    """Upsample cell features [image, feature, row, column] to [image, feature, pixel]."""
    return functional.interpolate(cells.contiguous(), scale_factor=CELL).flatten(2)

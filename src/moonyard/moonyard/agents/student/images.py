"""A pretrained image encoder: a convolutional network or a vision transformer."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from moonyard.agents.student.pretrained import load_model, loading

MAX_TUNED = 12_000_000
"""A model with more weights than this stays frozen, and so stays out of the student's file."""


class ImageEncoder(nn.Module):
    """Maps images [image, colour, row, column], from 0 to 1, to three maps of features."""

    black: Tensor
    white: Tensor

    def __init__(self, name: str) -> None:
        super().__init__()
        with loading("image_encoder", name, "an image encoder") as library:
            self.model = load_model(library, name, "vision_model")
            processor = library.AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
            # Processors keep their settings under many names, so they are read from its output.
            black, white = (
                processor(np.full((64, 64, 3), level, np.uint8), return_tensors="pt").pixel_values
                for level in (0, 255)
            )
            self._size = tuple(black.shape[-2:])
            for key, one in ("black", black), ("white", white):
                level = one.reshape(-1, 3, *self._size)[:1, :, :1, :1]
                self.register_buffer(key, level, persistent=False)
            self._patch = None
            if self._layers(black.reshape(-1, 3, *self._size)[:1])[-1].ndim == 3:
                self._patch = self.model.config.patch_size
            self.is_tuned = self.model.num_parameters() <= MAX_TUNED
            self.model.requires_grad_(self.is_tuned)
            maps = self(torch.zeros(1, 3, 64, 64))
            self.widths = [one.shape[1] for one in maps]
        if self.is_tuned:
            # Only the layers between the first map and the last are trained. Earlier ones would take
            # a third of the time, and later ones are not used.
            weights = list(self.model.parameters())
            first, last = (
                torch.autograd.grad(one.sum(), weights, retain_graph=True, allow_unused=True)
                for one in (maps[0], maps[-1])
            )
            for weight, early, used in zip(weights, first, last, strict=True):
                weight.requires_grad_(early is None and used is not None)
            for layer in self.model.modules():
                if getattr(layer, "groups", 1) > 1:  # On a CPU, their gradients are slow too.
                    layer.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and self.is_tuned)

    def forward(self, images: Tensor) -> list[Tensor]:
        images = torch.addcmul(self.black, self.white - self.black, images)
        if self._patch:  # A transformer takes one size only.
            images = functional.interpolate(images, self._size, mode="bilinear")
        layers = self._layers(images)
        if not self._patch:
            return list(layers[-3:])
        rows, columns = (side // self._patch for side in self._size)
        chosen = (layers[share * (len(layers) - 1) // 3] for share in (1, 2, 3))
        return [one[:, -rows * columns :].mT.unflatten(2, (rows, columns)) for one in chosen]

    def _layers(self, pixels: Tensor) -> Sequence[Tensor]:
        return self.model(pixel_values=pixels, output_hidden_states=True).hidden_states

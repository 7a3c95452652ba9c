"""Neural style transfer, after Gatys, Ecker and Bethge (2016), on a pretrained timm network."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from moonyard.assets.materials.images import read_image, resized
from moonyard.assets.settings import Style
from moonyard.errors import MoonyardError
from moonyard.runtime.extras import require

STAGES = 4
LEARNING_RATE = 0.2
FEATURE = "style transfer"


class Styled(NamedTuple):
    image: np.ndarray
    loss_before: float
    loss_after: float
    """The style loss: the squared error of the Gram matrices, relative to the reference's."""


def stylize(images: Sequence[np.ndarray], style: Style) -> list[Styled]:
    """Apply the reference image's style to uint8 RGB or RGBA textures, keeping their sizes."""
    torch = require("torch", "style", FEATURE)
    criterion = StyleLoss(style)
    results: list[Styled] = []
    for first in range(0, len(images), style.batch):
        batch = images[first : first + style.batch]
        small = [resized(image[..., :3], style.size, style.size) for image in batch]
        # Rounding depends on the batch size, so every batch is padded to the same size.
        start = criterion.tensor(small + small[:1] * (style.batch - len(batch)))
        with torch.backends.cudnn.flags(enabled=True, benchmark=False, deterministic=True):
            changes = (_optimize(criterion, start, style) - start).cpu().numpy()
        done = [_changed(*pair) for pair in zip(batch, changes, strict=False)]
        before, after = criterion.losses(batch), criterion.losses(done)
        results += map(Styled, done, before, after)
    return results


class StyleLoss:
    """Measures how far images are from a reference style, using a pretrained network's features."""

    def __init__(self, style: Style) -> None:
        self._torch, self._size = require("torch", "style", FEATURE), style.size
        reference = ImageOps.fit(read_image(style.path).convert("RGB"), (style.size,) * 2)
        self._device = _device(style.device)
        self._network = _network(style.model, self._device)
        self._mean, self._deviation = (
            self._torch.tensor(self._network.pretrained_cfg[name], device=self._device)[
                :, None, None
            ]
            for name in ("mean", "std")
        )
        pixels = self.tensor([np.asarray(reference)])
        self._targets = list(map(_gram, self.features(pixels)))
        self.colour = pixels.mean((2, 3), keepdim=True)
        variances, axes = np.linalg.eigh(np.cov(np.asarray(reference).reshape(-1, 3).T / 255))
        mixing = (axes * np.sqrt(variances + 1e-6)).astype(np.float32)
        self.palette = self._torch.from_numpy(mixing).to(self._device)[:, :, None, None]
        """The matrix that maps three unit-variance fields to the reference's colour covariance."""

    def tensor(self, images: Sequence[np.ndarray]) -> Any:
        stacked = self._torch.from_numpy(np.stack(images)).to(self._device)
        return (stacked.permute(0, 3, 1, 2) / 255).contiguous()

    def features(self, pixels: Any) -> list[Any]:
        return list(self._network((pixels - self._mean) / self._deviation))

    def style_loss(self, features: Sequence[Any]) -> Any:
        """Return the style loss of each image in the batch."""
        pairs = zip(features, self._targets, strict=True)
        errors = [(_gram(f) - t).square().sum((1, 2)) / t.square().sum() for f, t in pairs]
        return sum(errors) / len(errors)

    def losses(self, images: Sequence[np.ndarray]) -> list[float]:
        small = (resized(image[..., :3], self._size, self._size) for image in images)
        return [float(self.style_loss(self.features(self.tensor([one])))) for one in small]


def _optimize(criterion: StyleLoss, start: Any, style: Style) -> Any:
    """Optimize a batch of images towards the style, and return the result.

    Adam updates each parameter independently, so the images in a batch do not affect each other.
    Optimizing pixels directly would minimize the loss with multicoloured noise, so the parameters
    are instead a blurred field that mixes the reference's own colours.
    """
    torch = require("torch", "style", FEATURE)
    content, field = criterion.features(start)[-1], torch.zeros_like(start, requires_grad=True)
    norms = content.square().mean((1, 2, 3)) + 1e-12
    tinted = start + style.strength * (criterion.colour - start.mean((2, 3), keepdim=True))

    def painted() -> Any:
        smooth = field - field.mean((2, 3), keepdim=True)
        for axis in (2, 3):
            smooth = (smooth.roll(1, axis) + 2 * smooth + smooth.roll(-1, axis)) / 4
        return (tinted + (criterion.palette * smooth[:, None]).sum(2)).clamp(0, 1)

    optimizer = torch.optim.Adam([field], LEARNING_RATE)
    with torch.enable_grad():
        for step in range(style.steps):
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(1, 3 * (1 - step / style.steps))
            optimizer.zero_grad()
            features = criterion.features(painted())
            drift = (features[-1] - content).square().mean((1, 2, 3)) / norms
            loss = (
                style.strength * criterion.style_loss(features) + (1 - style.strength) * drift / 4
            )
            loss.sum().backward()
            optimizer.step()
    return painted().detach()


def _gram(features: Any) -> Any:
    flat = features.flatten(2)
    return flat @ flat.transpose(1, 2) / flat.shape[2]


def _changed(image: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Resize a change [channel, row, column] and add it to the image, preserving fine detail."""
    rows, columns, size, margin = *image.shape[:2], change.shape[1], change.shape[1] // 2
    result, box = image.copy(), (margin, margin, margin + size, margin + size)
    for channel, plane in enumerate(change):
        wrapped = Image.fromarray(np.pad(plane, margin, "wrap"))
        fitted = np.asarray(wrapped.resize((columns, rows), Image.Resampling.BICUBIC, box))
        result[..., channel] = np.round(np.clip(image[..., channel] + 255 * fitted, 0, 255))
    return result


def _device(wanted: str) -> str:
    torch = require("torch", "style", FEATURE)
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if wanted == "auto":
        return next(name for name, there in present.items() if there)
    if not present[wanted]:
        raise MoonyardError(f"texture.style.device: torch finds no '{wanted}' here. Use auto.")
    return wanted


@lru_cache(2)
def _network(model: str, device: str) -> Any:
    torch, timm = require("torch", "style", FEATURE), require("timm", "style", FEATURE)
    source = f"local-dir:{model}" if os.path.isdir(model) else f"hf-hub:{model}"
    try:
        network = timm.create_model(
            source, pretrained=True, features_only=True, out_indices=tuple(range(STAGES))
        )
    except Exception as error:  # The hub, the connection and timm raise different types.
        reason = " ".join(str(error).split())[:200]
        raise MoonyardError(
            f"texture.style.model: '{model}' cannot be loaded ({reason}). Name a convolutional timm "
            "model on the Hugging Face hub, or a folder that holds one."
        ) from None
    for module in network.modules():
        if isinstance(module, torch.nn.Conv2d):
            module.padding_mode = "circular"  # This keeps a tileable texture tileable.
    return network.eval().requires_grad_(False).to(device)

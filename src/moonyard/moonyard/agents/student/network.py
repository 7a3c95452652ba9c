"""The general student's two networks, and their weights as arrays."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from moonyard.agents.student.actions import ActionNetwork
from moonyard.agents.student.detector import Detector
from moonyard.agents.student.memory import Summary, Votes
from moonyard.agents.student.pretrained import DEVICE
from moonyard.agents.student.viewpoint import Viewpoint
from moonyard.agents.student.weights import StudentHeader, Weights
from moonyard.errors import MoonyardError


def unit_images(images: Tensor) -> Tensor:
    """Convert uint8 [image, row, column, colour] to what the detector takes."""
    return images.permute(0, 3, 1, 2) / 255


class Network(nn.Module):
    def __init__(self, header: StudentHeader) -> None:
        super().__init__()
        self.header = header
        with torch.inference_mode(False), torch.enable_grad():  # The encoder probes its gradients.
            self.detector, self.actions = Detector(header), ActionNetwork(header)
        self.eval()

    @classmethod
    def of(cls, weights: Weights[StudentHeader]) -> Self:
        network = cls(weights.header)
        try:
            network.load({name: torch.tensor(array) for name, array in weights.arrays.items()})
        except ValueError:
            raise MoonyardError(
                "agent: the student's weights do not fit its network. Distil it again."
            ) from None
        # A small one stays on the CPU, since every worker would otherwise take the GPU's memory.
        return network if network.detector.encoder.is_tuned else network.to(DEVICE)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=self.detector.rays.weight.device)

    def learned(self) -> dict[str, Tensor]:
        """Return the tensors that training changes."""
        fixed = {name for name, one in self.named_parameters() if not one.requires_grad}
        if not self.detector.encoder.is_tuned:
            fixed |= set(self.detector.encoder.state_dict(prefix="detector.encoder."))
        state = self.state_dict().items()
        return {name: one for name, one in state if one.is_floating_point() and name not in fixed}

    def load(self, tensors: Mapping[str, Tensor]) -> None:
        own = self.learned()
        if {k: one.shape for k, one in own.items()} != {k: one.shape for k, one in tensors.items()}:
            raise ValueError("its weights do not fit its network")
        for name, one in own.items():
            one.copy_(tensors[name])

    def weights(self) -> Weights[StudentHeader]:
        """Return a copy of the weights, with the matrices in half precision."""
        arrays = {name: one.numpy(force=True) for name, one in self.learned().items()}
        return Weights(
            self.header, {k: v.astype("f2" if v.ndim > 1 else "f4") for k, v in arrays.items()}
        )

    @torch.no_grad()
    def votes(
        self, viewpoint: Viewpoint, images: np.ndarray, up: np.ndarray, tokens: np.ndarray
    ) -> list[Votes]:
        """Run the detector on some images, given the vertical in each and one sentence's tokens."""
        rays, eyes = viewpoint.levelled(up)
        sentences = self.tensor(tokens).float().expand(len(images), 1, -1, -1)
        cells = self.detector(unit_images(self.tensor(images)), self.tensor(rays), sentences)
        probabilities, geometry, matches = (
            one.flatten(2).numpy(force=True)
            for one in (cells.categories.sigmoid(), cells.geometry.clamp(-5, 5), cells.matches)
        )
        azimuths = np.exp(1j * np.arctan2(rays[:, 1], rays[:, 0]))
        offsets = azimuths.reshape(len(rays), -1) * np.exp(geometry[:, 0] + 1j * geometry[:, 1])
        columns = probabilities, offsets, np.exp(geometry[:, 2]), matches[:, 0], eyes
        return list(map(Votes, *columns, azimuths[:, rays.shape[2] // 2]))

    @torch.no_grad()
    def act(self, summaries: Summary) -> np.ndarray:
        """Return the action for each of a batch of summaries."""
        given = *summaries, np.ones_like(summaries.turned)
        return self.actions(*map(self.tensor, given)).clamp(-1, 1).numpy(force=True)

"""The networks that a file of hyperparameters describes, as Stable-Baselines3 policies."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from moonyard.envs.core import EnvCore
from moonyard.envs.observations import CRITIC
from moonyard.errors import MoonyardError
from moonyard.learning.rl.hyperparameters import Convolution, Network

NEAREST = 0.1
"""Depths are inverted, which makes flat ground linear. They are first clipped to this many metres."""
Observations = Mapping[str, torch.Tensor]


class Source(NamedTuple):
    """Where the channels of one grid or image are in an observation."""

    key: str
    shape: tuple[int, ...]
    """The channels, rows and columns."""
    starts: tuple[int, ...] = ()
    """For a grid in the state vector, the index at which each channel starts."""


def find_sources(core: EnvCore) -> list[Source]:
    """Return an environment's grids and images.

    Grids whose names differ only in the last word, such as `near_heights` and `near_seen`, are the
    channels of one.
    """
    space, grids, start = core.observe.space(), dict[Any, list[int]](), 0
    for name, size, _, is_privileged in core.task.readings(core.robot):
        if not (is_privileged and core.observe.camera_observer):
            if name in core.task.grids:
                grids.setdefault((name.rpartition("_")[0], core.task.grids[name]), []).append(start)
            start += size
    sources = [Source("state", (len(k), *shape), tuple(k)) for (_, shape), k in grids.items()]
    boxes: Any = space if isinstance(space, spaces.Dict) else {}
    for key, box in boxes.items():
        if box.dtype == np.uint8:
            *eyes, rows, columns, colours = box.shape
            sources.append(Source(key, (math.prod(eyes) * colours, rows, columns)))
        elif len(box.shape) == 2 and box.low.min() == 0:
            sources.append(Source(key, (1, *box.shape)))
    return sources


class GridEncoder(nn.Module):
    """Standardizes one grid or image, and passes it through convolutions."""

    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, source: Source, is_colour: bool, layers: Sequence[Convolution]) -> None:
        super().__init__()
        self._source, self._is_colour, (channels, rows, _) = source, is_colour, source.shape
        self.register_buffer("mean", torch.zeros(channels, 1 if source.starts else rows, 1))
        self.register_buffer("deviation", torch.ones(channels, 1, 1))
        self.layers = nn.Sequential()
        values = torch.zeros(1, *source.shape)
        self.activations = values.numel()
        """The number of values that the backward pass keeps for one observation."""
        for layer in layers:
            shape = layer.channels, layer.kernel, layer.stride, layer.kernel // 2
            self.layers.extend([nn.Conv2d(channels, *shape), nn.ReLU()])
            channels, values = layer.channels, self.layers[-2](values)
            self.activations += values.numel()
        self.size = values.numel()

    def forward(self, observations: Observations) -> torch.Tensor:
        values = (self._channels(observations) - self.mean) / self.deviation
        return self.layers(values.contiguous(memory_format=torch.channels_last)).flatten(1)

    def fit(self, observations: Observations) -> None:
        """An image has a mean for each row, since the ground is further away in higher ones."""
        values = self._channels(observations)
        self.mean[:] = values.mean((0, 2, 3) if self._source.starts else (0, 3), keepdim=True)[0]
        self.deviation[:] = (values - self.mean).std((0, 2, 3), keepdim=True)[0].clamp(min=0.05)

    def _channels(self, observations: Observations) -> torch.Tensor:
        key, shape, starts = self._source
        values, size = observations[key].float(), shape[1] * shape[2]
        if starts:
            values = torch.stack([values[:, start : start + size] for start in starts], 1)
        elif self._is_colour:
            values = values.transpose(-1, -2).transpose(-2, -3) / 255
        else:
            values = 1 / values.clamp(min=NEAREST)
        return values.reshape(-1, *shape)


class _WithLoss(torch.autograd.Function):
    """Passes values through, and adds a loss to whichever one is later computed from them."""

    @staticmethod
    def forward(_: Any, values: torch.Tensor, loss: torch.Tensor) -> torch.Tensor:
        return values.view_as(values)

    @staticmethod
    def backward(_: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return gradient, torch.ones(())


class Encoder(BaseFeaturesExtractor):
    """Normalizes and encodes an observation. The statistics are buffers, so exports include them.

    Values outside grids are divided by their deviation and compressed by a symmetric logarithm.
    They are not centred, since a controller needs the most precision near 0.
    """

    scale: torch.Tensor
    columns: torch.Tensor
    targets: torch.Tensor
    """The mean and the deviation of the privileged state, for the auxiliary loss."""

    def __init__(
        self, space: spaces.Dict, sources: Sequence[Source], network: Network, is_privileged: bool
    ) -> None:
        super().__init__(space, network.features)
        taken = {source.key for source in sources if not source.starts} | {"state"}
        self._keys = [k for k in space if k not in taken and (is_privileged or k != CRITIC)]
        is_plain = np.ones(space["state"].shape or 0, bool)
        for _, (_, rows, columns), starts in sources:
            is_plain[np.add.outer(np.array(starts, int), np.arange(rows * columns))] = False
        self.register_buffer("columns", torch.from_numpy(is_plain.nonzero()[0]), persistent=False)
        count = int(is_plain.sum()) + sum(spaces.flatdim(space[key]) for key in self._keys)
        self.register_buffer("scale", torch.ones(count))
        self.vector = nn.Sequential(nn.Linear(count, network.features), nn.ReLU())
        grids = [
            GridEncoder(source, space[source.key].dtype == np.uint8, network.convolutions)
            for source in ([] if is_privileged else sources)
        ]
        self.grids: Any = nn.ModuleList(grids)
        joined = network.features + sum(grid.size for grid in grids)
        self.joint = nn.Sequential(nn.Linear(joined, network.features), nn.ReLU())
        self._auxiliary = network.auxiliary * (CRITIC in space.spaces and not is_privileged)
        if self._auxiliary:
            size = spaces.flatdim(space[CRITIC])
            self.estimator = nn.Linear(joined, size)
            self.register_buffer("targets", torch.zeros(2, size))

    def forward(self, observations: Observations) -> torch.Tensor:
        values = self._plain(observations) / self.scale
        vector = self.vector(values.sign() * values.abs().log1p())
        joined = torch.cat([vector, *(grid(observations) for grid in self.grids)], 1)
        if self._auxiliary and torch.is_grad_enabled() and CRITIC in observations:
            is_real = observations[CRITIC].any(1)  # Recurrent PPO pads its sequences with zeros.
            target = (observations[CRITIC][is_real] - self.targets[0]) / self.targets[1]
            loss = nn.functional.smooth_l1_loss(self.estimator(joined[is_real]), target)
            joined = _WithLoss.apply(joined, self._auxiliary * loss)
        return self.joint(joined)

    def fit(self, observations: Observations) -> None:
        """Set the normalization from a batch of observations."""
        self.scale[:] = self._plain(observations).std(0).clamp(0.05, 1.0)
        for grid in self.grids:
            grid.fit(observations)
        if self._auxiliary:
            true = observations[CRITIC]
            self.targets[0], self.targets[1] = true.mean(0), true.std(0).clamp(min=0.2)

    def _plain(self, observations: Observations) -> torch.Tensor:
        others = (observations[key].flatten(1) for key in self._keys)
        return torch.cat([observations["state"][:, self.columns], *others], 1)


class _Asymmetric:
    """Gives the critic, and only the critic, the privileged state if the environment has one."""

    observation_space: Any
    features_extractor_kwargs: dict[str, Any]

    def make_features_extractor(self) -> Encoder:
        is_critic = hasattr(self, "pi_features_extractor")
        is_privileged = is_critic and CRITIC in self.observation_space.spaces
        arguments = self.features_extractor_kwargs
        return Encoder(self.observation_space, is_privileged=is_privileged, **arguments)


class FeedForwardPolicy(_Asymmetric, ActorCriticPolicy):
    pass


class RecurrentPolicy(_Asymmetric, RecurrentActorCriticPolicy):
    pass


def policy_arguments(core: EnvCore, network: Network, is_privileged: bool) -> dict[str, Any]:
    """Return the `policy_kwargs` of either policy."""
    if not (sources := find_sources(core)) and network.convolutions:
        raise MoonyardError(
            f"network.convolutions: {core.spec.env_id} has no grid or image. Leave them out, or set "
            "environment.observations to visual."
        )
    memory = {"lstm_hidden_size": network.memory, "enable_critic_lstm": not is_privileged}
    return {
        "features_extractor_kwargs": {"sources": sources, "network": network},
        "share_features_extractor": False,
        "normalize_images": False,
        "net_arch": {"pi": list(network.actor), "vf": list(network.critic)},
        "activation_fn": nn.ReLU,
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
        **(memory if network.memory else {}),
    }

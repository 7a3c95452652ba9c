"""A first phase of PPO, in which the actor learns from the expert's labels instead (DAgger)."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO

from moonyard.learning.rl.hyperparameters import Imitation

SEQUENCE = 16
"""The number of consecutive decisions in each example for a policy with memory."""
LEAST_DEVIATION = 0.1
"""A control that the expert hardly moves would otherwise dominate the loss, and then PPO's ratios."""


class LabelBuffer:
    """The latest labelled decisions, as a ring of arrays [time, environment, ...]."""

    def __init__(self, size: int) -> None:
        self._size, self._count = size, 0
        self._length = 0
        """The decisions that are kept of each environment. It is a whole number of rollouts."""
        self._arrays: dict[str, torch.Tensor] = {}

    def add(self, rollout: Mapping[str, np.ndarray]) -> None:
        steps, envs = rollout["label"].shape[:2]
        self._length = steps * math.ceil(self._size / (steps * envs))
        for key, values in rollout.items():
            new = torch.from_numpy(values)
            if key not in self._arrays:
                kind = torch.float16 if new.is_floating_point() else new.dtype
                self._arrays[key] = torch.empty((self._length, *values.shape[1:]), dtype=kind)
            self._arrays[key][self._count % self._length :][:steps] = new
        self._count += steps

    def sample(self, count: int, length: int) -> dict[str, torch.Tensor]:
        """Return `count` sequences of `length` decisions, one after another along the first axis."""
        oldest, envs = max(self._count - self._length, 0), self._arrays["label"].shape[1]
        firsts = torch.randint(oldest, self._count - length + 1, (count, 1))
        times = (firsts + torch.arange(length)) % self._length
        rows = (times * envs + torch.randint(envs, (count, 1))).ravel()
        return {
            k: one.flatten(0, 1).index_select(0, rows).float() for k, one in self._arrays.items()
        }


class _Imitating:
    """Replaces PPO's update while the environment labels its states.

    The critic is fitted meanwhile, so that PPO starts with useful advantages.
    """

    env: Any
    policy: Any
    logger: Any
    rollout_buffer: Any
    batch_size: int
    imitation: Imitation
    """It is set only if there is such a phase."""
    labels: LabelBuffer | None = None

    @staticmethod
    def _wrap_env(env: Any, *_: Any) -> Any:
        """Keep images as environments give them. SB3 would move their channels to the front."""
        return env

    def train(self) -> None:
        if not self.env.labels:
            self.labels = None
            return super().train()  # type: ignore[misc]
        self._update_learning_rate(self.policy.optimizer)  # type: ignore[attr-defined]
        settings, rollout = self.imitation, self._labelled_rollout()
        self.labels = self.labels or LabelBuffer(settings.buffer_size)
        self.labels.add(rollout)
        steps, envs = rollout["label"].shape[:2]
        length = min(SEQUENCE, steps) if "memory" in rollout else 1
        count = math.ceil(settings.batch_size / length)
        losses = [
            self._descend(self._actor_loss(self.labels.sample(count, length), length))
            for _ in range(math.ceil(settings.reuse * steps * envs / settings.batch_size))
        ]
        self.logger.record("imitation/loss", np.mean(losses))
        for batch in self.rollout_buffer.get(self.batch_size):
            self._descend(self._critic_loss(batch))
        return None

    def _labelled_rollout(self) -> dict[str, np.ndarray]:
        rollout = dict(self.rollout_buffer.observations)
        rollout["label"] = np.array(self.env.labels)
        self.env.labels.clear()
        return rollout

    def _descend(self, loss: torch.Tensor) -> float:
        self.policy.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.policy.parameters(), 5.0)
        self.policy.optimizer.step()
        if hasattr(self.policy, "log_std"):
            self.policy.log_std.data.clamp_(min=math.log(LEAST_DEVIATION))
        return loss.item()

    def _actor_loss(self, batch: dict[str, torch.Tensor], length: int) -> torch.Tensor:
        label = batch.pop("label")
        return -self.policy.get_distribution(batch).log_prob(label).mean()

    def _critic_loss(self, batch: Any) -> torch.Tensor:
        return (
            (self.policy.predict_values(batch.observations).ravel() - batch.returns).square().mean()
        )


class ImitatingPpo(_Imitating, PPO):
    pass


class ImitatingRecurrentPpo(_Imitating, RecurrentPPO):  # type: ignore[misc]
    """Each example starts from the memory that the policy had when it was recorded."""

    def _labelled_rollout(self) -> dict[str, np.ndarray]:
        buffer = self.rollout_buffer
        memory = np.stack([buffer.hidden_states_pi[:, 0], buffer.cell_states_pi[:, 0]], 2)
        return super()._labelled_rollout() | {"memory": memory, "is_first": buffer.episode_starts}

    def _actor_loss(self, batch: dict[str, torch.Tensor], length: int) -> torch.Tensor:
        label, memory, is_first = (batch.pop(key) for key in ("label", "memory", "is_first"))
        states = tuple(memory[None, ::length, k].contiguous() for k in (0, 1))
        return -self.policy.get_distribution(batch, states, is_first)[0].log_prob(label).mean()

    def _critic_loss(self, batch: Any) -> torch.Tensor:
        memory = batch.lstm_states.vf, batch.episode_starts
        errors = self.policy.predict_values(batch.observations, *memory).ravel() - batch.returns
        return errors[batch.mask > 0].square().mean()

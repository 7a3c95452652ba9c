"""PPO and SAC for a run without a file of hyperparameters, and the export of their networks."""

from collections.abc import Callable
from typing import Any

import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import nn

from moonyard.agents.lane_features import BEARINGS
from moonyard.agents.policy import FILE_NAME, Policy, PolicyHeader
from moonyard.learning.rl.encoding import EncodedVecEnv
from moonyard.learning.rl.settings import TrainSettings
from moonyard.state import DEFAULT_RATE

ROLLOUT = 3072
"""The number of decisions between PPO updates."""
WARM_UP = 1000
"""The number of decisions before SAC's first update."""
DISCOUNT = 0.996
"""The discount factor for 0.1 s."""


class SteeringNetwork(nn.Module):
    """An actor-critic whose actor scores every steering direction with one shared network.

    What it learns about one direction therefore applies to all of them.
    """

    def __init__(self, features: int) -> None:
        super().__init__()
        self.latent_dim_pi, self.latent_dim_vf = len(BEARINGS), 64
        self.actor = nn.Sequential(*_hidden(features // len(BEARINGS), 32), nn.Linear(32, 1))
        self.critic = nn.Sequential(*_hidden(features, self.latent_dim_vf))

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(features), self.forward_critic(features)

    def forward_actor(self, features: torch.Tensor) -> torch.Tensor:
        return self.actor(features.view(len(features), len(BEARINGS), -1))[..., 0]

    def forward_critic(self, features: torch.Tensor) -> torch.Tensor:
        return self.critic(features)


class SteeringPolicy(ActorCriticPolicy):
    """A policy that uses the scores of a SteeringNetwork directly as action logits."""

    mlp_extractor: Any

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = SteeringNetwork(self.features_dim)

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()
        self.mlp_extractor.actor[-1].weight.data *= 0.01  # start with nearly uniform probabilities


class DefaultRecipe:
    """Builds, schedules and exports the learner, as `ConfiguredRecipe` does."""

    file_name = FILE_NAME

    def __init__(self, settings: TrainSettings, envs: Any, done: Callable[[], float]) -> None:
        self._settings, self._control_rate = settings, envs.pool.core.control_rate
        self.learner = make_learner(settings, envs, lambda: 1 - done())

    def begin(self) -> None:
        pass

    def prepare_rollout(self) -> None:
        if self._settings.algorithm == "sac":  # Checkpoints omit its buffer, so that fills first.
            envs, held = self._settings.envs, self.learner.replay_buffer.size()
            self.learner.gradient_steps = max(envs // 4, 1) if held * envs >= WARM_UP else 0

    def export(self, steps: int) -> bytes:
        return export(self.learner, self._settings, steps, self._control_rate).to_bytes()


def make_learner(settings: TrainSettings, envs: Any, remaining: Callable[[], float]) -> Any:
    """Create the PPO or SAC model. `remaining` returns the fraction of the run that is left."""
    pace = DEFAULT_RATE / envs.pool.core.control_rate
    shared: dict[str, Any] = {"gamma": DISCOUNT ** (pace * settings.action_repeat), "device": "cpu"}
    if settings.algorithm == "sac":
        return SAC(
            "MlpPolicy",
            EncodedVecEnv(envs, settings.encoder, discrete=False),
            learning_rate=7e-4,
            buffer_size=100_000,
            learning_starts=WARM_UP,
            ent_coef="auto_0.02",
            policy_kwargs={"net_arch": [128, 128]},
            **shared,
        )
    steps = max(ROLLOUT // settings.envs, 16)
    discrete = settings.encoder == "lanes"
    if not discrete:
        layers = {"net_arch": [128, 128], "activation_fn": nn.ReLU, "log_std_init": -1.0}
        shared |= {"policy_kwargs": layers, "gamma": 0.99**pace}
    return PPO(
        SteeringPolicy if discrete else "MlpPolicy",
        EncodedVecEnv(envs, settings.encoder, discrete),
        learning_rate=lambda _: (1.5e-3 if discrete else 5e-4) * max(remaining(), 0.02),
        n_steps=steps,
        batch_size=steps * settings.envs // 8,
        n_epochs=5,
        gae_lambda=0.92,
        **shared,
    )


def export(learner: Any, settings: TrainSettings, steps: int, control_rate: float) -> Policy:
    if settings.algorithm == "sac":
        head, modules = "tanh", [*learner.actor.latent_pi, learner.actor.mu]
    elif settings.encoder == "lanes":
        head, modules = "choice", learner.policy.mlp_extractor.actor
    else:
        head = "clip"
        modules = [*learner.policy.mlp_extractor.policy_net, learner.policy.action_net]
    origin = {**settings.model_dump(), "steps": steps}
    header = PolicyHeader.model_validate(
        {
            "task": settings.task,
            "encoder": settings.encoder,
            "head": head,
            "action_repeat": settings.action_repeat,
            "control_rate": control_rate,
            "origin": origin,
        }
    )
    linear = (module for module in modules if isinstance(module, nn.Linear))
    return Policy(
        header,
        tuple((m.weight.numpy(force=True).copy(), m.bias.numpy(force=True).copy()) for m in linear),
    )


def _hidden(inputs: int, width: int) -> list[nn.Module]:
    return [nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()]

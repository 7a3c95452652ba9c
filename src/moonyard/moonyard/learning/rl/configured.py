"""PPO with the network, the imitation and the hyperparameters of a YAML file."""

import io
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import psutil
import torch
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnvWrapper
from torch import nn

from moonyard.control import onnx_policy
from moonyard.control.policy_header import MAX_BYTES
from moonyard.envs.observations import CRITIC
from moonyard.envs.worker import LABEL
from moonyard.errors import MoonyardError
from moonyard.learning.rl.hyperparameters import Hyperparameters
from moonyard.learning.rl.imitation import ImitatingPpo, ImitatingRecurrentPpo
from moonyard.learning.rl.networks import (
    FeedForwardPolicy,
    GridEncoder,
    RecurrentPolicy,
    policy_arguments,
)
from moonyard.learning.rl.settings import TrainSettings
from moonyard.learning.rl.symmetry import SymmetricPolicy, find_mirror

CALIBRATION_STEPS = 40
"""The decisions of each environment from which the normalization is estimated."""
LEAST_RATE = 0.02
"""The share of the learning rate that is left at the end of a phase."""
MAX_WEIGHTS = int(MAX_BYTES / 12.5)
"""A checkpoint has 12 bytes for each weight and its two moments, and is read only up to MAX_BYTES."""
OPSET = 17


class ConfiguredVecEnv(VecEnvWrapper):
    """Gives dictionaries of observations, takes binned actions, and collects the expert's labels."""

    def __init__(self, envs: Any, config: Hyperparameters) -> None:
        space, controls = envs.observation_space, envs.action_space
        self._bins, self._scale = config.network.action_bins, config.reward_scale
        super().__init__(
            envs,
            space if isinstance(space, spaces.Dict) else spaces.Dict({"state": space}),
            spaces.MultiDiscrete([self._bins] * controls.shape[0]) if self._bins else controls,
        )
        self.pool = envs.pool
        self.seeds: list[int] = []
        """The seed of the episode in which each environment took its last step."""
        self.labels: list[np.ndarray] = []
        """The expert's action at each decision since this was cleared, while the pool labels."""
        self.guidance = 0.0
        """The share of the environments that the expert drives."""

    def reset(self) -> Any:
        return _named(self.venv.reset())

    def step_async(self, actions: np.ndarray) -> None:
        self.seeds = [sampler.episode_spec.seed for sampler in self.pool.samplers]
        actions = 2 * actions / (self._bins - 1) - 1 if self._bins else actions.copy()
        if self.pool.is_labelling:
            labels = np.array([self.pool.latest[k].info[LABEL] for k in range(self.num_envs)])
            guided = math.ceil(self.guidance * self.num_envs)
            actions[:guided] = labels[:guided]
            self.pool.guided.update(range(guided))
            binned = ((labels + 1) / 2 * (self._bins - 1)).round()
            self.labels.append(binned if self._bins else labels)
        self.venv.step_async(actions)

    def step_wait(self) -> Any:
        guided = set(self.pool.guided)
        observations, rewards, dones, infos = self.venv.step_wait()
        for index in np.flatnonzero(dones):
            infos[index]["terminal_observation"] = _named(infos[index]["terminal_observation"])
            if index in guided:  # The run's success and return are the policy's own.
                del infos[index]["episode"], infos[index]["is_success"]
        return _named(observations), self._scale * rewards, dones, infos


def _named(observation: Any) -> dict[str, np.ndarray]:
    return observation if isinstance(observation, dict) else {"state": observation}


class ConfiguredRecipe:
    """Builds, schedules and exports the learner of a run that has a file of hyperparameters."""

    file_name = onnx_policy.FILE_NAME

    def __init__(self, settings: TrainSettings, envs: Any, done: Callable[[], float]) -> None:
        """`done` returns the fraction of the run's budget that has been used."""
        assert settings.config
        self._settings, self._config, self._done = settings, settings.config, done
        config, core = settings.config, envs.pool.core
        if config.imitation and core.spec.expert is None:
            raise MoonyardError(f"imitation: {settings.env} has no expert. Set it to null.")
        self._envs = ConfiguredVecEnv(envs, config)
        self._envs.pool.is_labelling = bool(config.imitation)
        space = self._envs.observation_space
        network = policy_arguments(core, config.network, config.environment.critic)
        ppo = config.ppo.model_dump(exclude={"learning_rate", "log_std_init"})
        algorithm: Any = ImitatingRecurrentPpo if config.network.memory else ImitatingPpo
        policy: Any = RecurrentPolicy if config.network.memory else FeedForwardPolicy
        if config.network.symmetric:
            policy, network["mirror"] = SymmetricPolicy, find_mirror(core, space)
        with torch.device("meta"):  # Its tensors have shapes, but take no memory or random numbers.
            empty = policy(space, self._envs.action_space, lambda _: 0.0, **network)
        _check_sizes(config, empty, envs.num_envs)
        self.learner = algorithm(
            policy,
            self._envs,
            self._learning_rate,
            policy_kwargs=network | {"log_std_init": config.ppo.log_std_init},
            device="cpu",
            **ppo,
        )
        self.learner.imitation = config.imitation

    def begin(self) -> None:
        """Estimate the normalization before the first step, under the expert or at random."""
        envs, policy = self._envs, self.learner.policy
        self.prepare_rollout()
        seen = [envs.reset()]
        for _ in range(CALIBRATION_STEPS):
            actions = [envs.action_space.sample() for _ in range(envs.num_envs)]
            seen.append(envs.step(np.array(actions))[0])
        batch = {k: torch.from_numpy(np.concatenate([one[k] for one in seen])) for k in seen[0]}
        for encoder in policy.pi_features_extractor, policy.vf_features_extractor:
            encoder.fit(batch)

    def prepare_rollout(self) -> None:
        self._envs.labels.clear()
        if imitation := self._config.imitation:
            self._envs.pool.is_labelling = self._phase() < 1
            self._envs.guidance = max(1 - self._phase() / max(imitation.guided, 1e-9), 0)

    def export(self, steps: int) -> bytes:
        """Return the actor as an ONNX file, with its normalization and a header."""
        config, space = self._config, self.learner.observation_space
        inputs = {k: torch.tensor(box.low[None]) for k, box in space.items() if k != CRITIC}
        outputs = [onnx_policy.ACTION]
        if config.network.memory:
            inputs[onnx_policy.MEMORY] = torch.zeros(1, 2 * config.network.memory)
            outputs.append(onnx_policy.NEXT_MEMORY)
        # This exporter warns that it is deprecated, but its successor takes ten seconds to start.
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                Actor(self.learner.policy, list(inputs), config.network.action_bins),
                tuple(inputs.values()),
                file := io.BytesIO(),  # type: ignore[arg-type]
                input_names=list(inputs),
                output_names=outputs,
                dynamic_axes={name: {0: "batch"} for name in (*inputs, *outputs)},
                opset_version=OPSET,
                dynamo=False,
            )
        core = self._envs.pool.core
        header = onnx_policy.OnnxHeader(
            task=self._settings.task,
            action_repeat=self._settings.action_repeat,
            control_rate=core.control_rate,
            legs=core.robot.legs.policy_keys if core.robot.has("legs") else {},
            senses=config.environment.senses,
            origin={**self._settings.model_dump(mode="json"), "steps": steps},
        )
        model = onnx.load_from_string(file.getvalue())
        onnx.helper.set_model_props(model, header.metadata())
        return bytes(model.SerializeToString())

    def _phase(self) -> float:
        """Return the fraction of the imitation that is over."""
        imitation, learner = self._config.imitation, getattr(self, "learner", None)
        steps = learner.num_timesteps * self._settings.action_repeat if learner else 0
        return steps / imitation.steps if imitation else 1.0

    def _learning_rate(self, _: float) -> float:
        imitation, done = self._config.imitation, self._done()
        if imitation and self._envs.pool.is_labelling:
            return imitation.learning_rate * max(1 - max(self._phase(), done), LEAST_RATE)
        imitated = done / max(self._phase(), 1) if imitation else 0.0
        left = (1 - done) / max(1 - imitated, 1e-9)
        return self._config.ppo.learning_rate * max(left, LEAST_RATE)


def _check_sizes(config: Hyperparameters, policy: Any, envs: int) -> None:
    """Refuse sizes that are each within their limits, but are too large together."""
    if (weights := sum(one.numel() for one in policy.parameters())) > MAX_WEIGHTS:
        raise MoonyardError(
            f"network: has {weights:,} weights, and a checkpoint holds at most {MAX_WEIGHTS:,}. "
            "Lower its sizes, or add convolutions with a stride to shrink the grids and images."
        )
    arrays = [box.low for box in policy.observation_space.values()]
    observation, rollout = sum(one.nbytes for one in arrays), envs * config.ppo.n_steps
    layers = list(policy.modules())
    activations = sum(one.activations for one in layers if isinstance(one, GridEncoder))
    activations += sum(one.out_features for one in layers if isinstance(one, nn.Linear))
    needs = {
        "envs": envs * CALIBRATION_STEPS * observation,
        "ppo.n_steps": rollout * (observation + 16 * config.network.memory),
        "ppo.batch_size": min(config.ppo.batch_size, rollout) * 4 * activations,
    }
    if imitation := config.imitation:
        labelled = sum(one.size * min(one.itemsize, 2) for one in arrays)
        needs["imitation.buffer_size"] = imitation.buffer_size * labelled
        needs["imitation.batch_size"] = imitation.batch_size * 4 * activations
    total = psutil.virtual_memory().total
    for key, size in needs.items():
        if size > total:
            raise MoonyardError(
                f"{key}: needs at least {size / 1e9:,.1f} GB of memory, and this machine has "
                f"{total / 1e9:,.1f} GB. Lower it, or make the observation or the network smaller."
            )


class Actor(nn.Module):
    """A policy's deterministic action, as a function of the inputs that `names` lists."""

    def __init__(self, policy: Any, names: list[str], bins: int) -> None:
        super().__init__()
        self.policy, self._names, self._bins = policy, names, bins

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        policy, named, memories = self.policy, dict(zip(self._names, inputs, strict=True)), []
        features = policy.pi_features_extractor(named)
        if onnx_policy.MEMORY in named:
            states = named[onnx_policy.MEMORY][None].chunk(2, -1)
            sequence, states = policy.lstm_actor(features[None], states)
            features, memories = sequence[0], [torch.cat(states, -1)[0]]
        actions = policy.action_net(policy.mlp_extractor.forward_actor(features))
        if self._bins:
            choices = actions.reshape(-1, len(policy.action_space.nvec), self._bins).argmax(-1)
            actions = 2 * choices.float() / (self._bins - 1) - 1
        return actions.clamp(-1, 1), *memories

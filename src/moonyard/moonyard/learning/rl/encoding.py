"""A vector environment wrapper that encodes observations and scales rewards for training."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnvWrapper

from moonyard.agents.lane_features import ACTIONS
from moonyard.agents.policy import ENCODERS

REWARD_SCALE = 0.1
"""Scales returns to about 1, where the critic learns fastest."""


class EncodedVecEnv(VecEnvWrapper):
    def __init__(self, envs: Any, encoder: str, discrete: bool) -> None:
        """Wrap `envs`. If `discrete` is true, an action is the index of a steering direction."""
        self._encoder = ENCODERS[encoder]
        size = self._features(np.zeros((1, *envs.observation_space.shape), np.float32)).shape[1:]
        # The lane features suit only a drive. Any other parts of the robot stay at rest.
        learned = ACTIONS.shape[1] if encoder == "lanes" else envs.action_space.shape[0]
        self._padding = (0, 0), (0, envs.action_space.shape[0] - learned)
        actions = spaces.Discrete(len(ACTIONS)) if discrete else spaces.Box(-1, 1, (learned,))
        super().__init__(envs, spaces.Box(-np.inf, np.inf, size, np.float32), actions)
        self._choosing, self._pool = discrete, envs.pool
        self.seeds: list[int] = []
        """The seed of the episode in which each environment took its last step."""

    def reset(self) -> np.ndarray:
        return self._features(self.venv.reset())

    def step_async(self, actions: np.ndarray) -> None:
        self.seeds = [sampler.episode_spec.seed for sampler in self._pool.samplers]
        self.venv.step_async(np.pad(ACTIONS[actions] if self._choosing else actions, self._padding))

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        for index in np.flatnonzero(dones):
            last = infos[index]["terminal_observation"]
            (infos[index]["terminal_observation"],) = self._features(last[None])
        return self._features(observations), REWARD_SCALE * rewards, dones, infos

    def _features(self, observations: Any) -> np.ndarray:
        return self._encoder(observations).reshape(len(observations), -1)

"""The DAgger worker: the student acts, and the expert labels each step with its own action."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from moonyard.agents import make_agent, student_factory
from moonyard.agents.student.weights import Weights
from moonyard.envs.factory import EnvFactory
from moonyard.runtime.jobs import SeedResult, SeedWorker


def example_file(stage: int, seed: int) -> str:
    return f"round{stage}/{seed}.npz"


class DaggerWorker(SeedWorker):
    timeout = 600.0

    def __init__(self, env_factory: EnvFactory, weights: Weights[Any], stage: int) -> None:
        self._stage = stage
        self._env_factory, self._env = env_factory, env_factory.build()
        self._expert = make_agent("expert", self._env)
        self._student: Any = student_factory(weights).bind(self._env)

    @abstractmethod
    def row(self, observation: Any) -> Any:
        """Return what is to be kept of an observation, on which the student has just decided."""

    @abstractmethod
    def pack(self, rows: Sequence[Any], labels: np.ndarray) -> bytes:
        """Return the file of the episode that has just ended."""

    def produce(self, seed: int) -> SeedResult:
        observation, _ = self._env.reset(seed=seed)
        robot_episode, rows, labels = self._env.robot_episode, [], []
        self._student.reset()
        while not robot_episode.outcome:
            labels.append(self._expert(observation))
            action = self._student(observation)
            rows.append(self.row(observation))
            observation, *_ = self._env.step(action)
        files = {example_file(self._stage, seed): self.pack(rows, np.array(labels))}
        return SeedResult(seed, {"outcome": robot_episode.outcome}, files)

    @staticmethod
    def give_up(seed: int, error: Exception) -> SeedResult:
        """Stop the job, since a round cannot gain the episode once its training has started."""
        raise error

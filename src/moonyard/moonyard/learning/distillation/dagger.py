"""The DAgger worker: the student acts, and the expert labels each step with its own action."""

import numpy as np

from moonyard.agents import make_agent
from moonyard.agents.student.agent import Student
from moonyard.agents.student.weights import Weights
from moonyard.envs.factory import EnvFactory
from moonyard.learning.distillation.examples import Example
from moonyard.runtime.jobs import SeedResult, SeedWorker


def example_file(stage: int, seed: int) -> str:
    return f"round{stage}/{seed}.npz"


class DaggerWorker(SeedWorker):
    timeout = 600.0

    def __init__(self, env_factory: EnvFactory, weights: Weights, stage: int) -> None:
        self._stage = stage
        self._env_factory, self._env = env_factory, env_factory.build()
        self._expert, self._student = make_agent("expert", self._env), Student(None, weights)
        self._student.step_duration = self._env.core.step_duration

    def produce(self, seed: int) -> SeedResult:
        example = self._play(seed)
        files = {example_file(self._stage, seed): example.to_bytes()}
        return SeedResult(seed, {"outcome": example.outcome}, files)

    @staticmethod
    def give_up(seed: int, error: Exception) -> SeedResult:
        """Stop the job, since a round cannot gain the episode once its training has started."""
        raise error

    def _play(self, seed: int) -> Example:
        observation, _ = self._env.reset(seed=seed)
        robot_episode, seen, truth, labels = self._env.robot_episode, [], [], []
        self._student.reset()
        while not robot_episode.outcome:
            seen.append(observation)
            truth.append(robot_episode.task.observe(robot_episode.now))
            labels.append(self._expert(observation))
            observation, *_ = self._env.step(self._student(observation))
        columns = {key: np.array([one[key] for one in seen]) for key in observation}
        return Example.of(
            robot_episode.task.instruction,
            robot_episode.outcome,
            columns,
            np.array(truth),
            np.array(labels),
        )

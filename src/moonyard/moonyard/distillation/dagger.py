"""One episode of DAgger: the student drives, and the expert says what it would have done."""

import numpy as np

from moonyard.agents import make_agent
from moonyard.agents.student.agent import Student
from moonyard.agents.student.weights import Weights
from moonyard.distillation.examples import Example
from moonyard.envs.blueprint import Blueprint
from moonyard.errors import DrawError, EngineError


class Tutor:
    """Runs in a worker."""

    def __init__(self, blueprint: Blueprint, weights: Weights) -> None:
        self._blueprint, self._env = blueprint, blueprint.build()
        self._expert, self._student = make_agent("expert", self._env), Student(None, weights)
        self._student.action_repeat = self._env.yard.action_repeat

    def run(self, seed: int) -> tuple[int, Example | None]:
        """None for a world that could not be made, or an episode that its engine lost."""
        try:
            return seed, self._play(seed)
        except (DrawError, EngineError):
            return seed, None

    def _play(self, seed: int) -> Example:
        observation, _ = self._env.reset(seed=seed)
        trial, seen, truth, labels = self._env.trial, [], [], []
        self._student.reset()
        while not trial.outcome:
            seen.append(observation)
            truth.append(trial.task.observe(trial.now))
            labels.append(self._expert(observation))
            observation, *_ = self._env.step(self._student(observation))
        columns = {key: np.array([one[key] for one in seen]) for key in observation}
        return Example.of(
            trial.task.instruction, trial.outcome, columns, np.array(truth), np.array(labels)
        )

"""The environments that one worker of a vector environment steps."""

import gc
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import cloudpickle
import gymnasium
import numpy as np
from gymnasium.wrappers import TimeLimit

from moonyard.envs.factory import EnvFactory
from moonyard.errors import DrawError, EngineError
from moonyard.tasks.experts.base import ExpertRunner

LABEL = "expert_action"
YOUNG_OBJECTS = 50_000
"""The garbage collector runs after this many new objects. Histories keep many, and in no cycles."""


class StepResult(NamedTuple):
    observation: Any
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class Results(list[Any]):
    """A worker's results. They are pickled with their arrays stacked, which is much faster."""

    def __reduce__(self) -> tuple[Any, ...]:
        if not (self and all(type(one) is StepResult for one in self)):
            return list, (list(self),)
        observations = stacked([one.observation for one in self])
        positions = np.array([one.info["position"] for one in self])
        others = [(*one[1:4], {**one.info, "position": None}) for one in self]
        return _unstacked, (observations, positions, others)


def stacked(observations: Sequence[Any]) -> Any:
    if isinstance(observations[0], dict):
        return {key: stacked([one[key] for one in observations]) for key in observations[0]}
    return tuple(observations) if isinstance(observations[0], str) else np.array(observations)


def _unstacked(
    observations: Any, positions: np.ndarray, others: list[tuple[Any, ...]]
) -> list[StepResult]:
    if isinstance(keys := observations, dict):
        rows = zip(*observations.values(), strict=True)
        observations = [dict(zip(keys, row, strict=True)) for row in rows]
    results = [StepResult(one, *rest) for one, rest in zip(observations, others, strict=True)]
    for result, position in zip(results, positions, strict=True):
        result.info["position"] = position
    return results


class ResetRequest(NamedTuple):
    """A request to start an episode."""

    seed: int
    options: dict[str, Any] | None = None


class CallRequest(NamedTuple):
    """A request to apply a function to an environment.

    The function and its result are pickled separately from the message. A pickling error then fails
    only this call, and not the worker with all its episodes.
    """

    function: bytes


EnvError = DrawError | EngineError
EnvRequest = ResetRequest | CallRequest | list[float]
"""A request to a worker. A list of floats is an action to step with."""


class EnvWorker:
    """Runs one worker's environments, and creates each on its first request."""

    def __init__(self, env_factory: EnvFactory, max_episode_steps: int | None) -> None:
        self._env_factory, self._max_episode_steps = env_factory, max_episode_steps
        self._envs: dict[int, gymnasium.Env[Any, Any]] = {}
        self._experts: dict[int, ExpertRunner] = {}
        gc.set_threshold(YOUNG_OBJECTS)

    def run(
        self, requests: Sequence[tuple[int, EnvRequest]], seconds: float, is_labelling: bool = False
    ) -> list[Any]:
        """Run each request on the environment with its index, and return the results.

        No request is started after `seconds`, so there may be fewer results than requests. This
        lets the parent distinguish a busy worker from a hung one. With `is_labelling`, each result's
        `info` has the expert's next action.
        """
        results, deadline = Results(), time.monotonic() + seconds
        for index, request in requests:
            env = self._envs[index] if index in self._envs else self._make(index)
            results.append(result := self._handle(env, request))
            if is_labelling and isinstance(result, StepResult):
                result.info[LABEL] = self._label(index)
            if time.monotonic() > deadline:
                break
        return results

    def close(self) -> None:
        for env in self._envs.values():
            env.close()

    def _label(self, index: int) -> list[float]:
        env: Any = self._envs[index].unwrapped
        if index not in self._experts:
            self._experts[index] = ExpertRunner(env.core.spec.expert)
        action = self._experts[index](env.robot_episode.task, env.robot_episode.history)
        return list(action.clip(-1, 1).tolist())

    def _make(self, index: int) -> gymnasium.Env[Any, Any]:
        env, limit = self._env_factory.build(), self._max_episode_steps
        env.core.engine.tune_process()
        self._envs[index] = TimeLimit(env, limit) if limit else env
        return self._envs[index]

    @staticmethod
    def _handle(env: gymnasium.Env[Any, Any], request: EnvRequest) -> StepResult | EnvError | bytes:
        """Run one request. An error that affects only this environment is returned, not raised."""
        if isinstance(request, CallRequest):
            try:
                return cloudpickle.dumps((None, cloudpickle.loads(request.function)(env)))
            except Exception as error:
                return cloudpickle.dumps((error, None))
        try:
            if isinstance(request, ResetRequest):
                observation, info = env.reset(seed=request.seed, options=request.options)
                return StepResult(observation, 0.0, False, False, info)
            observation, reward, terminated, truncated, info = env.step(request)
            return StepResult(observation, float(reward), terminated, truncated, info)
        except (DrawError, EngineError) as error:
            return error

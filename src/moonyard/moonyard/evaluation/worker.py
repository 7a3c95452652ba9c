"""The worker that runs and scores one episode at a time."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from moonyard.agents import AgentFactory
from moonyard.agents.rollout import Rollout, play
from moonyard.envs.factory import EnvFactory
from moonyard.evaluation.site import site_of
from moonyard.runtime.jobs import SeedResult, SeedWorker
from moonyard.tasks.base import Task

ERROR = "error"
FAILURES = "failures"
"""The folder with the bag and the log of each episode that a stack has failed."""
TRACK_STRIDE, MAX_TRACK = 5, 1000


class EpisodeScore(NamedTuple):
    seed: int
    outcome: str
    """How the episode ended. It is ERROR if a process died or hung, or world generation failed."""
    error: str = ""
    seconds: float = 0.0
    reward: float = 0.0
    efficiency: float | None = None
    """The length of the shortest safe path divided by that of the driven path, at most 1.

    It is 0 after a failure, and None if the task has no shortest path.
    """
    parameters: dict[str, Any] = {}  # noqa: RUF012
    goal: list[float] = []  # noqa: RUF012
    track: list[list[float]] = []  # noqa: RUF012
    """The robot's x and y in metres, every TRACK_STRIDE steps and at the end.

    A long episode has a longer stride, so that there are at most MAX_TRACK of them.
    """
    stack: dict[str, Any] = {}  # noqa: RUF012
    """For a ROS 2 stack: its commands, timing and drift, and why it failed."""
    metrics: dict[str, float] = {}  # noqa: RUF012
    """The task's own figures at the end, without any that is not finite."""
    journey: dict[str, Any] = {}  # noqa: RUF012
    """For a traverse: its map, route, waypoints and log of the charge."""
    site: dict[str, float] = {}  # noqa: RUF012
    """The slope and the rock cover between the start and the goal."""

    @classmethod
    def lost(cls, seed: int, error: str) -> "EpisodeScore":
        return cls(seed, ERROR, error)


class EvaluationWorker(SeedWorker):
    timeout = 3600.0

    def __init__(self, env_factory: EnvFactory, agent_factory: AgentFactory) -> None:
        self._env_factory, self._env = env_factory, env_factory.build()
        self._agent = agent_factory.bind(self._env)

    def produce(self, seed: int) -> SeedResult:
        rollout = play(self._env, self._agent, seed)
        return SeedResult(seed, score_of(rollout, self._env.robot_episode.task)._asdict())


def finite(metrics: Mapping[str, float]) -> dict[str, float]:
    """Return the metrics that JSON can hold."""
    return {name: float(value) for name, value in metrics.items() if math.isfinite(value)}


def score_of(rollout: Rollout, task: Task) -> EpisodeScore:
    track, shortest, efficiency = rollout.track[:, :2], task.shortest_path, None
    if shortest is not None:
        driven = np.hypot(*np.diff(track, axis=0).T).sum()
        efficiency = float(shortest / max(driven, shortest) * (rollout.outcome == "success"))
    stride = max(TRACK_STRIDE, math.ceil(len(track) / (MAX_TRACK - 1)))
    return EpisodeScore(
        rollout.seed,
        rollout.outcome,
        seconds=rollout.duration,
        reward=rollout.total_reward,
        efficiency=efficiency,
        parameters=rollout.parameters,
        goal=np.round(rollout.goal[:2], 2).tolist(),
        track=np.vstack([track[:-1:stride], track[-1]]).round(2).tolist(),
        metrics=finite(task.episode_metrics()),
        journey=task.report_data(),
        site=site_of(task),
    )

"""Playing one episode for a score. Runs in a worker."""

from typing import Any, NamedTuple

import numpy as np

from moonyard.agents import AgentFactory
from moonyard.agents.rollout import play
from moonyard.envs.factory import EnvFactory
from moonyard.runtime.jobs import SeedResult, SeedWorker

ERROR = "error"
TRACK_STRIDE = 5


class EpisodeScore(NamedTuple):
    seed: int
    outcome: str
    """ERROR where a process died or hung, or the world could not be made."""
    error: str = ""
    seconds: float = 0.0
    reward: float = 0.0
    efficiency: float | None = None
    """The shortest safe path over the one driven, at most 1; 0 after a failure.

    None for a task that knows no such path.
    """
    parameters: dict[str, Any] = {}  # noqa: RUF012
    goal: list[float] = []  # noqa: RUF012
    track: list[list[float]] = []  # noqa: RUF012
    """x and y, every TRACK_STRIDE steps and at the end."""

    @classmethod
    def lost(cls, seed: int, error: str) -> "EpisodeScore":
        return cls(seed, ERROR, error)


class EvaluationWorker(SeedWorker):
    timeout = 600.0

    def __init__(self, env_factory: EnvFactory, agent_factory: AgentFactory) -> None:
        self._env_factory, self._env = env_factory, env_factory.build()
        self._agent = agent_factory.bind(self._env)

    def produce(self, seed: int) -> SeedResult:
        rollout = play(self._env, self._agent, seed)
        track = rollout.track[:, :2]
        shortest, efficiency = self._env.robot_episode.task.shortest_path, None
        if shortest is not None:
            driven = np.hypot(*np.diff(track, axis=0).T).sum()
            efficiency = float(shortest / max(driven, shortest) * (rollout.outcome == "success"))
        score = EpisodeScore(
            seed,
            rollout.outcome,
            seconds=rollout.duration,
            reward=rollout.total_reward,
            efficiency=efficiency,
            parameters=rollout.parameters,
            goal=rollout.goal[:2].round(2).tolist(),
            track=np.vstack([track[:-1:TRACK_STRIDE], track[-1]]).round(2).tolist(),
        )
        return SeedResult(seed, score._asdict())

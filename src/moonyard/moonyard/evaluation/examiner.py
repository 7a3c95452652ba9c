"""Playing one episode for a score. Runs in a worker."""

from typing import Any, NamedTuple

import numpy as np

from moonyard.agents import Candidate
from moonyard.envs.blueprint import Blueprint
from moonyard.envs.rollout import play
from moonyard.errors import DrawError, EngineError

TRIES = 2
ERROR = "error"
TRACK_STRIDE = 5


class Record(NamedTuple):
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
    def lost(cls, seed: int, error: Exception) -> "Record":
        return cls(seed, ERROR, str(error))


class Examiner:
    def __init__(self, blueprint: Blueprint, candidate: Candidate) -> None:
        self._blueprint, self._env = blueprint, blueprint.build()
        self._agent = candidate.seated(self._env)

    def run(self, seed: int, tries: int = TRIES) -> Record:
        try:
            rollout = play(self._env, self._agent, seed)
        except DrawError as error:
            return Record.lost(seed, error)
        except EngineError as error:
            return self.run(seed, tries - 1) if tries > 1 else Record.lost(seed, error)
        track = rollout.track[:, :2]
        shortest, efficiency = self._env.trial.task.shortest_path, None
        if shortest is not None:
            driven = np.hypot(*np.diff(track, axis=0).T).sum()
            efficiency = float(shortest / max(driven, shortest) * (rollout.outcome == "success"))
        return Record(
            seed,
            rollout.outcome,
            seconds=rollout.duration,
            reward=rollout.total_reward,
            efficiency=efficiency,
            parameters=rollout.parameters,
            goal=rollout.goal[:2].round(2).tolist(),
            track=np.vstack([track[:-1:TRACK_STRIDE], track[-1]]).round(2).tolist(),
        )

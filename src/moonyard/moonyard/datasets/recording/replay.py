"""Replaying an episode from its seed and actions, and comparing the result with the recording."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from moonyard.datasets.recording.episode import Episode
from moonyard.datasets.recording.worker import RecordSettings, capture
from moonyard.envs.env import MoonyardEnv


class ReplayResult(NamedTuple):
    seed: int
    steps: int
    outcome: str
    """The outcome of the replay."""
    drift: float
    """The largest distance between the robot's replayed and recorded positions, in metres."""
    difference: str
    """The first value that is not identical to the recording, or "" if there is none."""


def replay(
    env: MoonyardEnv, episode: Episode, watch: Callable[[], object] = lambda: None
) -> ReplayResult:
    """Replay an episode and compare it with the recording. `watch` is called before each step."""
    actions = iter(episode.actions)

    def act(_: object) -> np.ndarray:
        watch()
        return next(actions)

    again = capture(env, episode.seed, act, RecordSettings())
    offsets = again.body[:, :3] - episode.body[: len(again.body), :3]
    drift = float(np.linalg.norm(offsets, axis=1).max())
    return ReplayResult(episode.seed, len(again), again.outcome, drift, _difference(episode, again))


def _difference(recorded: Episode, again: Episode) -> str:
    arrays, firsts = again.arrays(), []
    for name, rows in recorded.arrays().items():
        if name not in arrays or arrays[name].shape[1:] != rows.shape[1:]:
            return f"the shape of {name}"
        unequal = arrays[name][: len(rows)] != rows[: len(arrays[name])]
        firsts += [(int(step), name) for step in unequal.nonzero()[0][:1]]
    if firsts:
        return "{1} at step {0}".format(*min(firsts))
    notes, other = recorded.notes(), again.notes()
    return next(
        (name for name in ("steps", "outcome", "instruction") if notes[name] != other[name]), ""
    )

"""Playing one episode and keeping all of it. Runs in a worker."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from moonyard.agents import Candidate
from moonyard.agents.learned import Learned
from moonyard.datasets.episode import STOPPED, Episode, file_name
from moonyard.datasets.journal import Take
from moonyard.datasets.splits import Shares
from moonyard.envs.actions import to_command
from moonyard.envs.blueprint import Blueprint
from moonyard.envs.env import MoonyardEnv
from moonyard.errors import DrawError, EngineError

TRIES = 2
NOISE_STEPS = 8
"""Control steps for which a draw of noise is held. Any less, and the robot's inertia hides it."""


@dataclass(frozen=True)
class Rules:
    shares: Shares = Shares()  # noqa: RUF009
    successes: bool = False
    """Keep only those."""
    noise: float = 0.0
    """The standard deviation of what is added to each action before it is taken and recorded."""

    def take(self, episode: Episode) -> Take:
        kept = episode.outcome == "success" or not self.successes
        files = {file_name(episode.seed): episode.to_bytes()} if kept else {}
        return Take(episode.seed, episode.notes(), files)


class Recorder:
    def __init__(self, blueprint: Blueprint, candidate: Candidate, rules: Rules) -> None:
        self._blueprint, self._env = blueprint, blueprint.build()
        self._agent, self._rules = candidate.seated(self._env), rules

    def run(self, seed: int, tries: int = TRIES) -> Take:
        try:
            return self._rules.take(capture(self._env, seed, self._act, self._rules))
        except (DrawError, EngineError) as error:
            again = tries > 1 and isinstance(error, EngineError)
            return self.run(seed, tries - 1) if again else Take.lost(seed, error)

    def _act(self, observation: Any) -> Any:
        trial = self._env.trial
        if not trial.now.step:
            self._agent.reset()
        if isinstance(self._agent, Learned) and isinstance(observation, dict):
            observation = trial.observe()  # a policy reads the state, whatever else is recorded
        return self._agent(observation)


def capture(env: MoonyardEnv, seed: int, act: Callable[[Any], Any], rules: Rules) -> Episode:
    """Play until the episode ends, or `act` raises StopIteration."""
    observation, first = env.reset(seed=seed)
    trial, actions, rewards = env.trial, [], []
    rows = [_row(env, observation)]
    while not trial.outcome:
        try:
            action = act(observation)
        except StopIteration:
            break
        to_command(trial.robot, action)  # refuses what is not an action
        if rules.noise:
            rng = trial.seed.child("action noise", trial.now.step // NOISE_STEPS).rng()
            action = action + rng.normal(0, rules.noise, len(action))
        actions.append(np.asarray(action, np.float32).clip(-1, 1))
        observation, reward, *_ = env.step(actions[-1].copy())
        rewards.append(reward)
        rows.append(_row(env, observation))
    return Episode(
        seed=seed,
        split=rules.shares.split(env.world),
        outcome=trial.outcome or STOPPED,
        instruction=trial.task.instruction,
        parameters=first["parameters"],
        actions=np.array(actions, np.float32).reshape(-1, len(trial.robot.controls)),
        rewards=np.array(rewards, float),
        **_stacked(rows),
    )


def _row(env: MoonyardEnv, observation: Any) -> dict[str, Any]:
    """It holds a copy, since an agent may write on what it is shown."""
    trial, film = env.trial, env.yard.observe.film
    body, then = trial.body, trial.flaws.measured(trial.history)
    motion = body.linear_velocity, body.angular_velocity
    joints = body.joint_positions, body.joint_velocities
    poses = {name: film.camera(name, trial, then).pose for name in film.cameras} if film else {}
    return {
        "observations": deepcopy(observation),
        "truth": trial.task.observe(trial.now),
        "times": trial.now.time,
        "body": np.hstack([body.pose.position, body.pose.orientation, *motion, *joints]),
        "cameras": {name: np.hstack([p.position, p.orientation]) for name, p in poses.items()},
    }


def _stacked(rows: list[Any]) -> Any:
    """From a list of like dicts, however nested, to a dict of arrays."""
    if isinstance(rows[0], dict):
        return {key: _stacked([row[key] for row in rows]) for key in rows[0]}
    return np.array(rows)

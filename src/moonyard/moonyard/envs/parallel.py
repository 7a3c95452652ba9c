"""Several robots in one world, as a PettingZoo environment."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle

from moonyard.envs.actions import action_space, to_command
from moonyard.envs.env import metadata
from moonyard.envs.episode import Trial
from moonyard.envs.registry import task_name
from moonyard.envs.yard import METADATA, OPTIONS, Yard, step_limit
from moonyard.extras import require
from moonyard.world import World

Base: Any = require("pettingzoo", "multi", "parallel_env").ParallelEnv


def parallel_env(
    name: str = "moonyard/Navigate-v0", robots: int = 2, **arguments: Any
) -> "ParallelEnv":
    """Takes the arguments of `gymnasium.make`, and the number of robots."""
    return ParallelEnv(task=task_name(name), robots=robots, **arguments)


class ParallelEnv(Base, EzPickle):
    """Each robot has its own start and goal. One that has finished brakes, and stays in the way."""

    metadata = {**METADATA, "name": "moonyard"}  # noqa: RUF012

    def __init__(self, max_episode_steps: int | None = None, **arguments: Any) -> None:
        EzPickle.__init__(self, max_episode_steps, **arguments)
        self._step_limit, self._steps = step_limit(max_episode_steps) or math.inf, 0
        self.yard = yard = Yard(**arguments)
        self.metadata = self.metadata | metadata(yard)
        self.render_mode, self.curriculum = yard.render_mode, yard.curriculum
        self.possible_agents = list(yard.names)
        self.agents: list[str] = []
        self.action_spaces = {name: action_space(yard.robot) for name in yard.names}
        self.observation_spaces = {name: yard.observe.space() for name in yard.names}

    @property
    def world(self) -> World:
        return self.yard.episode.world

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Any]:
        # PettingZoo's own test passes options that no environment knows.
        self.yard.begin(
            seed, {name: value for name, value in (options or {}).items() if name in OPTIONS}
        )
        self.agents, self._steps = list(self.possible_agents), 0
        return self._each(self.yard.observe), self._each(Trial.info)

    def step(self, actions: Mapping[str, np.ndarray]) -> tuple[Any, Any, Any, Any, Any]:
        finished = set(self.possible_agents) - set(self.agents)
        robot, episode = self.yard.robot, self.yard.episode
        episode.advance(
            {name: to_command(robot, actions[name]) for name in actions.keys() - finished},
            self.yard.action_repeat,
        )
        self._steps += 1
        is_last = self._steps >= self._step_limit
        results = (
            self._each(self.yard.observe),
            self._each(lambda trial: trial.reward),
            self._each(lambda trial: trial.terminated),
            self._each(lambda trial: trial.truncated or is_last),
            self._each(Trial.info),
        )
        self.agents = [
            name for name in self.agents if not (is_last or episode.trials[name].outcome)
        ]
        return results

    def render(self) -> Any:
        return self.yard.render()

    def close(self) -> None:
        self.yard.engine.close()

    def _each(self, read: Callable[[Trial], Any]) -> dict[str, Any]:
        return {name: read(self.yard.episode.trials[name]) for name in self.agents}

"""Several robots in one world, as a PettingZoo environment."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle

from moonyard.envs.actions import action_space, to_command
from moonyard.envs.core import METADATA, OPTIONS, EnvCore, step_limit
from moonyard.envs.env import metadata
from moonyard.envs.robot_episode import RobotEpisode
from moonyard.runtime.extras import require
from moonyard.tasks.registry import load_task
from moonyard.world import World

Base: Any = require("pettingzoo", "multi", "parallel_env").ParallelEnv


def parallel_env(
    name: str = "moonyard/Navigate-v0", robots: int = 2, **arguments: Any
) -> "ParallelEnv":
    """Create a PettingZoo `ParallelEnv` with several robots in one world.

    Args:
        name: The environment id. The task must support several robots, as Navigate does.
        robots: The number of robots, from 1 to 16.
        **arguments: The environment arguments that `gymnasium.make` takes.

    Returns:
        An environment whose agents are "robot0", "robot1" and so on, or "robot" if there is one.

    Raises:
        MoonyardError: If an argument is invalid, or the task supports only one robot.
    """
    return ParallelEnv(task=load_task(name), robots=robots, **arguments)


class ParallelEnv(Base, EzPickle):
    """Each robot has its own start and goal. A finished robot brakes and remains an obstacle."""

    metadata = {**METADATA, "name": "moonyard"}  # noqa: RUF012

    def __init__(self, max_episode_steps: int | None = None, **arguments: Any) -> None:
        EzPickle.__init__(self, max_episode_steps, **arguments)
        self._step_limit, self._steps = step_limit(max_episode_steps) or math.inf, 0
        self.core = core = EnvCore(**arguments)
        self.metadata = self.metadata | metadata(core)
        self.render_mode, self.curriculum = core.render_mode, core.curriculum
        self.possible_agents = list(core.names)
        self.agents: list[str] = []
        self.action_spaces = {name: action_space(core.robot) for name in core.names}
        self.observation_spaces = {name: core.observe.space() for name in core.names}

    @property
    def world(self) -> World:
        return self.core.episode.world

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Any]:
        # PettingZoo's own test passes options that no environment knows.
        self.core.begin(
            seed, {name: value for name, value in (options or {}).items() if name in OPTIONS}
        )
        self.agents, self._steps = list(self.possible_agents), 0
        return self._each(self.core.observe), self._each(RobotEpisode.info)

    def step(self, actions: Mapping[str, np.ndarray]) -> tuple[Any, Any, Any, Any, Any]:
        finished = set(self.possible_agents) - set(self.agents)
        robot, episode = self.core.robot, self.core.episode
        episode.advance(
            {name: to_command(robot, actions[name]) for name in actions.keys() - finished},
            self.core.action_repeat,
        )
        self._steps += 1
        is_last = self._steps >= self._step_limit
        results = (
            self._each(self.core.observe),
            self._each(lambda robot_episode: robot_episode.reward),
            self._each(lambda robot_episode: robot_episode.terminated),
            self._each(lambda robot_episode: robot_episode.truncated or is_last),
            self._each(RobotEpisode.info),
        )
        self.agents = [
            name for name in self.agents if not (is_last or episode.robot_episodes[name].outcome)
        ]
        return results

    def render(self) -> Any:
        return self.core.render()

    def close(self) -> None:
        self.core.close()

    def _each(self, read: Callable[[RobotEpisode], Any]) -> dict[str, Any]:
        return {name: read(self.core.episode.robot_episodes[name]) for name in self.agents}

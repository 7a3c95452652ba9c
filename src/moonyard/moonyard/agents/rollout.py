"""Running an agent for one episode."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import gymnasium
import numpy as np

from moonyard.agents.agent import Agent


@dataclass(frozen=True)
class Rollout:
    seed: int
    parameters: dict[str, Any]
    outcome: str
    total_reward: float
    goal: np.ndarray
    """The goal position at the end of the episode."""
    track: np.ndarray
    """The true position at the start and after each step."""
    duration: float
    metrics: Mapping[str, float] = field(default_factory=dict)


def play(
    env: gymnasium.Env[Any, Any],
    agent: Agent,
    seed: int,
    watch: Callable[[], object] = lambda: None,
) -> Rollout:
    """Run one episode and return its summary. `watch` is called after the reset and each step."""
    observation, first = env.reset(seed=seed)
    agent.reset()
    watch()
    info, track, total = first, [first["position"]], 0.0
    while "outcome" not in info:
        observation, reward, _, _, info = env.step(agent(observation))
        track.append(info["position"])
        total += float(reward)
        watch()
    robot_episode = env.get_wrapper_attr("robot_episode")
    goal, seconds = robot_episode.task.goal, round(robot_episode.now.time, 6)
    ending = info["outcome"], total, goal, np.array(track), seconds, info.get("metrics", {})
    return Rollout(seed, first["parameters"], *ending)

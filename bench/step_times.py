"""Times Navigate's steps and resets. soil.py also runs this file on the first release."""

import json
import statistics
import sys
import time
from typing import Any

import gymnasium
import numpy as np

import moonyard
from table import NAVIGATE

SEEDS, STEPS = range(100, 107), 300


def expert_actions(env: Any, seed: int) -> list[np.ndarray]:
    """Replaying them times the environment on a real drive, without timing the agent."""
    agent, actions = moonyard.make_agent("expert", env), []
    observation, info = env.reset(seed=seed)
    while len(actions) < STEPS and "outcome" not in info:
        actions.append(agent(observation))
        observation, *_, info = env.step(actions[-1])
    return actions


def timed_episode(env: Any, seed: int, actions: list[np.ndarray]) -> tuple[float, float]:
    """Seconds for the reset, and for each step. Gazebo loads its physics in the first step."""
    started = time.perf_counter()
    env.reset(seed=seed)
    env.step(actions[0])
    running = time.perf_counter()
    for action in actions[1:]:
        env.step(action)
    return running - started, (time.perf_counter() - running) / (len(actions) - 1)


def step_time(engine: str) -> float:
    with gymnasium.make(NAVIGATE, engine=engine) as env:
        return statistics.median(timed_episode(env, k, expert_actions(env, k))[1] for k in SEEDS)


if __name__ == "__main__":
    print(json.dumps({engine: step_time(engine) for engine in sys.argv[1:]}))
